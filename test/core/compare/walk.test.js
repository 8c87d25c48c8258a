// The walk as a matcher of one's own, and other hooks than a model's, meet it.

import { describe, expect, test } from "vitest";
import { IdTable } from "../../../src/core/compare/id-table.js";
import { oneOf } from "../../../src/core/compare/matchers.js";
import { matcher, Walk } from "../../../src/core/compare/walk.js";
import { ABSENT, Thrown } from "../../../src/core/values/markers.js";
import { show } from "../../../src/core/values/show.js";

function walked(expected, actual, hooks) {
  const walk = new Walk(new IdTable(), { matcherFor() {}, keyFor: (_, key) => key, ...hooks });
  return Object.assign(walk, { seen: walk.visit(expected, actual) });
}

const pathsOf = ({ differences }) => differences.map(({ path }) => path.join("."));
const own = (methods) => matcher({ kind: "own", args: [1, "a"], ...methods });

describe("a matcher", () => {
  test("is shown as its call", () => {
    expect(show(own({}))).toBe('own(1, "a")');
  });

  test.each([
    ["match", ["thrown", "absent"]],
    ["matchThrow", ["value", "absent"]],
    ["matchAbsent", ["value", "thrown"]],
  ])("with only %s differs from %j", (method, paths) => {
    const expected = own({ [method]: () => {} });
    const walk = walked(
      { value: expected, thrown: expected, absent: expected },
      { value: 1, thrown: new Thrown(1) },
    );
    expect(pathsOf(walk)).toEqual(paths);
  });

  test.each([
    [undefined, false, { compared: 1, masked: 0, ignored: 0 }],
    ["a key", true, { compared: 0, masked: 0, ignored: 1 }],
  ])("gives its cause, and what it could not see: %s", (unseen, fits, fields) => {
    const expected = own({ match: (walk, { actual }) => walk.differ("even", actual, "odd", unseen) });
    const walk = walked([expected], [3]);
    expect(walk.differences).toEqual([{ path: [0], expected: "even", actual: 3, cause: "odd", unseen }]);
    expect([walk.fits, walk.fields]).toEqual([fits, fields]);
  });

  test("counts only in the alternative that is taken", () => {
    const counting = (rule, fits) =>
      own({
        match(walk) {
          walk.used.add(rule);
          Object.assign(walk.fields, { masked: 2, ignored: 3 });
          walk.settle(fits, 1, 1);
        },
      });
    const { used, fields } = walked(oneOf(counting("first", false), counting("second", true)), 1);
    expect([[...used], fields]).toEqual([["second"], { compared: 1, masked: 2, ignored: 3 }]);
  });

  test.each([
    ["the right ones", [1, 0], []],
    ["the wrong ones", [0, 1], ["0", "1"]],
    ["one that is not there", [1, 2], ["1", "0"]],
    ["none", [1, undefined], ["1", "0"]],
  ])("that proposes %s as partners finds %j", (_, partners, paths) => {
    const expected = own({ match: (walk, { actual }) => walk.visitItems(["a", "b"], actual, partners) });
    expect(pathsOf(walked(expected, ["b", "a"]))).toEqual(paths);
  });

  test("cannot let one item stand for two", () => {
    const expected = own({ match: (walk, { actual }) => walk.visitItems([1, 1], actual, [0, 0]) });
    expect(walked(expected, [1]).differences).toMatchObject([{ path: [1], actual: ABSENT }]);
  });
});

describe("hooks", () => {
  test("give a plain value its matcher", () => {
    const matcherFor = (_, expected) => (expected === "any" ? { match: () => {} } : undefined);
    expect(pathsOf(walked(["any", "one"], [1, 2], { matcherFor }))).toEqual(["1"]);
  });

  test.each([
    [{ old: 1 }, { new: 1 }, []],
    [{ old: 1 }, { new: 2 }, ["old"]],
    [{ old: 1, a: 1 }, { old: 1, a: 1 }, ["old", "old"]],
    [{ old: 1, new: 1 }, { new: 1 }, ["new"]],
  ])("move a key, but not two onto one: %j against %j", (expected, actual, paths) => {
    const keyFor = (_, key) => (key === "old" ? "new" : key);
    expect(pathsOf(walked(expected, actual, { keyFor }))).toEqual(paths);
  });

  test("let go single further fields and items", () => {
    const actual = { list: [1, 2, 3], a: 1, b: 2 };
    const ignoresExtra = (_, parent, key) => (parent === actual ? key === "a" : key === 1);
    const walk = walked({ list: [1] }, actual, { ignoresExtra });
    expect([pathsOf(walk), walk.seen]).toEqual([["list.2", "b"], actual]);
  });

  test("for JSON look at no symbol and no field of an array, and copy no object that is as expected", () => {
    const actual = { list: Object.assign([1], { total: 1 }), [Symbol("more")]: 1 };
    const [json, other] = [true, false].map((isJson) => walked({ list: [1] }, actual, { isJson }));
    expect([json.differences.length, other.differences.length, json.seen === actual]).toEqual([0, 2, true]);
  });
});

test("a difference in an item has the lengths of its two lists, if those differ", () => {
  const { differences } = walked([0, [1, { a: 1 }], [1]], [9, [2, { a: 2 }, 3], [2]]);
  expect(differences.map(({ lengths }) => lengths)).toEqual([
    undefined,
    [2, 3],
    undefined,
    [2, 3],
    undefined,
  ]);
  expect(walked([[1], [1]], [[2], []]).differences.map(({ lengths }) => lengths)).toEqual([
    undefined,
    [1, 0],
  ]);
});

test.each([
  [[], [1], 0],
  [{}, { a: 1 }, 0],
  [[1], [], 1],
  [{ a: 1 }, {}, 1],
  [{ a: 1, b: 1 }, { b: 1, a: 1 }, 2],
])("of %j against %j, %i fields are compared", (expected, actual, compared) => {
  expect(walked(expected, actual).fields.compared).toBe(compared);
});

test("a field of an array is found beside a hole", () => {
  const holed = Object.assign(new Array(1), { total: 1 });
  expect(pathsOf(walked([undefined], holed))).toEqual(["total"]);
});
