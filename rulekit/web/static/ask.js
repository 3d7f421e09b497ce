// A game's questions. Cells are clicked on the board and pieces are tapped into place; every change asks again.

import { $, button, fill, make, options, picture } from "./dom.js";
import { _ } from "./words.js";

let questions = [];
let question = null;
let given = {}; // by input: the names that have been chosen, or for pieces their places in the list of choices
let active = null; // the input that the next click fills
let latest = 0; // an answer to an earlier request is dropped

async function send(name, details = {}) {
  try {
    const headers = { "content-type": "application/json" };
    const response = await fetch(`/api/ask/${name}`, { method: "POST", headers, body: JSON.stringify(details) });
    return await response.json();
  } catch {
    return { error: _("The workbench cannot be reached.") };
  }
}

const picked = () => question.inputs.filter((input) => ["cell", "piece"].includes(input.shape));
const chosen = (input) => given[input.name] ?? [];
const names = (input, part) => chosen(input).map((it) => (input.shape === "piece" ? input.choices[it][part] : it));

function open(next) {
  question = next;
  given = {};
  active = picked()[0] ?? null;
  fill("#picker");
  document.body.classList.toggle("cards", active?.shape === "piece");
  changed();
}

function pick(item) {
  const wasChosen = chosen(active).includes(item);
  if (active.many) {
    for (const input of active.shape === "piece" ? picked() : [active]) {
      if (input.shape === active.shape) given[input.name] = chosen(input).filter((other) => other !== item);
    }
    if (!wasChosen) given[active.name].push(item);
  } else {
    // After the last cell, the next click starts a new question.
    const singles = picked().filter((input) => !input.many);
    if (active === singles[0]) singles.forEach((input) => delete given[input.name]);
    given[active.name] = [item];
    active = picked()[(picked().indexOf(active) + 1) % picked().length];
  }
  changed();
}

function field(input) {
  const set = (value) => {
    given[input.name] = value ? [value] : [];
    changed(false);
  };
  if (input.shape === "bool") {
    const box = make("input", { type: "checkbox", checked: chosen(input).length, onchange: () => set(box.checked && "true") });
    return make("label", {}, box, input.text);
  }
  if (input.shape === "other") {
    const control = input.choices.length ? make("select", {}, options(input.choices, chosen(input)[0])) : make("input");
    if (input.choices.length) given[input.name] = [control.value];
    else control.value = chosen(input)[0] ?? "";
    control.onchange = () => set(control.value);
    return make("label", {}, input.text, control);
  }
  const made = button(`${input.text}: ${names(input, "text").join(", ") || "…"}`, () => {
    active = input;
    drawInputs();
  });
  made.setAttribute("aria-pressed", input === active);
  return made;
}

function drawInputs() {
  fill("#inputs", question.inputs.map(field));
  if (active?.shape !== "piece") return;
  const focused = [...$("#picker").children].indexOf(document.activeElement);
  fill("#picker", active.choices.map((choice, index) => {
    const made = button(picture(choice.svg), () => pick(index));
    made.setAttribute("aria-label", choice.text);
    made.setAttribute("aria-pressed", chosen(active).includes(index));
    made.classList.toggle("elsewhere", picked().some((input) => input !== active && chosen(input).includes(index)));
    return made;
  }));
  $("#picker").children[focused]?.focus();
}

function wireCells(focused) {
  for (const cell of [...document.querySelectorAll("[data-cell]")].reverse()) {
    cell.tabIndex = 0;
    cell.onclick = () => pick(cell.dataset.cell);
    cell.onkeydown = (event) => event.key === "Enter" && pick(cell.dataset.cell);
    if (cell.dataset.cell === focused) cell.focus({ preventScroll: true });
  }
}

function drawReply({ error, sentence, answers }) {
  const sections = answers?.map((answer) =>
    make("section", { className: answer.holds ? "yes" : "no" }, make("h3", {}, answer.verdict),
      answer.svg && picture(answer.svg), answer.sentences.map((words) => make("p", {}, words))));
  if (error) fill("#reply", make("div", { className: "note bad" }, error));
  else if (answers) fill("#reply", make("h2", {}, sentence), make("div", { id: "answers" }, sections));
  else fill("#reply", make("p", {}, _("Click the board to choose: {input}", { input: active?.text ?? "" })));
}

async function changed(redraw = true) {
  if (redraw) drawInputs();
  const filled = question.inputs.filter((input) => chosen(input).length);
  const inputs = Object.fromEntries(filled.map((input) => [input.name, names(input, "value").join(",")]));
  const request = ++latest;
  document.body.classList.add("busy");
  const reply = await send("ask", { question: question.name, inputs });
  if (request !== latest) return;
  const focused = document.activeElement?.dataset?.cell;
  // An answer has a board of its own, on which the next question is picked.
  if (active?.shape === "cell") fill("#picker", reply.board && !reply.answers?.[0].svg && picture(reply.board));
  drawReply(reply);
  wireCells(focused);
  document.body.classList.remove("busy");
}

const page = await send("questions");
questions = page.questions ?? [];
$("#variant").textContent = page.variant ?? "";
$("#clear").onclick = () => question && open(question);
if (questions.length > 1) fill("#questions", questions.map((each) => button(each.text, () => open(each))));
if (questions.length) open(questions[0]);
else drawReply({ error: page.error ?? _("This game has no questions to ask.") });
