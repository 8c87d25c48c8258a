import { expect, test } from "vitest";
import { match } from "../../../src/core/compare/match.js";
import { matching, unordered } from "../../../src/core/compare/matchers.js";
import { Thrown } from "../../../src/core/values/markers.js";
import { show } from "../../../src/core/values/show.js";
import { A, bound, table } from "./tables.js";

const fits = (expected, actual, ids) => match(expected, actual, ids).differences.length === 0;

test.each([
  [/^a\d$/i, "A1", true],
  [/^a\d$/, "a12", false],
  [/1/, 1, false],
  [/a/, /a/, false],
  [(value) => value > 1, 2, true],
  [(value) => value > 1, 1, false],
  [(value) => value && value.length > 0, "", false],
  [(value) => value.startsWith("1"), 1, false],
  [() => true, new Thrown(1), false],
])("matching(%s) of %j: %s", (pattern, actual, isFit) => {
  expect(fits(matching(pattern), actual)).toBe(isFit);
});

test("the field must be there, and a flag keeps no state", () => {
  expect(fits({ a: matching(() => true) }, {})).toBe(false);
  const word = matching(/a/g);
  expect(fits(unordered([word, word, "b"]), ["a", "b", "a"])).toBe(true);
  expect(show(word)).toBe("matching(/a/g)");
});

test("it counts as compared, and the test cannot change the answer", () => {
  const found = match([matching((list) => list.pop() === 1)], [[1]]);
  expect(found).toMatchObject({ differences: [], compared: 1, unchecked: [], seen: [[1]] });
});

test("it sees the system's ids, and invariants the model's", () => {
  const ids = bound(A, "x.yz");
  const link = matching(new RegExp(`^/${A}/\\d$`));
  expect([fits(link, "/x.yz/1", ids), fits(link, "/x-yz/1", ids)]).toEqual([true, false]);
  expect(fits([link, A], ["/7/1", 7], table())).toBe(true);
  const isReal = matching((id) => id === "x.yz");
  expect(match(isReal, "x.yz", ids)).toMatchObject({ differences: [], seen: A });
  expect(match(matching(Number.isInteger), 7, bound(A, 7)).mayHoldRealIds).toBe(true);
});

test.each([(text) => text.match(/a/), () => Promise.reject(new Error("late"))])("%s is a mistake", (test) => {
  expect(() => match(matching(test), "a")).toThrow(
    expect.objectContaining({
      problems: [
        {
          message: "The test in matching() returned neither true nor false.",
          fix: "Return a boolean, and do not wait.",
        },
      ],
    }),
  );
});

test("a string is no pattern", () => {
  expect(() => matching("a")).toThrow(
    expect.objectContaining({
      problems: [
        {
          message: "The argument of matching() is not valid.",
          fix: "Give a RegExp, or a function that returns true or false.",
        },
      ],
    }),
  );
});
