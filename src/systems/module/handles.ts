// Handles stand for objects in the module's process, from one reset or restart to the next.

import { AS_DATA } from "../../core/values/copy.js";
import { misuse } from "../../support/errors.js";
import { fromWire } from "./from-wire.js";
import type { ModuleProcess } from "./module-process.js";
import { MODULE, type RemotePath, type Request } from "./protocol.js";
import { TooLarge, toWire } from "./to-wire.js";

const MAX_ARGUMENT_VALUES = 2_000_000;
const REFERENCE = Symbol("lackmus.reference");
const PROMISE_METHODS = ["then", "catch", "finally"];
const READ_FIELDS = "Read the fields that you need one by one, as in: await account.balance";

interface Reference extends RemotePath {
  handles: Handles;
  /** A property or a promise, which `await` reads. The handle of an object is never thenable. */
  isAwaitable: boolean;
}

/** Can be called and constructed, and has no property that a proxy would have to report. */
export function proxyTarget(): object {
  return Object.bind(undefined);
}

export function isHandle(value: unknown): boolean {
  return typeof value === "function" && Reflect.get(value, REFERENCE) !== undefined;
}

export class Handles {
  readonly module = this.#handle({ handles: this, object: MODULE, path: [], isAwaitable: false });
  readonly #process: ModuleProcess;
  /** The fields that each object had when it was returned, until it is used and so may have changed. */
  readonly #snapshots = new Map<number, unknown>();
  #hasExpired = false;

  constructor(process: ModuleProcess) {
    this.#process = process;
  }

  expire(): void {
    this.#hasExpired = true;
  }

  forgetSnapshots(): void {
    this.#snapshots.clear();
  }

  #handle(reference: Reference): object {
    const refuse = (use: string, fix: string) => (): never => {
      throw misuse(`${nameOf(reference)} is in the module's process, so it cannot be ${use}.`, fix);
    };
    const list = refuse("listed, spread or searched", READ_FIELDS);
    const change = refuse("changed from here", "Call a function of the module that changes it.");
    const convert = refuse("used as a plain value", `Await it first. ${READ_FIELDS}`);
    return new Proxy(proxyTarget(), {
      get: (_, key) => {
        if (key === REFERENCE) return reference;
        if (key === AS_DATA) return reference.isAwaitable ? convert() : this.#snapshotOf(reference);
        if (typeof key === "symbol")
          return key === Symbol.toPrimitive || key === Symbol.iterator ? convert : undefined;
        if (reference.isAwaitable && PROMISE_METHODS.includes(key))
          return (...handlers: unknown[]) =>
            Reflect.apply(Reflect.get(Promise.prototype, key), this.#read(reference), handlers);
        return key === "then"
          ? undefined
          : this.#handle({ ...reference, path: [...reference.path, key], isAwaitable: true });
      },
      // Only JSON.stringify gives toJSON an argument. It would write the promise as {}.
      apply: (_, _this, args) =>
        reference.path.at(-1) === "toJSON" && args.length > 0
          ? list()
          : this.#invoke("call", reference, args),
      construct: (_, args) => this.#invoke("construct", reference, args),
      has: (_, key) => (typeof key === "symbol" ? key === AS_DATA : list()),
      ownKeys: list,
      set: change,
      deleteProperty: change,
    });
  }

  #snapshotOf({ object }: Reference): unknown {
    if (this.#snapshots.has(object)) return this.#snapshots.get(object);
    throw misuse(
      "The answer holds an object of the module that was used or kept since a call returned it, or is too large to copy.",
      READ_FIELDS,
    );
  }

  async #read(reference: Reference): Promise<unknown> {
    return this.#send({ action: "read", ...this.#pathOf(reference) });
  }

  async #invoke(action: "call" | "construct", reference: Reference, given: unknown[]): Promise<unknown> {
    const refer = (value: object | symbol): unknown => {
      if (!isHandle(value)) throw cannotCross(value, reference);
      const passed: Reference = Reflect.get(value as object, REFERENCE);
      if (passed.isAwaitable)
        throw misuse(`${nameOf(passed)} is passed on before it was read.`, "Await it first.");
      return { $remote: this.#use(passed) };
    };
    try {
      const args = toWire(given, { refer, shares: true, maxValues: MAX_ARGUMENT_VALUES });
      return this.#send({ action, args, ...this.#use(reference) });
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      throw misuse(`An argument of ${nameOf(reference)} ${error.message}.`, "Narrow the arbitrary.");
    }
  }

  #use(reference: Reference): RemotePath {
    const path = this.#pathOf(reference);
    this.#snapshots.delete(path.object);
    return path;
  }

  #pathOf({ handles, object, path }: Reference): RemotePath {
    if (handles === this && !this.#hasExpired) return { object, path };
    throw misuse(
      "A handle is used that is from before the last reset or restart, or from another system.",
      'Make it in "create" of moduleSystem(), which runs after each of them.',
    );
  }

  #send(request: Request): Promise<unknown> {
    return this.#process.send(request, { resolve: (tag, content) => this.#receive(tag, content) });
  }

  #receive(tag: string, content: unknown): object | undefined {
    if (tag !== "$handle" && tag !== "$promise") return undefined;
    const [object, snapshot] = content as unknown[];
    if (typeof object !== "number") return undefined;
    if (snapshot !== undefined) this.#snapshots.set(object, fromWire(snapshot));
    return this.#handle({ handles: this, object, path: [], isAwaitable: tag === "$promise" });
  }
}

function nameOf({ path }: Reference): string {
  return path.length > 0 ? `"${path.join(".")}"` : "The object";
}

function cannotCross(value: object | symbol, callee: Reference): Error {
  const subject = callee.path.length > 0 ? `An argument of ${nameOf(callee)}` : "An argument";
  if (value instanceof Promise) return misuse(`${subject} is a promise.`, "Await it first.");
  const kind = typeof value === "object" ? "an object with methods or private state" : `a ${typeof value}`;
  return misuse(
    `${subject} holds ${kind}, which cannot be sent to the module's process.`,
    'Pass data or a handle. Make callbacks in a small module that wraps the library, and name that as "path".',
  );
}
