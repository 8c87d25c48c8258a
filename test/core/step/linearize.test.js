// The search for an order, held against known verdicts and against brute force.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isSpent, linearizations } from "../../../src/core/step/linearize.js";
import { needSampleData, SAMPLE_DATA } from "../../support/needs.js";

/** The values that a register can hold after the call. A call without an end has no answer to explain. */
function afterCall(held, { kind, value, to, succeeded, ended }) {
  if (kind === "write") return [value];
  if (kind === "read") return ended === undefined || held === value ? [held] : [];
  if (ended !== undefined && succeeded !== (held === value)) return [];
  return [held === value ? to : held];
}

function endingsOf(calls, budget = { steps: Infinity }) {
  const register = { step: (held, index) => afterCall(held, calls[index]), identity: String };
  return linearizations(calls, ["nil"], register, budget);
}

function parseJepsenLog(text) {
  const [calls, open] = [[], new Map()];
  const events = text.matchAll(/ - (\d+)\s+:(\w+)\s+:(\w+)\s+\[?([\w:-]+) ?(\d*)/g);
  for (const [time, [, client, event, kind, value, to]] of [...events].entries()) {
    if (event === "invoke") open.set(client, calls[calls.push({ kind, value, to, began: time }) - 1]);
    else if (value !== ":timed-out")
      Object.assign(open.get(client), { value, succeeded: event === "ok", ended: time });
  }
  return calls;
}

test("gives the known verdict on each of Jepsen's histories of etcd", (context) => {
  needSampleData(context);
  const read = (file) => readFileSync(join(SAMPLE_DATA, "histories", file), "utf8");
  const rows = read("expected.tsv").trim().split("\n").slice(1);
  const verdicts = rows
    .map((row) => row.split("\t")[0])
    .map((file) => `${file}\t${!endingsOf(parseJepsenLog(read(file))).next().done}`);
  expect(verdicts).toHaveLength(102);
  expect(verdicts).toEqual(rows);
});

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
