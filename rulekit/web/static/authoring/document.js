// The file in hand. Unsaved text is kept in the browser, so neither a reload nor another file loses it.

import { $, button, make, openSheet } from "../dom.js";
import { _ } from "../words.js";
import { act, send, working } from "./api.js";
import { Editor } from "./editor.js";

const PAUSE_MS = 200;
const listeners = { text: [], checked: [], file: [] };
let folder = "";
let file = { path: "", version: "", saved: "", isNew: true }; // `saved` is the text as it was opened, or last saved
let timer = null;

export const draft = () => ({ path: file.path, text: editor.text });
export const editor = new Editor($("#text"), draft, changed);
export const current = () => file;
export const isTouched = () => editor.text !== file.saved;
export let facts = {}; // what the latest check found

export function on(event, listener) {
  listeners[event].push(listener);
}

function tell(event) {
  return Promise.all(listeners[event].map((listener) => listener()));
}

function stored(key) {
  try {
    return JSON.parse(localStorage.getItem(`rulekit ${key} ${folder}`));
  } catch {
    return null;
  }
}

function store(key, value) {
  try {
    localStorage.setItem(`rulekit ${key} ${folder}`, JSON.stringify(value));
    window.onbeforeunload = null;
  } catch {
    window.onbeforeunload = (event) => isTouched() && event.preventDefault();
  }
}

export const unsaved = () => stored("drafts") ?? {};

function keep(formerPath = file.path) {
  const drafts = unsaved();
  delete drafts[formerPath];
  if (isTouched()) drafts[file.path] = { ...file, text: editor.text };
  store("drafts", drafts);
  store("latest", file.path);
}

function changed() {
  keep();
  tell("text");
  clearTimeout(timer);
  timer = setTimeout(check, PAUSE_MS);
}

export function check() {
  clearTimeout(timer);
  return working(async () => {
    const asked = draft();
    if (asked.path.toLowerCase().endsWith(".rk")) await editor.colour();
    const answer = await send("text.check", asked);
    if (asked.path !== file.path || asked.text !== editor.text) return;
    facts = answer.error ? { problems: [{ from: 0, to: 0, line: 1, severity: "error", message: answer.error, fixes: [] }] } : answer;
    editor.mark(facts.problems);
    await tell("checked");
  });
}

// Runs a command that gives the file's new text. If that has changed meanwhile, the answer is of no use.
let queue = Promise.resolve();
export function change(name, details, onWritten = () => {}) {
  const job = async () => {
    const asked = draft();
    const answer = await act(name, { ...asked, ...details });
    if (!answer || asked.path !== file.path || asked.text !== editor.text) return false;
    const renamed = answer.name && file.path.replace(/[^/]*$/, () => `${answer.name}.rk`);
    if (renamed && !(renamed in unsaved())) file.path = renamed;
    editor.rewrite(answer.text, answer.selected);
    keep(asked.path);
    onWritten();
    await check();
    return true;
  };
  return working(() => (queue = queue.then(job)));
}

async function take({ path, version, saved, isNew, text }) {
  file = { path, version, saved, isNew };
  editor.open(text);
  keep();
  tell("file");
  tell("text");
  await check();
}

export async function open(path) {
  const found = unsaved()[path] ?? (await act("file.open", { path }));
  if (found) await take({ saved: found.text, isNew: false, ...found });
  return Boolean(found);
}

export async function start(kind, game) {
  const made = await act(`file.new_${kind}`, { game, taken: Object.keys(unsaved()) });
  if (made) await take({ ...made, saved: made.text, isNew: true });
  return Boolean(made);
}

// The path that was open the last time that this folder was served.
export function enter(served) {
  folder = served;
  return stored("latest");
}

export async function discard() {
  editor.rewrite(file.saved);
  await check();
}

export async function save(version = file.version) {
  const asked = draft();
  const answer = await act("file.save", { ...asked, version, is_new: file.isNew });
  if (!answer || asked.path !== file.path) return false;
  if (answer.conflict) return settle(answer.conflict);
  file = { ...answer, saved: asked.text, isNew: false };
  keep(asked.path);
  await tell("file");
  tell("text");
  return true;
}

function settle(theirs) {
  const lines = new Set(editor.text.split("\n"));
  const shown = theirs.text.split("\n").map((line) => make(lines.has(line) || !line ? "span" : "mark", {}, `${line}\n`));
  return new Promise((resolve) => {
    const choose = (job) => () => {
      resolve(job());
      $("#sheet").close();
    };
    $("#sheet").addEventListener("close", () => resolve(false), { once: true });
    const title = file.isNew ? _("There is already a file called {path}", theirs) : _("{path} has been changed elsewhere", theirs);
    openSheet(title, [
      make("p", {}, _("Nothing has been saved yet. This is what the file says, with the lines that you do not have marked.")),
      make("pre", { className: "theirs" }, shown),
      file.isNew && make("p", {}, _("To keep both, close this and change the name in your first line.")),
      make("div", { className: "answers" },
        button(_("Overwrite it with mine"), choose(() => save(theirs.version))),
        !file.isNew && button(_("Take that version"), choose(() => adopt(theirs)))),
    ]);
  });
}

// As an edit, so that Undo brings the author's own text back.
function adopt({ text, version }) {
  file = { ...file, version, saved: text };
  editor.rewrite(text);
  changed();
  return false;
}

// A file with no unsaved changes follows what another program saves.
export async function follow() {
  const { path, version, isNew } = file;
  if (isNew || isTouched()) return;
  const now = await send("file.version", { path });
  const theirs = now.version && now.version !== version && (await send("file.open", { path }));
  if (theirs?.version && file.path === path && file.version === version && !isTouched()) adopt(theirs);
}
