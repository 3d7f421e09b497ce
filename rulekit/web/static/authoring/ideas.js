// The first pane: recipes that fit the game, and each of its clauses with a way to change it.

import { $, button, fill, make, options, worded } from "../dom.js";
import { _ } from "../words.js";
import { send } from "./api.js";
import * as doc from "./document.js";
import { showTable } from "./grid.js";
import { chosenGame, shelf, showPane, showView } from "./panes.js";

let offeredFor = null; // the game and the `use` lines
let shownGame = null;
let sections = [];

// Any change goes into a house rule, so one is started if the file in hand is something else.
async function inRule() {
  return doc.facts.kind === "rule" || doc.start("rule", chosenGame());
}

async function write(name, details) {
  if (!(await inRule())) return;
  const isBlank = doc.current().isNew && !doc.isTouched();
  await doc.change(name, { ...details, is_blank: isBlank }, () => {
    showView("text");
    showPane("edit");
    if (name === "idea.change") doc.editor.view.focus();
  });
}

function drawRecipe({ name, title, questions }) {
  const form = make("form");
  const about = questions.map(() => make("p", { className: "sentence" }));
  const fields = questions.map(({ name, options: choices, low, high }) =>
    choices.length
      ? make("select", { name }, options(choices))
      : make("input", { name, type: "number", min: low, max: high, required: true }));
  const chosen = (n) => questions[n].options[fields[n].selectedIndex];
  const explain = (event) => {
    about.forEach((line, n) => (line.textContent = chosen(n)?.sentence ?? ""));
    const number = fields.find((field) => field.type === "number");
    if (number && (!event || event.target === fields[0])) number.value = chosen(0).usual;
  };
  const submit = make("button", { className: "primary" }, _("Write this rule"));
  form.append(...questions.flatMap(({ text }, n) => [make("label", { className: "field" }, text, fields[n]), about[n]]), submit);
  form.onchange = explain;
  form.onsubmit = async (event) => {
    event.preventDefault();
    Object.assign(submit, { disabled: true, textContent: _("Trying it in a few games…") });
    await write("idea.cook", { recipe: name, answers: Object.fromEntries(new FormData(form)) });
    Object.assign(submit, { disabled: false, textContent: _("Write this rule") });
  };
  explain();
  return make("details", { className: "recipe", name: "recipe" }, make("summary", {}, title), form);
}

function drawClause({ path, kind, name, sentence, code, can_be_removed: canBeRemoved, members = [] }, isOpen = false) {
  const change = (remove) => () => write("idea.change", { clause: path, kind, remove });
  const toGrid = async () => (await inRule()) && showTable(path);
  const row = make("div", { className: "clause" },
    make("div", {}, make("b", {}, name), " ", make("code", {}, code)),
    sentence && make("div", { className: "sentence" }, worded(sentence)),
    make("div", {},
      button(_("Change this rule"), kind === "table" ? toGrid : change(false), "link"),
      canBeRemoved && button(_("Remove it"), change(true), "link")),
    members.length && make("details", { open: isOpen },
      make("summary", {}, _("Its parts")),
      members.map((member) => drawClause(member))));
  row.dataset.clause = path;
  return row;
}

function drawClauses() {
  const words = $("#search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (it) => words.every((word) => `${it.path} ${it.name} ${it.sentence}`.toLowerCase().includes(word));
  const narrowed = (clause) => (fits(clause) ? clause : { ...clause, members: clause.members.filter(fits) });
  const parts = sections.map(({ title, clauses }, n) => {
    const found = clauses.map(narrowed).filter((clause) => fits(clause) || clause.members.length);
    return found.length && make("details", { className: "section", open: words.length > 0 || n === 0 },
      make("summary", {}, title),
      found.map((clause) => drawClause(clause, words.length > 0)));
  });
  fill("#clauses", parts, sections.length && !parts.some(Boolean) && make("p", { className: "sentence" }, _("No rule has those words.")));
}

async function refresh() {
  const { game, kind, problems } = doc.facts;
  const chosen = shelf.games.find((it) => it.name === game)?.value ?? chosenGame();
  fill("#for-game", options(shelf.games.map(({ value, name }) => ({ value, text: name })), chosen));
  const { text } = doc.draft();
  const key = JSON.stringify([game, kind === "rule" ? text.match(/^use .*/gm) : doc.current().saved]);
  if (!game || key === offeredFor || (offeredFor && kind !== "rule" && problems.length)) return;
  offeredFor = key;
  if (game !== shownGame) {
    shownGame = game;
    sections = [];
    fill("#recipes", make("p", { className: "sentence" }, _("Looking for changes that fit this game…")));
    drawClauses();
  }
  const answer = await send("idea.offer", doc.draft());
  if (key !== offeredFor) return;
  if (answer.error) offeredFor = null;
  sections = answer.sections ?? [];
  fill("#recipes", answer.error ? make("p", { className: "note bad" }, worded(answer.error)) : answer.recipes.map(drawRecipe));
  drawClauses();
}

doc.on("checked", refresh);
$("#search").oninput = drawClauses;
$("#for-game").onchange = ({ target }) => doc.start("rule", target.value);
