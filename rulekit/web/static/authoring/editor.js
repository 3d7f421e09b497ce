// The text pane. CodeMirror does the editing, and all that knows the language comes from the server.

import { make, worded } from "../dom.js";
import { _ } from "../words.js";
import { send } from "./api.js";
import * as cm from "./vendor/codemirror.js";

const recolour = cm.StateEffect.define();
// Until the server answers, the colours move with the text that they were on.
const colours = cm.StateField.define({
  create: () => cm.Decoration.none,
  update: (marks, change) => change.effects.find((it) => it.is(recolour))?.value ?? marks.map(change.changes),
  provide: (field) => cm.EditorView.decorations.from(field),
});

const afterColon = cm.indentService.of((context, position) => {
  const above = context.lineAt(position, -1);
  const depth = context.lineIndent(above.from, -1);
  return /^[^#]*[:：]\s*(#.*)?$/.test(above.text) ? depth + 2 : depth;
});

export class Editor {
  // `draft` gives the path and the text that go with each question.
  constructor(parent, draft, onChange) {
    this.draft = draft;
    this.extensions = [
      cm.lineNumbers(),
      cm.highlightActiveLine(),
      cm.history(),
      cm.closeBrackets(),
      cm.autocompletion({ override: [(context) => this.complete(context)], icons: false }),
      cm.hoverTooltip((view, offset) => this.hover(offset)),
      cm.keymap.of([{ key: "Tab", run: cm.acceptCompletion }, cm.indentWithTab]),
      cm.keymap.of([...cm.closeBracketsKeymap, ...cm.defaultKeymap, ...cm.historyKeymap]),
      cm.EditorState.languageData.of(() => [{ closeBrackets: { brackets: ["(", "{", '"'] }, commentTokens: { line: "#" } }]),
      cm.EditorState.phrases.of({ Completions: _("Suggestions") }),
      cm.EditorView.contentAttributes.of({ "aria-label": _("The text of the file") }),
      cm.EditorView.lineWrapping,
      cm.EditorView.updateListener.of((update) => update.docChanged && onChange()),
      afterColon,
      colours,
    ];
    this.view = new cm.EditorView({ parent });
    this.open("");
  }

  get text() {
    return this.view.state.doc.toString();
  }

  // Another file, with a history of its own.
  open(text) {
    this.view.setState(cm.EditorState.create({ doc: text, extensions: this.extensions }));
  }

  // One step that can be undone.
  edit(changes, selected) {
    const selection = selected && { anchor: selected[0], head: selected[1] };
    this.view.dispatch({ changes, selection, scrollIntoView: Boolean(selected), annotations: cm.isolateHistory.of("full") });
  }

  // Only the part that differs is replaced, so the cursor and the colours of the rest stay.
  rewrite(text, selected) {
    const old = this.text;
    const most = Math.min(old.length, text.length);
    let [start, tail] = [0, 0];
    while (start < most && old[start] === text[start]) start += 1;
    while (tail < most - start && old.at(-1 - tail) === text.at(-1 - tail)) tail += 1;
    const changes = old === text ? [] : { from: start, to: old.length - tail, insert: text.slice(start, text.length - tail) };
    this.edit(changes, selected);
  }

  undo() {
    cm.undo(this.view);
  }

  redo() {
    cm.redo(this.view);
  }

  async colour() {
    const text = this.text;
    const answer = await send("text.colours", { text });
    if (answer.error || text !== this.text) return;
    let end = 0;
    const marks = answer.colours.map(([gap, length, role]) => {
      end += gap + length;
      return cm.Decoration.mark({ class: `rk-${role}` }).range(end - length, end);
    });
    this.view.dispatch({ effects: recolour.of(cm.Decoration.set(marks)) });
  }

  mark(problems) {
    const diagnostics = problems.map(({ from, to, severity, message, hint }) => ({
      from, to, severity, message,
      renderMessage: () => make("div", {}, make("p", {}, worded(message)), hint && make("p", {}, worded(hint))),
    }));
    this.view.dispatch(cm.setDiagnostics(this.view.state, diagnostics));
  }

  async complete(context) {
    const before = context.state.sliceDoc(context.pos - 1, context.pos);
    const eagerly = context.explicit || /[\p{L}_.]/u.test(before);
    if (!eagerly && before !== " ") return null;
    const answer = await send("text.complete", { ...this.draft(), offset: context.pos, eagerly });
    if (answer.error) return null;
    const options = answer.choices.map(({ label, kind, sentence, detail, also }, rank) => ({
      label,
      detail: sentence || (kind === "built-in" ? detail : ""),
      boost: Math.max(-99, 99 - rank),
      apply(view, completion, from, to) {
        const changes = view.state.changes([also ?? [], { from, to, insert: label }]);
        const selection = { anchor: changes.mapPos(to, 1) };
        view.dispatch({ changes, selection, annotations: cm.pickedCompletion.of(completion) });
      },
    }));
    return { from: answer.start, options, validFor: /^[\p{L}\p{N}_・]*$/u };
  }

  async hover(offset) {
    const draft = this.draft();
    const { start, end, code, prose, facts } = await send("text.hover", { ...draft, offset });
    if (!code || draft.text !== this.text) return null;
    const dom = make("div", { className: "about" },
      make("pre", {}, code),
      prose.map((paragraph) => make("p", {}, paragraph)),
      facts.map((fact) => make("p", { className: "small" }, worded(fact))));
    return { pos: start, end, create: () => ({ dom }) };
  }
}
