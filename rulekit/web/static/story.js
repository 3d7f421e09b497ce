// The host's part of the right panel: the comparison, and the trace of each move.

import { $, button, fill, make, openSheet, options, whenChanged, worded } from "./dom.js";
import { command } from "./link.js";
import { drawLog } from "./log.js";
import { _, pgettext } from "./words.js";

const KINDS = {
  action: pgettext("in a trace", "action"),
  condition: pgettext("in a trace", "condition"),
  step: pgettext("in a trace", "step"),
  ending: pgettext("in a trace", "ending"),
  unasked: pgettext("in a trace", "unasked"),
  change: pgettext("in a trace", "change"),
  report: pgettext("in a trace", "report"),
  chance: pgettext("in a trace", "chance"),
};

function showTrace({ title, lines }) {
  const rows = lines.map(({ kind, depth, text, sentence, place }) => {
    const row = make("li", { className: kind },
      make("i", {}, KINDS[kind]), make("code", {}, text), make("span", {}, sentence), make("small", {}, place));
    row.style.paddingLeft = `${depth * 1.4}em`;
    return row;
  });
  openSheet(title, make("ol", { className: "trace" }, rows));
}

export function drawStory({ setup, table }) {
  const why = (number) => button(_("why?"), () => command("trace", { number }, showTrace), "link");
  drawLog(table, table?.traceable && why);
  whenChanged("compare-agents", setup.agents, (agents) => {
    const choices = agents.map((agent) => ({ value: agent, text: _("{agent} players", { agent }) }));
    fill("#compare-agent", options(choices, $("#compare-agent").value));
  });
}

function staleNote() {
  return make("p", { className: "note warning" }, _("Out of date: these are no longer the rules that are open."));
}

function showReport(stale) {
  openSheet(_("Report"), [
    stale && staleNote(),
    make("a", { href: "/report", target: "_blank" }, _("Open in a tab of its own")),
    make("iframe", { src: "/report", title: _("The lab’s report") }),
  ]);
}

function progress({ training, done, planned }) {
  if (typeof training === "number") {
    const words = _("Training the players: {percent}%", { percent: Math.round(100 * training) });
    return [make("progress", { value: training }), make("small", {}, words)];
  }
  const played = _("{done} of {planned} games", { done: done.toLocaleString(), planned: planned.toLocaleString() });
  return [make("progress", planned ? { value: done, max: planned } : {}), make("small", {}, planned ? played : _("Compiling…"))];
}

export function drawComparison(comparison) {
  const { title, running, stale, verdict, cautions, error } = comparison;
  $("#compare").disabled = Boolean(running);
  $("#cancel").hidden = !running;
  fill("#comparison",
    title && make("p", { className: "sentence" }, title),
    stale && (running || verdict) && staleNote(),
    running && progress(comparison),
    error && make("pre", { className: "bad" }, error),
    verdict && make("div", { className: stale ? "verdict stale" : "verdict" }, verdict.map(([name, ...sentences]) =>
      make("p", {}, make("b", {}, name), sentences.map((sentence) => make("div", {}, worded(sentence)))))),
    cautions?.length && make("div", { className: "cautions" }, cautions.map((caution) =>
      make("p", { className: "note warning" }, worded(_("Caution: {caution}", { caution }))))),
    verdict && button(_("Read the report"), () => showReport(stale), "primary"));
  $("#log").scrollTop = $("#log").scrollHeight;
}

$("#compare").onclick = () => {
  const games = $("#compare-games");
  if (games.reportValidity()) command("compare", { agent: $("#compare-agent").value, games: games.value ? Number(games.value) : null });
};
$("#cancel").onclick = () => command("cancel");
