// All that can be seen of a value is compared, and what cannot be seen is not called equal.

import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { match } from "../../../src/core/compare/match.js";
import { anything, oneOf, partial, throws, unordered } from "../../../src/core/compare/matchers.js";
import { asSeen, copy, leavesOf, mapLeaves, snapshot } from "../../../src/core/values/copy.js";
import { ownFieldsOf, readFields, UNSEEN } from "../../../src/core/values/fields.js";
import { isError, traitsOf } from "../../../src/core/values/instances.js";
import { Thrown } from "../../../src/core/values/markers.js";
import { show, showPath } from "../../../src/core/values/show.js";
import { A, bound } from "./tables.js";

/** Each difference, for the value as it is and for the snapshot that a twin takes of an answer. */
function differences(expected, actual) {
  const [raw, taken] = [actual, snapshot(actual)].map((value) =>
    match(expected, value).differences.map(
      ({ path, unseen, ...sides }) =>
        `${showPath(path)}: ${unseen ?? `${show(sides.expected)} ≠ ${show(sides.actual)}`}`,
    ),
  );
  expect(taken).toEqual(raw);
  return raw;
}

const plus = Object.assign;
const KEY = Symbol("key");
/** From text, so that no compiler touches its source. */
const classFrom = (source) => new Function(`const kept = new WeakMap(); return ${source}`)();

const Money = classFrom(`class Money {
  #cents;
  currency = "EUR";
  constructor(cents) { this.#cents = cents; }
  get cents() { return this.#cents; }
  twice() { return 2 * this.#cents; }
}`);
const Vault = classFrom("class Vault { #code; id = 1; constructor(code) { this.#code = code; } }");
class Point {
  constructor(x) {
    this.x = x;
  }
}

describe("a field beside the content", () => {
  const KINDS = [
    ["an array", () => [1]],
    ["an empty array", () => []],
    ["a Map", () => new Map([[1, 2]])],
    ["a Set", () => new Set([1])],
    ["a date", () => new Date(0)],
    ["a pattern", () => /a/],
    ["an address", () => new URL("https://example.test")],
    ["a Buffer", () => Buffer.from("0123456789ab")],
    ["an error", () => new Error("a")],
    ["an object", () => ({ a: 1 })],
    ["an instance", () => new Point(1)],
  ];

  test.each(KINDS)("of %s is compared, and copied", (_, make) => {
    for (const [key, path] of [
      ["total", ".total"],
      ["1a", '["1a"]'],
      ["a1", ".a1"],
      [KEY, "[Symbol(key)]"],
    ]) {
      const having = (value) => plus(make(), { [key]: value });
      expect(differences(make(), having(1))).toEqual([`${path}: (absent) ≠ 1`]);
      expect(differences(having(1), make())).toEqual([`${path}: 1 ≠ (absent)`]);
      expect(differences(having([1]), having([2]))).toEqual([`${path}[0]: 1 ≠ 2`]);
      expect(differences(having(1), having(1))).toEqual([]);
      expect(match(having(1), having(1)).seen[key]).toBe(1);
      if (key !== KEY || !Array.isArray(make())) expect(copy(having([1]))[key]).toEqual([1]);
    }
    expect(differences(make(), make())).toEqual([]);
  });

  test("counts only where there is one", () => {
    expect([[1], plus([1], { a: 1 })].map((value) => match(value, value).compared)).toEqual([1, 2]);
  });

  test("may have the name of a method", () => {
    const page = (filter) => plus([1], { filter, slice: 1, map: 1 });
    expect(differences(unordered(page("a")), page("b"))).toEqual(['.filter: "a" ≠ "b"']);
    expect(differences(1, page("a"))).toEqual([": 1 ≠ [1]"]);
  });

  test("is compared where order does not count, and waived by partial()", () => {
    expect(differences(unordered([1]), plus([1], { a: 1 }))).toEqual([".a: (absent) ≠ 1"]);
    expect(differences(unordered(plus(new Set([1]), { a: 1 })), [1])).toEqual([]);
    expect(differences(partial(new Map()), plus(new Map(), { a: 1 }))).toEqual([]);
  });

  test("holds ids, and leaves the system's own atom as it is", () => {
    const error = plus(new Error("a"), { id: 7 });
    expect(bound(plus(new Error("a"), { id: A }), error).toReal(A)).toBe(7);
    expect(error.id).toBe(7);
    expect(leavesOf(plus([1], { a: 2, [KEY]: 3 }))).toEqual([1, "a", 2, 3]);
    expect(mapLeaves(plus([], { a: "b" }), (leaf) => leaf + leaf).aa).toBe("bb");
  });

  test("is no hook, and not one that is hidden from listing", () => {
    const rows = Object.defineProperties([1], { columns: { value: 1 }, [KEY]: { value: 1 } });
    expect(differences([1], plus(rows, { [Symbol("inspect")]: () => "" }))).toEqual([]);
    const row = Object.defineProperty({ a: 1 }, "length", { value: 1 });
    expect(differences({ a: 1 }, row)).toEqual([]);
    expect(differences({ a: 1 }, Object.setPrototypeOf(row, null))).toEqual([]);
  });

  test("of a RegExp's match counts only if both sides have it", () => {
    expect(differences(["a"], /a/d.exec("ba"))).toEqual([]);
    expect(differences(/a/.exec("ba"), ["a"])).toEqual([]);
    expect(differences(plus(["a"], { index: 0 }), /a/.exec("ba"))).toEqual([".index: 0 ≠ 1"]);
    expect(differences(["a"], plus(/a/.exec("a"), { more: 1 }))).toEqual([".more: (absent) ≠ 1"]);
    expect(differences([], plus([], { index: 0, input: "" }))).toHaveLength(2);
    expect(differences(new Set(), plus(new Set(), { index: 0, input: "", groups: 1 }))).toHaveLength(3);
  });

  test("of an error is its cause too, but not its name, message or stack", () => {
    const caused = (cause) => new Error("a", { cause });
    expect(differences(caused(1), caused(2))).toEqual([".cause: 1 ≠ 2"]);
    expect(differences(new AggregateError([1]), new AggregateError([2]))).toEqual([".errors[0]: 1 ≠ 2"]);
    const listed = { enumerable: true, value: "a" };
    const error = Object.defineProperties(new Error(), { name: listed, message: listed, stack: listed });
    expect(ownFieldsOf(error)).toEqual([]);
    expect(ownFieldsOf({ name: 1, 0: 2 })).toEqual([
      ["0", 2],
      ["name", 1],
    ]);
  });
});

