// Makes a wrong value that no check of existence or type can tell from the right one. The right one is never changed.

import { describe } from "./samples.cjs";
import { classNameOf, isProxy, isReference, ownValueOf, sortOf } from "./values.cjs";

export type ValueChange = "value" | "more" | "less" | "order";
type Fields = Record<PropertyKey, unknown>;
type Callable = (...args: unknown[]) => unknown;

const MARK = "Qz~";
const MAX_VALUES = 5_000;
const MAX_DEPTH = 30;
const OVER_A_YEAR = 400 * 86_400_000 + 3_661_001;
/** What says which thing an object is, rather than what it holds. */
const IDENTITY = new Set<PropertyKey>(["constructor", "prototype", "__proto__", "stack"]);

/** The right value behind each wrong one. */
const originals = new WeakMap<object, object>();
/** The same object, unchanged since, gives the same wrong one: a value compared with itself notices nothing. */
const earlier = new WeakMap<object, { state: string; wrong: unknown }>();

/** Gives `value` itself if there is nothing to change. */
export function wrong(value: unknown, change: ValueChange): unknown {
  return new Mutator(change, true).wrong(value, 0);
}

export function canChange(value: unknown, change: ValueChange): boolean {
  return !Object.is(new Mutator(change, false).wrong(value, 0), value);
}

class Mutator {
  readonly #change: ValueChange;
  /** Or else a trial, which must leave no trace. */
  readonly #isReal: boolean;
  readonly #copies = new Map<object, object>();
  #left: number;

  constructor(change: ValueChange, isReal: boolean) {
    this.#change = change;
    this.#isReal = isReal;
    this.#left = isReal ? MAX_VALUES : 50;
  }

  wrong(value: unknown, depth: number): unknown {
    if (this.#left-- < 0 || depth > MAX_DEPTH) return value;
    if (!isReference(value))
      return value == null && depth > 0 && this.#change === "more" ? MARK : primitive(value, this.#change);
    if (originals.has(value)) return value;
    const copy = this.#copies.get(value);
    if (copy) return copy;
    if (!this.#isReal) return this.#object(value, depth);
    const state = this.#change + (sortOf(value) === "live" ? "" : JSON.stringify(describe(value)));
    const known = earlier.get(value);
    if (known?.state === state) return known.wrong;
    const result = this.#object(value, depth);
    if (result !== value) originals.set(result, value);
    earlier.set(value, { state, wrong: result });
    return result;
  }

  #object(value: object, depth: number): object {
    const change = this.#change;
    switch (sortOf(value)) {
      case "array":
        return this.#array(value as unknown[], depth);
      case "set": {
        const items = [...(value as Set<unknown>)];
        const changed = this.#items(items, depth, (last) => primitive(last, "more"));
        return changed === items ? value : like(value, new Set(changed));
      }
      case "map": {
        const entries = [...(value as Map<unknown, unknown>)];
        const changed = this.#entries(entries, depth, change === "more");
        return changed === entries ? value : like(value, new Map(changed));
      }
      case "record":
        return this.#record(value as Fields, depth);
      case "date": {
        const time = Date.prototype.getTime.call(value) || 0;
        if (change === "order") return value;
        return like(value, new Date(change === "less" ? time / 2 : time + OVER_A_YEAR));
      }
      case "regexp": {
        const { source, flags } = value as RegExp;
        const opposite = String.raw`(?<![\s\S])(?![\s\S]*?(?:${source}))`;
        return change === "value" ? like(value, new RegExp(opposite, flags)) : value;
      }
      case "bytes":
        return change === "value" ? bytes(value as Uint8Array) : value;
      case "promise":
        return this.#isReal ? (value as Promise<unknown>).then((given) => wrong(given, change)) : {};
      default:
        return this.#isReal ? view(value, change) : {};
    }
  }

  #array(value: unknown[], depth: number): object {
    const copy: unknown[] = like(value, []);
    this.#copies.set(value, copy);
    const items = Array.from({ length: Math.min(value.length, MAX_VALUES) }, (_, at) =>
      ownValueOf(value, at),
    );
    const changed = this.#items(items, depth, (last) => last);
    if (changed === items) return this.#unchanged(value);
    if (!this.#isReal) return copy;
    // With what else it has, as the `index` of a match.
    Object.assign(copy, value).splice(0, items.length, ...changed);
    return sealedLike(value, copy);
  }

  #items(items: unknown[], depth: number, another: (last: unknown) => unknown): unknown[] {
    if (items.length === 0) return this.#change === "value" ? [MARK] : items;
    const changed = items.map((item) => this.wrong(item, depth + 1));
    // A list of mixed types is a tuple, whose shape is in its order.
    const isList = items.length > 1 && items.every((item) => typeOf(item) === typeOf(items[0]));
    if (this.#change === "more") return [...changed, another(changed.at(-1))];
    if (this.#change === "order" && isList) return changed.reverse();
    return changed.every((item, at) => Object.is(item, items[at])) ? items : changed;
  }

  #entries<Key>(entries: [Key | string, unknown][], depth: number, grows = false): [Key | string, unknown][] {
    const changed = entries.map(([key, item]): [Key | string, unknown] => [key, this.wrong(item, depth + 1)]);
    const [key, item] = changed.at(-1) ?? [];
    if (entries.length === 0) return this.#change === "value" ? [[MARK, MARK]] : entries;
    if (grows) return [...changed, [this.wrong(key, depth + 1) as Key, item]];
    if (this.#change === "order" && entries.length > 1) return changed.reverse();
    return changed.every(([, item], at) => Object.is(item, entries[at]?.[1])) ? entries : changed;
  }

  #record(value: Fields, depth: number): object {
    const copy: Fields = like(value, {});
    this.#copies.set(value, copy);
    // A React element must still render.
    const entries = Object.entries(value).filter(([key]) => !("$$typeof" in value) || key === "props");
    // It gains no key, since the keys are its type.
    const changed = this.#entries(entries, depth);
    if (changed === entries) return this.#unchanged(value);
    const open = { configurable: true, writable: true };
    for (const [key, item] of changed)
      Object.defineProperty(copy, key, { ...open, enumerable: true, value: item });
    for (const key of Reflect.ownKeys(value))
      if (!Object.hasOwn(copy, key))
        Object.defineProperty(copy, key, { ...Object.getOwnPropertyDescriptor(value, key), ...open });
    return sealedLike(value, copy);
  }

  #unchanged(value: object): object {
    this.#copies.set(value, value);
    return value;
  }
}

