// A value as JSON: enough to make one like it in a later run, and to tell whether another still has its shape.

import { classNameOf, isProxy, isReference, ownValueOf, sortOf } from "./values.cjs";

export interface ValueSample {
  /** What `typeof` gives, `null`, or the name of a class. */
  type: string;
  text?: string;
  items?: ValueSample[];
  fields?: [string, ValueSample][];
}

export type Realm = typeof globalThis;

const MAX_ITEMS = 20;
const MAX_LETTERS = 1_000;

/** Of the judged classes, by name. */
const prototypes = new Map<string, object>();

export function learnClassOf(instance: unknown): void {
  if (isReference(instance) && !isProxy(instance))
    prototypes.set(classNameOf(instance), Object.getPrototypeOf(instance));
}

export function describe(value: unknown, budget = { left: 300 }, depth = 0): ValueSample {
  if (!isReference(value))
    return { type: value === null ? "null" : typeof value, text: String(value).slice(0, MAX_LETTERS) };
  const type = classNameOf(value);
  if (budget.left < 0 || depth > 6 || isProxy(value)) return { type };
  const inner = (item: unknown): ValueSample => {
    budget.left--;
    return describe(item, budget, depth + 1);
  };
  const first = (items: Iterable<unknown>): ValueSample[] => {
    const samples: ValueSample[] = [];
    for (const item of items) if (samples.push(inner(item)) >= MAX_ITEMS || budget.left < 0) break;
    return samples;
  };
  const sort = sortOf(value);
  if (sort === "date") return { type: "Date", text: String(Date.prototype.getTime.call(value)) };
  if (sort === "set" || sort === "map") return { type, items: first(value as Iterable<unknown>) };
  if (sort === "array") {
    const length = Math.min((value as unknown[]).length, MAX_ITEMS);
    return { type, items: first(Array.from({ length }, (_, at) => ownValueOf(value, at))) };
  }
  if (type !== "Object" && !prototypes.has(type)) return { type };
  const keys = Object.keys(value);
  const field = (key: string): ValueSample =>
    Object.getOwnPropertyDescriptor(value, key)?.get ? { type: "getter" } : inner(ownValueOf(value, key));
  return keys.length > 200 ? { type } : { type, fields: keys.map((key) => [key, field(key)]) };
}

export function canMake({ type, text, items, fields }: ValueSample): boolean {
  if (items) return items.every(canMake);
  if (fields)
    return (type === "Object" || prototypes.has(type)) && fields.every(([, field]) => canMake(field));
  return text !== undefined && type !== "symbol";
}

export function make({ type, text = "", items, fields }: ValueSample, realm: Realm): unknown {
  if (fields) {
    const made = Object.create(type === "Object" ? realm.Object.prototype : (prototypes.get(type) ?? null));
    const open = { configurable: true, enumerable: true, writable: true };
    for (const [key, field] of fields)
      Object.defineProperty(made, key, { ...open, value: make(field, realm) });
    return made;
  }
  const list = realm.Array.from(items ?? [], (item) => make(item, realm));
  const makers: Record<string, () => unknown> = {
    Array: () => list,
    Set: () => new realm.Set(list),
    Map: () => new realm.Map(list as [unknown, unknown][]),
    Date: () => new realm.Date(Number(text)),
    null: () => null,
    boolean: () => text === "true",
    number: () => Number(text),
    bigint: () => BigInt(text),
    string: () => text,
  };
  return makers[type]?.();
}

export function isNothing({ type }: ValueSample): boolean {
  return type === "undefined" || type === "null";
}

/** Whether each check of existence or type that `before` passes is passed by `now` too. */
export function keepsShape(before: ValueSample, now: ValueSample): boolean {
  if (isNothing(before) || now.type === "Proxy") return true;
  if (before.type !== now.type) return false;
  if (before.type === "string") return before.text === "" || now.text !== "";
  if (before.type === "number") {
    const checks = [Number.isFinite, Number.isInteger, (n: number) => n >= 0, Boolean];
    return checks.every((check) => !check(Number(before.text)) || check(Number(now.text)));
  }
  const { items, fields } = before;
  if (items?.length && now.items)
    return now.items.length > 0 && now.items.every((item) => items.some((each) => keepsShape(each, item)));
  if (!fields || !now.fields) return true;
  const present = new Map(now.fields);
  return fields.every(([key, field]) => {
    const other = present.get(key);
    return other !== undefined && keepsShape(field, other);
  });
}
