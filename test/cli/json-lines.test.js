import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonInPieces } from "../../src/support/json-lines.js";

const joined = (document) => [...jsonInPieces(document)].join("\n");

test("the pieces are the document that JSON.stringify writes", () => {
  const documents = fc.object({ withDate: true, withMap: true, withSparseArray: true, maxDepth: 5 });
  fc.assert(
    fc.property(documents, (document) => {
      expect(joined(document)).toBe(JSON.stringify(document, null, 2));
    }),
    { seed: 7, numRuns: 60 },
  );
});

test("one node's long list of evidence is split", () => {
  const document = {
    nodes: [{ evidence: Array.from({ length: 5000 }, (_, index) => ({ name: `${index}` })) }],
  };
  expect(Math.max(...[...jsonInPieces(document)].map(({ length }) => length))).toBeLessThan(70_000);
  expect(joined(document)).toBe(JSON.stringify(document, null, 2));
});
