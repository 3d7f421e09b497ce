// gettext for the pages. A sentence names its blanks, as in Python: _("Saved as {path}.", { path }).

import { forms, plural } from "./catalogue.js"; // the server makes it from rulekit/locale/

// The parts of a sentence whose blanks may be elements: make("p", {}, woven(_("Try {move}"), { move: button })).
export function woven(sentence, blanks) {
  const filled = (name) => (blanks[name] instanceof Node ? blanks[name] : String(blanks[name] ?? `{${name}}`));
  return sentence.split(/\{(\w+)\}/).map((part, n) => (n % 2 ? filled(part) : part));
}

function translated(key, form, english, blanks) {
  return woven(forms.get(key)?.[form] || english, blanks).join("");
}

export const _ = (sentence, blanks = {}) => translated(sentence, 0, sentence, blanks);

export const pgettext = (context, sentence, blanks = {}) => translated(`${context}\x04${sentence}`, 0, sentence, blanks);

export const ngettext = (one, several, count, blanks = {}) =>
  translated(one, plural(count), count === 1 ? one : several, { count, ...blanks });
