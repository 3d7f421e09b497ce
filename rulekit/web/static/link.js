// The line to the server. It holds the game; the page only shows what it is sent.

import { fill, make } from "./dom.js";

const POLL_MS = 250;
const listeners = [];
let stamp = "";
let queue = Promise.resolve();

export function onUpdate(listener) {
  listeners.push(listener);
}

async function refresh() {
  const update = await (await fetch(`/api/state?since=${encodeURIComponent(stamp)}`)).json();
  stamp = update.stamp;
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
    const response = await fetch(`/api/${name}`, {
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

export async function poll() {
  await inTurn(refresh);
  setTimeout(poll, POLL_MS);
}
