// The top bar, the three panes, and the list of what is wrong with the text.

import { $, button, fill, make, openSheet, options, worded } from "../dom.js";
import { _ } from "../words.js";
import { act, send, working } from "./api.js";
import * as doc from "./document.js";
import "./grid.js";
import "./ideas.js";
import "./lab.js";
import "./paint.js";
import { chosenGame, shelf, showPane, showView, view } from "./panes.js";

const FOLLOW_MS = 1500;

// A new file will be saved under the name in its header.
function titleOf({ path, text, isNew }) {
  const name = isNew && text.match(/^\s*(?:rule|map|game|library) +([^\s"「]+)/)?.[1];
  return name ? path.replace(/[^/]*$/, () => `${name}.rk`) : path;
}

function drawFiles() {
  const drafts = doc.unsaved();
  const paths = new Set([doc.current().path, ...Object.keys(drafts), ...shelf.files.map((file) => file.path)]);
  const entries = [...paths].sort().map((path) => ({ value: path, text: path in drafts ? `${titleOf(drafts[path])} •` : path }));
  fill("#files", options(entries, doc.current().path));
  const isSaved = !doc.isTouched() && !doc.current().isNew;
  $("#saved").textContent = isSaved ? _("Saved") : doc.isTouched() ? _("Not saved yet") : "";
  $("#save").classList.toggle("primary", doc.isTouched());
}

async function refreshShelf() {
  const answer = await send("file.shelf");
  if (!answer.error) Object.assign(shelf, answer);
  drawFiles();
}

function drawProblems() {
  const { problems, is_blank: isBlank, kind } = doc.facts;
  const text = doc.editor.text;
  const notes = problems.map(({ from, to, line, severity, message, hint, fixes }) => {
    const go = () => {
      showView("text");
      doc.editor.edit([], [from, to]);
      doc.editor.view.focus();
    };
    const mend = (fix) => () => text === doc.editor.text && doc.editor.edit(fix.edit);
    return make("div", { className: `note ${severity === "error" ? "bad" : "warning"}` },
      button(_("Line {line}", { line }), go, "link"), " ", worded(message),
      hint && make("div", { className: "hint" }, worded(hint), " ", fixes.map((fix) => button(_("Fix it"), mend(fix)))));
  });
  const isEmpty = isBlank && kind === "rule";
  const news = isEmpty ? _("This house rule is empty so far. Choose a change, or type under its first line.") : _("No mistakes found.");
  const onward = !isEmpty && button(_("Get a verdict"), () => showPane("lab"), "primary onward");
  fill("#faults", notes, !notes.length && make("div", { className: "note calm" }, make("span", {}, news), onward));
}

function drawViews() {
  const offered = { text: true, grid: doc.facts.has_tables, map: doc.facts.can_be_painted };
  for (const tab of document.querySelectorAll("[data-view]")) tab.hidden = !offered[tab.dataset.view];
  $("#new-map").hidden = !doc.facts.has_map;
  if (!offered[view()]) showView("text");
}

const start = (kind) => async () => {
  $("#sheet").close();
  if (!(await doc.start(kind, chosenGame()))) return;
  showPane(kind === "map" ? "edit" : "ideas");
  showView(kind === "map" ? "map" : "text");
};

function offerNew() {
  openSheet(_("Start a new file"), make("div", { className: "answers" },
    button(_("A house rule"), start("rule"), "primary"),
    doc.facts.has_map && button(_("A map"), start("map"), "primary"),
    doc.isTouched() && button(_("Throw away the changes to this one"), () => ($("#sheet").close(), doc.discard()))));
}

async function tidy() {
  const asked = doc.draft();
  const answer = await act("text.tidy", asked);
  if (answer && asked.text === doc.editor.text) doc.editor.edit(answer.edits);
}

doc.on("text", drawFiles);
doc.on("file", refreshShelf);
doc.on("checked", drawProblems);
doc.on("checked", drawViews);

$("#files").onchange = async ({ target }) => {
  if (!(await doc.open(target.value))) return drawFiles();
  showView({ sheet: "grid", map: "map" }[doc.facts.kind] ?? "text");
  showPane("edit");
};
$("#new").onclick = offerNew;
$("#new-map").onclick = start("map");
$("#save").onclick = () => doc.save();
$("#tidy").onclick = tidy;
$("#undo-edit").onclick = () => doc.editor.undo();
$("#redo-edit").onclick = () => doc.editor.redo();
addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  doc.save();
});
addEventListener("focus", refreshShelf);
setInterval(() => document.hidden || doc.follow(), FOLLOW_MS);

// The latest file comes back, unless it is saved and another game is now on the table.
await working(async () => {
  Object.assign(shelf, await act("file.shelf"));
  const latest = doc.enter(shelf.folder);
  const isUnsaved = latest in doc.unsaved();
  const isOpen = (isUnsaved || shelf.files.some((file) => file.path === latest)) && (await doc.open(latest));
  const game = shelf.games.find((it) => it.value === shelf.game) ?? shelf.games[0];
  if (!isOpen || !(isUnsaved || doc.facts.game === game.name)) await doc.start("rule", game.value);
  else showView({ sheet: "grid", map: "map" }[doc.facts.kind] ?? "text");
});
document.body.dataset.ready = "";
