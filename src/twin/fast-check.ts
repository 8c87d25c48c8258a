// The adapter over fast-check's arbitraries: what they accept, how they shrink, and how to make one.

import { Arbitrary, integer, type Random, Stream, Value } from "fast-check";
import { leavesOf } from "../core/values/copy.js";
import { isRecord } from "../support/objects.js";

export interface DrawnValue {
  value: unknown;
  /** What the arbitrary needs to shrink the value; absent for a value that it did not make. */
  context?: unknown;
}

const MAX_RECOGNISED_TEXT = 48;
const MAX_SEARCHED_PARTS = 100;
/** A longer limit is one in name only, or too costly to send. */
const MAX_DECLARED_LENGTH = 1024;

/** By shape, since the user's fast-check may be another copy. */
export function isArbitrary(value: unknown): value is Arbitrary<unknown> {
  return isRecord(value) && typeof value.generate === "function" && typeof value.shrink === "function";
}

/** False also where the arbitrary cannot tell, as after `.map` without an inverse. */
export function recognises(arbitrary: Arbitrary<unknown>, value: unknown): boolean {
  // To read a text back, fast-check throws once for each part of it. That is slow even without stack traces.
  const isLong = (leaf: unknown): boolean => typeof leaf === "string" && leaf.length > MAX_RECOGNISED_TEXT;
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

/** The fields of fast-check's arbitrary for lists and texts. They are not public, so all works without them too. */
interface ListArbitrary {
  minLength: number;
  maxGeneratedLength: number;
  maxLength: number;
  lengthArb: Arbitrary<number>;
}

const cutShortLists = new WeakMap<object, ListArbitrary[]>();

/** The lists and texts in an arbitrary that fast-check keeps shorter than the `maxLength` which the user declared. */
export function listsCutShortIn(arbitrary: Arbitrary<unknown>): ListArbitrary[] {
  if (!cutShortLists.has(arbitrary)) {
    const parts = new Set<object>([arbitrary]);
    for (const part of parts) {
      const inner = Object.values(part)
        .flat()
        .map((each) => each?.arbitrary ?? each);
      for (const each of inner.filter(isArbitrary)) if (parts.size < MAX_SEARCHED_PARTS) parts.add(each);
    }
    const isCutShort = ({ lengthArb, maxGeneratedLength, maxLength }: ListArbitrary): boolean =>
      isArbitrary(lengthArb) && maxGeneratedLength < maxLength && maxLength <= MAX_DECLARED_LENGTH;
    cutShortLists.set(arbitrary, ([...parts] as ListArbitrary[]).filter(isCutShort));
  }
  return cutShortLists.get(arbitrary) as ListArbitrary[];
}

/** During `draw`, the list may take every length that was declared, as with `size: "max"`. */
export function atFullLength<T>(list: ListArbitrary | undefined, draw: () => T): T {
  if (!list) return draw();
  const { lengthArb, minLength: min, maxLength: max } = list;
  Reflect.set(list, "lengthArb", integer({ min, max }));
  try {
    return draw();
  } finally {
    Reflect.set(list, "lengthArb", lengthArb);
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
