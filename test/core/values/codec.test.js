// The tags are a stored format: saved counterexamples hold them.

import { expect, test } from "vitest";
import { decode, decodeLevel } from "../../../src/core/values/decode.js";
import { encode, encodeLevelExactly, fingerprint } from "../../../src/core/values/encode.js";

const exactly = (value) => encodeLevelExactly(value, exactly);

test.each([
  ["plain data", { a: [1, "b", true, null], $c: {} }, { a: [1, "b", true, null], $c: {} }],
  ["two fields that look like tags", { $set: 1, $map: 2 }, { $set: 1, $map: 2 }],
  ["one such field", { $set: 1n }, { $object: { $set: { $bigint: "1" } } }],
  ["a bigint", -12n, { $bigint: "-12" }],
  ["a Set", new Set([undefined]), { $set: [{ $value: "undefined" }] }],
  ["a Map", new Map([[1n, Number.NaN]]), { $map: [[{ $bigint: "1" }, { $value: "NaN" }]] }],
  ["infinities", [Infinity, -Infinity], [{ $value: "Infinity" }, { $value: "-Infinity" }]],
  ["a date", new Date(0), { $value: "Date(1970-01-01T00:00:00.000Z)" }],
  ["a regular expression", /a\/b/gi, { $value: "/a\\/b/gi" }],
  ["a URL", new URL("http://a.test/(b)"), { $value: "URL(http://a.test/(b))" }],
  ["a query", new URLSearchParams("a=1"), { $value: "URLSearchParams(a=1)" }],
  ["a typed array", new Int8Array([1, -1]), { $value: "Int8Array(01ff)" }],
  ["an ArrayBuffer", new ArrayBuffer(1), { $value: "ArrayBuffer(00)" }],
])("%s is written and read back", (_, value, data) => {
  expect(encode(value)).toStrictEqual(data);
  expect(exactly(value)).toStrictEqual(data);
  expect(decode(data)).toStrictEqual(value);
});

test.each([
  ["-0", -0, 0, { $value: "-0" }],
  ["a Buffer", Buffer.from([10]), new Uint8Array([10]), { $value: "Buffer(0a)" }],
])("%s is kept apart only where it is to be read back", (_, value, alike, data) => {
  expect(fingerprint(value)).toBe(fingerprint(alike));
  expect(exactly(value)).toStrictEqual(data);
  expect(decode(data)).toStrictEqual(value);
});

test("a cycle names the depth that it leads back to, and a shared part is no cycle", () => {
  const [shared, inner] = [{}, []];
  inner.push(inner);
  expect(encode([shared, shared, inner])).toStrictEqual([{}, {}, [{ $circular: 1 }]]);
});

test("a symbol is written in full", () => {
  const name = "a".repeat(5000);
  expect(encode(Symbol(name))).toStrictEqual({ $value: `Symbol(${name})` });
});

test("an object may lack a prototype, and __proto__ is a field", () => {
  const object = decode(JSON.parse('{"$nullPrototype":{"__proto__":{}}}'));
  expect([Object.getPrototypeOf(object), Object.keys(object)]).toStrictEqual([null, ["__proto__"]]);
});

test("each object is announced before its parts are read", () => {
  const seen = [];
  const read = (data) => decodeLevel(data, read, (object) => seen.push(fingerprint(object)));
  read([{ a: { $set: [{ $map: [[1, { $value: "/a/" }]] }] } }]);
  expect(seen).toStrictEqual(["[]", "{}", '{"$set":[]}', '{"$map":[]}', '{"$value":"/a/"}']);
});

test.each([
  { $bigint: "1.5" },
  { $bigint: 1 },
  { $map: [[1, 2], [1]] },
  { $set: 1 },
  { $object: [] },
  { $value: "Date(01/02/2030)" },
  { $value: "Buffer(f)" },
  { $value: "Money(00)" },
  { $date: "2030-01-01" },
])("%j is not guessed at", (data) => {
  expect(() => decode(data)).toThrow("stands for no value");
});
