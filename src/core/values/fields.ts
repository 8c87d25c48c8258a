// Lists the named parts of a value: all of an object, and what a collection or an atom has beside its content.

import { isDeepStrictEqual, types } from "node:util";
import { isError, traitsOf } from "./instances.js";
import { Thrown } from "./markers.js";

/** In a snapshot, this field names the state that could not be read. */
export const UNSEEN = Symbol.for("lackmus.unseen");

export type Field = [key: string | symbol, value: unknown];

/** `isDerived` says that a getter of the class computes it from the other parts. */
export type Reading = [...Field, isDerived?: boolean];

const INDEX = /^(?:0|[1-9]\d*)$/;
const MATCH_FIELDS = ["index", "input", "groups", "indices"];
const HEAD_OF_ERROR: unknown[] = ["name", "message", "stack"];

/** Those that are its own and enumerable. */
export function ownFieldsOf(value: object): Field[] {
  const fields: Field[] = namesOf(value).map((name) => [name, Reflect.get(value, name)]);
  fields.push(...symbolFieldsOf(value));
  return fields;
}

/** A function under a symbol is a hook, as for `inspect`, and no data. */
export function symbolFieldsOf(value: object): Field[] {
  const fields: Field[] = [];
  for (const key of Object.getOwnPropertySymbols(value)) {
    const part = Object.getOwnPropertyDescriptor(value, key)?.enumerable && [Reflect.get(value, key)];
    if (part && typeof part[0] !== "function") fields.push([key, part[0]]);
  }
  return fields;
}

function namesOf(value: object): string[] {
  if (isError(value)) {
    const causes = ["cause", "errors"].filter((name) => Object.hasOwn(value, name));
    return [...new Set([...Object.keys(value), ...causes])].filter((name) => !HEAD_OF_ERROR.includes(name));
  }
  // Listing the keys of many bytes takes long, and this comparison looks at other keys alone.
  if (types.isTypedArray(value) && isDeepStrictEqual(value, value.subarray())) return [];
  const names = Object.keys(value);
  const hasItems = Array.isArray(value) || types.isTypedArray(value);
  return hasItems ? names.slice(names.findLastIndex((name) => INDEX.test(name)) + 1) : names;
}

/** Its own fields, what its getters give or throw, and UNSEEN if it has more state than that. */
export function readFields(value: object, isInstance: boolean): Reading[] {
  const { getters, unseen } = traitsOf(Object.getPrototypeOf(value));
  // Libraries keep their books in such properties of arrays and errors; an instance keeps its state there.
  const concealed = isInstance
    ? Reflect.ownKeys(value).flatMap((key) => {
        const property = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
        return property.enumerable || typeof key === "symbol" ? [] : { key, ...property };
      })
    : [];
  const isAsked = (name: string): boolean =>
    !Object.hasOwn(value, name) && !(isError(value) && HEAD_OF_ERROR.includes(name));
  // Before the fields, since a getter may fill one as its cache.
  const got: Reading[] = [
    ...[...getters].flatMap(([name, { get, showsState }]): Reading[] =>
      isAsked(name) ? [[name, answerOf(value, get), !showsState]] : [],
    ),
    ...concealed.flatMap(({ key, get }): Reading[] => (get ? [[key, answerOf(value, get)]] : [])),
  ];
  const isUnseen = (state: unknown): boolean =>
    state !== undefined && typeof state !== "function" && !got.some(([, part]) => Object.is(part, state));
  const hidden = [...unseen, ...concealed.filter((each) => isUnseen(each.value)).map(({ key }) => key)];
  const mark: Reading[] = hidden.length > 0 ? [[UNSEEN, `${hidden.join(", ")} of ${classOf(value)}`]] : [];
  return [...ownFieldsOf(value), ...got, ...mark];
}

/** Those of a collection or an atom. A RegExp's match has some that nobody means to compare, unless `other` has them too. */
export function fieldsBeside(value: object, other: object): Field[] {
  if (isBareArray(value)) return [];
  const fields = readFields(value, false).map(([key, part]): Field => [key, part]);
  const isMatch = Array.isArray(value) && MATCH_FIELDS.slice(0, -1).every((name) => name in value);
  return isMatch ? fields.filter(([key]) => !MATCH_FIELDS.includes(key as string) || key in other) : fields;
}

/** Much quicker than listing the keys. A hole could make up for a field in the count. */
export function isBareArray(value: object): boolean {
  if (Object.getPrototypeOf(value) !== Array.prototype) return false;
  const items = value as unknown[];
  for (let at = 0; at < items.length; at++) if (items[at] === undefined && !(at in items)) return false;
  return Object.values(items).length === items.length && Object.getOwnPropertySymbols(items).length === 0;
}

export function classOf(value: unknown): string {
  return `[${Object(value).constructor?.name}]`;
}

function answerOf(owner: object, get: (this: object) => unknown): unknown {
  try {
    const answer = get.call(owner);
    // Nobody waits for it, and its rejection would pass for a crash.
    if (types.isPromise(answer)) answer.catch(() => {});
    return answer;
  } catch (error) {
    return new Thrown(error);
  }
}
