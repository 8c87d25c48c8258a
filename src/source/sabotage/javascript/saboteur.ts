// Rewrites JavaScript and TypeScript. Each body stays where it is, within a `try`, so that `this`, `arguments`, hoisting,
// the stack and the timing of promises are as they were.

import { fileURLToPath } from "node:url";
import type { Edits } from "../../edits.js";
import { childrenOf, field, ownNodes } from "../../nodes.js";
import type { Node } from "../../parse.js";
import type { Saboteur } from "../saboteur.js";
import { parsedFiles, targetsBy } from "../sites.js";
import { outerFirst, type ScriptSite, withOutputSites } from "../traits.js";
import { jsOutputsOf, jsTopLevelOutputs } from "./outputs.js";
import { jsParametersOf, jsSitesIn } from "./sites.js";
import { switchOffTypeCheck } from "./type-check.js";

const RUNTIME = fileURLToPath(new URL("./runtime/calls.cjs", import.meta.url));
/** Stands in for a call where there is no runtime: in a browser, or in a function that was turned to text. */
const IDLE = "{ leave() {}, passes: (v) => v, prints: (v) => v, exits: (v) => v, yields: (v) => v }";
const CALL_TYPE = ": { yields<T>(v: T): T; [other: string]: any }";

const sitesIn = (root: Node): ScriptSite[] => withOutputSites(jsSitesIn(root), jsTopLevelOutputs(root));

export const javascript: Saboteur = {
  targetsIn: targetsBy(sitesIn),
  rewrite({ files, folder }) {
    const texts = new Map<string, string>();
    for (const { file, text, root, sites, edits } of parsedFiles(files, sitesIn)) {
      const writer = new Writer(edits, /\.[cm]?tsx?$/.test(file));
      switchOffTypeCheck(root, text, edits);
      for (const site of sites) writer.write(site, site.id);
      texts.set(file, edits.applyTo(text) + writer.loader(file, folder));
    }
    return texts;
  },
};

class Writer {
  readonly #edits: Edits;
  readonly #isTyped: boolean;

  constructor(edits: Edits, isTyped: boolean) {
    [this.#edits, this.#isTyped] = [edits, isTyped];
  }

  /** Hoisted, and with no import: it works in any kind of module, in a cycle, and past a runner's mocks. Bun's `_load` does nothing. */
  loader(file: string, folder: string): string {
    const [runtime, ...args] = [RUNTIME, folder, file].map((text) => JSON.stringify(text));
    const typed = (type: string): string => (this.#isTyped ? type : "");
    return `
;function $lackmus() {
  var host = globalThis.process;
  var modules = !$lackmus.enter && host && host.getBuiltinModule && host.getBuiltinModule("module");
  if (modules)
    $lackmus.enter = (modules._load(${runtime}) || modules.createRequire(${runtime})(${runtime}))(${args.join(", ")}, globalThis);
  return $lackmus.enter || function () {};
}
/** @template T @param {T} value @returns {T} */
function $lackmusConstant${typed("<T>")}(id, traits, value${typed(": T")})${typed(": T")} {
  var call = $lackmus()(id, traits, []);
  return call && ((call.value = value), call.leave()) ? call.result : value;
}
$lackmus();
`;
  }

  write(site: ScriptSite, id: number): void {
    const { node, traits } = site;
    const body = field(node, "body");
    if (traits.includes("constant"))
      this.#edits.wrap(node, `$lackmusConstant(${id}, "${traits.join(" ")}", `, ")");
    if (traits.includes("constant") || !body) return;
    const self = node.type === "arrow_function" ? "void 0" : "this";
    const inputs = [self, ...jsParametersOf(node)].join(", ");
    // The casts leave the inferred type of the function as it was, for the tests that are type-checked.
    const result = this.#cast("$call.result", traits.includes("gives") ? "never" : "void");
    const before =
      `;const $call${this.#isTyped && traits.includes("generator") ? CALL_TYPE : ""} = (typeof $lackmus == "function" && $lackmus()(${id}, "${traits.join(" ")}", [${inputs}])) || ${IDLE}; ` +
      `try { if ($call.skips) return ${result}; `;
    const after =
      ` } catch ($error) { $call.failed = true; throw ($call.value = $error); }` +
      ` finally { if ($call.leave()) return ${result}; }`;
    if (body.type === "statement_block") {
      const startIndex = startOfWork(body);
      if (startIndex === undefined) return;
      this.#edits.wrap({ startIndex, endIndex: body.endIndex - 1 }, before, after);
      this.#writeBody(node, startIndex);
    } else {
      this.#edits.wrap(body, `{ ${before}return $call.value = (`, `);${after} }`);
      this.#writeBody(node, body.startIndex);
    }
  }

  #writeBody(owner: Node, from: number): void {
    const wraps: [Node, string, string][] = jsOutputsOf(owner).map(([output, way]) => [
      output,
      `$call.${way}(`,
      ")",
    ]);
    for (const given of ownNodes(owner, ["return_statement"]).flatMap(childrenOf))
      wraps.unshift([given, " $call.value = (", ")"]);
    for (const each of ownNodes(owner, ["yield_expression"]))
      for (const given of childrenOf(each)) wraps.push([given, " $call.yields(", ")"]);
    wraps.sort(([a], [b]) => outerFirst(a, b));
    for (const [node, before, after] of wraps)
      if (node.startIndex >= from) this.#edits.wrap(node, before, after);
  }

  #cast(value: string, type: string): string {
    return this.#isTyped ? `${value} as ${type}` : `/** @type {${type}} */ (${value})`;
  }
}

/** After the directives and `super()`, which must stay at the top. Nothing if `super()` is within another statement. */
function startOfWork(body: Node): number | undefined {
  const statements = childrenOf(body);
  const owner = body.parent;
  const supers = owner?.type === "method_definition" ? body.descendantsOfType("super") : [];
  const call = supers.find(({ parent }) => parent?.type === "call_expression")?.parent;
  if (call && field(owner, "name")?.text === "constructor")
    return statements.find(({ id }) => id === call.parent?.id)?.endIndex;
  const isDirective = (node: Node): boolean =>
    node.type === "expression_statement" && node.firstChild?.type === "string";
  const first = statements.findIndex((statement) => !isDirective(statement));
  return (first < 0 ? statements.at(-1) : statements[first - 1])?.endIndex ?? body.startIndex + 1;
}
