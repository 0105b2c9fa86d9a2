/** Tokenise as VS Code does. Reads a list of texts, and prints each one's [text, scopes] pieces. */

import { readFileSync } from "node:fs";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const [grammarPath] = process.argv.slice(2);
const engine = new URL(import.meta.resolve("vscode-oniguruma/release/onig.wasm"));
await oniguruma.loadWASM(readFileSync(engine));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(readFileSync(grammarPath, "utf8")),
});
const grammar = await registry.loadGrammar("source.rulelang");

function pieces(text) {
  let stack = textmate.INITIAL;
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    const found = tokens.map((it) => [line.slice(it.startIndex, it.endIndex), it.scopes.slice(1)]);
    return [...found, ["\n", []]];
  });
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(pieces)));
