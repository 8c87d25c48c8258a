import { expect, test } from "vitest";
import { IdTable } from "../../../src/core/compare/id-table.js";
import { match } from "../../../src/core/compare/match.js";
import { unordered } from "../../../src/core/compare/matchers.js";
import { modelId } from "../../../src/core/values/model-ids.js";

test("a search through too many pairings of new ids is refused, with the fix", () => {
  const reals = [1, 2, 3, 4, 5, 6, 7];
  const made = reals.map((number) => modelId("order", number));
  const ids = new IdTable();
  for (const id of made) ids.add(id, "order");
  const everyPairing = () => [...match(unordered(made), reals, ids).alternatives()];
  expect(everyPairing).toThrow(/too many ways.*a field that tells them apart/s);
});
