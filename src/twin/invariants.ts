// Checks the invariants against what the observers read from the system.

import { copy } from "../core/values/copy.js";
import { idsIn } from "../core/values/model-ids.js";
import { isLackmusError, type LackmusError, mistake } from "../support/errors.js";
import { didYouMean, quote } from "../support/text.js";
import type { Definition, Invariant, Observer } from "./definition.js";
import { showsSomething } from "./emptiness.js";
import type { Observation, Readings } from "./observe.js";
import { runPredicate } from "./user-code.js";

interface Moment {
  before: Readings;
  after: Readings;
  step: { operation: string; args: unknown; answer: unknown };
  /** What this moment does not have. An invariant that reads it is passed over. */
  lacks?: "answer" | "step";
}

export interface InvariantCheck {
  invariant: Invariant;
  broken: boolean;
  /** It could not tell. */
  error?: LackmusError;
  /** What it read: one that holds over nothing has shown nothing. */
  looked: { atAnswer: boolean; atObservation: boolean; atContent: boolean };
}

/** `answerMayHoldRealIds` says that no expected value marked the ids in some part of the step's answer. */
export function checkInvariants(
  { invariants, observers }: Definition,
  before: Observation | undefined,
  after: Observation | undefined,
  taken: Pick<Moment, "step" | "lacks">,
  answerMayHoldRealIds: boolean,
): InvariantCheck[] {
  if (!before || !after || after.unbound) return [];
  const moment = { before: before.readings, after: after.readings, ...taken };
  const { ids } = after.world;
  const isUnguided = (observer: Observer): boolean =>
    before.unguided.has(observer) || after.unguided.has(observer);
  return invariants.flatMap((invariant) => {
    const { holds, error, read, readAnswer, readStep } = evaluate(invariant, observers, moment);
    if ((moment.lacks === "answer" && readAnswer) || (moment.lacks === "step" && readStep)) return [];
    const atContent = read.some((observer) => showsSomething(observer, moment.before, moment.after));
    const looked = { atAnswer: readAnswer, atObservation: read.length > 0, atContent };
    // A number may be an id or an amount, so it is left as it is, and a search for the model's id there finds
    // nothing. With the system's ids throughout, that search is fair; if it ends otherwise, neither can be trusted.
    const mayMixIds = !error && ((readAnswer && answerMayHoldRealIds) || read.some(isUnguided));
    const isUndecided =
      mayMixIds &&
      ids.areDistinct(idsIn(moment)) &&
      evaluate(invariant, observers, ids.toReal(moment)).holds === !holds;
    return {
      invariant,
      looked,
      broken: holds === false && !isUndecided,
      error: isUndecided ? mixedIds(invariant) : error,
    };
  });
}

function mixedIds({ name }: Invariant): LackmusError {
  const message = `The invariant ${quote(name)} compares the model's ids with the system's, which no expected value marks as ids.`;
  return mistake(
    message,
    'Put the ids in their places in the "model" of each observer or operation that it reads.',
  );
}

interface Evaluation {
  holds?: boolean;
  error?: LackmusError;
  read: Observer[];
  readAnswer: boolean;
  /** It read `step` or `before`, so it speaks of one step and not of a state. */
  readStep: boolean;
}

function evaluate(invariant: Invariant, observers: Observer[], moment: Moment): Evaluation {
  const evaluation: Evaluation = { read: [], readAnswer: false, readStep: false };
  const onRead = (observer: Observer): void => void evaluation.read.push(observer);
  const [before, after] = [
    watched(moment.before, observers, (observer) => {
      evaluation.readStep = true;
      onRead(observer);
    }),
    watched(moment.after, observers, onRead),
  ];
  const step = new Proxy(copy(moment.step), {
    get(target, field) {
      // The operation and its arguments come from the twin, and say nothing about the system.
      evaluation.readAnswer ||= field === "answer";
      evaluation.readStep = true;
      return Reflect.get(target, field);
    },
  });
  try {
    evaluation.holds = runPredicate(`The invariant ${quote(invariant.name)}`, () =>
      invariant.holds({ before, after, step }),
    );
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    evaluation.error = error;
  }
  return evaluation;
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
