// What a match tells besides whether it fits: how much was compared, what was not, and what was seen.

import { describe, expect, test } from "vitest";
import { match } from "../../../src/core/compare/match.js";
import { anything, oneOf, partial, throws, unordered } from "../../../src/core/compare/matchers.js";
import { isHttpAnswer } from "../../../src/core/values/http-answer.js";
import { Thrown } from "../../../src/core/values/markers.js";
import { A, B, bound, table, USER } from "./tables.js";

const answer = (more) => ({ status: 200, headers: {}, body: null, ...more });

describe("the count of compared values", () => {
  test.each([
    ["nothing against nothing", undefined, undefined, 0],
    ["anything", anything(), 1, 0],
    ["an empty partial", partial({}), { a: 1 }, 0],
    ["an empty partial of nothing", partial({}), {}, 0],
    ["a list of anything", [anything()], [1], 0],
    ["an unordered list of anything", unordered([anything()]), [1], 0],
    ["a field of anything", { a: anything() }, { a: 1 }, 0],
    ["a value", 1, 1, 1],
    ["a difference", 1, 2, 1],
    ["an undefined field", { a: undefined }, { a: undefined }, 1],
    ["an empty list", [], [], 1],
    ["an empty object", {}, {}, 1],
    ["an empty set", new Set(), new Set(), 1],
    ["an id", A, 7, 1],
    ["a throw", throws(), new Thrown("x"), 1],
    ["the alternative that fits", oneOf([1, 3], [1, 2]), [1, 2], 2],
    ["an unordered list", unordered([1, 2]), [2, 1], 2],
  ])("for %s", (_, expected, actual, compared) => {
    expect(match(expected, actual, table()).compared).toBe(compared);
  });
});

describe("what was accepted unseen", () => {
  test.each([
    ["anything", { a: anything() }, { a: 1 }, [{ path: ["a"], actual: 1 }]],
    ["further fields", partial({ a: 1 }), { a: 1, b: 2 }, [{ path: ["b"], actual: 2 }]],
    ["an alternative", oneOf(0, [anything()]), [1], [{ path: [0], actual: 1 }]],
    ["an unordered item", unordered([anything()]), [1], [{ path: ["*"], actual: 1 }]],
    ["an exact value", { a: 1 }, { a: 1 }, []],
  ])("under %s", (_, expected, actual, unchecked) => {
    expect(match(expected, actual).unchecked).toMatchObject(unchecked);
  });

  test.each([
    [true, "the number", anything(), 7],
    [true, "a word of a text", anything(), "order 7 of 9"],
    [true, "the first of two parts", [anything(), anything()], [[8, 7], 9]],
    [true, "a further key", partial({}), { 7: "x" }],
    [true, "an unordered item", unordered([anything(), anything()]), [7, 8]],
    [false, "another number", anything(), [77, "!", null]],
    [false, "a part that was compared", oneOf(7), 7],
    [false, "a header", { status: 200 }, answer({ headers: { age: "7" } })],
  ])("may hold the id 7: %s for %s", (mayHold, _, expected, actual) => {
    expect(match(expected, actual, bound(A, 7)).mayHoldRealIds).toBe(mayHold);
  });
});

describe("what was seen", () => {
  test.each([
    ["a list", [A, 1], [7, 2, "u-12"], [A, 2, USER]],
    ["a set", new Set([A, 1]), new Set([1, 7]), new Set([1, A])],
    ["a Map", new Map([[A, A]]), new Map([[7, 7]]), new Map([[A, A]])],
    ["an unordered list", unordered([A]), ["u-12", 7], [USER, A]],
    ["further fields", partial({}), { "u-12": "by u-12" }, { [USER]: `by ${USER}` }],
    ["a value of another shape", 1, ["u-12"], [USER]],
  ])("has the model's ids in %s", (_, expected, actual, seen) => {
    expect(match(expected, actual, bound([A, USER], [7, "u-12"])).seen).toEqual(seen);
  });

  test("is still an HTTP answer if it was one", () => {
    const staysOne = (actual) => isHttpAnswer(match(partial({}), actual).seen, false);
    expect([staysOne(answer()), staysOne({ status: 200 })]).toEqual([true, false]);
  });

  test("has the names of headers in lower case", () => {
    const { seen } = match({ headers: { ETag: "x" } }, answer({ headers: { ETAG: "x", Age: "1" } }));
    expect(seen.headers).toEqual({ etag: "x", age: "1" });
  });

  test("is the throw itself", () => {
    const thrown = new Thrown("u-12");
    expect(match(1, thrown, bound(USER, "u-12")).seen).toBe(thrown);
  });
});

describe("other ways to bind", () => {
  const ways = (expected, actual) => {
    const first = match(expected, actual, table());
    return [first, ...first.alternatives()].map(({ ids }) => ids.toReal([A, B]).join()).sort();
  };

  test.each([
    ["no id", 1, 1, [`${A},${B}`]],
    ["a list", [A, B], [1, 2], ["1,2"]],
    ["an unordered list", unordered([A, B]), [1, 2], ["1,2", "2,1"]],
    ["one that the rest decides", [unordered([A, B]), A], [[1, 2], 2], ["2,1"]],
    ["one that the rest decides the other way", [unordered([A, B]), A], [[1, 2], 1], ["1,2"]],
    ["an alternative that needs no id", oneOf(A, 1), 1, [`${A},${B}`]],
  ])("for %s", (_, expected, actual, bindings) => {
    expect(ways(expected, actual)).toEqual(bindings);
  });
});
