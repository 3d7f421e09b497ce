// The TextMate grammar, run by the engine that VS Code itself uses.
const assert = require("node:assert");
const fs = require("node:fs");
const test = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

async function load() {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: oniguruma,
    loadGrammar: async () => require("./syntaxes/rulekit.tmLanguage.json"),
  });
  return registry.loadGrammar("source.rulekit");
}

const CASES = [
  ['rule no-echo amends heap "If." language 2', "keyword", ["rule", "amends", "language"]],
  ["replace def 射程・距離: old + 1", "entity", ["射程・距離"]],
  ['action play(to in first(me.on)) during turn "Go.":', "keyword", ["action", "in", "during"]],
  ["  if play == 1: report miss  # or not", "keyword", ["if", "==", "report"]],
  ["  play = 1", "keyword", ["="]],
  ["def a 「# 文」: 1  # note", "comment", ["# note"]],
];

test("words get their scopes", async () => {
  const grammar = await load();
  for (const [line, scope, expected] of CASES) {
    const found = grammar.tokenizeLine(line, textmate.INITIAL).tokens.filter((it) => it.scopes.at(-1).startsWith(scope));
    assert.deepStrictEqual(found.map((it) => line.slice(it.startIndex, it.endIndex)), expected);
  }
});
