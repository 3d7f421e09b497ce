// Small helpers for the page. Texts go in as text nodes, so nothing that a rule file says can become markup.

export const $ = (selector) => document.querySelector(selector);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const identity = (it) => [it.tagName, it.id || it.name || it.dataset.spot || it.getAttribute("value") || it.textContent].join();

// If the focus was inside, it goes to the new element that stands for the same thing.
export function fill(selector, ...children) {
  const parent = $(selector);
  const focused = parent.contains(document.activeElement) && identity(document.activeElement);
  parent.replaceChildren(...children.flat().filter(Boolean));
  if (!focused) return;
  const heir = [...parent.querySelectorAll("input, select, button, summary, [data-spot]")].find((it) => identity(it) === focused);
  if (heir?.dataset.spot) heir.tabIndex = 0;
  heir?.focus({ preventScroll: true });
}

export function button(text, onclick, className = "") {
  return make("button", { type: "button", onclick, className }, text);
}

export function options(entries, chosen) {
  return entries.map(({ value, text }) => make("option", { value, selected: value === chosen }, text));
}

// The server draws every picture, and escapes the texts in it.
export function picture(svg) {
  return document.adoptNode(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement);
}

export function swatch(colour) {
  const dot = make("span", { className: "swatch" });
  dot.style.background = colour;
  return dot;
}

export function openSheet(title, content) {
  $("#sheet h2").textContent = title;
  fill("#sheet > div", content);
  $("#sheet").showModal();
}

const drawn = new Map();

// Redrawing a part that has not changed would lose its focus, its scroll position and any half-typed value.
export function whenChanged(name, data, draw) {
  const key = JSON.stringify(data);
  if (drawn.get(name) !== key) {
    drawn.set(name, key);
    draw(data);
  }
}

// The server puts names between backquotes.
export function worded(text) {
  return text.split(/`([^`\n]+)`/).map((part, n) => (n % 2 ? make("code", {}, part) : part));
}
