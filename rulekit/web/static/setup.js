// The left panel: the game, who plays it, its house rules and its params.

import { $, fill, make, options, swatch, whenChanged } from "./dom.js";
import { command } from "./link.js";
import { _ } from "./words.js";

let cells = {}; // params that set cells of tables. They have no field, but must not be lost

function reopen() {
  const rules = [...document.querySelectorAll("#rules input:checked:enabled")].map((box) => box.value);
  const params = { ...cells };
  for (const input of document.querySelectorAll("#params [name]")) {
    const value = input.type === "checkbox" ? String(input.checked) : input.value.trim();
    if (value && value !== input.dataset.usual) params[input.name] = value;
  }
  command("open", { game: $("#game").value, rules, params });
}

function drawGames({ games, game }) {
  const groups = [[_("In this folder"), true], [_("Bundled"), false]].map(([label, own]) => {
    const entries = games.filter((entry) => entry.own === own);
    return entries.length && make("optgroup", { label }, options(entries, game));
  });
  fill("#game", groups);
  $("#about").textContent = games.find((entry) => entry.value === game)?.sentence ?? "";
}

function drawRules(rules) {
  const lines = rules.map(({ value, text, sentence, ticked, implied }) =>
    make("label", { className: "rule", title: implied ? _("The game or another rule uses it.") : value },
      make("input", { type: "checkbox", value, checked: ticked || implied, disabled: implied, onchange: reopen }),
      make("b", {}, text),
      make("span", { className: "sentence" }, sentence)));
  const none = make("p", { className: "sentence" }, _("None yet. A house rule saved in this folder appears here."));
  fill("#rules", make("h2", {}, _("House rules")), lines.length ? lines : none);
}

function drawMistakes(mistakes) {
  const notes = mistakes.map(({ path, text }) =>
    make("details", { className: "note bad", open: mistakes.length < 3 }, make("summary", {}, path), make("pre", {}, text)));
  fill("#mistakes", notes.length && make("h2", {}, _("Files with a mistake")), notes);
}

function field(param, name, value, placeholder = "") {
  let input;
  if (param.kind === "bool" && !placeholder) {
    input = make("input", { type: "checkbox", checked: value === "true" });
  } else if (param.choices) {
    input = make("select", {}, options([...(placeholder ? [{ value: "", text: placeholder }] : []), ...param.choices], value));
  } else {
    input = make("input", param.kind === "number" ? { type: "number", min: param.low, max: param.high } : {});
    Object.assign(input, { value, placeholder });
  }
  Object.assign(input, { name, onchange: reopen, ariaLabel: name });
  input.dataset.usual = param.given || placeholder ? "" : value;
  return input;
}

function drawParams(params) {
  const lines = params.map((param) =>
    make("div", { className: param.given ? "param given" : "param" },
      make("b", { title: param.name }, param.text),
      field(param, param.name, param.value),
      make("span", { className: "sentence" }, param.sentence),
      param.handicaps.length && make("details", { open: param.handicaps.some(Boolean) },
        make("summary", {}, _("by seat")),
        param.handicaps.map((value, seat) => field(param, `${param.name}@${seat}`, value, _("Seat {seat}", { seat }))))));
  fill("#params", lines.length && make("h2", {}, _("Params")), lines);
}

function drawPlayers({ seats, agents }) {
  const lines = seats.map(({ name, colour, player }, seat) => {
    const names = [...new Set(["human", ...agents, player])].map((value) => ({ value, text: value === "human" ? _("human") : value }));
    const onchange = (event) => command("assign", { seat, player: event.target.value });
    const choice = make("select", { id: `player-${seat}`, onchange }, options(names, player));
    return make("label", { className: "player" }, swatch(colour), make("span", {}, name), choice);
  });
  fill("#players", lines.length && make("h2", {}, _("Players")), lines);
}

export function drawSetup({ setup, table }) {
  whenChanged("games", { games: setup.games, game: setup.game }, drawGames);
  whenChanged("rules", setup.rules, drawRules);
  whenChanged("mistakes", setup.mistakes, drawMistakes);
  cells = setup.cells;
  whenChanged("params", setup.params, drawParams);
  whenChanged("players", { seats: table?.seats ?? [], agents: setup.agents }, drawPlayers);
}

$("#game").onchange = (event) => command("open", { game: event.target.value, rules: [], params: {} });
