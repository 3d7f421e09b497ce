// Small helpers for the page. Texts go in as text nodes, so nothing that a rule file says can become markup.

export const $ = (selector) => document.querySelector(selector);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function fill(selector, ...children) {
  $(selector).replaceChildren(...children.flat().filter(Boolean));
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
