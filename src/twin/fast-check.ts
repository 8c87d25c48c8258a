// The adapter over fast-check's arbitraries: what they accept, how they shrink, and how to make one.

import { Arbitrary, type Random, Stream, Value } from "fast-check";
import { leavesOf } from "../core/values/copy.js";
import { isRecord } from "../support/objects.js";

export interface DrawnValue {
  value: unknown;
  /** What the arbitrary needs to shrink the value; absent for a value that it did not make. */
  context?: unknown;
}

const MAX_RECOGNISED_TEXT = 48;

/** By shape, since the user's fast-check may be another copy. */
export function isArbitrary(value: unknown): value is Arbitrary<unknown> {
  return isRecord(value) && typeof value.generate === "function" && typeof value.shrink === "function";
}

/** False also where the arbitrary cannot tell, as after `.map` without an inverse. */
export function recognises(
  arbitrary: Arbitrary<unknown>,
  value: unknown,
  maxText = MAX_RECOGNISED_TEXT,
): boolean {
  // To read a text back, fast-check throws once for each part of it. That is slow even without stack traces.
  const isLong = (leaf: unknown): boolean => typeof leaf === "string" && leaf.length > maxText;
  if (typeof value === "object" ? leavesOf(value).some(isLong) : isLong(value)) return false;
  const { stackTraceLimit } = Error;
  try {
    Reflect.set(Error, "stackTraceLimit", 0);
    return arbitrary.canShrinkWithoutContext(value);
  } catch {
    // A user's filter may not be ready for a value that its source never makes.
    return false;
  } finally {
    Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  }
}

export function* shrinks(arbitrary: Arbitrary<unknown>, from: DrawnValue): Generator<DrawnValue> {
  if (from.context === undefined && !recognises(arbitrary, from.value)) return;
  for (const { value, context } of arbitrary.shrink(from.value, from.context)) yield { value, context };
}

interface Behaviour<T> {
  /** The arbitrary that it draws from, if any. */
  source?: Arbitrary<T>;
  /** `token` is equal only where fast-check wants the same value again. `fromSource` draws from another arbitrary. */
  draw(token: number, fromSource: (source: Arbitrary<T>) => DrawnValue): DrawnValue;
  recognises(value: unknown): boolean;
  shrinks(from: DrawnValue): Iterable<DrawnValue>;
}

export function customArbitrary<T>(behaviour: Behaviour<T>): Arbitrary<T> {
  const toValue = ({ value, context }: DrawnValue): Value<T> => new Value(value as T, context);
  return new (class extends Arbitrary<T> {
    readonly source = behaviour.source;

    generate(random: Random, bias: number | undefined): Value<T> {
      return toValue(behaviour.draw(random.next(30), (source) => source.generate(random, bias)));
    }

    canShrinkWithoutContext(value: unknown): value is T {
      return behaviour.recognises(value);
    }

    shrink(value: T, context: unknown): Stream<Value<T>> {
      return Stream.of(undefined).flatMap(function* () {
        for (const smaller of behaviour.shrinks({ value, context })) yield toValue(smaller);
      });
    }
  })();
}
