import { describe, expect, test } from "vitest";
import { match } from "../../../src/core/compare/match.js";
import { anything, oneOf, partial, throws, unordered } from "../../../src/core/compare/matchers.js";
import { Thrown } from "../../../src/core/values/markers.js";
import { A, B, bound, TEN, table, USER } from "./tables.js";

const fits = (expected, actual, ids = table()) => match(expected, actual, ids).differences.length === 0;

test("[spot: LM-COMPARE-IDS] an id binds where it first appears, and then has to match, type included", () => {
  const ids = bound({ id: A }, { id: 7 });
  expect([7, 8, "7"].map((id) => fits({ id: A }, { id }, ids))).toEqual([true, false, false]);
  expect(ids.toReal({ id: A, url: `/orders/${A}`, other: B })).toEqual({ id: 7, url: "/orders/7", other: B });
});

test("the table that was given is not changed", () => {
  const ids = table();
  match(A, 1, ids);
  expect(ids.bindingOf(A)).toBeUndefined();
});

test.each([null, undefined, "", true, {}, Number.NaN])("%j is no id", (value) => {
  expect(fits({ id: A }, { id: value })).toBe(false);
});

test("[spot: LM-COMPARE-IDS] binding is one to one within a kind, in one answer and across answers", () => {
  expect(fits([A, B], [1, 1])).toBe(false);
  expect(fits([A, A], [1, 2])).toBe(false);
  expect(match(B, 1, bound(A, 1)).differences[0].cause).toEqual({ kind: "taken", owner: A });
  expect(fits(B, "1", bound(A, 1))).toBe(false);
  expect(fits([A, USER], [1, 1])).toBe(true);
});

test.each([
  [A, true, { kind: "no-id" }],
  [A, 8, { kind: "bound", id: A, real: 7 }],
  [USER, "v", { kind: "bound", id: USER, real: "u" }],
  [`/${A}`, "/8", { kind: "other-text", text: "/7" }],
  [`/${B}`, "/7", { kind: "taken", owner: A }],
  [`/${TEN}/${B}`, "/9/7", { kind: "taken", owner: A }],
  [B, 7, { kind: "taken", owner: A }],
  [1, "u", undefined],
  ["plain", "u", undefined],
])("%s against %j has the cause %j", (expected, actual, cause) => {
  // A cause speaks of real values, so beside one the actual value stays real.
  expect(match(expected, actual, bound([A, USER], [7, "u"])).differences).toEqual([
    { path: [], expected, actual: cause ? actual : USER, cause },
  ]);
});

test.each([
  [true, "a bigint", A, 5n],
  [true, "text over several lines", `(${A})`, "(a\nb)"],
  [true, "the same id twice in a text", `${A}/${A}`, "1/1"],
  [false, "two values for one id in a text", `${A}/${A}`, "1/2"],
  [false, "a number for a text", `1${A}`, 12],
  [false, "more before the text", `a${A}`, "ba1"],
  [false, "more after the text", `${A}a`, "1ab"],
  [false, "an id that the model never made", "<other#1>", "1"],
  [false, "a number and its text", [A, A], [1, "1"]],
  [false, "a number and its text, after a path", [`/${A}`, A, A], ["/1", 1, "1"]],
  [true, "a second alternative", oneOf(0, A), 1],
  [false, "an alternative that binds, and a later value", [oneOf(0, A), A], [1, 2]],
  [false, "a new key with another value", { [A]: 1 }, { 5: 2 }],
  [false, "a new key, where a known one has the only entry", { a: 1, [A]: 1 }, { a: 1 }],
  [false, "a new key that is missing", { [A]: 1 }, {}],
  [false, "a new key beside an extra one", { [A]: 1 }, { 5: 1, 6: 2 }],
  [true, "a new key of an object, and the number", [{ [A]: 1 }, A], [{ 5: 1 }, 5]],
  [false, "a new key of a Map as text, and the number", [new Map([[A, 1]]), A], [new Map([["5", 1]]), 5]],
])("a new id fits: %s for %s", (expected, _, model, actual) => {
  expect(fits(model, actual)).toBe(expected);
});

