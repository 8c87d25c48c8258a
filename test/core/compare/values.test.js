import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { anything } from "../../../src/core/compare/matchers.js";
import { pairUp } from "../../../src/core/compare/pairing.js";
import { AS_DATA, copy, leavesOf } from "../../../src/core/values/copy.js";
import { contentOf, shapeOf } from "../../../src/core/values/shapes.js";

class Money {
  cents = 1;
}

describe("a value", () => {
  test.each([
    ["null", null, "primitive"],
    ["a function", () => 1, "opaque"],
    ["a matcher", anything(), "opaque"],
    ["an instance without fields", new (class {})(), "opaque"],
    ["a promise with a field", Object.assign(Promise.resolve(), { id: 1 }), "opaque"],
    ["an instance with fields", new Money(), "object"],
    ["an empty object of another realm", runInNewContext("({})"), "object"],
    ["a Map of another realm", runInNewContext("new Map()"), "map"],
  ])("that is %s has its shape", (_, value, shape) => {
    expect(shapeOf(value)).toBe(shape);
  });

  test.each([
    ["Date(1970-01-01T00:00:00.000Z)", new Date(0)],
    ["Date(invalid)", new Date(Number.NaN)],
    ["/a/g", /a/g],
    ["URL(https://example.test/)", new URL("https://example.test")],
    ['RangeError("x")', new RangeError("x")],
    ['Error("x") { a: 1, b: 2 }', Object.assign(new Error("x"), { b: 2, a: 1 })],
    ["ArrayBuffer(0102)", Uint8Array.of(1, 2).buffer],
    ["Uint8Array(02)", Uint8Array.of(1, 2, 3).subarray(1, 2)],
  ])("has the content %s", (content, value) => {
    expect(contentOf(value)).toBe(content);
  });

  test("has its keys and primitives as leaves", () => {
    expect(leavesOf({ a: [1, new Map([[2, new Set([null])]])] })).toEqual(["a", 1, 2, null]);
  });
});

describe("a copy", () => {
  test.each([
    ["a list", [1]],
    ["a set", new Set([1])],
    ["a Map", new Map([[1, 2]])],
    ["an instance", new Money()],
    ["an object without a prototype", Object.create(null)],
    ["a date", new Date(5)],
    ["a Buffer", Buffer.from("a")],
    ["an address", new URL("https://example.test/a")],
    ["search parameters", new URLSearchParams("a=1")],
  ])("of %s is a new one of the same class", (_, value) => {
    const copied = copy(value);
    expect(copied).not.toBe(value);
    expect(copied).toEqual(value);
    expect(Object.getPrototypeOf(copied)).toBe(Object.getPrototypeOf(value));
  });

  test.each([
    ["an error", new Error("x")],
    ["a promise", Promise.resolve()],
    ["a function", () => 1],
  ])("of %s is the same one", (_, value) => {
    expect(copy(value)).toBe(value);
  });

  test.each([[[]], [{}], [new Set()], [new Map()]])("keeps a shared %o shared", (part) => {
    const [first, second] = copy([part, part]);
    expect(first).toBe(second);
  });

  test("holds the data of a function that stands for an object", () => {
    const handle = Object.assign(() => {}, { [AS_DATA]: { a: 1 } });
    expect([copy(handle), copy([handle])]).toEqual([{ a: 1 }, [{ a: 1 }]]);
  });

  test("keeps a field named __proto__ as an ordinary field", () => {
    const original = JSON.parse('{"__proto__": {"a": 1}}');
    const fieldOf = (object) => Object.getOwnPropertyDescriptor(object, "__proto__");
    expect(fieldOf(copy(original))).toEqual(fieldOf(original));
  });
});

describe("pairing", () => {
  // For each expected item: the actual ones that it fits, and the one that it gets.
  test.each([
    ["takes a free item before it moves another", ["01", "01"], [0, 1]],
    ["moves one to make room", ["01", "0"], [1, 0]],
    ["moves one to the first place", ["1", "02", "01"], [1, 2, 0]],
    ["moves one off the first place, for one that is itself moved", ["02", "10", "1"], [2, 0, 1]],
    ["moves a chain of them", ["01", "12", "0"], [1, 2, 0]],
    ["stops at the first that makes room", ["02", "13", "01"], [2, 1, 0]],
    ["passes over one that cannot move", ["0", "12", "01"], [0, 2, 1]],
    ["leaves out one that finds no room", ["0", "0"], [0, undefined]],
    ["leaves out one that fits nothing", ["01", ""], [0, undefined]],
  ])("%s", (_, fitting, partners) => {
    const fits = (expected, actual) => fitting[expected].includes(actual);
    expect(pairUp(fitting.length, 4, fits)).toStrictEqual(partners);
  });
});
