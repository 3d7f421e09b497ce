// Painting terrain and placing units. A stroke is marked at once, and is sent when the pointer lifts.

import { $, button, fill, make, options, picture, swatch, worded } from "../dom.js";
import { _ } from "../words.js";
import { send, working } from "./api.js";
import * as doc from "./document.js";
import { onView, view } from "./panes.js";

let map = null;
let brush = null; // { verb, layer, value }
let traits = {}; // of the next unit, by table
let stroke = null;

function choose(next) {
  const isNewLayer = next.verb === "paint" && next.layer !== brush.layer;
  brush = next;
  if (isNewLayer) refresh();
  else drawBrushes();
}

function colourOf({ layer, value }) {
  return map.terrains.find((it) => it.name === layer)?.texts[value]?.find((text) => CSS.supports("color", text));
}

function brushButton(next, text) {
  const colour = colourOf(next);
  const made = button(text, () => choose(next));
  made.ariaPressed = String(JSON.stringify(next) === JSON.stringify(brush));
  if (colour) made.prepend(swatch(colour), " ");
  return made;
}

function drawTerrain({ name, values }) {
  const label = (value) => (value === "." ? _("nothing") : map.words[value]);
  const brushes = values.map((value) => brushButton({ verb: "paint", layer: name, value }, label(value)));
  return make("fieldset", {}, make("legend", {}, map.words[name.split(".").at(-1)]), brushes);
}

function drawUnits({ name: layer, traits: columns }) {
  const chosen = (traits[layer] ??= {});
  const fields = columns.map(({ name, values, usual, is_seat: isSeat }) => {
    chosen[name] ??= usual;
    const entries = values?.map((value) => ({ value, text: (isSeat && map.seats[value]) || map.words[value] }));
    const field = values ? make("select", { name }, options(entries, chosen[name])) : make("input", { name, value: chosen[name], size: 3 });
    field.onchange = () => {
      chosen[name] = field.value;
      if (brush.verb !== "place") choose({ verb: "place", layer });
    };
    return make("label", {}, map.words[name], " ", field);
  });
  return make("fieldset", {}, make("legend", {}, map.words[layer] ?? layer),
    brushButton({ verb: "place", layer }, _("Place a unit")),
    brushButton({ verb: "erase", layer }, _("Take a unit off")),
    fields);
}

function drawSize([width, height, max]) {
  const side = (name, value, ariaLabel) => make("input", { name, value, ariaLabel, type: "number", min: 1, max, required: true });
  const [across, down] = [side("width", width, _("Columns")), side("height", height, _("Rows"))];
  const onsubmit = (event) => {
    event.preventDefault();
    doc.change("map.resize", { width: across.valueAsNumber, height: down.valueAsNumber });
  };
  return make("form", { onsubmit }, across, " × ", down, " ", make("button", {}, _("Resize")));
}

function drawBrushes() {
  fill("#brushes", map.terrains.map(drawTerrain), map.units.map(drawUnits), map.size && drawSize(map.size));
}

function touch(target) {
  if (!target?.dataset?.cell || !brush) return;
  stroke.add(target.dataset.cell);
  target.classList.add("wet");
  target.style.fill = colourOf(brush) ?? "";
}

async function lift() {
  const cells = [...(stroke ?? [])];
  stroke = null;
  if (!cells.length) return;
  const { verb, layer, value } = brush;
  const more = { paint: { value }, place: { traits: { ...traits[layer] } }, erase: {} }[verb];
  await doc.change(`map.${verb}`, { layer, cells, ...more });
  if ($("#canvas")) drawBoard(map.svg); // a stroke that was refused dries too
}

// The arrow keys go to the nearest cell that way, whatever the shape of the board.
function onkeydown(event) {
  if (event.key === "Enter" || event.key === " ") {
    event.preventDefault();
    stroke = new Set();
    touch(event.target);
    return lift();
  }
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!way) return;
  event.preventDefault();
  const here = event.target.getBoundingClientRect();
  const cost = (cell) => {
    const { x, y } = cell.getBoundingClientRect();
    return (x - here.x) * way[0] + (y - here.y) * way[1] > here.width / 4 ? Math.hypot(x - here.x, y - here.y) + Math.abs((x - here.x) * way[1]) : Infinity;
  };
  const cells = [...$("#canvas").querySelectorAll("[data-cell]")].filter((cell) => cost(cell) < Infinity);
  const next = cells.sort((a, b) => cost(a) - cost(b))[0];
  if (next) Object.assign(next, { tabIndex: 0 }).focus();
  if (next) event.target.tabIndex = -1;
}

function makeCanvas() {
  const onpointerdown = (event) => {
    if (event.button !== 0) return;
    stroke = new Set();
    event.currentTarget.setPointerCapture(event.pointerId);
    touch(event.target);
  };
  const onpointermove = (event) => {
    if (!stroke || brush?.verb === "place") return;
    for (const { clientX, clientY } of [...(event.getCoalescedEvents?.() ?? []), event]) touch(document.elementFromPoint(clientX, clientY));
  };
  return make("div", { id: "canvas", onpointerdown, onpointermove, onpointerup: lift, onpointercancel: lift, onkeydown });
}

function drawBoard(svg) {
  const focused = document.activeElement?.dataset?.cell;
  $("#canvas").replaceChildren(picture(svg));
  const cells = [...$("#canvas").querySelectorAll("[data-cell]")];
  for (const cell of cells) cell.classList.toggle("wet", Boolean(stroke?.has(cell.dataset.cell)));
  const first = cells.find((cell) => cell.dataset.cell === focused) ?? cells[0];
  first.tabIndex = 0;
  if (focused) first.focus();
}

async function refresh() {
  if (view() !== "map") return;
  const asked = doc.draft();
  const answer = await working(() => send("map.show", { ...asked, layer: brush?.verb === "paint" ? brush.layer : "" }));
  if (asked.text !== doc.editor.text) return;
  if (answer.error) return fill("#map", make("p", { className: "note bad" }, worded(answer.error)));
  map = answer;
  if (![...map.terrains, ...map.units].some((it) => it.name === brush?.layer)) {
    const [[terrain], [units]] = [map.terrains, map.units];
    brush = terrain ? { verb: "paint", layer: terrain.name, value: terrain.values[0] } : units && { verb: "place", layer: units.name };
    traits = {};
  }
  if (!$("#canvas")) fill("#map", make("div", { id: "brushes" }), makeCanvas());
  drawBrushes();
  drawBoard(map.svg);
}

doc.on("checked", refresh);
onView(refresh);