test.each([
  [true, "a header", { headers: { id: A } }, { status: 200, headers: { id: "7" }, body: 0 }],
  [true, "a partial header", { headers: partial({ id: A }) }, { status: 200, headers: { id: "7" }, body: 0 }],
  [false, "another header", { headers: { id: A } }, { status: 200, headers: { id: "8" }, body: 0 }],
  [false, "a body", { body: A }, { status: 200, headers: {}, body: "7" }],
  [false, "data named headers", { headers: { id: A } }, { headers: { id: "7" } }],
  [false, "a Map's entry named headers", new Map([["headers", A]]), new Map([["headers", "7"]])],
  [true, "a part of a key", { [`n${A}`]: 1 }, { n7: 1 }],
  [true, "a key with a new id too", { [`${A}/${B}`]: 1 }, { "7/8": 1 }],
  [false, "the key of a Map", new Map([[A, 1]]), new Map([["7", 1]])],
  [true, "the message of a throw", throws(`no ${A}`), new Thrown(new Error("no 7"))],
])("the id 7 may stand as text: %s in %s", (expected, _, model, actual) => {
  expect(fits(model, actual, bound(A, 7))).toBe(expected);
});

test("an id that was seen only in text takes the type of its first whole value", () => {
  const ids = bound(`/${A}`, "/7");
  expect([7, "7", 8].map((id) => fits(A, id, ids))).toEqual([true, true, false]);
  expect(fits(new Map([[A, 1]]), new Map([[7, 1]]), ids)).toBe(true);
  expect(fits(A, 7, bound(A, "7", ids))).toBe(false);
});

test("so does one that was seen only as the key of an object", () => {
  expect(fits(A, 7, bound({ [A]: 1 }, { 7: 1 }))).toBe(true);
});

test("under a known key, a difference is shown from within", () => {
  const paths = (model, actual) => match(model, actual, bound(A, 7)).differences.map(({ path }) => path);
  expect(paths({ [A]: { n: 1 } }, { 7: { n: 2 } })).toEqual([[A, "n"]]);
  expect(paths(new Map([[1, { n: 1 }]]), new Map([[1, { n: 2 }]]))).toEqual([[1, "n"]]);
  expect(paths({ [B]: 1 }, { 8: 2, 9: 2 })).toEqual([[B], ["8"], ["9"]]);
  expect(paths({ [B]: 1 }, { 8: 2 })).toEqual([[B], ["8"]]);
});

test("ids in different scopes may share a value", () => {
  expect(fits([A, B], [1, 1], table({ [A]: "x", [B]: "y" }))).toBe(true);
  expect(fits([A, B], [1, 1], table({ [A]: "x", [B]: "x" }))).toBe(false);
});

test("a retired id frees its value, and still stands for it", () => {
  const ids = bound(A, 1);
  ids.retire(A);
  expect(bound([A, B], [1, 1], ids).live("order")).toEqual([B, TEN]);
});

test("ids bind and match inside longer strings", () => {
  const ids = bound(`/users/${USER}/orders/${A}?x=(1)`, "/users/u-1/orders/42?x=(1)");
  expect(fits(`order ${A}.`, "order 42.", ids)).toBe(true);
  expect(fits(`order ${A}.`, "order 421.", ids)).toBe(false);
  expect(fits(new Error(`no ${A}`), new Error("no 42"), ids)).toBe(true);
  expect(fits(`order ${A}.`, "order 42!", ids)).toBe(false);
  expect(bound({ id: A }, { id: 42 }, ids).toReal(A)).toBe(42);
  expect(bound([A, TEN], ["a", "b"]).toReal(`${A}${TEN}`)).toBe("ab");
});

test("a whole value decides where text could be cut in several ways", () => {
  const ids = bound({ slug: `${A}-${B}`, a: A }, { slug: "1-2-3-4", a: "1-2" });
  expect(ids.toReal(B)).toBe("3-4");
});

test("a header holds a numeric id as text", () => {
  expect(fits({ headers: { "x-id": A }, body: A }, { status: 200, headers: { "x-id": "7" }, body: 7 })).toBe(
    true,
  );
});

