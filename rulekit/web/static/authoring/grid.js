// Tables and sheets as grids. Each cell that is left with a new value changes the file's text.

import { $, button, fill, make, options, worded } from "../dom.js";
import { _ } from "../words.js";
import { send, working } from "./api.js";
import * as doc from "./document.js";
import { onView, showPane, showView, view } from "./panes.js";

let chosen = "";

export function showTable(name) {
  chosen = name;
  showPane("edit");
  showView("grid");
}

function cell(row, column, label, value, commit, more = {}) {
  const input = make("input", { name: `${row} ${column}`, ariaLabel: label, defaultValue: value, autocomplete: "off", ...more });
  input.size = Math.min(28, Math.max(3, value.length + 1));
  input.onchange = async () => (await commit(input.value)) || (input.value = input.defaultValue);
  input.onfocus = () => input.select();
  input.onkeydown = (event) => {
    const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.isComposing) return;
    event.preventDefault();
    const next = document.getElementsByName(`${row + step} ${column}`)[0];
    if (next) next.focus();
    else input.blur();
  };
  return make("td", {}, input);
}

function remover(name, remove) {
  const label = _("Remove {name}", { name });
  return make("td", {}, Object.assign(button("×", remove, "link"), { ariaLabel: label, title: label }));
}

function adder(name, label, add) {
  const input = make("input", { name, ariaLabel: label, placeholder: _("Its name"), required: true, autocomplete: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    add(input.value);
  };
  return make("form", { onsubmit }, input, make("button", {}, label));
}

function drawTable({ name, sentence, columns, rows, words, can_grow: canGrow, sheet }) {
  const change = (verb, details) => doc.change(`grid.${verb}`, { table: name, ...details });
  const lines = rows.map((row, y) => make("tr", {},
    make("th", { scope: "row" }, words[row.name]),
    row.cells.map(({ text, default: usual, is_own: isOwn }, x) => {
      const commit = (value) => change("set_cell", { row: row.name, column: columns[x], value });
      const className = isOwn && doc.facts.kind === "rule" ? "changed" : "";
      return cell(y, x, `${words[row.name]} ${words[columns[x]]}`, text, commit, { placeholder: usual, className, readOnly: Boolean(sheet) });
    }),
    canGrow && !sheet && remover(words[row.name], () => change("remove_row", { row: row.name }))));
  return [
    sentence && make("p", { className: "sentence" }, sentence),
    sheet && make("p", {}, button(_("Edit {path}", { path: sheet }), () => doc.open(sheet), "primary")),
    make("div", { className: "cells" },
      make("table", {}, make("tr", {}, make("th"), columns.map((it) => make("th", { scope: "col" }, words[it]))), lines)),
    canGrow && !sheet && make("div", { className: "adders" },
      adder("new-row", _("Add a row"), (name) => change("add_row", { name })),
      adder("new-column", _("Add a column"), (name) => change("add_column", { name }))),
  ];
}

function drawTables(tables) {
  const table = tables.find((it) => it.name === chosen) ?? tables[0];
  if (!table) return [];
  const onchange = ({ target }) => showTable(target.value);
  const entries = tables.map(({ name, words }) => ({ value: name, text: words[name] }));
  return [make("select", { id: "table", ariaLabel: _("Tables"), onchange }, options(entries, table.name)), ...drawTable(table)];
}

function drawSheet(rows) {
  const set = (row, column) => (value) => doc.change("grid.set_in_sheet", { row, column, value });
  const top = Math.max(0, rows.findIndex((cells) => cells.filter(Boolean).length > 1));
  const lines = rows.map((cells, y) => make("tr", { className: y === top ? "headings" : "" },
    cells.map((value, x) => cell(y, x, `${cells[0]} ${rows[top][x]}`, value, set(y, x))),
    y !== top && remover(cells[0], () => doc.change("grid.remove_from_sheet", { row: y }))));
  const last = rows.findLastIndex((cells) => cells.filter(Boolean).length > 1);
  return [
    make("div", { className: "cells" }, make("table", {}, lines)),
    make("div", { className: "adders" },
      adder("new-row", _("Add a row"), (name) => doc.change("grid.add_to_sheet", { row: last, name })),
      adder("new-column", _("Add a column"), set(top, rows[0].length))),
  ];
}

// The author may be typing in the next cell already, and that must outlast the redrawing.
function redraw(parts) {
  const typing = $("#grid td input:focus");
  const [value, start, end] = [typing?.value, typing?.selectionStart, typing?.selectionEnd];
  const isEdited = typing && value !== typing.defaultValue;
  const scrolled = [$("#grid .cells")?.scrollLeft ?? 0, $("#grid .cells")?.scrollTop ?? 0];
  if (typing) typing.onchange = null; // to be taken from the page counts as leaving it
  fill("#grid", parts);
  $("#grid .cells")?.scrollTo(...scrolled);
  const heir = $("#grid td input:focus");
  if (!isEdited || !heir || heir.value === value) return;
  heir.value = value;
  heir.setSelectionRange(start, end);
  heir.onblur = () => heir.value === value && heir.onchange?.();
}

async function refresh() {
  if (view() !== "grid") return;
  const asked = doc.draft();
  const answer = await working(() => send("grid.show", asked));
  if (asked.text !== doc.editor.text) return;
  if (answer.error) return fill("#grid", make("p", { className: "note bad" }, worded(answer.error)));
  redraw(answer.sheet ? drawSheet(answer.sheet) : drawTables(answer.tables));
}

doc.on("checked", refresh);
onView(refresh);
