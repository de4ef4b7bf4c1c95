// Which model answers. The event "model" tells the rest of the page that it has changed.
import { address, byId } from "./common.js";

const POLL_MILLISECONDS = 3000;
let banner = "";

export const modelName = () => byId("serving").firstElementChild.dataset.model;

export function showServing(markup) {
  if (markup === banner) return;
  const before = modelName();
  byId("serving").innerHTML = banner = markup;
  if (modelName() !== before) document.dispatchEvent(new Event("model"));
}

export async function followModel() {
  const response = await fetch(address("serving")).catch(() => null);
  setTimeout(followModel, POLL_MILLISECONDS);
  if (response?.ok) showServing(await response.text());
}
