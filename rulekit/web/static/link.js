// The line to the server. It holds the game; the page only shows what it is sent.

import { fill, make } from "./dom.js";

const POLL_MS = 250;
const listeners = [];
const narrow = matchMedia("(max-width: 600px)"); // the server then lays the table out for a phone
let stamp = "";
let patience = null;
let queue = Promise.resolve();

export function onUpdate(listener) {
  listeners.push(listener);
}

// The path is relative, as a guest's routes lie under the link.
function ask(path, options = {}) {
  return fetch(`api/${path}`, { ...options, signal: patience && AbortSignal.timeout(patience) });
}

async function refresh() {
  const wasNarrow = narrow.matches;
  const response = await ask(`state?since=${encodeURIComponent(stamp)}${wasNarrow ? "&narrow" : ""}`);
  if (response.status === 429) return;
  const update = await response.json();
  stamp = (wasNarrow === narrow.matches && update.stamp) || "";
  for (const listener of listeners) listener(update);
}

// One request at a time, so that answers are shown in the order of the clicks.
function inTurn(job) {
  queue = queue.then(job).then(
    () => document.body.classList.remove("offline"),
    (error) => {
      document.body.classList.add("offline");
      console.warn(error);
    },
  );
  return queue;
}

export function say(text, kind = "") {
  const content = text.includes("\n") ? make("pre", {}, text) : text; // a diagnostic's carets must stay in line
  fill("#message", text && make("div", { className: `note ${kind}` }, content));
}

// `details` may be a function, to be read only once the commands before it are done.
export function command(name, details = {}, onAnswer = () => {}) {
  document.body.classList.add("busy");
  const done = inTurn(async () => {
    const response = await ask(name, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(typeof details === "function" ? details() : details),
    });
    const answer = await response.json();
    await refresh();
    if (answer.error) say(answer.error, "bad");
    else onAnswer(answer);
  });
  done.then(() => latest === done && document.body.classList.remove("busy"));
  latest = done;
}

let latest = null;

export async function poll(interval = POLL_MS, timeout = null) {
  patience = timeout;
  await inTurn(refresh);
  setTimeout(poll, interval, interval, timeout);
}

narrow.onchange = () => (stamp = "");
