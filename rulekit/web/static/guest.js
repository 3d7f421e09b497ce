// A guest's page: one seat's table and log.

import { $, fill, make, whenChanged } from "./dom.js";
import { command, onUpdate, poll } from "./link.js";
import { drawLog } from "./log.js";
import { drawTable } from "./table.js";
import { _ } from "./words.js";

const POLL_MS = 500;
const PATIENCE_MS = 20_000; // a phone that has left the network never hears that its request failed

onUpdate(({ page, error }) => {
  const { game, table, notices } = error ? { game: "", table: null, notices: [error] } : (page ?? {});
  if (!notices) return;
  const name = table?.seats[table.seat].name;
  document.title = `${table?.actions.length ? "● " : ""}${game} · rulekit`;
  $("#variant").textContent = table ? _("{game}: you are {name}", { game, name }) : "";
  $("#undo").disabled = !table?.undoable;
  whenChanged("notices", notices, () => fill("#problems", notices.map((text) => make("div", { className: "note warning" }, text))));
  drawTable(table);
  drawLog(table);
});

$("#undo").onclick = () => command("ask_undo");

poll(POLL_MS, PATIENCE_MS);
