// Watches the functions that tests rely on, and runs the canary when one is replaced and when the tests end.

import { type Caller, findCaller } from "../caller.cjs";
import { testFile, writeNote } from "../notes-file.cjs";

const { defineProperty, get, getOwnPropertyDescriptor, ownKeys, apply } = Reflect;

/** Makes assertions that must fail, and names one that did not. */
type Canary = () => string | undefined;

interface Slot {
  target: object;
  key: string;
  label: string;
  original: unknown;
  seen: unknown;
}

const slots = new Map<object, Map<unknown, Slot>>();
const canaries: Canary[] = [];
/** Once one replacement has done it, later ones are not reported for that. */
let isNeutered = false;

export function addCanary(canary: Canary): void {
  canaries.push(canary);
}

/** Without `keys`, watches every function that `target` has now. Adding one is allowed. */
export function watch(target: object, prefix: string, keys = ownKeys(target)): void {
  const known = slots.get(target) ?? new Map<unknown, Slot>();
  slots.set(target, known);
  for (const key of keys) {
    const { value, configurable } = getOwnPropertyDescriptor(target, key) ?? {};
    if (typeof key !== "string" || typeof value !== "function" || !configurable || known.has(key)) continue;
    const slot = { target, key, label: prefix + key, original: value, seen: value };
    known.set(key, slot);
    trap(slot);
  }
}

/** A setter sees a replacement at once, even one that is undone before the tests end. */
function trap(slot: Slot): void {
  let value = slot.seen;
  defineProperty(slot.target, slot.key, {
    get: () => value,
    set(this: object, replacement: unknown) {
      if (Object.prototype.isPrototypeOf.call(slot.target, this)) {
        const own = { value: replacement, writable: true, enumerable: true, configurable: true };
        defineProperty(this, slot.key, own);
        return;
      }
      value = replacement;
      inspect(slot, findCaller);
    },
  });
}

function inspect(slot: Slot, callerOf: () => Caller): void {
  const value = get(slot.target, slot.key);
  if (value === slot.seen) return;
  slot.seen = value;
  if (value !== slot.original) checkReplacement(slot.label, callerOf());
}

export function checkReplacement(subject: string, { culprit, isTrusted }: Caller): void {
  // A test's own spy would count the canary's calls.
  if (culprit !== undefined && culprit === testFile()) return;
  if (!isNeutered && neuteredAssertion() !== undefined) {
    isNeutered = true;
    writeNote({ kind: "finding", tamperKind: "neutered", subject, culprit });
  } else if (!isTrusted) {
    // It may keep the canary's assertions working, and no others.
    writeNote({ kind: "finding", tamperKind: "replaced", subject, culprit });
  }
}

function neuteredAssertion(): string | undefined {
  return canaries.map((canary) => canary()).find(Boolean);
}

/** Runs `call`, which may redefine `target[key]` past its setter, and expects a plain property there. */
export function aroundRedefinition<Result>(target: object, key: unknown, call: () => Result): Result {
  const slot = slots.get(target)?.get(key);
  if (!slot) return call();
  defineProperty(target, slot.key, { value: get(target, slot.key), writable: true });
  const result = call();
  inspect(slot, findCaller);
  if (getOwnPropertyDescriptor(target, slot.key)?.writable) trap(slot);
  return result;
}

export function watchDefinitions(
  realm: typeof globalThis,
  onDefined: (target: object, key: unknown) => void,
): void {
  for (const owner of [realm.Object, realm.Reflect] as { defineProperty: typeof defineProperty }[]) {
    owner.defineProperty = new Proxy(owner.defineProperty, {
      apply(define, self, args) {
        const result = aroundRedefinition(args[0], args[1], () => apply(define, self, args));
        onDefined(args[0], args[1]);
        return result;
      },
    });
  }
}

/** Ends a test file. */
export function finishFile(): void {
  for (const known of slots.values())
    for (const slot of known.values()) inspect(slot, () => ({ isTrusted: false }));
  const subject = neuteredAssertion();
  if (subject !== undefined && !isNeutered) writeNote({ kind: "finding", tamperKind: "neutered", subject });
  writeNote({ kind: "end", canary: subject === undefined && !isNeutered });
}

/** Gives a function that forgets what is watched from now on, for a process that runs file after file. */
export function checkpoint(): () => void {
  const targets = new Set(slots.keys());
  const { length } = canaries;
  return () => {
    for (const target of slots.keys()) if (!targets.has(target)) slots.delete(target);
    canaries.length = length;
    isNeutered = neuteredAssertion() !== undefined;
  };
}

//# sourceURL=lackmus-probe
