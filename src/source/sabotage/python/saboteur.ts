// Rewrites Python. Each body stays in its function, within a `with`, so that decorators, `super()` and the depth of the
// stack are as they were. That takes lines of their own, so the later lines of a file move down.

import { fileURLToPath } from "node:url";
import type { Edits } from "../../edits.js";
import { childrenOf, field, functionAround, ownNodes } from "../../nodes.js";
import type { Node } from "../../parse.js";
import { pythonLiteral } from "../../quoting.js";
import type { Saboteur } from "../saboteur.js";
import { parsedFiles, targetsBy } from "../sites.js";
import { outerFirst, type ScriptSite, withOutputSites } from "../traits.js";
import { pythonOutputsOf, pythonTopLevelOutputs } from "./outputs.js";
import { pythonParametersOf, pythonSitesIn, statementsOf } from "./sites.js";

const LOADER = fileURLToPath(new URL("./runtime/load.py", import.meta.url));

const sitesIn = (root: Node): ScriptSite[] =>
  withOutputSites(pythonSitesIn(root), pythonTopLevelOutputs(root));

type NumberedSite = ScriptSite & { id: number };

export const python: Saboteur = {
  targetsIn: targetsBy(sitesIn),
  rewrite({ files, folder }) {
    const texts = new Map<string, string>();
    const load = `_lackmus = __import__("runpy").run_path(${pythonLiteral(LOADER)})["load"](${pythonLiteral(folder)})\n`;
    for (const { file, text, root, sites, edits } of parsedFiles(files, sitesIn)) {
      const first = statementsOf(root).find(({ type }) => type !== "future_import_statement");
      edits.insert(first?.startIndex ?? text.length, load);
      writeSites(sites, text, edits);
      texts.set(file, edits.applyTo(text));
    }
    return texts;
  },
};

function writeSites(sites: NumberedSite[], text: string, edits: Edits): void {
  // First, so that it stands before all else that is put at the start of a line.
  for (const { node } of sites) if (node.type === "function_definition") indent(node, text, edits);
  const indented = new Set(sites.map(({ node }) => node.id));
  for (const site of sites) {
    const { node, traits } = site;
    let outer = "";
    for (let each = functionAround(node); each; each = functionAround(each))
      if (indented.has(each.id)) outer += " ";
    const body = field(node, "body");
    if (traits.includes("constant")) edits.wrap(node, `${enter(site)}.gives((`, "))");
    else if (body && node.type === "lambda") edits.wrap(body, ` ${enter(site)}.gives((`, "))");
    else writeFunction(site, outer, text, edits);
  }
}

function enter({ node, traits, id }: NumberedSite): string {
  const inputs = traits.includes("constant") ? [] : pythonParametersOf(node);
  return `_lackmus(${id}, "${traits.join(" ")}", [${inputs.join(", ")}])`;
}

/** `outer` is what the functions around it add to each margin. */
function writeFunction(site: NumberedSite, outer: string, text: string, edits: Edits): void {
  const { node, traits } = site;
  const statements = statementsOf(field(node, "body"));
  const [first, last] = [statements[0], statements.at(-1)];
  if (!first || !last) return;
  const [head] = childrenOf(field(node, "body"));
  const isOneLine = !head || marginOf(head, text) === undefined;
  const margin = (isOneLine ? `${marginOf(node, text)} ` : marginOf(head, text)) + outer;
  if (head && isOneLine) edits.insert(head.startIndex, `\n${margin}`);
  const isGenerator = traits.includes("generator");
  const startsLine = first.id === head?.id || marginOf(first, text) !== undefined;
  const before =
    `${startsLine ? "" : `\n${margin}`}with ${enter(site)} as _call:\n${margin} ` +
    (isGenerator ? "" : `if _call.skips: return _call.result\n${margin} `);
  const after = isGenerator ? "" : `\n${margin}return _call.result`;
  const endIndex = text[last.endIndex] === ";" ? last.endIndex + 1 : last.endIndex;
  edits.wrap({ startIndex: first.startIndex, endIndex }, before, after);

  const wraps: [Node, string][] = [];
  for (const each of isGenerator ? [] : ownNodes(node, ["return_statement"])) {
    const [given] = childrenOf(each);
    if (given) wraps.push([given, "gives"]);
    else edits.wrap(each, "", " _call.gives(None)");
  }
  for (const each of ownNodes(node, ["yield"]))
    for (const given of childrenOf(each)) wraps.push([given, "yields"]);
  wraps.push(...pythonOutputsOf(node));
  for (const [given, method] of wraps.sort(([a], [b]) => outerFirst(a, b)))
    edits.wrap(given, ` _call.${method}((`, "))");
}

/** One space more, after the tabs or spaces that are there, for each line of the work but the first. */
function indent(owner: Node, text: string, edits: Edits): void {
  const body = field(owner, "body");
  const [first] = statementsOf(body);
  if (!body || !first) return;
  const starts = new Set<number>();
  for (const block of body.descendantsOfType(["block", "decorated_definition"]))
    for (const node of [...childrenOf(block), block.parent ?? block])
      if (node.startIndex > first.startIndex && marginOf(node, text) !== undefined)
        starts.add(node.startIndex);
  for (const start of starts) edits.insert(start, " ");
}

/** What stands before it on its line, if that is only indentation. */
function marginOf(node: Node, text: string): string | undefined {
  const before = text.slice(text.lastIndexOf("\n", node.startIndex - 1) + 1, node.startIndex);
  return /^[ \t\f\uFEFF]*$/.test(before) ? before.replace("\uFEFF", "") : undefined;
}