function primitive(value: unknown, change: ValueChange): unknown {
  if (change === "order") return value;
  if (typeof value === "boolean") return change === "value" ? !value : value;
  if (typeof value === "number") return number(value, change);
  if (typeof value === "bigint") return change === "value" ? value * 2n + (value < 0n ? -1n : 1n) : value;
  if (typeof value !== "string" || change === "less") return value;
  const data = /^\s*[[{]/.test(value) ? parsed(value) : undefined;
  if (data) return JSON.stringify(wrong(data, change)) + (value.endsWith("\n") ? "\n" : "");
  if (change === "more") return value + MARK + value;
  // No part of the text is left, not even a letter.
  return [...MARK, ..."Xj"].filter((letter) => !value.includes(letter)).join("") || MARK;
}

/** A text that is JSON stays so, or else merely parsing it would notice. */
function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Keeps the sign, and a whole number whole. */
function number(value: number, change: ValueChange): number {
  if (!Number.isFinite(value)) return change === "value" ? 1 : value;
  const size = Math.abs(value);
  const sign = value < 0 ? -1 : 1;
  // It may be an HTTP status, which has to stay one. A success stays a success, since `< 500` shows nothing.
  if (change !== "value" && [200, 201, 204].includes(value)) return value;
  if (change === "less") return Number.isInteger(value) ? Math.sign(value) : value / 1024;
  if (change === "value" && Number.isInteger(value) && value >= 200 && value < 599) return value + 1;
  if (size > 2 ** 42) return Math.trunc(value / 2);
  return sign * (change === "more" ? (size + 1) * 1024 : size * 2 + 1);
}

function bytes(value: Uint8Array): object {
  const slice = Object.getPrototypeOf(Uint8Array.prototype).slice;
  const copy: (number | bigint)[] = slice.call(value);
  for (const [at, item] of copy.entries()) copy[at] = typeof item === "bigint" ? item + 1n : item + 1;
  return copy.length > 0 ? copy : value;
}

/** What has behaviour is not copied. It goes on working on its true state, and all that is read from it is wrong. */
function view(value: object, change: ValueChange): object {
  const read = (key: PropertyKey, item: unknown): unknown => {
    const isOfAll = typeof item === "function" && key !== "toString" && key in Object.prototype;
    const isFixed =
      typeof value === "function" && (key === "name" || key === "length" || key in Function.prototype);
    if (IDENTITY.has(key) || isOfAll || isFixed || (typeof key === "symbol" && typeof item !== "function"))
      return item;
    if (key === "next" && typeof item === "function")
      return (...args: unknown[]) => step(item.apply(value, args), change);
    return wrong(item, change);
  };
  const target = Object.isFrozen(value) && typeof value !== "function" ? unfrozen(value) : value;
  const isPinned = (key: PropertyKey): boolean => {
    const property = Reflect.getOwnPropertyDescriptor(target, key);
    return property?.configurable === false && property.writable === false;
  };
  return new Proxy(target, {
    get: (_, key) => (isPinned(key) ? Reflect.get(value, key) : read(key, Reflect.get(value, key))),
    set: (_, key, item) => Reflect.set(value, key, item),
    getOwnPropertyDescriptor(_, key) {
      const property = Reflect.getOwnPropertyDescriptor(target, key);
      const isData = property && "value" in property && !isPinned(key);
      return isData ? { ...property, value: read(key, property.value) } : property;
    },
    apply: (_, self, args) =>
      wrong(Reflect.apply(value as Callable, originalOf(self), args.map(originalOf)), change),
  });
}

/** An iterator must still end. */
function step(result: unknown, change: ValueChange): unknown {
  if (sortOf(result) === "promise") return (result as Promise<unknown>).then((given) => step(given, change));
  if (!isReference(result) || !("done" in result)) return wrong(result, change);
  return { ...result, value: wrong((result as Fields).value, change) };
}

function originalOf(value: unknown): unknown {
  return (isProxy(value) && originals.get(value as object)) || value;
}

function unfrozen(value: object): object {
  const properties = Object.getOwnPropertyDescriptors(value) as Record<PropertyKey, PropertyDescriptor>;
  for (const key of Reflect.ownKeys(properties)) properties[key] = { ...properties[key], configurable: true };
  return Object.create(Object.getPrototypeOf(value), properties);
}

/** With the prototype of the original, which may be from the realm of a test file. */
function like<Copy extends object>(original: object, copy: Copy): Copy {
  return Object.setPrototypeOf(copy, Object.getPrototypeOf(original));
}

function sealedLike(original: object, copy: object): object {
  return Object.isFrozen(original) ? Object.freeze(copy) : copy;
}

function typeOf(value: unknown): string {
  return isReference(value) ? classNameOf(value) : value === null ? "null" : typeof value;
}
