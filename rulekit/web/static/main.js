// The top bar, and the wiring between the server's updates and the panels.

import { $, fill, make, options, whenChanged } from "./dom.js";
import { command, onUpdate, poll, say } from "./link.js";
import { drawSetup } from "./setup.js";
import { drawComparison, drawStory } from "./story.js";
import { drawTable, play, showHint } from "./table.js";
import { _ } from "./words.js";

function drawProblems(problems) {
  fill("#problems", problems.map(({ kind, title, text }) =>
    make("div", { className: `note ${kind}` }, make("b", {}, title), text && make("pre", {}, text))));
}

function drawBar({ setup, table }) {
  document.title = `${setup.variant} · rulekit`;
  $("#variant").textContent = setup.variant;
  $("#restart").disabled = $("#save").disabled = !table;
  $("#undo").disabled = !table?.undoable;
  $("#hint").disabled = $("#move").disabled = !table?.actions.length;
  $("#designer").checked = setup.designer;
  document.body.classList.toggle("designer", setup.designer);
  whenChanged("overlays", { charts: table?.charts ?? [], chart: table?.chart }, ({ charts, chart }) => {
    $("#overlay").hidden = !charts.length;
    fill("#overlay", options([{ value: "", text: "No chart" }, ...charts], chart));
  });
  whenChanged("records", setup.records, (records) => {
    $("#load").disabled = !records.length;
    fill("#load", options([{ value: "", text: "Load…" }, ...records.map((value) => ({ value, text: value }))]));
  });
}

function drawTraining(news) {
  const [line, ...error] = news.split("\n");
  fill("#training", line && make("p", { className: "sentence" }, line), error.length && make("pre", {}, error.join("\n")));
}

onUpdate(({ page, training, comparison }) => {
  whenChanged("training", training, drawTraining);
  whenChanged("comparison", comparison, drawComparison);
  if (!page) return;
  whenChanged("problems", page.problems, drawProblems);
  drawBar(page);
  drawSetup(page);
  drawTable(page.table);
  drawStory(page);
});

$("#message").onclick = ({ target }) => target.closest("details, button") || say("");
$("#restart").onclick = () => command("restart");
$("#undo").onclick = () => command("undo");
$("#hint").onclick = () => {
  say("Thinking…");
  command("hint", {}, showHint);
};
$("#save").onclick = () => command("save", {}, ({ path }) => say(_("Saved as {path}.", { path })));
$("#load").onchange = ({ target }) => {
  command("load", { path: target.value });
  target.value = "";
};
$("#overlay").onchange = ({ target }) => command("chart", { subject: target.value });
$("#designer").onchange = ({ target }) => command("designer", { on: target.checked });
$("#typed").onsubmit = (event) => {
  event.preventDefault();
  play($("#move").value);
  $("#move").select();
};
$("#forced").checked = localStorage.getItem("forced") === "true";
$("#forced").onchange = ({ target }) => localStorage.setItem("forced", target.checked);

poll();
