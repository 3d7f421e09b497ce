// What has happened and what is known: the log, the latest news, the texts of cards, and every var.

import { $, fill, make, options, picture, swatch, whenChanged } from "./dom.js";
import { command } from "./link.js";
import { _ } from "./words.js";

const MOST_NEWS = 3;

function remarkParts({ who, sentence, things, svg }) {
  return [make("b", {}, who), " ", sentence, " ", svg ? picture(svg) : things];
}

function drawEntries(log, extra) {
  const entries = log.map(({ who, colour, move, sentence, news, remarks }, number) =>
    make("li", {},
      make("div", { title: sentence },
        make("small", {}, number ? String(number) : ""),
        colour && swatch(colour),
        make("span", {}, who && `${who}: `, make("b", {}, move)),
        extra && extra(number)),
      news.map(([words, meaning]) => make("p", {}, make("b", {}, words), " ", meaning)),
      remarks.map((remark) => make("p", {}, remarkParts(remark)))));
  fill("#log", entries);
  $("#log").scrollTop = $("#log").scrollHeight;
}

// From the viewer's last move on: the moves that had some result, and the others' latest as far as there is room.
function latest(log, seat) {
  const since = log.slice(Math.max(1, log.findLastIndex((entry) => entry.seat === seat)));
  const others = since.filter((entry) => entry.seat !== seat || entry === since.at(-1));
  const results = since.filter(({ news, remarks }) => news.length || remarks.length);
  const chosen = [...new Set([...results.reverse(), ...others.reverse()])].slice(0, MOST_NEWS);
  return since.filter((entry) => chosen.includes(entry));
}

function drawNews(entries) {
  fill("#news", entries.map(({ colour, move, headlines, remarks }) =>
    make("p", {},
      swatch(colour), ` ${move} `,
      make("b", {}, headlines.join(", ")),
      remarks.map((remark) => make("span", {}, remarkParts(remark))))));
}

function drawList(selector, pairs) {
  fill(`${selector} dl`, pairs.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
  $(selector).hidden = !pairs.length;
}

function drawCharts({ charts, chart }) {
  $("#overlay").hidden = !charts.length;
  fill("#overlay", options([{ value: "", text: _("No chart") }, ...charts], chart));
}

// `extra` makes what goes at the end of a move's line, given its number.
export function drawLog(table, extra) {
  const { log = [], readings = [], texts = [], moves = [], charts = [], chart, seat } = table ?? {};
  whenChanged("log", [log, Boolean(extra)], () => drawEntries(log, extra));
  whenChanged("news", latest(log, seat), drawNews);
  whenChanged("texts", texts.map(({ name, text }) => [name, text]), (pairs) => drawList("#texts", pairs));
  whenChanged("readings", readings, (pairs) => drawList("#readings", pairs));
  whenChanged("moves", moves, () => fill("#moves", moves.map((value) => make("option", { value }))));
  whenChanged("overlays", { charts, chart }, drawCharts);
}

$("#overlay").onchange = ({ target }) => command("chart", { subject: target.value });
