// Checks the invariants against what the observers read from the system.

import { isHttpAnswer } from "../compare/http-answer.js";
import { copy, shapeOf } from "../compare/values.js";
import { isLackmusError, type LackmusError, mistake } from "../support/errors.js";
import { didYouMean, quote } from "../support/text.js";
import { runPredicate } from "./blame.js";
import type { Definition, Invariant } from "./definition.js";
import type { Readings } from "./observe.js";

export interface Moment {
  before: Readings;
  after: Readings;
  step: { operation: string; args: unknown; answer: unknown };
}

export interface InvariantCheck {
  invariant: Invariant;
  broken: boolean;
  /** It threw, so it could not tell. */
  error?: LackmusError;
  /** What it read: one that holds over nothing has shown nothing. */
  looked: { atAnswer: boolean; atObservation: boolean; atContent: boolean };
}

export function checkInvariants(definition: Definition, moment: Moment): InvariantCheck[] {
  return definition.invariants.map((invariant) => {
    const looked = { atAnswer: false, atObservation: false, atContent: false };
    const [before, after] = [moment.before, moment.after].map((readings) =>
      watched(readings, definition, looked),
    ) as [object, object];
    const step = new Proxy(copy(moment.step), {
      get(target, field) {
        // The operation and its arguments come from the twin, and say nothing about the system.
        looked.atAnswer ||= field === "answer";
        return Reflect.get(target, field);
      },
    });
    try {
      const holds = runPredicate(`The invariant ${quote(invariant.name)}`, () =>
        invariant.holds({ before, after, step }),
      );
      return { invariant, looked, broken: !holds };
    } catch (error) {
      if (!isLackmusError(error)) throw error;
      return { invariant, looked, broken: false, error };
    }
  });
}

/** A private copy of the readings that notes what is read. A misspelt name would compare undefined with undefined. */
function watched(readings: Readings, { observers }: Definition, looked: InvariantCheck["looked"]): object {
  const view = {};
  for (const { name, each } of observers) {
    let own: [unknown] | undefined;
    const get = (): unknown => {
      const reading = readings.get(name);
      looked.atObservation = true;
      looked.atContent ||=
        each === undefined
          ? !isEmpty(reading)
          : ![...(reading as Map<string, unknown>).values()].every(isEmpty);
      own ??= [copy(reading)];
      return own[0];
    };
    Object.defineProperty(view, name, { get, enumerable: true });
  }
  return new Proxy(view, {
    get(target, name) {
      if (typeof name === "symbol" || name in target || name === "toJSON") return Reflect.get(target, name);
      const fix = `${didYouMean(name, Object.keys(target))}Use the name of an observer.`;
      throw mistake(`An invariant reads ${quote(name)}, which nothing observes.`, fix);
    },
  });
}

function isEmpty(reading: unknown): boolean {
  switch (shapeOf(reading)) {
    case "array":
      return (reading as unknown[]).length === 0;
    case "map":
    case "set":
      return (reading as Set<unknown>).size === 0;
    case "object": {
      if (isHttpAnswer(reading, true)) return isEmpty(reading.body);
      // A page such as { items: [], total: 0, more: false } is empty; a balance of 0 alone is not.
      const fields = Object.values(reading as object);
      const isPage = fields.some(Array.isArray);
      return fields.every((field) => isEmpty(field) || (isPage && !field));
    }
    default:
      return reading === undefined || reading === null || reading === "";
  }
}
