import { expect, test } from "vitest";
import { IdTable, modelId } from "../../src/compare/ids.js";
import { match } from "../../src/compare/match.js";
import { anything, unordered } from "../../src/compare/matchers.js";

const [A, B, TEN, USER] = [
  modelId("order", 1),
  modelId("order", 2),
  modelId("order", 10),
  modelId("user", 1),
];

function table(scopes = {}) {
  const ids = new IdTable();
  for (const id of [A, B, TEN]) ids.add(id, "order", scopes[id]);
  ids.add(USER, "user");
  return ids;
}

function bound(expected, actual, ids = table()) {
  const result = match(expected, actual, ids);
  expect(result.differences).toEqual([]);
  return result.ids;
}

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
  expect(match(B, 1, bound(A, 1)).differences[0].note).toBe(`that is already the id of ${A}`);
  expect(fits(B, "1", bound(A, 1))).toBe(false);
  expect(fits([A, USER], [1, 1])).toBe(true);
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
  ["a Map", (entries) => new Map(entries), (map) => map.get(1)],
  ["an object", Object.fromEntries, (object) => object[1]],
])(
  "where two keys of %s share a real value, the one in focus is read, and no other by chance",
  (_, make, read) => {
    const ids = bound([A, USER], [1, 1]);
    const model = make([
      [A, "order"],
      [USER, "user"],
    ]);
    expect([read(ids.toReal(model, [A])), read(ids.toReal(model, [USER]))]).toEqual(["order", "user"]);
    expect(() => read(ids.toReal(model))).toThrow("are both 1");
    ids.retire(USER);
    expect(read(ids.toReal(model))).toBe("order");
  },
);
