// The table: the picture, what is lit on it, and the buttons under it. The server says what each click means.

import { $, button, fill, make, picture, swatch, whenChanged } from "./dom.js";
import { noteHolder } from "./hands.js";
import { command, say } from "./link.js";
import { _, woven } from "./words.js";

const NO_CHOICE = { picks: [], lit: [], buttons: [], ready: [], prompt: "" };
const FORCED_MS = 350;
const LEAST_SHARE = 0.8; // of the width, to which a table may shrink in order to fit the height
let table = null;
let choosing = NO_CHOICE;
let hinted = [];
let clicked = []; // the things on the table, latest first. Copies share a spot, so only this tells which were picked
let forcedTimer = null;

const targets = () => document.querySelectorAll("#scene [data-spot]");

function click(spot) {
  const { turn } = table; // as it is now: by the time that this click is sent, the move may be another person's
  command("click", () => ({ picks: choosing.picks, spot, turn }), answered);
}

function play(move) {
  command("play", { move, turn: table.turn }, answered);
}

function answered({ choosing: next, refusal }) {
  if (next && table) show(next);
  if (refusal) showRefusal(refusal);
  else say(table?.texts.find(({ spot }) => spot === next?.picks[0])?.text ?? "", "held"); // a phone has no tooltips
}

function showRefusal({ move, message, because, witness, place, excerpt }) {
  const pictures = witness.map(({ svg }) => svg && picture(svg));
  const shown = because && make("div", { className: "witness" }, because, pictures);
  fill("#message", make("div", { className: "note refusal" },
    make("div", {}, move && make("b", {}, `${move}: `), message),
    shown,
    place && make("details", {}, make("summary", {}, place), make("pre", {}, excerpt))));
}

export function showHint({ move, remark, spots }) {
  hinted = spots;
  show(table.choosing);
  const suggestion = button(move, () => play(move), "primary");
  fill("#message", make("div", { className: "note hint" }, woven(_("Try {move}"), { move: suggestion }), remark && ` (${remark})`));
}

function show(next) {
  choosing = next;
  const lit = new Set(next.lit.flat());
  const taken = new Set([...document.querySelectorAll("#scene .taken")].map((cell) => cell.dataset.spot));
  const areas = new Set(next.lit.filter((spots) => spots.some((spot) => !taken.has(spot))).flat());
  $("#scene").classList.toggle("open", lit.size > 30 && !next.picks.length);
  $("#scene").classList.toggle("begun", next.picks.length > 0);
  for (const target of targets()) {
    const { spot } = target.dataset;
    target.classList.toggle("lit", lit.has(spot));
    target.classList.toggle("area", areas.has(spot));
    target.classList.toggle("picked", next.picks.includes(spot) && (!next.several || isChosenCopy(target)));
    target.classList.toggle("hinted", hinted.includes(spot));
    if (lit.has(spot)) Object.assign(target, { tabIndex: 0, role: "button" });
    else target.removeAttribute("tabindex");
  }
  $("#prompt").textContent = next.prompt;
  if (!next.picks.length && $("#message .held")) say("");
  const spotButton = (text, spot, className, title = "") => {
    const made = Object.assign(button(text, () => click(spot), className), { title });
    made.dataset.spot = spot;
    return made;
  };
  const actions = table.actions.map(({ text, spot, sentence, legal, instant }) => {
    const look = !legal ? "barred" : next.picks[0] === spot ? "chosen" : instant ? "primary" : "";
    return spotButton(text, spot, look, sentence);
  });
  fill("#choices",
    make("div", {},
      next.ready.map((move) => button(move, () => play(move), "primary ready")),
      next.buttons.map(({ text, spot }) => spotButton(text, spot, "value")),
      next.picks.length && button(_("Cancel"), () => show(table.choosing))),
    make("div", {}, actions));
}

function isChosenCopy(target) {
  const { spot } = target.dataset;
  const copies = new Set([...clicked, ...targets()].filter((thing) => thing.isConnected && thing.dataset.spot === spot));
  return [...copies].indexOf(target) < choosing.picks.filter((pick) => pick === spot).length;
}

