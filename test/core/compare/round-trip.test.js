// Arguments come back from a counterexample's file as they went in, or are refused.

import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decode } from "../../../src/core/values/decode.js";
import { encode } from "../../../src/core/values/encode.js";
import { draftOf } from "../../../src/twin/saved/store.js";

function throughFile(args) {
  const steps = [{ operation: "send", args, makes: [] }];
  const counterexample = { kind: "divergence", steps, differences: [], invariants: [], flaky: false };
  return decode(JSON.parse(draftOf("a.twin.ts", "a", counterexample, { steps }).text).steps[0].args);
}

const key = fc.oneof(
  fc.string(),
  fc.constantFrom("$value", "$map", "$object", "$nullPrototype", "__proto__"),
);
const anyValue = fc.anything({
  key,
  maxDepth: 4,
  maxKeys: 3,
  withMap: true,
  withSet: true,
  withNullPrototype: true,
  withTypedArray: true,
  values: [
    fc.constantFrom(undefined, null, true, -0, Number.NaN, -Infinity, /a\/(b)/giu, "\ud800", "Date(invalid)"),
    fc.double(),
    fc.bigInt(),
    fc.string({ unit: "binary" }),
    fc.date({ noInvalidDate: true }),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.uint8Array().map(({ buffer }) => buffer),
  ],
});

test("any data survives, with its types, prototypes and signed zeros", () => {
  const holds = (value) => isDeepStrictEqual(throughFile(value), value);
  expect(() => fc.assert(fc.property(anyValue, holds), { seed: 1, numRuns: 1000 })).not.toThrow();
});

test("so do addresses and an invalid date", () => {
  const values = [
    new URL("https://example.test/a(b)?c=d"),
    new URLSearchParams("a=1&a=("),
    new Date(Number.NaN),
  ];
  expect(encode(throughFile(values))).toEqual(encode(values));
});

const circular = Object.create(null);
circular.self = circular;

test.each([
  ["a function", () => 1],
  ["a symbol", Symbol("ab")],
  ["an error", new Error("ab")],
  [
    "an instance of a class",
    new (class Money {
      cents = 1;
    })(),
  ],
  ["a cycle", circular],
])("%s is refused", (_, value) => {
  expect(() => throughFile({ inner: [value] })).toThrow("cannot be written as data");
});
