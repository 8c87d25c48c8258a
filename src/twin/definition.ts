// A twin as the engine sees it: plain data, with the user's types erased.

import type { Arbitrary } from "fast-check";
import type { System } from "../systems/system.js";

/** By a registered symbol, because a twin file may load a second copy of this package. */
export const DEFINITION = Symbol.for("lackmus.twin");

export interface ModelTools {
  /** Stands for an id that the system will choose. Within a `scope`, such as a parent's id, it need only be unique there. */
  fresh(kind: string, scope?: string | { scope?: string }): string;
  /** The id is no longer drawn or observed, and the system may use its value again. */
  retire(id: string): void;
  /** This step is a case of these criteria. */
  hit(...ids: string[]): void;
  /** The system may pick any candidate; the model goes on with the one that explains the answer. */
  choose<Candidate>(candidates: Iterable<Candidate>): Candidate;
}

export type Args = Arbitrary<unknown> | Record<string, Arbitrary<unknown>>;

export interface Operation {
  name: string;
  covers: readonly string[];
  args?: Args | ((model: unknown) => Args);
  when?(model: unknown, args: unknown): unknown;
  model(model: unknown, args: unknown, tools: ModelTools): unknown;
  real(handle: unknown, args: unknown, model: unknown): unknown;
  /** Made by `onRestart`. It has no `real` of its own and no answer, and its model gets the tools in place of `args`. */
  isRestart?: boolean;
  /** In a live twin, it has no model of the user's: `makes` and `retires` say what becomes of ids. */
  isDeclared?: boolean;
  makes?: Record<string, (answer: unknown) => unknown>;
  retires?: Record<string, (answer: unknown) => unknown>;
}

export interface Observer {
  name: string;
  covers: readonly string[];
  each?: string;
  eventually?: { timeoutMs: number };
  model?(model: unknown, id?: string): unknown;
  real(handle: unknown, ...idAndModel: unknown[]): unknown;
}

export interface Invariant {
  name: string;
  covers: readonly string[];
  holds(moment: { before: object; after: object; step: object }): unknown;
}

export interface Definition {
  name: string;
  model(): unknown;
  system: System<unknown>;
  /** `system` is not the one that the criteria speak of. */
  isStandIn?: boolean;
  /** The old system of a live twin. Its answers are the right ones, and the model only guides the search. */
  oracle?: System<unknown>;
  rules?: string | object;
  stepTimeoutMs?: number;
  operations: Operation[];
  observers: Observer[];
  invariants: Invariant[];
  /** The twins that were built from this one, each with the call that did it. */
  extensions: { call: string; definition: Definition }[];
}

export function definitionOf(value: unknown): Definition | undefined {
  return typeof value === "object" && value !== null
    ? (value as { [DEFINITION]?: Definition })[DEFINITION]
    : undefined;
}
