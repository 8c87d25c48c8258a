import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { match } from "../../../src/core/compare/match.js";
import { anything, oneOf, partial, throws, unordered } from "../../../src/core/compare/matchers.js";
import { copy } from "../../../src/core/values/copy.js";
import { encode } from "../../../src/core/values/encode.js";
import { isHttpAnswer, markAsHttpAnswer } from "../../../src/core/values/http-answer.js";
import { Thrown } from "../../../src/core/values/markers.js";
import { show, showPath } from "../../../src/core/values/show.js";

const fits = (expected, actual) => match(expected, actual).differences.length === 0;
const differences = (expected, actual) =>
  match(expected, actual).differences.map(
    (each) => `${showPath(each.path)}: ${show(each.expected)} ≠ ${show(each.actual)}`,
  );

class Secret {
  #value;
  constructor(value) {
    this.#value = value;
  }
  reveal() {
    return this.#value;
  }
}

const failing = (fields) => Object.assign(new Error("a"), fields);
const zeros = Array(100).fill(0);

describe("exact comparison", () => {
  test.each([
    ["an extra field", { a: 1 }, { a: 1, password: "x" }],
    ["an extra field deep down", { a: [{ b: 1 }] }, { a: [{ b: 1, c: 2 }] }],
    ["a missing field", { a: 1 }, {}],
    ["undefined against absent", { a: undefined }, {}],
    ["absent against undefined", {}, { a: undefined }],
    ["undefined against a value", undefined, 1],
    ["null against undefined", null, undefined],
    ["a number against its text", 1, "1"],
    ["a number against a bigint", 1, 1n],
    ["neighbouring large integers", 2 ** 53, 2n ** 53n + 1n],
    ["an array against an object", [], {}],
    ["order in an array", [1, 2], [2, 1]],
    ["a longer array", [1], [1, undefined]],
    ["a Map against an object", {}, new Map([["a", 1]])],
    ["Map values", new Map([["a", 1]]), new Map([["a", 2]])],
    ["Map keys by type", new Map([[1, 1]]), new Map([["1", 1]])],
    ["Set members", new Set([1]), new Set([1, 2])],
    ["dates", new Date(0), new Date(1)],
    ["a date against an object", {}, new Date(0)],
    ["bytes", Buffer.from("a"), Buffer.from("b")],
    ["errors", new Error("a"), new Error("b")],
    [
      "the last byte in an error",
      ...["1", "2"].map((end) => failing({ out: Buffer.from(end.padStart(99)) })),
    ],
    ["the fields of errors, deep down", failing({ a: [[[[1]]]] }), failing({ a: [[[[2]]]] })],
    ["the end of an error's long list", failing({ a: [...zeros, 1] }), failing({ a: [...zeros, 2] })],
    [
      "the end of an error's long text",
      failing({ a: "1".padStart(20_000) }),
      failing({ a: "2".padStart(20_000) }),
    ],
    ["patterns", /a/, /a/g],
    ["addresses", new URL("https://example.test/a"), new URL("https://example.test/b")],
    ["bytes of another type", Uint8Array.of(1), Int8Array.of(1)],
    ["a shorter array", [1, 2], [1]],
    ["a large number against its text", 2 ** 53, String(2 ** 53)],
    ["a bigint against its text", 1n, "1"],
    ["two functions", () => 1, () => 1],
    ["a throw against its fields", { error: 1 }, new Thrown(1)],
    ["a promise against an object", {}, Promise.resolve(1)],
    ["hidden state", new Secret(1), new Secret(2)],
    ["a field named __proto__", {}, JSON.parse('{"__proto__": 1}')],
  ])("%s differs", (_, expected, actual) => {
    expect(fits(expected, actual)).toBe(false);
  });

  test.each([
    ["field order", { a: 1, b: 2 }, { b: 2, a: 1 }],
    ["Map order", new Map(Object.entries({ a: 1, b: 2 })), new Map(Object.entries({ b: 2, a: 1 }))],
    ["Map keys by content", new Map([[{ x: 1 }, 1]]), new Map([[{ x: 1 }, 1]])],
    ["Set members by content", new Set([{ a: 1 }, { a: 2 }]), new Set([{ a: 2 }, { a: 1 }])],
    ["search parameters by content", new URLSearchParams("a=1"), new URLSearchParams({ a: "1" })],
    ["dates by content", new Date(5), new Date(5)],
    ["bytes by content", new Uint8Array([1]), Buffer.from([1])],
    ["being the very same promise", ...Array(2).fill(Promise.resolve())],
    ["NaN", Number.NaN, Number.NaN],
    ["the sign of zero", -0, 0],
    ["a large integer, as JSON may give it", 2n ** 53n, 2 ** 53],
    ["a large integer, the other way round", 2 ** 53, 2n ** 53n],
    ["an object without a prototype", { a: 1 }, Object.assign(Object.create(null), { a: 1 })],
  ])("%s makes no difference", (_, expected, actual) => {
    expect(differences(expected, actual)).toEqual([]);
  });

  test("[spot: LM-COMPARE-PATH] each difference has its path and both values", () => {
    expect(differences({ a: [1, { "b c": 2 }], d: 1 }, { a: [1, { "b c": "2" }], e: null })).toEqual([
      '.a[1]["b c"]: 2 ≠ "2"',
      ".d: 1 ≠ (absent)",
      ".e: (absent) ≠ null",
    ]);
  });

  test.each([
    [[1, 2], [1], ["[1]: 2 ≠ (absent)"]],
    [[1], [1, 2], ["[1]: (absent) ≠ 2"]],
    [unordered([1, 2]), [2], ["[*]: 1 ≠ (absent)"]],
    [unordered([1]), [2, 1], ["[0]: (absent) ≠ 2"]],
    [unordered([1]), [2, 3], ["[*]: 1 ≠ (absent)", "[0]: (absent) ≠ 2", "[1]: (absent) ≠ 3"]],
    [
      unordered([1, 1]),
      [2, 3],
      ["[*]: 1 ≠ (absent)", "[*]: 1 ≠ (absent)", "[0]: (absent) ≠ 2", "[1]: (absent) ≠ 3"],
    ],
  ])("missing and extra items are told apart, case %#", (expected, actual, shown) => {
    expect(differences(expected, actual)).toEqual(shown);
  });

  test("a circular expectation is refused, not followed for ever", () => {
    const loop = {};
    loop.self = loop;
    expect(() => match(loop, copy(loop))).toThrow("circular");
  });

  test("[spot: LM-COMPARE-EXACT] any value equals its copy, and two values fit exactly when their content is equal", () => {
    const rich = fc.anything({
      withMap: true,
      withSet: true,
      withDate: true,
      withBigInt: true,
      withTypedArray: true,
      maxDepth: 3,
    });
    const equalsCopy = (value) => {
      expect(differences(value, copy(value))).toEqual([]);
      expect(() => JSON.stringify([encode(value), show(value)])).not.toThrow();
    };
    fc.assert(fc.property(rich, equalsCopy), { seed: 3, numRuns: 500 });
    const small = fc.anything({
      key: fc.constant("k"),
      values: [fc.constantFrom(0, 1, "1", null)],
      maxDepth: 2,
      maxKeys: 2,
    });
    fc.assert(
      fc.property(small, small, (a, b) => fits(a, b) === (JSON.stringify(a) === JSON.stringify(b))),
      { seed: 4, numRuns: 3000 },
    );
  });
});

