// A click that was meant for one person's screen must not land on the next person's.

const DOUBLE_CLICK_MS = 500;
const NEAR_PX = 30;
let holder = null;
let changedAt = -Infinity;
let last = null; // the latest click that was let through

// `next` names whoever has the screen.
export function noteHolder(next) {
  if (holder !== null && next !== holder) changedAt = performance.now();
  holder = next;
}

function isEcho({ clientX, clientY }) {
  const isSamePlace = last && Math.hypot(clientX - last.clientX, clientY - last.clientY) < NEAR_PX;
  return isSamePlace && last.timeStamp < changedAt && performance.now() - changedAt < DOUBLE_CLICK_MS;
}

function drop(event) {
  event.stopPropagation();
  event.preventDefault();
}

const main = document.querySelector("main");
main.addEventListener("click", (event) => (isEcho(event) ? drop(event) : (last = event)), true);
main.addEventListener("keydown", (event) => event.repeat && ["Enter", " "].includes(event.key) && drop(event), true);
