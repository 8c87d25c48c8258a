// Values come back from the module's channel as they went in.

import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fromWire } from "../../src/systems/module/from-wire.js";
import { toWire } from "../../src/systems/module/to-wire.js";

const sent = (value, shares = false) =>
  fromWire(JSON.parse(JSON.stringify(toWire(value, { shares, maxValues: 1e6 }))), { shares });

test.each([true, false])("any data survives, also with fields named as tags (shares: %s)", (shares) => {
  const anyValue = fc.anything({
    key: fc.oneof(fc.string(), fc.constantFrom("$handle", "$fields", "$same", "$object", "__proto__")),
    maxDepth: 4,
    maxKeys: 3,
    withBigInt: true,
    withDate: true,
    withMap: true,
    withSet: true,
    withTypedArray: true,
  });
  const holds = (value) => isDeepStrictEqual(sent(value, shares), value);
  expect(() => fc.assert(fc.property(anyValue, holds), { seed: 1, numRuns: 500 })).not.toThrow();
});

test("each kind of object stays shared, and a cycle closed", () => {
  const kinds = [
    { $a: 1 },
    Object.assign([{}], { more: [] }),
    new Map([[{}, {}]]),
    new Set([[]]),
    new Date(0),
    Buffer.from("a"),
    new DataView(new ArrayBuffer(1)),
    new TypeError("a", { cause: {} }),
    new (class Money {
      cents = [1];
    })(),
    { [Symbol.for("a")]: {} },
  ];
  const all = [...kinds, ...kinds];
  all.push(all);
  const copy = sent(all, true);
  expect(copy.slice(kinds.length).map((each) => copy.indexOf(each))).toEqual([
    ...kinds.keys(),
    all.length - 1,
  ]);
  expect(copy.at(-1)).toBe(copy);
});
