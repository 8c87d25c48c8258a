// Deep and dense graphs. A search that is recursive overflows here, and one that is exponential never ends.

import { expect, test } from "vitest";
import { validate } from "../../src/spec/validate.js";
import { parseJson, readJsonFile } from "../../src/support/json.js";
import { project } from "../support/project.js";

const nodeWith = {
  component: (dependsOn) => ({ dependsOn }),
  term: (targets) => ({ definition: "d", relations: targets.map((target) => ({ type: "IsA", target })) }),
};

/** Each node points to the next `width`, and the last one to `closing`. */
function ladder(kind, length, width, closing) {
  const idsFrom = (start) =>
    Array.from({ length: Math.min(width, length - start) }, (_, step) => `n${start + step}`);
  const nodes = Array.from({ length }, (_, index) => ({
    ...{ id: `n${index}`, kind, name: `n${index}` },
    ...nodeWith[kind](index === length - 1 ? closing : idsFrom(index + 1)),
  }));
  return { nodes, files: new Map() };
}

test.for([
  ["component", 34, 2],
  ["component", 20_000, 1],
  ["term", 20_000, 1],
  ["component", 500, 500],
])(
  "a %s graph of %i nodes, each on the next %i, is sound until one link closes it",
  ([kind, length, width]) => {
    expect(validate(ladder(kind, length, width, []))).toEqual([]);
    expect(validate(ladder(kind, length, width, ["n0"]))).toMatchObject([
      { severity: "error", id: "n0", message: expect.stringMatching(/^A cycle/) },
    ]);
  },
);

test.for([
  ['{"a": 1, "\\u0061"\n: 2}', /given twice/],
  ['{"a": {"b": 1}, "a": "\\":\\":"}', /given twice/],
  ['[{"__proto__": 1, "__proto__": 2}]', /given twice/],
  [`${"[".repeat(65)}${"]".repeat(65)}`, /deeper than 64/],
])("the quick way to parse lets nothing through: %s", ([text, message]) => {
  expect(() => parseJson({ text }, "a.json")).toThrow(message);
});

test("a file is read whole on either side of the small buffer's size", () => {
  const user = project();
  for (const length of [65_535, 65_536, 65_537, 200_000, 9]) {
    const value = `":é${"x".repeat(length - 7)}`;
    expect(readJsonFile(user.write({ a: JSON.stringify(value) }).path("a"), "a").value).toBe(value);
  }
});
