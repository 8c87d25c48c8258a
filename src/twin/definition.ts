// A twin as the engine sees it: plain data, with the user's types erased.

import type { Arbitrary } from "fast-check";
import type { Observer, OperationPart, TwinParts } from "../core/step/parts.js";
import type { System } from "../systems/system.js";
import type { MaskLearner } from "./live/mask-learner.js";

/** By a registered symbol, because a twin file may load a second copy of this package. */
export const DEFINITION = Symbol.for("lackmus.twin");

interface FreshOptions {
  scope?: string;
  /**
   * The system may give it the value of an earlier id that was made this way, as two logins within a second get one
   * token. That id is then retired. With a text, such as the user's id, only where that is the same.
   */
  mayRepeat?: boolean | string;
}

export interface ModelTools {
  /** Stands for an id that the system will choose. Within a `scope`, such as a parent's id, it need only be unique there. */
  fresh(kind: string, scope?: string | FreshOptions): string;
  /** The id is no longer drawn or observed, and the system may use its value again. */
  retire(id: string): void;
  /** This step is a case of these criteria. */
  hit(...ids: string[]): void;
  /** The system may pick any candidate; the model goes on with the one that explains the answer. */
  choose<Candidate>(candidates: Iterable<Candidate>): Candidate;
}

export type Args = Arbitrary<unknown> | Record<string, Arbitrary<unknown>>;

export interface Operation extends OperationPart {
  args?: Args | ((model: unknown) => Args);
  when?(model: unknown, args: unknown): unknown;
  /** That of a restart gets the tools in place of `args`. */
  model(model: unknown, args: unknown, tools: ModelTools): unknown;
  real(handle: unknown, ...argsAndModel: unknown[]): unknown;
  /** False only if `real` certainly ignores the model. */
  takesModel: boolean;
  /** Made by `setUp`. It is the first step of each sequence, and comes nowhere else. */
  isSetUp?: boolean;
  onFailure?: "atomic" | "retry" | "skip";
  /** Present where it is the reading of this observer, as a step. */
  observer?: Observer;
  /** In a live twin, it has no model of the user's: `makes` and `retires` say what becomes of ids. */
  isDeclared?: boolean;
  makes?: Record<string, (answer: unknown) => unknown>;
  retires?: Record<string, (answer: unknown) => unknown>;
  mayRepeat?: readonly string[];
}

export interface Definition extends TwinParts {
  name: string;
  model(): unknown;
  onTime?(model: unknown, now: number): unknown;
  system: System<unknown>;
  /** `system` is not the one that the criteria speak of. */
  isStandIn?: boolean;
  /** The old system of a live twin. Its answers are the right ones, and the model only guides the search. */
  oracle?: System<unknown>;
  rules?: string | object;
  /** Present while the old system runs against itself, to find the masks. */
  learner?: MaskLearner;
  stepTimeoutMs?: number;
  concurrency?: number;
  failures?: boolean;
  operations: Operation[];
  /** The files that were running when its parts were added, so they are the twin's and not the system's. */
  builtIn: string[];
  /** The twins that were built from this one, each with the call that did it. */
  extensions: { call: string; definition: Definition }[];
}

export function definitionOf(value: unknown): Definition | undefined {
  return typeof value === "object" && value !== null
    ? (value as { [DEFINITION]?: Definition })[DEFINITION]
    : undefined;
}
