// The third pane: the lab's questions, and its answer to the latest.

import { $, button, fill, make, openSheet, options, whenChanged, worded } from "../dom.js";
import { _ } from "../words.js";
import { act, send } from "./api.js";
import * as doc from "./document.js";

const POLL_MS = 400;
const WATCH_MS = 1500;
let state = {};
let studied = null; // the text that the verdict is about, if it is about a file and was asked for on this page

const ofTable = () => $("#subject").value === "table";
const entrants = () => [...document.querySelectorAll("#entrants :checked")].map((box) => box.value);

function questions() {
  const isChange = ofTable() || (["rule", "map"].includes(doc.facts.kind) && !doc.facts.is_blank);
  return [
    isChange && ["compare", _("What does it change?"), _("Plays the game with and without it, many times.")],
    ["simulate", _("How does the game play?"), _("Who wins, how long it takes, and how it ends.")],
    ["balance", _("Is anything too strong?"), _("Weighs each card, unit or kind of move.")],
    ["tournament", _("Which player is best?"), _("A round robin of computer players and strategies.")],
    ["solve", _("What if all play perfectly?"), _("An exact answer, for a small game.")],
  ].filter(Boolean);
}

async function start(command) {
  const agents = command === "tournament" ? entrants() : [$("#agent").value].filter(Boolean);
  const games = $("#games").value === "" ? null : Math.trunc($("#games").valueAsNumber);
  const asked = doc.draft();
  const answer = await act("study.start", { ...asked, command, of_table: ofTable(), agents, games });
  if (!answer) return;
  studied = ofTable() ? undefined : asked.text;
  show(answer);
  $("#progress").scrollIntoView({ block: "nearest" });
}

async function play() {
  const isSaved = (!doc.isTouched() && !doc.current().isNew) || (await doc.save());
  if (isSaved && (await act("file.play", { path: doc.current().path }))) location.href = "/";
}

function drawQuestions() {
  const entries = questions().map(([command, question, about], n) => {
    const made = button("", () => start(command), n === 0 ? "study primary" : "study");
    made.append(make("b", {}, question), make("small", {}, about));
    made.dataset.command = command;
    made.disabled = Boolean(state.running);
    return made;
  });
  const isPlayable = !(doc.facts.kind === "rule" && doc.facts.is_blank);
  fill("#studies", entries, isPlayable && button(_("Save it, and play it yourself"), play, "link"));
}

async function drawPlayers() {
  if (!$("#study-options").open) return;
  const { agents } = await send("study.players", { ...doc.draft(), of_table: ofTable() });
  if (!agents) return; // a line that is half typed must not undo the choice of players
  whenChanged("agents", agents, () => {
    const entries = agents.map((value) => ({ value, text: value }));
    const ticked = entrants();
    fill("#agent", options([{ value: "", text: _("The game’s usual one") }, ...entries], $("#agent").value));
    fill("#entrants", make("legend", {}, _("For a tournament, if not the usual players")),
      agents.map((value) => make("label", {}, make("input", { type: "checkbox", value, checked: ticked.includes(value) }), " ", value)));
  });
}

function drawPart({ title, sentences, more, working }) {
  return make("div", { className: "finding" },
    make("b", {}, title),
    sentences.map((sentence) => make("p", {}, worded(sentence))),
    (more.length || working) && make("details", {},
      make("summary", {}, _("More about it")),
      more.map((sentence) => make("p", {}, worded(sentence))),
      working && make("pre", {}, working)));
}

function drawProgress({ running, news, share }) {
  $("#progress").hidden = !running;
  $("#progress p").textContent = news;
  if (share) $("#progress progress").value = share;
  else $("#progress progress").removeAttribute("value");
}

function drawOutcome({ subject, verdict = [], cautions = [], has_report: hasReport, first_look: firstLook, fault, doubt }) {
  const report = () => openSheet(subject, make("iframe", { src: "/write/report", title: subject }));
  fill("#outcome",
    fault && make("div", { className: "note bad" }, worded(fault)),
    [firstLook, verdict.length && doubt].map((text) => text && make("div", { className: "note warning" }, text)),
    make("div", { className: doubt ? "stale" : "" },
      verdict.map(drawPart),
      cautions.map((caution) => make("div", { className: "note warning" }, worded(caution)))),
    hasReport && button(_("Open the whole report"), report));
}

function show(next = state) {
  const isNews = next.verdict?.length && state.running && !state.verdict.length;
  state = next;
  let doubt = "";
  if (studied === null) doubt = _("This is an earlier verdict, and the rules may have changed since.");
  else if (studied !== undefined && studied !== doc.editor.text) doubt = _("The text has changed since this verdict.");
  else if (state.files_changed) doubt = _("A file of these rules has changed since this verdict.");
  drawProgress(state);
  whenChanged("outcome", { ...state, news: null, share: null, doubt }, drawOutcome);
  whenChanged("questions", [state.running, doc.facts.kind, doc.facts.is_blank, ofTable()], drawQuestions);
  document.body.classList.toggle("studied", Boolean(state.command));
  if (isNews) $(state.running ? "#progress" : "#outcome").scrollIntoView({ block: "start", behavior: "smooth" });
}

async function poll() {
  const answer = await send("study.state");
  show(answer.error ? { fault: answer.error } : answer);
}

// The verdict stays up even if the server has gone.
async function watchFiles() {
  const watched = state;
  const { files_changed: hasChanged } = await send("study.state");
  if (hasChanged && state === watched) show({ ...state, files_changed: true });
}

setInterval(() => state.running && poll(), POLL_MS);
setInterval(() => !document.hidden && !state.running && state.verdict?.length && watchFiles(), WATCH_MS);
poll();
doc.on("text", show);
doc.on("checked", show);
doc.on("checked", drawPlayers);
$("#progress button").onclick = () => act("study.stop");
$("#study-options").ontoggle = drawPlayers;
$("#subject").onchange = () => (show(), drawPlayers());
