// What an instance has beside its own fields: getters, and state that nothing outside it can read.

import { types } from "node:util";

type Getter = (this: object) => unknown;

export interface Traits {
  /** Inherited ones too. A getter that `showsState` returns a private field whole. */
  getters: Map<string, { get: Getter; showsState: boolean }>;
  methods: Map<PropertyKey, (...args: unknown[]) => unknown>;
  /** Its methods and getters work on nothing but the instance itself, so a copy would be broken. */
  hasPrivateState: boolean;
  /** The private fields that no getter shows. */
  unseen: string[];
}

/** Written in JavaScript, but compared by content as the native ones are. */
const CONTENT_CLASSES: unknown[] = [Buffer, URL, URLSearchParams, DOMException];
/** Their state is their content, which is compared. */
const NATIVE_DATA = /^(?:Map|Set|Date|RegExp|DataView|\w*(?:Array|ArrayBuffer|Error))$/;

const COMMENT = /\/\*.*?\*\/|^\s*\/\/[^\n]*/gms;
/** The declaration of one that is no arrow function. */
const PRIVATE_FIELD = /(?<=[{};\n]\s*)#[\w$]+(?=\s*[=;}\n]|\s+\/\/)(?! ?= ?(?:async )?\([^()]*\) ?=>)/g;
/**
 * A WeakMap by instance, as people write it, and as TypeScript, Babel, esbuild and SWC compile a private field.
 * A cache, as of MongoDB's ids, holds nothing that the fields do not.
 */
const WEAK_MAP =
  /[\w$]+(?<!Reflect|[cC]ache)(?=\.set\(this,)|(?<=(?:privateAdd|FieldInitSpec|field_init)\(this, )[\w$]+\b(?<!_instances)/g;
const READ = String.raw`this\.(#[\w$]+)|([\w$]+)\.get\(this\)|[\w$]+\(this, ?([\w$]+)(?:, "f")?\)|[\w$]+\(([\w$]+), ?this\)`;
const COPYING = String.raw`(?:new \w+|structuredClone|Array\.from|Object\.freeze)\(|[[{]\s*\.\.\.`;
/** The field, a copy of it, or arithmetic that can be undone. */
const RETURNS_WHOLE = new RegExp(
  String.raw`return ?(?:${COPYING})*(?:${READ})(?:\.slice\(\)| ?[-+*/] ?[\w.]+)?[\s\])};]*$`,
);

const NONE: Traits = { getters: new Map(), methods: new Map(), hasPrivateState: false, unseen: [] };
const NATIVE: Traits = { ...NONE, hasPrivateState: true, unseen: ["the inner state"] };
const known = new WeakMap<object, Traits>();

/** False for that of a plain object, of whichever realm. */
export function isOfAClass(prototype: object | null): prototype is object {
  return prototype !== Object.prototype && prototype !== null && Object.getPrototypeOf(prototype) !== null;
}

/** Also a DOMException, or one whose constructor is a plain function, which are no native errors. */
export function isError(value: unknown): value is Error {
  return value instanceof Error || types.isNativeError(value);
}

/** V8 lists private fields only to a debugger, so they are found in the source of the class. */
export function traitsOf(prototype: object | null): Traits {
  if (!isOfAClass(prototype)) return NONE;
  const traits = known.get(prototype) ?? readTraits(prototype);
  known.set(prototype, traits);
  return traits;
}

/** The prototype for a snapshot of `instance`, which has the values of the getters as fields. Its methods still work. */
export function snapshotPrototypeOf(instance: object): object {
  const prototype = Object.getPrototypeOf(instance);
  const { getters, methods, hasPrivateState } = traitsOf(prototype);
  if (getters.size === 0 && !hasPrivateState) return prototype;
  const layer = Object.create(prototype);
  const define = (key: PropertyKey, value?: unknown): unknown =>
    Object.defineProperty(layer, key, { value, writable: true });
  for (const name of getters.keys()) define(name);
  if (hasPrivateState) for (const [key, method] of methods) define(key, method.bind(instance));
  known.set(layer, NONE);
  return layer;
}

function readTraits(prototype: object): Traits {
  const { value: type } = Object.getOwnPropertyDescriptor(prototype, "constructor") ?? {};
  if (CONTENT_CLASSES.includes(type)) return NONE;
  // An iterator's prototype has no constructor.
  const maker = typeof type === "function" ? type : Object.getOwnPropertyDescriptor(prototype, "next")?.value;
  const source = sourceOf(maker);
  if (source.endsWith("{ [native code] }")) return NATIVE_DATA.test(maker.name) ? NONE : NATIVE;
  const inherited = traitsOf(Object.getPrototypeOf(prototype));
  const [getters, methods] = [new Map(inherited.getters), new Map(inherited.methods)];
  const shown: (string | undefined)[] = [];
  for (const key of Reflect.ownKeys(prototype)) {
    const { get, value } = Object.getOwnPropertyDescriptor(prototype, key) as PropertyDescriptor;
    if (typeof value === "function" && value !== type) methods.set(key, value);
    // Node's own errors have a getter for their constructor.
    if (typeof key === "symbol" || key === "constructor") continue;
    const field = RETURNS_WHOLE.exec(sourceOf(get))?.slice(1).find(Boolean);
    shown.push(field);
    if (get) getters.set(key, { get, showsState: field !== undefined });
    else getters.delete(key);
  }
  const fields = new Set([...(source.match(PRIVATE_FIELD) ?? []), ...(source.match(WEAK_MAP) ?? [])]);
  return {
    getters,
    methods,
    hasPrivateState: inherited.hasPrivateState || fields.size > 0,
    unseen: [...inherited.unseen, ...[...fields].filter((field) => !shown.includes(field))],
  };
}

function sourceOf(code: unknown): string {
  return typeof code === "function" && !types.isProxy(code)
    ? Function.prototype.toString.call(code).replace(COMMENT, "")
    : "";
}
