// What the saboteurs of JavaScript and Python share. Neither language declares what a function gives, so their runtimes
// find that out, with the help of a few traits that can be read from the declaration.

import { nearest } from "../nodes.js";
import type { Node } from "../parse.js";
import type { SabotageKind, SabotageTarget } from "./saboteur.js";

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

export interface ScriptSite {
  target: SabotageTarget;
  /** The function, or the constant's value. */
  node: Node;
  traits: FunctionTrait[];
}

/** `declaration` is all that belongs to it. */
export function scriptSite(name: string, declaration: Node, node: Node, traits: FunctionTrait[]): ScriptSite {
  const { startPosition, startIndex: start, endIndex: end } = declaration;
  const kinds = kindsOf(traits).filter((kind) => kind !== "effect" || !traits.includes("answers"));
  const isConstant = traits.includes("constant") && !traits.includes("prints") && !traits.includes("exits");
  return { target: { name, line: startPosition.row + 1, start, end, kinds, isConstant }, node, traits };
}

/** Adds a site for each output at the top level of a script, and sorts all in the order of the text. */
export function withOutputSites(sites: ScriptSite[], outputs: Output[]): ScriptSite[] {
  const added = outputs.flatMap(([node, way]) => {
    const declaration = nearest(node, ["call", "call_expression", "assignment_expression"]);
    const name = declaration?.firstNamedChild?.text;
    return way === "passes" || !declaration || !name
      ? []
      : scriptSite(name, declaration, node, ["constant", "gives", way]);
  });
  return [...sites, ...added].sort(({ target: a }, { target: b }) => a.start - b.start || b.end - a.end);
}

export function outerFirst(a: Node, b: Node): number {
  return a.startIndex - b.startIndex || b.endIndex - a.endIndex;
}

function kindsOf(traits: FunctionTrait[]): SabotageKind[] {
  if (traits.includes("stub")) return [];
  if (traits.includes("constant")) return ["value", "more", "less", "order"];
  if (traits.includes("constructor")) return ["output", "effect", "error"];
  if (traits.includes("generator")) return ["value", "output", "error", "more", "less", "order"];
  if (!traits.includes("gives")) return ["effect", "output", "error"];
  return ["value", "effect", "output", "error", "echo", "more", "less", "order"];
}
