// The faults that the litmus test plants. Each is what one call across the boundary does in place of the truth.

import type { Path } from "../../compare/diff.js";
import { Thrown } from "../../compare/matchers.js";
import { copy, shapeOf } from "../../compare/values.js";
import { fieldsUnder } from "../fields.js";
import type { Trace } from "../sequence.js";
import type { Crossing } from "./tamper.js";

/** Gets each call of the operation or observer that it is planted in. */
export type Misbehaviour = (crossing: Crossing) => unknown;

/** The system is not called. The answer is the one that it gave in `honest`, with this run's ids. */
export function droppingWrites(honest: Trace): Misbehaviour {
  return ({ current, call }) => {
    if (!current?.changesModel) return call();
    const answer = honest.answers[current.index];
    if (answer instanceof Thrown) throw answer.error;
    return honest.world?.ids.toReal(current.world.ids.toReal(answer));
  };
}

export function doublingWrites(): Misbehaviour {
  return async ({ current, call }) => {
    const answer = copy(await call());
    if (current?.canBeDoubled) await call().catch(() => {});
    return answer;
  };
}

/** As from a cache that is never cleared. */
export function readingStale(): Misbehaviour {
  const cache = new Map<string, unknown>();
  return async ({ question, call }) => {
    if (!cache.has(question)) cache.set(question, copy(await call()));
    return cache.get(question);
  };
}

export function alteringField(name: string, applies: (crossing: Crossing) => boolean): Misbehaviour {
  return async (crossing) => {
    const answer = copy(await crossing.call());
    const field = applies(crossing) ? fieldsUnder(answer).find((each) => each.name === name) : undefined;
    return field ? replacedAt(answer, field.path, altered(field.value)) : answer;
  };
}

function replacedAt(owner: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  if (owner instanceof Map) return owner.set(key, replacedAt(owner.get(key), rest, value));
  return Object.assign(owner as object, {
    [key as string]: replacedAt(Object(owner)[key as string], rest, value),
  });
}

/** A near miss of the same type. */
function altered(value: unknown): unknown {
  if (typeof value === "number") return value + 1 === value || Number.isNaN(value) ? 0 : value + 1;
  if (typeof value === "bigint") return value + 1n;
  if (typeof value === "boolean") return !value;
  if (typeof value === "string") return value.slice(0, -1) + (value.endsWith("0") ? "1" : "0");
  if (value instanceof Date) return new Date(value.getTime() + 1000);
  if (value instanceof Set) return new Set([...value, "extra"]);
  if (value instanceof Map) return new Map([["extra", 0]]);
  return shapeOf(value) === "array" ? ["extra"] : { extra: 0 };
}
