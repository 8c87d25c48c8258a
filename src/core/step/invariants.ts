// Checks the invariants against what the observers read from the system.

import { isLackmusError, type LackmusError, mistake } from "../../support/errors.js";
import { didYouMean, quote } from "../../support/text.js";
import type { InvariantReads } from "../results/twin-tally.js";
import { copy } from "../values/copy.js";
import { idsIn } from "../values/model-ids.js";
import { valueSeenIn } from "./answer.js";
import { showsSomething } from "./emptiness.js";
import type { Observation, Readings } from "./observers.js";
import type { AnswerCheck } from "./oracle.js";
import type { Invariant, Observer, TwinParts } from "./parts.js";

export interface InvariantCheck {
  invariant: Invariant;
  isBroken: boolean;
  /** It could not tell. */
  error?: LackmusError;
  /** One that holds over nothing has shown nothing. */
  reads: InvariantReads;
}

interface InvariantInput {
  before: Readings;
  after: Readings;
  step: { operation: string; args: unknown; answer: unknown };
}

interface InvariantRun {
  holds?: boolean;
  error?: LackmusError;
  /** The observers that it read. */
  read: Observer[];
  readAnswer: boolean;
  /** It read `step` or `before`, so it speaks of one step and not of a state. */
  readStep: boolean;
}

/** A group of steps has no `step`, and a restart no `answer`. An invariant that reads what is missing is left out. */
export function checkInvariants(
  { invariants, observers }: TwinParts,
  before: Observation | undefined,
  after: Observation | undefined,
  step?: { operation: string; args: unknown; answer?: AnswerCheck },
): InvariantCheck[] {
  if (!before || !after || before.isPartial || after.isPartial) return [];
  const { operation, args, answer } = step ?? { operation: "", args: {} };
  const input = {
    before: before.readings,
    after: after.readings,
    step: { operation, args, answer: answer && valueSeenIn(answer) },
  };
  const { ids } = after.world;
  const mayShowRealIds = (observer: Observer): boolean =>
    [before, after].some(({ checks }) =>
      checks.some(([by, check]) => by === observer && check.mayHoldRealIds),
    );
  return invariants.flatMap((invariant) => {
    const { holds, error, read, readAnswer, readStep } = run(invariant, observers, input);
    if ((readStep && !step) || (readAnswer && !answer)) return [];
    // A number may be an id or an amount, so it is left as it is, and a search for the model's id there finds
    // nothing. With the system's ids throughout, that search is fair; if it ends otherwise, neither can be trusted.
    const mixesIds =
      !error &&
      ((readAnswer && answer?.mayHoldRealIds) || read.some(mayShowRealIds)) &&
      ids.areDistinct(idsIn(input)) &&
      run(invariant, observers, ids.toReal(input)).holds === !holds;
    const atContent = read.some((observer) => showsSomething(observer, input.before, input.after));
    return {
      invariant,
      isBroken: !holds && !error && !mixesIds,
      error: mixesIds ? mixedIds(invariant) : error,
      reads: { atAnswer: readAnswer, atObservation: read.length > 0, atContent },
    };
  });
}

function mixedIds({ name }: Invariant): LackmusError {
  return mistake(
    `The invariant ${quote(name)} compares the model's ids with the system's, which no expected value marks as ids.`,
    'Put the ids in their places in the "model" of each observer or operation that it reads.',
  );
}

function run(invariant: Invariant, observers: Observer[], input: InvariantInput): InvariantRun {
  const result: InvariantRun = { read: [], readAnswer: false, readStep: false };
  const after = watched(input.after, observers, (observer) => result.read.push(observer));
  const before = watched(input.before, observers, (observer) => {
    result.readStep = true;
    result.read.push(observer);
  });
  const step = new Proxy(copy(input.step), {
    get(target, field) {
      // The operation and its arguments come from the twin, and say nothing about the system.
      result.readAnswer ||= field === "answer";
      result.readStep = true;
      return Reflect.get(target, field);
    },
  });
  try {
    result.holds = invariant.holds({ before, after, step });
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    result.error = error;
  }
  return result;
}

/** A private copy of the readings that notes what is read. A misspelt name would compare undefined with undefined. */
function watched(readings: Readings, observers: Observer[], onRead: (observer: Observer) => void): object {
  const view = {};
  for (const observer of observers) {
    let own: [unknown] | undefined;
    const get = (): unknown => {
      if (!own) onRead(observer);
      own ??= [copy(readings.get(observer.name))];
      return own[0];
    };
    Object.defineProperty(view, observer.name, { get, enumerable: true });
  }
  return new Proxy(view, {
    get(target, name) {
      if (typeof name === "symbol" || name in target || name === "toJSON") return Reflect.get(target, name);
      const fix = `${didYouMean(name, Object.keys(target))}Use the name of an observer.`;
      throw mistake(`An invariant reads ${quote(name)}, which nothing observes.`, fix);
    },
  });
}
