// The files that the user has chosen, and the answers to the reader's questions about them.
// The server keeps nothing, so all of them are sent with every request.
import { byId, say } from "./common.js";

let files = []; // each is {role, file}, where the role is the name of a field, such as "observed"
let answers = []; // each is {name, value, question, label}

export const tables = () => files.filter(({ role }) => role === "file").map(({ file }) => file);
export const totalSize = () => files.reduce((sum, { file }) => sum + file.size, 0);

export function requestBody() {
  const body = new FormData();
  for (const { role, file } of files) body.append(role, file);
  for (const { name, value } of answers) body.append(name, value);
  for (const field of document.querySelectorAll("#upload .setting")) body.set(field.name, field.value);
  return body;
}

// New files take the place of those with the same role. A new table takes its old log away too.
export function choose(role, chosen) {
  const replaced = role === "file" && tables().length ? ["file", "observed"] : [role];
  const lostLog = role === "file" && replaced.length > 1 && files.some((f) => f.role === "observed");
  forgetAnswers(...replaced);
  files = files.filter((each) => !replaced.includes(each.role));
  files.push(...[...chosen].map((file) => ({ role, file })));
  changed();
  if (lostLog) say(byId("files-message"), "log-removed");
}

export function answer(fieldset) {
  const field = fieldset.querySelector(":checked") ?? fieldset.querySelector("input");
  answers.push({
    name: field.name,
    value: field.value,
    question: fieldset.querySelector(".message").textContent,
    label: field.type === "radio" ? field.closest("label").textContent : field.value,
  });
  changed();
}

function forgetAnswers(...roles) {
  answers = answers.filter(({ name }) => !roles.includes(name.split(".")[0]));
}

function changed() {
  byId("chosen-files").replaceChildren(...files.map(fileItem));
  byId("answers").replaceChildren(...answers.map(answerItem));
  byId("files-message").replaceChildren();
  document.dispatchEvent(new Event("choices"));
}

const newItem = (template) => byId(template).content.firstElementChild.cloneNode(true);

function fileItem(entry) {
  const item = newItem("file-item");
  const select = item.querySelector("select");
  item.querySelector("span").textContent = entry.file.name;
  select.value = entry.role;
  select.addEventListener("change", () => {
    forgetAnswers(entry.role, select.value);
    entry.role = select.value;
    changed();
  });
  item.querySelector("button").addEventListener("click", () => {
    forgetAnswers(entry.role);
    files = files.filter((each) => each !== entry);
    changed();
  });
  return item;
}

function answerItem({ question, label }, position) {
  const item = newItem("answer-item");
  item.querySelector("small").textContent = question;
  item.querySelector("b").textContent = label;
  item.querySelector("button").addEventListener("click", () => {
    answers = answers.slice(0, position); // The later questions may have followed from this one.
    changed();
  });
  return item;
}
