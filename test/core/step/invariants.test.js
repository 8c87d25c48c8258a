// What an invariant gets, when it is left out, and what it has shown by holding.

import { describe, expect, test } from "vitest";
import { checkInvariants } from "../../../src/core/step/invariants.js";
import { Thrown } from "../../../src/core/values/markers.js";
import { mistake } from "../../../src/support/errors.js";
import { A, B, invariant, observer, throwing, worldWith } from "./scripted.js";

const OBSERVERS = [observer("total"), observer("other"), observer("items", { each: "item" })];
const [TOTAL, OTHER] = OBSERVERS;
const STEP = { operation: "act", args: { id: A }, answer: { seen: "ok" } };

function observation(total, { items = new Map(), ...more } = {}) {
  const readings = new Map(Object.entries({ total, other: 0, items }));
  return { world: worldWith({ [A]: 1 }), readings, checks: [], ...more };
}

function check(holds, { before = observation(1), after = observation(2), ...given } = {}) {
  const parts = { observers: OBSERVERS, invariants: [invariant("it", holds)] };
  return checkInvariants(parts, before, after, "step" in given ? given.step : STEP)[0];
}

test("an invariant gets the readings before and after, and the step", () => {
  let given;
  const { isBroken, error } = check(({ before, after, step }) => {
    given = [before.total, { ...after }, { ...step }, JSON.stringify(before), String(after)];
    return true;
  });
  expect([isBroken, error]).toEqual([false, undefined]);
  expect(given).toEqual([
    1,
    { total: 2, other: 0, items: new Map() },
    { operation: "act", args: { id: A }, answer: "ok" },
    '{"total":1,"other":0,"items":{}}',
    "[object Object]",
  ]);
});

test("a thrown error stands where the answer would", () => {
  const error = new Error();
  const step = { ...STEP, answer: { seen: new Thrown(error) } };
  expect(check(({ step }) => step.answer === error, { step }).isBroken).toBe(false);
});

test("it has copies of its own", () => {
  const after = observation([]);
  const spoiling = ({ after, step }) =>
    after.total.push(0) && delete step.args.id && after.total.length === 1;
  expect([check(spoiling, { after }).isBroken, after.readings.get("total"), STEP.args]).toEqual([
    false,
    [],
    { id: A },
  ]);
});

test("it is broken unless it holds or cannot tell", () => {
  const error = mistake("It threw.", "Mend it.");
  expect([false, undefined].map((result) => check(() => result).isBroken)).toEqual([true, true]);
  expect(check(throwing(error))).toMatchObject({ isBroken: false, error });
  expect(() => check(throwing(new Error("a bug")))).toThrow("a bug");
});

test("a misspelt observer is a mistake", () => {
  expect(check(({ after }) => after.totl === undefined).error.problems).toEqual([
    {
      message: 'An invariant reads "totl", which nothing observes.',
      fix: 'Did you mean "total"? Use the name of an observer.',
    },
  ]);
});

test("none is checked without all readings on both sides", () => {
  for (const given of [{ before: null }, { after: null }, { after: observation(2, { isPartial: true }) }])
    expect(check(() => false, given)).toBeUndefined();
});

test.each([
  ["after", ({ after }) => after.total < 0, true, true],
  ["before", ({ before }) => before.total < 0, true, undefined],
  ["the arguments", ({ step }) => step.args.id === B, true, undefined],
  ["the answer", ({ step }) => step.answer === 0 && step.args, undefined, undefined],
])("one that reads %s: whether it is checked after a restart, and after a group", (_, holds, ...broken) => {
  const steps = [{ ...STEP, answer: undefined }, undefined];
  expect(steps.map((step) => check(holds, { step })?.isBroken)).toEqual(broken);
});