describe("a getter", () => {
  test("is a field, against an instance or a plain object", () => {
    expect(differences(new Money(1), new Money(2))).toEqual([".cents: 1 ≠ 2"]);
    expect(differences(new Money(1), new Money(1))).toEqual([]);
    expect(differences({ currency: "EUR", cents: 1 }, new Money(1))).toEqual([]);
    expect(differences({ currency: "EUR" }, new Money(1))).toEqual([".cents: (absent) ≠ 1"]);
    expect(differences(partial({ cents: 2 }), new Money(1))).toEqual([".cents: 2 ≠ 1"]);
    expect(differences(unordered([new Money(1), new Money(2)]), [new Money(2), new Money(1)])).toEqual([]);
  });

  const withTotal = (Base) =>
    class extends Base {
      get total() {
        return 1;
      }
    };
  test.each([
    ["is inherited", { x: 1 }, new (class extends withTotal(Point) {})(1)],
    ["is all that there is", {}, new (withTotal(Object))()],
    [
      "is of a plain prototype",
      {},
      Object.create({
        get total() {
          return 1;
        },
      }),
    ],
    ["is the instance's own", { x: 1 }, Object.defineProperty(new Point(1), "total", { get: () => 1 })],
    ["is of an array", [], new (withTotal(Array))()],
    ["is of a Map", new Map(), new (withTotal(Map))()],
    ["is of an error", new Error(), new (withTotal(Error))()],
  ])("that %s is read", (_, expected, actual) => {
    expect(differences(expected, actual)).toEqual([".total: (absent) ≠ 1"]);
  });

  test("is not read where a field or a method takes its place, under a symbol, or as an error's name", () => {
    const Shadowed = class extends withTotal(Point) {
      total = 2;
    };
    expect(readFields(new Shadowed(1), true)).toEqual([
      ["x", 1],
      ["total", 2],
    ]);
    expect(
      differences(
        { x: 1 },
        new (class extends withTotal(Point) {
          total() {}
        })(1),
      ),
    ).toEqual([]);
    expect(
      differences(
        { x: 1 },
        new (class extends Point {
          get [KEY]() {
            return 1;
          }
        })(1),
      ),
    ).toEqual([]);
    const named = (Base) =>
      new (class extends Base {
        get name() {
          return "Error";
        }
      })();
    expect([Error, Object].map((Base) => readFields(named(Base), false).length)).toEqual([0, 1]);
  });

  test("that throws equals throws(), and the same throw", () => {
    const failing = (message) =>
      new (class extends Point {
        get value() {
          throw new Error(message);
        }
      })(1);
    expect(differences({ x: 1, value: 1 }, failing("a"))).toEqual([".value: 1 ≠ throws Error: a"]);
    expect(differences({ x: 1, value: throws("a") }, failing("a"))).toEqual([]);
    expect(differences(failing("a"), failing("a"))).toEqual([]);
    expect(differences(failing("a"), failing("b"))).toEqual(['.value: Error("a") ≠ Error("b")']);
  });

  test("that gives a promise leaves no rejection behind", () => {
    let isCaught = false;
    const promise = plus(Promise.resolve(), { catch: () => (isCaught = true) });
    snapshot(Object.defineProperty(new Point(1), "done", { get: () => promise }));
    expect(isCaught).toBe(true);
  });

  test("that makes a new instance each time comes to an end", () => {
    class Vector extends Point {
      get negated() {
        return new Vector(-this.x);
      }
      get size() {
        return Math.abs(this.x);
      }
    }
    expect(differences({ x: 1, size: 1, negated: { x: -1, size: 1 } }, new Vector(1))).toEqual([]);
  });

  test("of the instance's own, which may show a closure, is followed until that cannot end", () => {
    const linked = (x, end) =>
      x === end ? [x] : Object.defineProperty(new Point(1), "next", { get: () => linked(x + 1, end) });
    expect(differences(linked(0, 3), linked(1, 4))).toEqual([".next.next.next[0]: 3 ≠ 4"]);
    expect(() => snapshot(linked(0, 500))).not.toThrow();
    expect(() => snapshot(linked(0, -1))).toThrow(/lead on for ever.*Return the data/s);
  });

  test("that shows a private field is followed to any depth", () => {
    const Link = classFrom("class { #to; constructor(to) { this.#to = to; } get to() { return this.#to; } }");
    const chain = (end) => new Link(new Link(new Link([end])));
    expect(differences(chain(1), chain(2))).toEqual([".to.to.to[0]: 1 ≠ 2"]);
  });

  test("is read when the snapshot is taken, and stays live in a copy", () => {
    const original = new (class extends Point {
      get twice() {
        return 2 * this.x;
      }
      thrice() {
        return 3 * this.x;
      }
    })(1);
    const [taken, copied] = [snapshot(original), copy(original)];
    for (const each of [original, copied]) each.x = 2;
    expect([taken.twice, copy(taken).twice, taken.thrice(), copied.twice]).toEqual([2, 2, 3, 4]);
  });
});

