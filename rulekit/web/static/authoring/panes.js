// What is in view. A wide screen shows all three panes, and a narrow one a pane at a time.

import { $ } from "../dom.js";

export const shelf = { folder: "", game: "", games: [], files: [] };
const listeners = [];
let shown = "text";

export const view = () => shown;
export const chosenGame = () => $("#for-game").value || shelf.game;

export function onView(listener) {
  listeners.push(listener);
}

function press(selector, key, name) {
  for (const tab of document.querySelectorAll(selector)) tab.ariaPressed = String(tab.dataset[key] === name);
}

export function showPane(name) {
  document.body.dataset.pane = name;
  press("#panes button", "pane", name);
}

export function showView(name) {
  shown = name;
  for (const part of document.querySelectorAll(".view")) part.hidden = part.id !== name;
  press("#views button", "view", name);
  for (const listener of listeners) listener();
}

for (const tab of document.querySelectorAll("#panes button")) tab.onclick = () => showPane(tab.dataset.pane);
for (const tab of document.querySelectorAll("#views button")) tab.onclick = () => showView(tab.dataset.view);
showPane("ideas");
showView("text");
