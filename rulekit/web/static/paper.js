// Notes of a game on paper. The server says what it still needs to know; this gathers the taps for one answer.

import { $, button, fill, make, picture, whenChanged } from "./dom.js";
import { _, woven } from "./words.js";

let page = null;
let picks = []; // the words of a move, the announcements or the things that have been tapped so far

async function send(name, details = {}) {
  if (document.body.classList.contains("busy")) return;
  document.body.classList.add("busy");
  try {
    const response = await fetch(`/api/paper/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(details),
    });
    const answer = await response.json();
    document.body.classList.remove("offline");
    if (answer.page && (answer.error || answer.page.turn !== page?.turn)) picks = [];
    page = answer.page ?? page;
    draw();
    if (answer.error) note("bad", answer.error);
    else if (answer.hint) showHint(answer.hint);
    else fill("#said");
  } catch (error) {
    document.body.classList.add("offline");
    console.warn(error);
  }
  document.body.classList.remove("busy");
}

const note = (kind, ...content) => fill("#said", make("div", { className: `note ${kind}` }, content));
const enter = (move) => send("enter", { move, turn: page.turn });
const announce = (reports) => send("announce", { reports, turn: page.turn });
const show = (things) => send("show", { things, turn: page.turn });
const called = (name) => (Object.hasOwn(page.notes.words, name) ? page.notes.words[name] : name);
const spoken = (text) => text.replace(/[^\s{},]+/g, called).replaceAll("_", " ");
const unique = (items) => [...new Set(items)];

function showHint(hint) {
  const move = button(hint, () => enter(hint), "primary");
  note("hint", ...woven(_("Try {move}"), { move }));
}

function chip(text, onclick, isPressed = false) {
  const made = button(spoken(text), onclick);
  made.setAttribute("aria-pressed", isPressed);
  return made;
}

function pick(next) {
  picks = next;
  drawQuestion();
}

// The moves that have every word picked so far, in any order.
function fitting(words) {
  const count = (list, word) => list.filter((other) => other === word).length;
  return page.notes.moves.filter((move) => words.every((word) => count(move, word) >= count(words, word)));
}

function pickWord(word) {
  const words = [...picks, word];
  const left = fitting(words);
  const whole = left.filter((move) => move.length === words.length + 1 && !words.includes(move[0]));
  if (left.length === 1) enter(left[0].join(" "));
  else if (whole.length === 1 && !picks.length) enter(whole[0].join(" "));
  else if (left.length) pick(words);
}

function moveChips(things) {
  const left = fitting(picks);
  const differs = left[0]?.findIndex((word, at) => left.some((move) => move[at] !== word)) ?? -1;
  const onBoard = new Set(things.map(({ word }) => word));
  for (const { thing, word } of things) {
    thing.classList.toggle("lit", !picks.includes(word) && left.some((move) => move.includes(word)));
  }
  if (differs < 0 || left.length <= 3) return left.map((move) => chip(move.join(" "), () => enter(move.join(" "))));
  // An action that is known by its next word is skipped, and what can be tapped on the table needs no button.
  const byAction = Map.groupBy(left, (move) => move[0]);
  return [...byAction].flatMap(([action, moves]) => {
    const at = moves[0].findIndex((word, n) => moves.some((move) => move[n] !== word));
    if (at < 0) return chip(moves[0].join(" "), () => enter(moves[0].join(" ")));
    const words = unique(moves.map((move) => move[at]));
    const lead = picks.length ? "" : `${moves[0].slice(0, at).join(" ")} `;
    const chosen = (word) => () => {
      picks = unique([...picks, action]);
      pickWord(word);
    };
    if (words.length > 8 && words.every((word) => onBoard.has(word))) {
      return make("span", { className: "sentence" }, _("{move}: tap the table.", { move: spoken(moves[0].slice(0, at).join(" ")) }));
    }
    return words.map((word) => chip(lead + word, chosen(word)));
  });
}

function reportChips({ options }) {
  const toggled = (report) => (picks.includes(report) ? picks.filter((it) => it !== report) : [...picks, report]);
  if (options.length <= 4) return options.map((reports) => chip(reports.join(", ") || _("nothing"), () => announce(reports)));
  return [
    ...unique(options.flat()).sort().map((report) => chip(report, () => pick(toggled(report)), picks.includes(report))),
    button(picks.length ? _("Done") : _("Nothing"), () => announce(picks), "primary"),
  ];
}

function thingChips({ options, count, is_whole: hasCopies }) {
  const tapped = (name) => {
    const next = !hasCopies && picks.includes(name) ? picks.filter((it) => it !== name) : [...picks, name];
    if (next.length === count) show(next);
    else pick(next);
  };
  const chips = options.map((name) => chip(name, () => tapped(name), picks.includes(name)));
  return count ? chips : [...chips, button(_("Done"), () => show(picks), "primary")];
}

function tableThings() {
  const things = [...document.querySelectorAll("#scene [data-spot]")];
  return things.map((thing) => ({ thing, word: thing.dataset.spot.replace(/^[^:]*:|@.*$/g, "") }));
}

function drawQuestion() {
  const { question, pending, gap } = page.notes;
  const things = tableThings();
  for (const { thing } of things) thing.classList.remove("lit");
  const progress = gap?.count > 1 ? " " + _("({done} of {count})", { done: picks.length, count: gap.count }) : "";
  fill("#question", pending && `${spoken(pending)}: `, question, progress, " ", make("small", {}, spoken(picks.join(" "))));
  const chips = !gap ? moveChips(things) : gap.kind === "unheard" ? reportChips(gap) : thingChips(gap);
  fill("#options", chips, picks.length && button(_("Clear"), () => pick([]), "link"));
}

function drawTable(table) {
  whenChanged("scene", table?.svg, (svg) => fill("#scene", svg && picture(svg)));
  const chosen = (value) => () => send("chart", { subject: value === table.chart ? "" : value });
  fill("#charts", table?.charts.map(({ value, text }) => chip(text, chosen(value), value === table.chart)));
  fill("#caption", table && [table.status, " ", table.caption]);
  fill("#rows", table?.rows.flatMap(([name, places]) => [make("dt", {}, spoken(name)), make("dd", {}, places)]));
  const line = ({ who, move, news }) => make("li", {}, `${who}: `, make("b", {}, move), news.length && ` (${news.join(", ")})`);
  fill("#log", table?.log.slice(1).map(line).reverse());
}

function draw() {
  const { start, notes } = page;
  $("#variant").textContent = notes?.variant ?? start.variant;
  $("#start").hidden = Boolean(notes);
  $("#tools").hidden = $("#asking").hidden = !notes;
  $("#notes").hidden = !notes?.table;
  fill("#seats", start.seats.map((name, seat) => button(name, () => send("start", { seat }), "primary")));
  const records = start.records.map((path) => button(path, () => send("load", { path })));
  fill("#records", records.length && [make("h2", {}, _("Or go on with")), make("div", { className: "chips" }, records)]);
  if (!notes) return;
  $("#undo").disabled = !notes.undoable;
  $("#hint").disabled = !notes.mine;
  $("#saved").textContent = notes.path && _("Every entry is saved in {path}.", { path: notes.path });
  drawTable(notes.table);
  drawQuestion();
}

$("#scene").onclick = (event) => {
  const under = document.elementsFromPoint(event.clientX, event.clientY).map((it) => it.closest("[data-spot]"));
  const touched = tableThings().filter(({ thing }) => under.includes(thing));
  const lit = touched.findLast(({ thing }) => thing.matches(".lit"));
  if (page.notes.gap || !touched.length) return;
  if (lit) return pickWord(lit.word);
  // No world at hand allows it, but it may have been played all the same. The server says if it cannot be true.
  const alike = tableThings().filter(({ thing }) => thing.matches(".lit"));
  const model = fitting(picks).find((move) => alike.some(({ word }) => word === move.at(-1)));
  if (model) enter([...model.slice(0, -1), touched[0].word].join(" "));
};
$("#typed").onsubmit = (event) => {
  event.preventDefault();
  const text = $("#words").value.trim();
  const { gap } = page.notes;
  $("#words").value = "";
  if (!gap) enter(text);
  else if (gap.kind === "unheard") announce((text.match(/(?:\{[^}]*\}|[^,;、，])+/g) ?? []).map((it) => it.trim()));
  else show(text.match(/[^\s,{}、，]+/g) ?? []);
};
$("#undo").onclick = () => send("undo", { turn: page.turn });
$("#hint").onclick = () => send("hint", { turn: page.turn });
$("#close").onclick = () => send("close");
send("state");