describe("HTTP answers", () => {
  const answer = () => ({
    status: 201,
    headers: { location: "/a/1", date: "today" },
    body: { id: 1, name: "x" },
  });

  test.each([
    [true, { status: 201 }],
    [true, { body: { id: 1, name: "x" } }],
    [true, { headers: { Location: "/a/1" } }],
    [true, { headers: { "set-cookie": undefined } }],
    [true, { headers: partial({ location: anything() }) }],
    [false, { status: 200 }],
    [false, { status: 201, body: { id: 1 } }],
    [false, { status: 201, body: undefined }],
    [false, { headers: { location: "/a/2" } }],
    [false, { headers: { etag: anything() } }],
    [false, { headers: { location: undefined } }],
    [false, { statusCode: 201 }],
    [true, { headers: anything() }],
    [true, { headers: partial({ Location: "/a/1" }) }],
    [false, { headers: oneOf({ location: "/a/2" }) }],
    [false, { headers: 1 }],
  ])("%s: %j", (expected, named) => {
    expect(fits(named, answer())).toBe(expected);
  });

  test("inside another value, only a real answer is compared loosely", () => {
    expect(fits([{ status: 201 }], copy([markAsHttpAnswer(answer())]))).toBe(true);
    expect(fits([{ status: 201 }], [answer()])).toBe(false);
    expect(fits({ status: 201 }, { status: 201, body: "secret" })).toBe(false);
  });

  test.each([
    ["a further field", { ...answer(), secret: 1 }],
    ["a status that is no whole number", { ...answer(), status: "201" }],
  ])("with %s, it is plain data", (_, actual) => {
    expect(fits({ status: actual.status }, actual)).toBe(false);
  });

  test("headers that are no object have no header", () => {
    expect(fits({ headers: { etag: undefined } }, { ...answer(), headers: "none" })).toBe(false);
  });

  test.each([null, "text", 1])("%j is none", (value) => {
    expect(isHttpAnswer(value, true)).toBe(false);
  });

  test("only an object names parts of it, and only an object is one", () => {
    for (const expected of [undefined, 1, [], new Map()]) expect(fits(expected, answer())).toBe(false);
    expect(fits({ status: 201 }, Object.assign(new Map(), answer()))).toBe(false);
  });

  test("naming nothing compares nothing", () => {
    expect(match({}, answer()).compared).toBe(0);
  });
});

