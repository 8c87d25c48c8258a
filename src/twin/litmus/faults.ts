// The faults that the litmus test plants. Each is what one call across the boundary does in place of the truth.

import { setField, snapshot } from "../../core/values/copy.js";
import { ABSENT, type Path, Thrown } from "../../core/values/markers.js";
import { shapeOf } from "../../core/values/shapes.js";
import { fieldsUnder, generalPath, type NamedField } from "../fields.js";
import type { Trace } from "../trace.js";
import { answerOf, deliver, explains, type SystemCall } from "./tamper.js";

/** Gets each call of the operation or observer that it is planted in, and calls `onPlanted` where it took hold. */
export type Misbehaviour = (systemCall: SystemCall, onPlanted: () => void) => unknown;

/**
 * The system is not called. The answer is the one that it gave in `honest`, with this run's ids. Every other
 * write gets through, since its answer may show the loss, as a running total does.
 */
export function droppingWrites(honest: Trace): Misbehaviour {
  let writes = 0;
  return ({ current, call }, onPlanted) => {
    if (!current) return call();
    const given = honest.answers[current.index];
    const answer =
      given instanceof Thrown ? given : honest.world?.ids.toReal(current.world.ids.toReal(given));
    if (!current.meaningOf(answer).changesModel || writes++ % 2 === 1) return call();
    onPlanted();
    return deliver(answer);
  };
}

export function doublingWrites(): Misbehaviour {
  return async (systemCall, onPlanted) => {
    const answer = await answerOf(systemCall);
    const again = systemCall.current?.meaningOf(answer).again;
    // A system may refuse the second call, as with a version in If-Match. Then nothing was doubled.
    if (again && explains(again, await answerOf(systemCall))) onPlanted();
    return deliver(answer);
  };
}

/** As from a cache that is never cleared. */
export function readingStale(): Misbehaviour {
  const cache = new Map<string, unknown>();
  return async ({ question, call }, onPlanted) => {
    if (cache.has(question)) onPlanted();
    else cache.set(question, snapshot(await call()));
    return cache.get(question);
  };
}

/** Where a field is to be found, in a replay whose ids may be others. */
export interface FieldLocator {
  /** With `*` for each index and id. */
  path: string[];
  /** The keys in the answer that are no ids. */
  names: Set<string>;
  applies(systemCall: SystemCall, answer: unknown): boolean;
}

export function alteringField(locator: FieldLocator): Misbehaviour {
  return changingField(locator, ({ value }) => altered(value));
}

export function removingField(locator: FieldLocator): Misbehaviour {
  return changingField(locator, () => ABSENT);
}

function changingField(
  { path, names, applies }: FieldLocator,
  change: (field: NamedField) => unknown,
): Misbehaviour {
  const wanted = JSON.stringify(path);
  const fits = (field: NamedField): boolean =>
    JSON.stringify(generalPath(field.path, (key) => !names.has(key))) === wanted;
  return async (systemCall, onPlanted) => {
    const answer = snapshot(await systemCall.call());
    const field = applies(systemCall, answer) ? fieldsUnder(answer).findLast(fits) : undefined;
    if (!field) return answer;
    onPlanted();
    return replacedAt(answer, field.path, change(field));
  };
}

function replacedAt(owner: unknown, path: Path, value: unknown): unknown {
  if (path.length === 0) return value;
  const [key, ...rest] = path as [string, ...Path];
  const part = replacedAt(owner instanceof Map ? owner.get(key) : Object(owner)[key], rest, value);
  if (owner instanceof Map) part === ABSENT ? owner.delete(key) : owner.set(key, part);
  else if (part !== ABSENT) setField(owner as object, key, part);
  else if (Array.isArray(owner)) owner.pop();
  else Reflect.deleteProperty(owner as object, key);
  return owner;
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
