// The top bar, and the wiring between the server's updates and the panels.

import { $, button, fill, make, options, whenChanged } from "./dom.js";
import { drawInvitations } from "./invitations.js";
import { command, onUpdate, poll, say } from "./link.js";
import { drawSetup } from "./setup.js";
import { drawComparison, drawStory } from "./story.js";
import { drawTable, showHint } from "./table.js";
import { _ } from "./words.js";

const LEFT = "left:"; // before the number of a game that was left, in the list of records
let seats = [];

function drawProblems(problems) {
  fill("#problems", problems.map(({ kind, title, text }) =>
    make("div", { className: `note ${kind}` }, make("b", {}, title), text && make("pre", {}, text))));
}

function drawRecords({ records, left }) {
  const kept = left.map(({ number, text }) => ({ value: LEFT + number, text }));
  $("#load").disabled = !records.length && !kept.length;
  fill("#load",
    options([{ value: "", text: _("Load…") }, ...records.map((value) => ({ value, text: value }))]),
    kept.length && make("optgroup", { label: _("Games that you left") }, options(kept)));
}

function drawBar({ setup, table }) {
  document.title = `${setup.variant} · rulekit`;
  $("#variant").textContent = setup.variant;
  $("#restart").disabled = $("#save").disabled = !table;
  $("#undo").disabled = !table?.undoable;
  $("#hint").disabled = !table?.actions.length;
  $("#designer").checked = setup.designer;
  document.body.classList.toggle("designer", setup.designer);
  whenChanged("records", { records: setup.records, left: setup.left }, drawRecords);
}

function drawTraining(news) {
  const [line, ...error] = news.split("\n");
  fill("#training", line && make("p", { className: "sentence" }, line), error.length && make("pre", {}, error.join("\n")));
}

const playOn = (table) => table.paused && button(_("Play on from here"), () => command("resume"), "primary");

// The server keeps the curtain, and sends nothing that it would have to hide.
function drawCurtain(table) {
  $("#curtain").hidden = !table?.covered;
  if (!table?.covered) return fill("#curtain");
  const { seat, name } = table.handover ?? {};
  $("#sheet").close();
  whenChanged("curtain", [table.turn, table.handover, table.detail, table.paused, $("#curtain").hasChildNodes()], () =>
    fill("#curtain",
      make("p", {}, name ? _("Hand the screen to {name}.", { name }) : `${table.status} ${table.detail}`),
      name && button(_("I am {name}", { name }), () => command("sit", { seat }), "primary"),
      playOn(table)));
}

function statusButtons(table) {
  const name = table.handover?.name;
  if (table.covered) return [];
  return [
    name && button(_("Pass to {name}", { name }), () => command("cover"), "primary"),
    playOn(table),
    table.kept && make("small", {}, table.kept),
  ];
}

function saved({ path, set_aside: setAside }) {
  if (setAside) say(_("Saved as {path}, with the moves that are set aside, and the rules that they were played by.", { path }));
  else say(_("Saved as {path}.", { path }));
}

onUpdate(({ page, training, comparison, invitations }) => {
  whenChanged("training", training, drawTraining);
  whenChanged("comparison", comparison, drawComparison);
  if (page) seats = page.table?.seats ?? [];
  drawInvitations(invitations, seats);
  if (!page) return;
  whenChanged("problems", page.problems, drawProblems);
  drawBar(page);
  drawSetup(page);
  drawTable(page.table, page.table ? statusButtons(page.table) : []);
  drawCurtain(page.table);
  drawStory(page);
});

$("#restart").onclick = () => command("restart");
$("#undo").onclick = () => command("undo");
$("#hint").onclick = () => {
  say(_("Thinking…"));
  command("hint", {}, showHint);
};
$("#save").onclick = () => command("save", {}, saved);
$("#load").onchange = ({ target }) => {
  if (target.value.startsWith(LEFT)) command("go_back", { number: Number(target.value.slice(LEFT.length)) });
  else command("load", { path: target.value });
  target.value = "";
};
$("#designer").onchange = ({ target }) => command("designer", { on: target.checked });

poll();
