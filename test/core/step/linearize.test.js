// The search for an order, held against brute force.

import fc from "fast-check";
import { expect, test } from "vitest";
import { isSpent } from "../../../src/core/step/linearize.js";
import { afterCall, endingsOf } from "./register.js";

function* bruteForce(calls, held = "nil") {
  if (calls.every(({ ended }) => ended === undefined)) yield held;
  for (const call of calls) {
    const rest = calls.filter((other) => other !== call);
    if (rest.some(({ ended }) => ended < call.began)) continue;
    for (const next of afterCall(held, call)) yield* bruteForce(rest, next);
  }
}

test("[spot: LM-TWIN-OVERLAP] ends in just the states that trying every order ends in", () => {
  const value = fc.constantFrom("nil", "1", "2");
  const call = fc
    .record({
      kind: fc.constantFrom("write", "write", "read", "cas"),
      value,
      to: value,
      succeeded: fc.boolean(),
      began: fc.nat(6),
      lasts: fc.option(fc.nat(4), { freq: 5 }),
    })
    .map(({ lasts, ...call }) => (lasts === null ? call : { ...call, ended: call.began + lasts }));
  const verdicts = new Set();
  const property = fc.property(fc.array(call, { maxLength: 6 }), (calls) => {
    const expected = new Set(bruteForce(calls));
    verdicts.add(expected.size > 0);
    expect(new Set(endingsOf(calls))).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(verdicts.size).toBe(2);
});

const writes = (length) =>
  Array.from({ length }, (_, index) => ({ kind: "write", value: String(index), began: 0, ended: 1 }));
const impossibleRead = { kind: "read", value: "never written", began: 2, ended: 3 };

test("refutes twelve overlapping writes without trying each of their 479 million orders", () => {
  const budget = { steps: 200_000 };
  expect([...endingsOf([...writes(12), impossibleRead], budget)]).toEqual([]);
  expect(isSpent(budget)).toBe(false);
});

test("says when the budget left orders untried, and only then", () => {
  const outcomeWith = (steps) => {
    const budget = { steps };
    return [[...endingsOf(writes(2), budget)], isSpent(budget)];
  };
  expect(outcomeWith(4)).toEqual([["1", "0"], false]);
  expect(outcomeWith(3)).toEqual([["1"], true]);
  expect(outcomeWith(1)).toEqual([[], true]);
});