describe("matchers", () => {
  const failure = new Thrown(Object.assign(new RangeError("too large"), { code: "E_SIZE" }));

  test.each([
    [true, partial({ a: 1 }), { a: 1, b: 2 }],
    [true, partial(new Map([["a", 1]])), new Map(Object.entries({ a: 1, b: 2 }))],
    [false, partial({ a: 1 }), { b: 2 }],
    [false, partial({ a: { b: 1 } }), { a: { b: 1, c: 2 } }],
    [false, partial({}), null],
    [true, { a: anything() }, { a: null }],
    [true, { a: anything }, { a: 1 }],
    [false, { a: anything() }, {}],
    [false, anything(), failure],
    [true, oneOf(1, partial({ a: 1 })), { a: 1, b: 2 }],
    [true, oneOf([1, 2]), 2],
    [true, oneOf(1, throws()), failure],
    [false, oneOf(1, 2), 3],
    [false, oneOf([1, 2]), [1, 2]],
    [true, unordered([1, 2, 2]), [2, 1, 2]],
    [true, unordered([anything(), 1]), [1, 2]],
    [false, unordered([1, 2, 2]), [1, 1, 2]],
    [false, unordered([1]), [1, 1]],
    [false, unordered([1, 1]), [1]],
    [false, unordered([]), {}],
    [true, throws(), failure],
    [true, throws("large"), failure],
    [true, throws(/^too/), failure],
    [true, throws(RangeError), failure],
    [true, throws({ code: "E_SIZE" }), failure],
    [true, throws((error) => error.code === "E_SIZE"), failure],
    [false, throws(() => false), failure],
    [false, throws("small"), failure],
    [false, throws(/small/), failure],
    [false, throws(TypeError), failure],
    [false, throws({ code: "E_OTHER" }), failure],
    [false, throws(), failure.error],
    [false, throws(() => "truthy"), failure],
    [true, throws(new RangeError("too large")), failure],
    [false, throws(new TypeError("too large")), failure],
    [false, throws(new RangeError("too small")), failure],
    [false, throws(Object.assign(new RangeError("too large"), { code: "E_OTHER" })), failure],
    [false, throws({ code: "E_SIZE" }), new Thrown(null)],
    [false, partial({}), failure],
    [true, oneOf([1], [2]), [2]],
    [true, oneOf("ab"), "ab"],
    [true, unordered(new Set([1, 2])), [2, 1]],
    [false, undefined, failure],
  ])("case %#", (expected, matcher, actual) => {
    expect(fits(matcher, actual), `${show(matcher)} on ${show(actual)}`).toBe(expected);
  });

  test.each([
    [
      [1, 2],
      [true, false],
    ],
    [[[1, 2]], [true, false]],
    [
      [[1, 2], 3],
      [false, true],
    ],
  ])("oneOf(...%j) fits 1 and [1, 2]: %j", (given, expected) => {
    expect([1, [1, 2]].map((actual) => fits(oneOf(...given), actual))).toEqual(expected);
  });

  test("throws takes a text, a class, fields or nothing", () => {
    const patterns = ["large", RangeError, { code: "E_SIZE" }, undefined];
    expect(patterns.filter((pattern) => !fits(throws(pattern), new Thrown(failure.error)))).toEqual([]);
  });

  test("a matcher that does not fit is shown as it was written", () => {
    expect(differences([anything(), unordered([1])], [])).toEqual([
      "[0]: anything() ≠ (absent)",
      "[1]: unordered([1]) ≠ (absent)",
    ]);
  });

  test.each([
    ["partial({ a: 1 })", partial({ a: 1 })],
    ["throws()", throws()],
    ['throws("a")', throws("a")],
  ])("%s is shown so", (text, given) => {
    expect(show(given)).toBe(text);
  });

  test("a missing argument is told from a wrong one", () => {
    expect(() => partial()).toThrow("partial() is missing.");
    expect(() => partial(1)).toThrow("partial() is not valid.");
  });

  test("a hole in an array is an item, also where order does not count", () => {
    const holed = [1, 2];
    delete holed[1];
    const lists = [[1], [1, 2], [1, undefined]];
    expect(lists.map((items) => fits(items, holed))).toEqual([false, false, true]);
    expect(lists.map((items) => fits(unordered(items), holed))).toEqual([false, false, true]);
  });

  test("one wrong item of an unordered list is shown from within", () => {
    expect(differences(unordered([{ a: 1 }, { a: 2 }]), [{ a: 2 }, { a: 3 }])).toEqual(["[1].a: 1 ≠ 3"]);
  });

  test.each([
    ["partial", "an array", () => partial([1]), "an object or a Map"],
    ["partial", "a number", () => partial(1), "an object or a Map"],
    ["partial", "a set", () => partial(new Set()), "an object or a Map"],
    ["partial", "a matcher", () => partial(anything()), "an object or a Map"],
    ["oneOf", "nothing", () => oneOf(), "at least one"],
    ["unordered", "text", () => unordered("ab"), "an array"],
    ["unordered", "an object", () => unordered({}), "an array"],
    ["throws", "a number", () => throws(4), "a part of the message"],
  ])("%s refuses %s", (name, _, call, wanted) => {
    expect(call).toThrow(`${name}()`);
    expect(call).toThrow(`Fix: Give ${wanted}`);
  });
});
