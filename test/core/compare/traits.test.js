// What is read of a class, and what a snapshot keeps of an instance. Each class is new, since its traits are remembered.

import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { IdTable } from "../../../src/core/compare/id-table.js";
import { match } from "../../../src/core/compare/match.js";
import { copy, mapLeaves, snapshot } from "../../../src/core/values/copy.js";
import { classOf, readFields, UNSEEN } from "../../../src/core/values/fields.js";
import { traitsOf } from "../../../src/core/values/instances.js";
import { modelId } from "../../../src/core/values/model-ids.js";

const traitsIn = (source) => traitsOf(Object.getPrototypeOf(runInNewContext(source)));

test.each([
  ["new WeakMap()", ["the inner state"]],
  ["[1].values()", ["the inner state"]],
  ["new Map()", []],
  ["new RangeError()", []],
  ["Object.create(Object.create({}))", []],
  ["Object.create({ constructor: 5, next: [1].values().next })", ["the inner state"]],
  ["new (class { /* #old = 1; */ #kept = 1; })()", ["#kept"]],
  ["new (class { #kept/* a note */ = 1; })()", ["#kept"]],
])("of %s, %j cannot be seen", (source, unseen) => {
  expect(traitsIn(source).unseen).toEqual(unseen);
});

test("a snapshot's methods work on the instance's private state, and its constructor stays the class", () => {
  class Money {
    #cents = 5;
    currency = "EUR";
    get cents() {
      return this.#cents;
    }
    format() {
      return `${this.#cents} ${this.currency}`;
    }
  }
  const seen = snapshot(new Money());
  expect([seen.format(), seen.constructor, { ...seen }]).toEqual([
    "5 EUR",
    Money,
    { currency: "EUR", cents: 5 },
  ]);
});

test("an instance with a getter and private state is left whole by a copy, which could not hold that state", () => {
  class Counter {
    #count = 1;
    name = "a";
    get count() {
      return this.#count;
    }
  }
  const counter = new Counter();
  expect(copy({ counter }).counter).toBe(counter);
});

test("an instance that shows nothing stays itself in a snapshot, and so equals itself", () => {
  class Token {}
  const token = new Token();
  expect(snapshot([token])[0]).toBe(token);
});

test("hidden properties count for an instance alone, and a symbol's not at all", () => {
  class Row {}
  const hide = (target, key) => Object.defineProperty(target, key, { value: 1 });
  expect(readFields(hide(new Row(), "state"), true)).toEqual([[UNSEEN, "state of [Row]"]]);
  expect([readFields(hide([], "state"), false), readFields(hide(new Row(), Symbol("a")), true)]).toEqual([
    [],
    [],
  ]);
  expect(classOf(Object.create(null))).toBe("[undefined]");
});

test("a symbol that a proxy lists and does not have is no field", () => {
  expect(readFields(new Proxy({}, { ownKeys: () => [Symbol("ghost")] }), false)).toEqual([]);
});

test("what is seen of an answer keeps its symbol keys, and has a numeric id's key as text", () => {
  const [tag, id, ids] = [Symbol("tag"), modelId("order", 1), new IdTable()];
  ids.add(id, "order");
  expect(match({ [tag]: 1, [id]: 2 }, { [tag]: 1, 7: 2 }, ids).seen).toEqual({ [tag]: 1, [id]: 2 });
});

test("a clash of keys names its fix", () => {
  const clashing = mapLeaves(
    new Map([
      ["a", 1],
      ["b", 2],
    ]),
    (leaf) => (typeof leaf === "string" ? "key" : leaf),
    (keys) => keys,
  );
  expect(() => clashing.get("key")).toThrow(/a and b are both key.*a Map or an object of its own/s);
});

test("each of two clashes in one Map is refused", () => {
  const entries = ["a1", "a2", "b1", "b2"].map((key) => [key, 0]);
  const clashing = mapLeaves(
    new Map(entries),
    (leaf) => leaf[0] ?? leaf,
    (keys) => keys,
  );
  for (const key of ["a", "b"])
    expect(() => clashing.get(key)).toThrow(`${key}1 and ${key}2 are both ${key}`);
});

test("a value that nests too deeply is refused with the fix, and one at the limit is not", () => {
  const nested = (levels) => (levels === 0 ? "a" : [nested(levels - 1)]);
  expect(match(nested(200), nested(200)).differences).toEqual([]);
  expect(() => match(nested(201), nested(201))).toThrow(/deeper than 200.*flatter view/s);
});

test("a whole value binds an id before any cut of a text does", () => {
  const [a, b, ids] = [modelId("user", 1), modelId("order", 1), new IdTable()];
  ids.add(a, "user");
  ids.add(b, "order");
  const found = match({ link: `${a}-${b}`, order: b }, { link: "x-y-z", order: "z" }, ids);
  expect([found.differences, found.ids.toReal(a)]).toEqual([[], "x-y"]);
});

test("an entry under a new id that hides state is named by its path", () => {
  const [id, ids] = [modelId("order", 1), new IdTable()];
  ids.add(id, "order");
  const { differences } = match(new Map([[id, new WeakMap()]]), new Map([[7, new WeakMap()]]), ids);
  expect(differences.map(({ path }) => path)).toEqual([[id]]);
});