describe("a snapshot", () => {
  test("keeps the class, and its methods work", () => {
    expect(Object.getPrototypeOf(snapshot(new Point(1)))).toBe(Point.prototype);
    const taken = copy(snapshot(new Money(2)));
    expect([taken.constructor, taken.twice(), taken.cents]).toEqual([Money, 4, 2]);
  });

  test("tells of each leaf, and keeps a shared atom shared", () => {
    let leaves = 0;
    const date = new Date(0);
    const [first, second] = snapshot([date, date, 1, 2], () => leaves++);
    expect([leaves, first === second]).toEqual([2, true]);
  });

  test("is taken of an instance alone, where nothing else needs one", () => {
    for (const value of [{}, [], new Date(0), runInNewContext("({})"), null])
      expect(asSeen(value)).toBe(value);
  });

  test("is needed for private state, which a copy would lose", () => {
    const money = new Money(1);
    expect(copy(money)).toBe(money);
  });
});

describe("state that cannot be seen", () => {
  const CODE = "#code of [Vault]";
  const concealing = (value, more) => Object.defineProperties(new Point(1), { kept: { value }, ...more });

  test.each([
    ["in an answer", { id: 1 }, new Vault(1), `: ${CODE}`],
    ["in the model", new Vault(1), { id: 1 }, `: ${CODE}`],
    ["in what partial() is given", partial(new Vault(1)), { id: 1 }, `: ${CODE}`],
    ["on both sides", [new Vault(1)], [new Vault(1)], `[0]: ${CODE}`],
    ["in any order", unordered([2, { id: 1 }]), [new Vault(1), 2], `[*]: ${CODE}`],
    ["in an alternative", oneOf(1, { id: 1 }), new Vault(1), `: ${CODE}`],
    [
      "in a throw",
      throws({ at: { id: 1 } }),
      new Thrown(plus(new Error(), { at: new Vault(1) })),
      `.error.at: ${CODE}`,
    ],
    [
      "in a property that is not listed",
      { x: 1 },
      concealing(1, { too: { value: 2 } }),
      ": kept, too of [Point]",
    ],
    ["in a promise", {}, plus(Promise.resolve(), { id: 1 }), ": the state of [Promise]"],
    ["in an iterator", [1].values(), (function* () {})(), expect.stringMatching(/^: the state of \[/)],
    ["in a WeakMap", new WeakMap(), {}, ": the state of [WeakMap]"],
    ["in a WeakSet with a field", { a: 1 }, plus(new WeakSet(), { a: 1 }), ": the inner state of [WeakSet]"],
    ["in a closure", { get: () => 1 }, { get: () => 1 }, ".get: the state of a function"],
  ])("%s is named", (_, expected, actual, difference) => {
    expect(differences(expected, actual)).toEqual([difference]);
  });

  test.each([
    ["partial()", partial({ id: 1 }), new Vault(1)],
    ["anything()", anything(), new Vault(1)],
    ["a later alternative", oneOf({ id: 1 }, partial({ id: 1 })), new Vault(1)],
    ["the very same function", { f: Math.max }, { f: Math.max }],
    [
      "a getter with its value",
      { x: 1, shown: 2, other: 3 },
      concealing(2, { shown: { get: () => 2 }, other: { get: () => 3 } }),
    ],
    ["being a method", { x: 1 }, concealing(() => {}, { [KEY]: { value: 1 } })],
  ])("is no obstacle with %s", (_, expected, actual) => {
    expect(differences(expected, actual)).toEqual([]);
  });

  test("gives way to a difference that can be seen", () => {
    expect(differences({ id: 2 }, new Vault(1))).toEqual([".id: 2 ≠ 1"]);
    expect(differences(null, new WeakMap())).toEqual([": null ≠ [WeakMap]"]);
    expect(differences(new WeakMap(), 1)).toEqual([": [WeakMap] ≠ 1"]);
    expect(differences(oneOf({ id: 2 }), snapshot(new Vault(1)))).toEqual([": oneOf({ id: 2 }) ≠ { id: 1 }"]);
    expect(match(throws({ a: 1 }), new Thrown({ a: 2 })).differences).toHaveLength(1);
    expect(UNSEEN in match({ id: 1 }, new Vault(1)).seen).toBe(false);
  });

  const unseenIn = (body) => traitsOf(classFrom(`class { ${body} }`).prototype).unseen;

  test.each([
    ["#a; #bc = 1;#d}//", ["#a", "#bc", "#d"]],
    ["\n  #a\n  #$b  // why\n", ["#a", "#$b"]],
    ["/* one\n two */ #a; m() {} #b  = (1);", ["#a", "#b"]],
    ["static #a; #m() {} get #g() { return 1; } #f = (a, b) => 1; #h=async ()=>1;", []],
    ['color = "#fff"; /*\n #a; */\n  // ; #b;\n', []],
    [
      "constructor() { kept.set(this, 1); Reflect.set(this, 1); idCache.set(this, 1); kept.set(1, this); }",
      ["kept"],
    ],
    ["constructor() { __privateAdd(this, _a); __privateAdd(this, _A_instances); }", ["_a"]],
    [
      "constructor() { _classPrivateFieldInitSpec(this, _a, 1); _class_private_field_init(this, _b, {}); }",
      ["_a", "_b"],
    ],
  ])("is found in %j", (body, fields) => {
    expect(unseenIn(body)).toEqual(fields);
  });

  test("is inherited", () => {
    const heir = new (class Heir extends Vault {})(1);
    expect([differences({ id: 1 }, heir), copy(heir) === heir]).toEqual([[": #code of [Heir]"], true]);
  });

  test.each([
    [true, "this.#ab"],
    [true, "[...this.#ab]"],
    [true, "Object.freeze({ ...this.#ab })"],
    [true, "new Map(this.#ab)"],
    [true, "this.#ab.slice()"],
    [true, "this.#ab / 100"],
    [false, "this.#ab.length"],
    [false, "this.#ab > 0"],
    [false, "Boolean(this.#ab)"],
  ])("is shown (%s) by a getter that returns %s", (isShown, code) => {
    expect(unseenIn(`#ab; get a() { return ${code}; }`)).toEqual(isShown ? [] : ["#ab"]);
  });

  test.each([
    "kept.get(this)",
    '__classPrivateFieldGet(this, kept, "f")',
    "__privateGet(this, kept)",
    "_classPrivateFieldGet(kept, this)",
  ])("in a WeakMap is shown by %s", (code) => {
    expect(unseenIn(`constructor() { kept.set(this, 1); } get a() { return ${code}; }`)).toEqual([]);
  });
});

test("an error is known as one without being native, and in another realm", () => {
  const values = [new DOMException("no"), runInNewContext("new Error()"), { message: "no" }];
  expect(values.map(isError)).toEqual([true, true, false]);
});

test("a getter under a symbol, or for the constructor, is no field", () => {
  const prototype = Object.defineProperties(Object.create({}), {
    total: { get: () => 1 },
    constructor: { get: () => Object },
    [Symbol.toStringTag]: { get: () => "Cart" },
  });
  expect([...traitsOf(prototype).getters.keys()]).toEqual(["total"]);
});
