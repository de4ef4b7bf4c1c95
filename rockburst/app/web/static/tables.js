// Grading the chosen files. What is shown, and what is downloaded, is what the controls say.
import { answer, choose, requestBody, tables, totalSize } from "./choices.js";
import { address, byId, oneAtATime, say, showRefusal } from "./common.js";
import { modelName, showServing } from "./serving.js";

const [panel, message, report, downloads, progress, risk] = [
  "upload", "message", "report", "downloads", "progress", "risk",
].map(byId);
let shown = null; // the report on the screen: its request, its page and its model
let scrollToReport = false;
let lastModel = null; // the model of the last report that was shown

// Gives the response's content, or null once the reason has been shown in `place`.
async function post(path, body, place, outdated) {
  try {
    const response = await fetch(address(path), { method: "POST", body });
    const content = await response.blob();
    const text = path === "workbook" && response.ok ? "" : await content.text();
    if (outdated()) return null;
    if (response.ok) return { content, text };
    if (response.status === 409) showServing(text);
    else showRefusal(place, response.status, text);
  } catch {
    if (!outdated()) say(place, "no-answer");
  }
  return null;
}

const grade = oneAtATime(async (outdated) => {
  if (!tables().length) return withdraw();
  const body = requestBody();
  body.set("risk", risk.value);
  body.set("shown", modelName());
  let page = null;
  if (totalSize() > panel.dataset.limit) say(message, "too-large");
  else page = await post("report", body, message, outdated);
  if (outdated()) return;
  if (page) return show(body, page);
  withdraw();
  say(progress, "not-graded");
});

function show(body, page) {
  const name = `${tables()[0].name.replace(/\.\w+$/, "")}-graded`;
  shown = { body, name, page: page.content };
  report.replaceChildren(new DOMParser().parseFromString(page.text, "text/html").querySelector("main"));
  report.ariaBusy = "false";
  downloads.hidden = downloads.inert = false;
  if (lastModel && lastModel !== modelName()) say(progress, "new-model");
  else progress.replaceChildren();
  lastModel = modelName();
  if (scrollToReport) report.scrollIntoView();
  scrollToReport = false;
}

function withdraw() {
  report.replaceChildren();
  progress.replaceChildren();
  downloads.hidden = true;
}

// The old report fades and cannot be downloaded, but keeps its place until the new one comes.
function regrade() {
  shown = null;
  report.ariaBusy = "true";
  downloads.inert = true;
  message.replaceChildren();
  say(progress, "working");
  grade();
}

function save(content, name) {
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(content);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

async function saveWorkbook() {
  const asked = shown;
  say(progress, "working");
  const workbook = await post("workbook", asked.body, progress, () => shown !== asked);
  if (!workbook) return;
  progress.replaceChildren();
  save(workbook.content, `${asked.name}.xlsx`);
}

async function tryExample() {
  const { href, download } = byId("template");
  try {
    choose("file", [new File([await (await fetch(href)).blob()], download)]);
  } catch {
    say(progress, "no-answer");
  }
}

function takeDrops() {
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    panel.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => panel.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    panel.classList.remove("dragging");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    const field = event.target.closest("label")?.querySelector("[type=file]");
    choose(field?.name ?? "file", event.dataTransfer.files);
  });
}

export function gradeTables() {
  panel.addEventListener("input", ({ target }) => target.matches(".setting") && regrade());
  panel.addEventListener("change", ({ target }) => {
    if (target.type !== "file") return;
    choose(target.name, target.files);
    target.value = ""; // The list of files shows it, and the same file can be chosen again.
  });
  message.addEventListener("submit", (event) => {
    event.preventDefault();
    answer(byId("question"));
  });
  document.addEventListener("choices", () => {
    scrollToReport = downloads.hidden;
    regrade();
  });
  document.addEventListener("model", regrade);
  risk.addEventListener("input", regrade);
  byId("page").addEventListener("click", () => save(shown.page, `${shown.name}.html`));
  byId("workbook").addEventListener("click", saveWorkbook);
  byId("example")?.addEventListener("click", tryExample);
  takeDrops();
}
