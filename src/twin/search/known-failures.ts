// With `keepGoing`: tells a new failure from one that is known, and gets the search past the known ones.
// The run is red by then, so nothing here can make it green.

import type { Mismatch } from "../../core/step/failure.js";
import { leavesOf } from "../../core/values/copy.js";
import { ABSENT, Thrown } from "../../core/values/markers.js";
import { replaceIds } from "../../core/values/model-ids.js";
import type { Rng } from "../rng.js";
import { unitsOf } from "../steps.js";
import { isSystemFailure, type Trace } from "../trace.js";

/** Even a failure that ends every sequence is risked in some, since another may lie behind the same outcome. */
const MOST_AVOIDED = 0.8;
const MAX_PLACES = 20;

export class KnownFailures {
  readonly #signatures = new Set<string>();
  readonly #tolerated = new Set<string>();
  /** By the outcome of its last step, whether each of the latest sequences that risked it has failed. */
  readonly #risks = new Map<unknown, number>();

  add(...traces: Trace[]): void {
    for (const trace of traces) {
      for (const signature of signaturesOf(trace)) this.#signatures.add(signature);
      const operation = trace.steps.at(-1)?.operation ?? "";
      const mismatches = isSystemFailure(trace.failure) ? trace.failure.mismatches : [];
      for (const mismatch of mismatches.filter(isOfFormOnly))
        this.#tolerated.add(placeOf(operation, mismatch));
    }
  }

  has(trace: Trace): boolean {
    return (
      this.#signatures.size > 0 && signaturesOf(trace).some((signature) => this.#signatures.has(signature))
    );
  }

  /** As `has`, for a sequence of the search. The more often a failure comes, the more it is avoided. */
  hasMetAgain(trace: Trace): boolean {
    const outcome = trace.steps.at(-1)?.outcome;
    if (!this.has(trace)) return false;
    if (outcome !== undefined)
      this.#risks.set(outcome, Math.min(MOST_AVOIDED, (this.#risks.get(outcome) ?? 0) + 0.2));
    return true;
  }

  /** The outcomes that the next sequence should not send. */
  toAvoid(rng: Rng): unknown[] {
    return [...this.#risks].flatMap(([outcome, risk]) => (rng.chance(risk) ? [outcome] : []));
  }

  tolerates(operation: string, mismatch: Mismatch): boolean {
    return isOfFormOnly(mismatch) && this.#tolerated.has(placeOf(operation, mismatch));
  }
}

/** A field that is missing or extra, or the wording of an answer. Model and system may still be in the same state. */
function isOfFormOnly({ where, path, expected, actual, cause }: Mismatch): boolean {
  const isField = typeof path.at(-1) === "string" && path.at(-1) !== "*" && !cause;
  const isWording = where === "answer" && typeof expected === "string" && typeof actual === "string";
  return isField && (expected === ABSENT || actual === ABSENT || isWording);
}

/** Without ids, indexes, and keys that are `data`. A reading is the same place after whichever operation. */
function placeOf(operation: string, { where, path }: Mismatch, data: unknown[] = []): string {
  const fields = path.map((key) => (typeof key === "string" && !data.includes(key) ? key : "*"));
  return replaceIds(JSON.stringify([where === "answer" ? operation : "", where, fields]), () => "*");
}

/** Two failures are the same if they share one. */
function signaturesOf({ steps, failure }: Trace): string[] {
  if (!isSystemFailure(failure)) return [];
  const operations = (unitsOf(steps).at(-1) ?? []).map(({ operation }) => operation);
  const last = [...new Set(operations)].sort().join();
  const data = steps.flatMap(({ args }) => leavesOf(Object.values(Object(args))));
  const sortOf = (value: unknown, { path }: Mismatch): string =>
    path.at(-1) === "status" ? String(value) : String(value instanceof Thrown);
  const places = failure.mismatches
    .slice(0, MAX_PLACES)
    .map(
      (each) => `${placeOf(last, each, data)} ${sortOf(each.expected, each)} ${sortOf(each.actual, each)}`,
    );
  return (places.length > 0 ? places : [failure.invariants.join()]).map(
    (place) => `${last} ${failure.kind} ${place}`,
  );
}
