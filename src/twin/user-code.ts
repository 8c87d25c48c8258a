// Runs the user's model-side code. A throw there says nothing about the system, so the verdict is unknown.

import { types } from "node:util";
import type { World } from "../core/step/world.js";
import { copy } from "../core/values/copy.js";
import { isLackmusError, LackmusError, messageOf, mistake, type Problem } from "../support/errors.js";
import { placeOfError } from "../support/stack.js";
import { NO_CANDIDATE } from "./arbitraries.js";

/** A copy, so that the user's code cannot change a state that is still needed. */
export function modelForUser({ model, isMutable }: Pick<World, "model" | "isMutable">): unknown {
  return isMutable ? model : copy(model);
}

/** `part` names the code, as in `The model of "spend"`. */
export function runModelCode<T>(part: string, code: () => T): T {
  let result: T;
  try {
    result = code();
  } catch (error) {
    if (error === NO_CANDIDATE) throw error;
    throw asProblem(
      error,
      `${part} threw`,
      "Correct the twin. To expect an error from the system, return throws().",
    );
  }
  if (!types.isPromise(result)) return result;
  result.catch(() => {});
  throw mistake(`${part} returned a promise.`, 'Make it synchronous; only "real" may wait.');
}

/** Words any error as one that the user can act on, at the line of theirs that it came from. */
export function asProblem(error: unknown, what: string, fix: string): LackmusError {
  return isLackmusError(error)
    ? new LackmusError(placedProblems(error))
    : mistake(`${what}: ${messageOf(error)}`, fix, placeOfError(error));
}

/** Its problems; one that names no file gets the user's line that the error came from. */
export function placedProblems(error: LackmusError): Problem[] {
  const place = placeOfError(error);
  return error.problems.map((problem) => (problem.file ? problem : { ...place, ...problem }));
}

/** Workers and shards meet the same problem. */
export function distinctProblems(problems: Problem[]): Problem[] {
  return [...new Map(problems.map((each) => [`${each.file} ${each.message}`, each])).values()];
}

export function runPredicate(part: string, code: () => unknown): boolean {
  const result = runModelCode(part, code);
  if (typeof result === "boolean") return result;
  throw mistake(
    `${part} returned ${result === undefined ? "nothing" : `a value of type ${typeof result}`}.`,
    "Return true or false.",
  );
}
