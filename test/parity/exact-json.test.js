import { expect, test } from "vitest";
import { ExactNumber, parseExact, stringifyExact } from "../../src/support/exact-json.js";

const BIG = "9007199254740993";

test.each([
  `${BIG}`,
  `[${BIG},-${BIG},1.5,"${BIG}",null]`,
  `{"a \\" [${BIG}":"\\\\","b":${BIG}}`,
  `{"__proto__":{"a":${BIG}},"__proto__\\u0000":1,"b":"__proto__"}`,
])("%s is read and written without a change", (text) => {
  expect(stringifyExact(parseExact(text))).toBe(text);
});

test("only a number that a double would round becomes an ExactNumber", () => {
  expect(parseExact(`[ 1e2,\n${BIG}, "1" ]`)).toStrictEqual([100, new ExactNumber(BIG), "1"]);
});

test("of two fields with one name the last counts, however the name is escaped", () => {
  const text = `{"__proto__":1,"\\u005f_proto__":${BIG},"a":${BIG},"a":"b"}`;
  expect(stringifyExact(parseExact(text))).toBe(`{"__proto__":${BIG},"a":"b"}`);
});
