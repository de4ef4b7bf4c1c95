// The form that grades one rock.
import { address, byId, oneAtATime, say, showRefusal } from "./common.js";

export function gradeOneRock(form) {
  const [answer, slider, risk] = ["answer", "load", "risk"].map(byId);
  const field = slider && form.elements[slider.dataset.field];

  const update = oneAtATime(async (outdated) => {
    try {
      const response = await fetch(address("rock", [...new FormData(form), ["risk", risk.value]]));
      const text = await response.text();
      if (!response.ok) return showRefusal(answer, response.status, text);
      answer.innerHTML = text;
      // The server has read the field, which may hold a range, and gives its middle.
      const load = answer.querySelector("[data-load]")?.dataset.load;
      if (load && !outdated() && document.activeElement !== slider) slider.value = load;
    } catch {
      say(answer, "no-answer");
    }
  });

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    if (target === slider) field.value = Number(slider.valueAsNumber.toPrecision(3));
    update();
  });
  risk.addEventListener("input", update);
  document.addEventListener("model", update);
  update();
}
