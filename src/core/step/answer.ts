// Compares an answer or a reading with what a model expects.

import { isLackmusError, isMisuse, mistake } from "../../support/errors.js";
import { type Match, match } from "../compare/match.js";
import { Thrown } from "../values/markers.js";
import { showPath } from "../values/show.js";
import type { AnswerCheck } from "./oracle.js";
import type { World } from "./world.js";

/** Throws where the fault is the twin's: a wrong call in `real`, or a value that cannot be compared. */
export function checkAnswer(expected: unknown, actual: unknown, world: World, where: string): AnswerCheck {
  const found = match(expected, actual, world.ids);
  const [first] = found.differences;
  const error = actual instanceof Thrown ? actual.error : undefined;
  if (first ? isLackmusError(error) : isMisuse(error)) throw error;
  if (!first?.unseen) return checkOf(found, world, where);
  throw mistake(
    `An answer or a reading cannot be compared${first.path.length > 0 ? ` at ${showPath(first.path)}` : ""}: nothing shows ${first.unseen}.`,
    'Return the data that it holds from "real", and await each promise; or give its class a getter for each private field. If the rest does not matter, expect partial({ … }) or anything().',
  );
}

function checkOf(found: Match, world: World, where: string): AnswerCheck {
  const { differences, ids, seen, compared, unchecked, mayHoldRealIds } = found;
  return {
    mismatches: differences.map((difference) => ({ ...difference, where })),
    world: { ...world, ids },
    seen,
    compared,
    unchecked,
    mayHoldRealIds,
    alternatives: () => alternativesTo(found, world, where),
  };
}

function* alternativesTo(found: Match, world: World, where: string): Generator<AnswerCheck> {
  for (const other of found.alternatives()) yield checkOf(other, world, where);
}

/** What an invariant gets to see: the value, or the error that was thrown in its place. */
export function valueSeenIn({ seen }: AnswerCheck): unknown {
  return seen instanceof Thrown ? seen.error : seen;
}
