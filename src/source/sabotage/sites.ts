// What the saboteurs of JavaScript and Python share. Neither language declares what a function gives, so their runtimes
// find that out, with the help of a few traits that can be read from the declaration.

import { ancestorsOf } from "../nodes.js";
import { type Node, readTree } from "../parse.js";
import type { SabotageKind, SabotageTarget, Saboteur } from "./saboteur.js";

/**
 * - `gives`: some `return` has more than nothing.
 * - `equality`: it is what `==` calls.
 * - `answers`: a client would wait for ever if it did nothing.
 * - `stub`: no sabotage of it may prove anything.
 * - `constant`: it is an expression outside any function.
 * - `prints`: that expression goes to the console.
 * - `exits`: its value is an exit code. Like a call that does not throw, 0 shows nothing, and is never made wrong.
 */
export type FunctionTrait =
  | "async"
  | "generator"
  | "constructor"
  | "constant"
  | "gives"
  | "equality"
  | "answers"
  | "stub"
  | "prints"
  | "exits";

/** What is handed out by another way than `return`, and the method of the runtime that watches it. */
export type Output = [node: Node, way: "passes" | "prints" | "exits"];

export interface Site {
  name: string;
  /** All that belongs to it. */
  declaration: Node;
  /** The function, or the constant's value. */
  node: Node;
  traits: FunctionTrait[];
}

export type NumberedSite = Site & { id: number };

interface SourceFile {
  file: string;
  text: string;
  root: Node;
  sites: NumberedSite[];
  folder: string;
}

export function saboteurOf(
  sitesIn: (root: Node) => Site[],
  rewrite: (source: SourceFile) => string,
): Saboteur {
  const sorted = (root: Node): Site[] =>
    sitesIn(root).sort(({ declaration: a }, { declaration: b }) => outerFirst(a, b));
  return {
    targetsIn: (file, text) => readTree(file, text, (root) => sorted(root).map(targetOf)) ?? [],
    rewrite({ files, folder }) {
      const rewritten = new Map<string, string>();
      for (const [file, { text, targets }] of files) {
        if (targets.length === 0) continue;
        const ids = new Map(targets.map(({ start, end, id }) => [`${start} ${end}`, id]));
        readTree(file, text, (root) => {
          const sites = sorted(root).flatMap((site) => {
            const id = ids.get(`${site.declaration.startIndex} ${site.declaration.endIndex}`);
            return id === undefined ? [] : { ...site, id };
          });
          rewritten.set(file, rewrite({ file, text, root, sites, folder }));
        });
      }
      return rewritten;
    },
  };
}

/** For the top level of a script. */
export function outputSite([node, way]: Output): Site[] {
  const declaration = nearest(node, ["call", "call_expression", "assignment_expression"]);
  const name = declaration?.firstNamedChild?.text;
  return way === "passes" || !declaration || !name
    ? []
    : [{ name, declaration, node, traits: ["constant", "gives", way] }];
}

export function outerFirst(a: Node, b: Node): number {
  return a.startIndex - b.startIndex || b.endIndex - a.endIndex;
}

export function nearest(node: Node, types: string[]): Node | undefined {
  for (const above of ancestorsOf(node)) if (types.includes(above.type)) return above;
  return undefined;
}

function targetOf({ name, declaration, traits }: Site): SabotageTarget {
  const { startPosition, startIndex: start, endIndex: end } = declaration;
  const kinds = kindsOf(traits).filter((kind) => kind !== "effect" || !traits.includes("answers"));
  const isConstant = traits.includes("constant") && !traits.includes("prints") && !traits.includes("exits");
  return { name, line: startPosition.row + 1, start, end, kinds, isConstant };
}

function kindsOf(traits: FunctionTrait[]): SabotageKind[] {
  if (traits.includes("stub")) return [];
  if (traits.includes("constant")) return ["value", "more", "less", "order"];
  if (traits.includes("constructor")) return ["output", "effect", "error"];
  if (traits.includes("generator")) return ["value", "output", "error", "more", "less", "order"];
  if (!traits.includes("gives")) return ["effect", "output", "error"];
  return ["value", "effect", "output", "error", "echo", "more", "less", "order"];
}