describe("ids that no expected value marks", () => {
  const unmarked = (by) => ({
    checks: [
      [TOTAL, { mayHoldRealIds: false }],
      [by, { mayHoldRealIds: true }],
    ],
  });
  const lacksId = ({ after, step }) => after.other === 0 && !after.total.includes(step.args.id);
  const endingOf = (holds, given) => {
    const { isBroken, error } = check(holds, given);
    return isBroken ? "broken" : (error?.message ?? "holds");
  };
  const MIXED = /^The invariant "it" compares the model's ids with the system's.*\n {2}Fix: Put the ids/;

  test("leave it undecided where the system's ids give another result", () => {
    const after = observation([1], unmarked(TOTAL));
    expect(endingOf(lacksId, { after })).toMatch(MIXED);
    expect(endingOf((given) => !lacksId(given), { after })).toMatch(MIXED);
    expect(endingOf(lacksId, { before: after, after: observation([1]) })).toMatch(MIXED);
    const step = { ...STEP, answer: { seen: 1, mayHoldRealIds: true } };
    expect(endingOf(({ step }) => step.answer === step.args.id, { step })).toMatch(MIXED);
  });

  test("do not matter where the result is the same", () => {
    expect(endingOf(lacksId, { after: observation([9], unmarked(TOTAL)) })).toBe("holds");
    expect(endingOf(lacksId, { after: observation([A], unmarked(TOTAL)) })).toBe("broken");
  });

  test("do not matter in what it did not read", () => {
    const step = { ...STEP, answer: { seen: 1, mayHoldRealIds: true } };
    const holds = ({ after, step }) => !after.total.includes(step.args.id);
    expect(endingOf(holds, { after: observation([1], unmarked(OTHER)), step })).toBe("holds");
  });

  test("cannot be tried with the system's where two ids share a value", () => {
    const world = worldWith({ [A]: 1 });
    world.ids.retire(A);
    world.ids.add(B, "item");
    world.ids.bind(B, { real: 1, textual: false });
    expect(endingOf(lacksId, { after: observation([1, B], { ...unmarked(TOTAL), world }) })).toBe("holds");
  });

  test("do not hide its own error", () => {
    const holds = ({ after, step }) => after.total.includes(step.args.id) || after.missing;
    expect(endingOf(holds, { after: observation([1], unmarked(TOTAL)) })).toContain("nothing observes");
  });
});

describe("what it has read", () => {
  test.each([
    ["nothing", () => true, [false, false, false]],
    ["the arguments", ({ step }) => !!step.args, [false, false, false]],
    ["the answer", ({ step }) => !!step.answer && !!step.args, [true, false, false]],
    ["an empty reading", ({ after }) => !!after.items, [false, true, false]],
    ["that and another", ({ before, after }) => !!after.items && !!before.total, [false, true, true]],
  ])("%s", (_, holds, [atAnswer, atObservation, atContent]) => {
    expect(check(holds).reads).toEqual({ atAnswer, atObservation, atContent });
  });

  const nested = (depth) => (depth === 0 ? {} : { inner: nested(depth - 1) });
  const http = (body) => ({ status: 200, headers: { date: "now" }, body });
  const page = (total) => ({ items: [], total });

  test.each([
    ...[undefined, null, "", [], new Set(), new Map(), {}, http([]), nested(8)].map((value) => [
      value,
      value,
      false,
    ]),
    ...[0, false, "a", [null], new Set([0]), { a: [], b: { c: 0 } }, http([1]), nested(9)].map((value) => [
      value,
      value,
      true,
    ]),
    [[], [1], true],
    [[1], [], true],
    [undefined, page(0), false],
    [page(0), page(0), false],
    [page(0), page(1), true],
    [http(page(0)), http(page(0)), false],
    [http(page(0)), http(page(1)), true],
    [{ a: page(0) }, { a: page(1) }, true],
    [undefined, { a: 1, b: "" }, true],
    [undefined, new Map([["a", []]]), false],
    [
      undefined,
      new Map([
        ["a", []],
        ["b", [1]],
      ]),
      true,
    ],
    [new Map([["a", page(0)]]), new Map([["a", page(1)]]), true],
  ])("from %j to %j, whether a reading has content: %s", (before, after, atContent) => {
    const given = { before: observation(before), after: observation(after) };
    expect(check(({ after }) => after.total !== "unread", given).reads.atContent).toBe(atContent);
  });

  test.each([
    [[[]], [[], []], false],
    [[[]], [[], [1]], true],
    [[page(0)], [page(1)], true],
    [[[1]], [], false],
  ])("from %j to %j, whether the readings of each id have: %s", (before, after, atContent) => {
    const of = (values) => observation(0, { items: new Map(values.map((value, at) => [[A, B][at], value])) });
    expect(
      check(({ after }) => !!after.items, { before: of(before), after: of(after) }).reads.atContent,
    ).toBe(atContent);
  });
});
