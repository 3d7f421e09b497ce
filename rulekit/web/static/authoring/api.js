// Commands to the server, and the notes in which their failures are told.

import { button, fill, make, worded } from "../dom.js";
import { _ } from "../words.js";

let pending = 0;

export async function send(name, details = {}) {
  try {
    const headers = { "content-type": "application/json" };
    const response = await fetch(`/api/write/${name}`, { method: "POST", headers, body: JSON.stringify(details) });
    if (response.status >= 500) return { error: _("It failed. See the server's terminal.") };
    return await response.json();
  } catch {
    return { error: _("The workbench cannot be reached. Your text is kept in this browser.") };
  }
}

// Marks the page as busy until the job is done.
export async function working(job) {
  pending += 1;
  document.body.classList.add("busy");
  try {
    return await job();
  } finally {
    pending -= 1;
    document.body.classList.toggle("busy", pending > 0);
  }
}

// For what the author asked for by a click. Gives null if it failed.
export async function act(name, details) {
  const answer = await working(() => send(name, details));
  notify(answer.error);
  return answer.error ? null : answer;
}

export function notify(text) {
  const close = Object.assign(button("×", () => notify(), "link"), { ariaLabel: _("Close") });
  fill("#notices", text && make("div", { className: "note bad" }, make("span", {}, worded(text)), close));
}