// Cells that one click chooses together, such as a column, light up together.
function hover(spot) {
  const together = choosing.lit.filter((spots) => spots.includes(spot)).flat();
  for (const target of targets()) target.classList.toggle("aimed", together.includes(target.dataset.spot));
}

function drawScene(svg) {
  const { scrollTop } = $("#scene");
  fill("#scene", svg && picture(svg));
  $("#scene").scrollTop = scrollTop;
}

// On a phone, a tall table scrolls rather than shrink until nothing can be read.
function fit() {
  const scene = $("#scene");
  const box = scene.querySelector("svg")?.viewBox.baseVal;
  const share = box ? (scene.offsetHeight / box.height) * (box.width / scene.offsetWidth) : 1;
  scene.classList.toggle("tall", share < LEAST_SHARE);
}

function scrollToLit() {
  const scene = $("#scene");
  const frame = scene.getBoundingClientRect();
  const boxes = [...scene.querySelectorAll(".lit")].map((thing) => thing.getBoundingClientRect());
  if (!boxes.length || boxes.some(({ top, bottom }) => top >= frame.top && bottom <= frame.bottom)) return;
  scene.scrollTop += boxes[0].top - frame.top - 8;
}

// `extras` go at the end of the status line.
export function drawTable(next, extras = []) {
  const advanced = table && next && next.number > table.number;
  const isNewTurn = next?.turn !== table?.turn;
  const isNewSeat = next?.seat !== table?.seat || next?.covered;
  table = next;
  clearTimeout(forcedTimer);
  noteHolder(`${table?.seat} ${table?.covered}`);
  whenChanged("scene", table?.svg ?? "", drawScene);
  $("#move").disabled = !table?.actions.length;
  if (isNewSeat) $("#move").value = ""; // it may hold a secret move
  if (!table) {
    for (const part of ["#status", "#choices", "#prompt"]) fill(part);
    return;
  }
  document.body.dataset.moves = table.number;
  fill("#status",
    table.colour && swatch(table.colour),
    make("b", {}, table.status),
    make("span", { className: table.thinking ? "thinking" : "" }, table.detail),
    extras);
  $("#status").classList.toggle("over", table.over);
  if (isNewTurn) {
    hinted = [];
    say("");
  }
  show(isNewTurn ? table.choosing : choosing);
  fit();
  if (isNewTurn) scrollToLit();
  if (advanced && table.forced && $("#forced").checked) forcedTimer = setTimeout(play, FORCED_MS, table.forced);
}

// A lit thing can be clicked through whatever lies on it, as a post can through its cards.
function thingOf(event) {
  const under = event.type === "keydown" ? [event.target] : document.elementsFromPoint(event.clientX, event.clientY);
  const things = under.map((element) => element.closest("[data-spot]")).filter(Boolean);
  const post = things.find((thing) => thing.matches(".post.lit"));
  return things[0]?.matches(".lit") ? things[0] : (post ?? things[0]);
}

function touch(thing) {
  if (!thing || !table) return;
  // A stack gives one more copy for as long as it may.
  const isPutBack = choosing.several && thing.matches(".picked:not(.stack.lit)");
  clicked = clicked.filter((other) => other !== thing && other.isConnected);
  if (!isPutBack) clicked.unshift(thing);
  click(isPutBack ? `put back ${thing.dataset.spot}` : thing.dataset.spot);
}

$("#scene").onclick = (event) => touch(thingOf(event));
$("#scene").onkeydown = (event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  touch(thingOf(event));
};
$("#scene").onpointerover = (event) => event.pointerType === "mouse" && hover(thingOf(event)?.dataset.spot);
$("#scene").onpointerleave = () => hover(null);
document.addEventListener("keydown", (event) => event.key === "Escape" && table && show(table.choosing));
new ResizeObserver(fit).observe($("#scene"));
$("#message").onclick = ({ target }) => target.closest("details, button") || say("");
$("#typed").onsubmit = (event) => {
  event.preventDefault();
  play($("#move").value);
  $("#move").select();
};
$("#forced").checked = localStorage.getItem("forced") === "true";
$("#forced").onchange = ({ target }) => localStorage.setItem("forced", target.checked);
