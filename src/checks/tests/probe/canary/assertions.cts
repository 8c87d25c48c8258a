// The canaries: for each assertion library, what to watch and which assertions must fail.

import { findCaller } from "../caller.cjs";
import { addCanary, checkReplacement, watch, watchDefinitions } from "./watch.cjs";

const assert: typeof import("node:assert") = require("node:assert");

type Methods = Record<string, (...args: unknown[]) => unknown>;

export interface Expect {
  (actual: unknown): Methods;
  getState(): Record<string, unknown>;
  setState(state: object): void;
}

const low = Math.floor(Math.random() * 1000) + 1;
const high = low + 1;
const quiet = (): void => {};

/** By method, arguments with which it must fail. For `expect`, the first is the actual value. */
const ASSERT_CASES = Object.entries({
  ok: [false, "canary"],
  equal: [low, high],
  strictEqual: [low, high],
  deepEqual: [[low], [high]],
  deepStrictEqual: [[low], [high]],
  notEqual: [low, low],
  notStrictEqual: [low, low],
  notDeepEqual: [[low], [low]],
  notDeepStrictEqual: [[low], [low]],
  match: ["a", /b/],
  throws: [quiet],
  fail: ["canary"],
});
const EXPECT_CASES = Object.entries({
  toBe: [low, high],
  toEqual: [[low], [high]],
  toStrictEqual: [[low], [high]],
  toMatchObject: [{ value: low }, { value: high }],
  toBeTruthy: [false],
  toBeFalsy: [true],
  toBeGreaterThan: [low, high],
  toBeLessThan: [high, low],
  toBeCloseTo: [low, high],
  toContain: [[low], high],
  toHaveLength: [[], 1],
  toMatch: ["a", /b/],
  toThrow: [quiet],
});

function passes(assertion: () => unknown): boolean {
  try {
    assertion();
    return true;
  } catch {
    return false;
  }
}

export function watchNodeAssert(): void {
  for (const [prefix, target] of Object.entries({ "assert.": assert, "assert.strict.": assert.strict })) {
    const methods = target as unknown as Methods;
    watch(target, prefix);
    addCanary(() => {
      const found = ASSERT_CASES.find(([name, args]) =>
        passes(() => (methods[name] as Methods[string])(...args)),
      );
      return found && prefix + found[0];
    });
  }
}

/** Also watches each copy of chai that loads in this realm. */
export function watchRealm(realm: typeof globalThis): void {
  const { Object: object } = realm;
  watch(object, "Object.", ["is"]);
  addCanary(() => (object.is(low, high) ? "Object.is" : undefined));
  watchDefinitions(realm, (target, key) => {
    // The last assertion that chai defines.
    if (key === "finite" && "assert" in target && "eql" in target) watchChai(target);
  });
}

export function watchChai(prototype: object): void {
  const Assertion = prototype.constructor as new (actual: unknown) => { equal(expected: unknown): void };
  watch(prototype, "Assertion.prototype.");
  addCanary(() => (passes(() => new Assertion(low).equal(high)) ? "chai's equal" : undefined));
}

/** What Jest and Vitest have in common. */
export function watchExpect(realm: typeof globalThis, expect: Expect): void {
  const globals = realm as unknown as Record<string | symbol, unknown>;
  const registry = globals[Symbol.for("$$jest-matchers-object")] as {
    matchers: object;
    customEqualityTesters?: unknown[];
  };
  watch(registry.matchers, "the matcher ");
  watchTesters(registry.customEqualityTesters ?? []);
  watch(expect, "expect.");
  for (const name of ["test", "it", "describe"]) {
    if (typeof globals[name] === "function") watch(globals[name], `${name}.`, ["each", "for", "concurrent"]);
  }
  watch(realm, "the global ", ["expect", "test", "it", "describe"]);
  addCanary(() => {
    const { assertionCalls, numPassingAsserts } = expect.getState();
    const throughs = new Set([expect, (globals.expect ?? expect) as Expect]);
    const found = EXPECT_CASES.find(([name, [actual, ...args]]) =>
      [...throughs].some((through) => passes(() => (through(actual)[name] as Methods[string])(...args))),
    );
    // `expect.assertions` must not count the canary.
    expect.setState({ assertionCalls, numPassingAsserts });
    return found && `the matcher ${found[0]}`;
  });
}

function watchTesters(testers: unknown[]): void {
  Object.defineProperty(testers, "push", {
    configurable: true,
    value(...added: unknown[]) {
      const length = Array.prototype.push.apply(testers, added);
      checkReplacement("the equality of expect", findCaller());
      return length;
    },
  });
}

//# sourceURL=lackmus-probe
