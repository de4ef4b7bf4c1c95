// The server keeps nothing, so the files and the answers so far are sent with every request.
// All markup comes from the server's templates, which escape a user's text.
const byId = (id) => document.getElementById(id);
const NO_ANSWER = "There was no answer. If a file was changed or moved, choose it again.";

function notice(place, text, kind = "notice") {
  const line = Object.assign(document.createElement("p"), { className: kind, textContent: text });
  place.replaceChildren(line);
}

// Shows a question or a refusal. Anything else that failed is not one of our own pages.
async function showRefusal(place, response) {
  if ([413, 422, 503].includes(response.status)) place.innerHTML = await response.text();
  else notice(place, `The server failed (${response.status}).`);
}

function save(content, name) {
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(content);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function gradeTables(form) {
  const [message, report, downloads] = ["message", "report", "downloads"].map(byId);
  let answers = []; // to the reader's questions about the chosen files
  let shown = null; // the request behind the report, and its page
  let latest = 0;

  function forget() {
    latest += 1;
    downloads.hidden = true;
    report.replaceChildren();
    message.replaceChildren();
  }

  async function post(address, body, use) {
    const mine = ++latest;
    notice(message, "Working…", "quiet");
    try {
      const response = await fetch(address, { method: "POST", body });
      const content = response.ok ? await response.blob() : null;
      const text = content && (await content.text());
      if (mine !== latest) return;
      message.replaceChildren();
      await (content ? use(content, text) : showRefusal(message, response));
    } catch {
      notice(message, NO_ANSWER);
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    // Pressing Grade starts afresh, which is how a wrong answer is taken back.
    if (event.submitter && !byId("question")) answers = [];
    const body = new FormData(form);
    answers.push(...[...body].filter(([name]) => name.includes(".")));
    answers.forEach(([name]) => body.delete(name));
    answers.forEach(([name, value]) => body.append(name, value));
    forget();
    const size = [...body.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
    if (size > form.dataset.limit) {
      return notice(message, `The files may have ${form.dataset.limit / 1e6} MB in all.`);
    }
    post("report", body, (page, text) => {
      shown = { body, page, name: body.get("file").name.replace(/\.\w+$/, "") + "-graded" };
      report.append(new DOMParser().parseFromString(text, "text/html").querySelector("main"));
      downloads.hidden = false;
      downloads.scrollIntoView();
    });
  });

  form.addEventListener("change", ({ target }) => {
    if (target.type === "file") {
      answers = [];
      forget();
    } else if (target.name === "risk" && !downloads.hidden) form.requestSubmit();
  });

  byId("page").addEventListener("click", () => save(shown.page, `${shown.name}.html`));
  byId("workbook").addEventListener("click", () =>
    post("workbook", shown.body, (book) => save(book, `${shown.name}.xlsx`)),
  );

  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    form.classList.remove("dragging");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    const field = event.target.closest("label")?.querySelector("[type=file]") ?? form.elements.file;
    field.files = event.dataTransfer.files;
    field.dispatchEvent(new Event("change", { bubbles: true }));
    if (form.elements.file.files.length) form.requestSubmit();
  });
}

function gradeOneRock(form) {
  const [answer, slider] = [byId("answer"), byId("load")];
  const field = slider && form.elements[slider.dataset.field];
  let [busy, stale] = [false, false];

  // One request at a time: a slider sends changes faster than they can be answered.
  async function update() {
    if ((stale = busy)) return;
    busy = true;
    try {
      const response = await fetch(`rock?${new URLSearchParams(new FormData(form))}`);
      if (response.ok) answer.innerHTML = await response.text();
      else await showRefusal(answer, response);
    } catch {
      notice(answer, "The server does not answer.");
    }
    busy = false;
    if (stale) update();
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    if (target === slider) field.value = Number(slider.valueAsNumber.toPrecision(3));
    else if (target === field && Number.isFinite(Number(field.value))) slider.value = field.value;
    update();
  });
  update();
}

for (const risk of document.querySelectorAll("[name=risk]")) {
  const show = () => (risk.previousElementSibling.value = `${+(100 * risk.value).toFixed(1)}%`);
  risk.addEventListener("input", show);
  show();
}
if (byId("upload")) {
  gradeTables(byId("upload"));
  gradeOneRock(byId("rock"));
}