test("ids work as keys of objects and Maps", () => {
  expect(bound({ [A]: "first", [B]: "second" }, { 9: "second", 5: "first" }).toReal([A, B])).toEqual([
    "5",
    "9",
  ]);
  const ids = bound(A, 5);
  expect(match({ [A]: 1 }, { 5: 1 }, ids)).toMatchObject({ differences: [], seen: { [A]: 1 } });
  expect(fits(new Map([[A, 1]]), new Map([[5, 1]]), ids)).toBe(true);
  expect(fits(new Map([[A, 1]]), new Map([[6, 1]]), ids)).toBe(false);
});

test("in an unordered list, new ids take the pairing that agrees with the rest of the answer", () => {
  const expected = { all: unordered([A, B]), pairs: unordered([[A, B]]) };
  expect(bound(expected, { all: [1, 2], pairs: [[2, 1]] }).toReal([A, B])).toEqual([2, 1]);
  expect(fits(unordered([A, B]), [1, 1])).toBe(false);
  expect(fits(expected, { all: [1, 2], pairs: [[2, 3]] })).toBe(false);
});

test("what was seen has model ids, and never mistakes an amount for a numeric id", () => {
  const actual = { id: 1, balance: 1, owner: "u-1", more: { n: 1 } };
  const { seen } = match(
    { id: A, balance: 2, owner: anything(), more: anything() },
    actual,
    bound(USER, "u-1"),
  );
  expect(seen).toEqual({ id: A, balance: 1, owner: USER, more: { n: 1 } });
});

test("a retired id is still seen as the model's, until its value is used again", () => {
  const ids = bound(A, "x");
  ids.retire(A);
  expect([ids.toModel(["x"]), bound(B, "x", ids).toModel(["x"])]).toEqual([[A], [B]]);
});

test.each([
  ["a Map", (entries) => new Map(entries), (map, key = 1) => map.get(key)],
  ["an object", Object.fromEntries, (object, key = 1) => object[key]],
])(
  "where two keys of %s share a real value, the one in focus is read, and no other by chance",
  (_, make, read) => {
    const ids = bound([A, USER], [1, 1]);
    const model = make([
      [A, "order"],
      [USER, "user"],
      [2, "other"],
    ]);
    expect([read(ids.toReal(model, [A])), read(ids.toReal(model, [USER]))]).toEqual(["order", "user"]);
    expect(() => read(ids.toReal(model))).toThrow(`${A} and ${USER} are both 1`);
    expect(read(ids.toReal(model), 2)).toBe("other");
    ids.retire(A);
    expect(read(ids.toReal(model))).toBe("user");
    ids.retire(USER);
    expect(read(ids.toReal(model))).toBe("order");
  },
);

test("a key that only looks like the model's id is not that id", () => {
  expect(fits({ [A]: 1 }, { [A]: 1 }, bound(A, 7))).toBe(false);
});

test("an id with one possible value is bound before any is tried, so that a fault is shown at its place", () => {
  const { differences } = match([unordered([A, B]), B, 0], [[1, 2], 1, 9], table());
  expect(differences.map(({ path }) => path)).toEqual([[2]]);
  expect(match([unordered([A, B]), 0], [[1, 2], 9], table()).ids.bindingOf(A)).toBeUndefined();
});

describe("text with two new ids", () => {
  const cutsOf = (text, ids = table()) => {
    const first = match(`${A}-${USER}`, text, ids);
    const fitting = first.differences.length === 0 ? [first, ...first.alternatives()] : [];
    return fitting.map((each) => each.ids.toReal([A, USER]).join(" "));
  };

  test("may be cut at each place that fits", () => {
    expect(cutsOf("a-b")).toEqual(["a b"]);
    expect(cutsOf("a-b-c")).toEqual(["a b-c", "a-b c"]);
    expect(cutsOf("a--b")).toEqual(["a -b", "a- b"]);
  });

  test("is not cut so that an id is another's", () => {
    expect(cutsOf("a-b-c", bound(B, "a"))).toEqual(["a-b c"]);
    expect(cutsOf("a-b-c", bound([B, TEN], ["a", "a-b"]))).toEqual([]);
  });
});
