import { expect, test } from "vitest";
import { markersIn } from "../../../src/core/judge/markers.js";

test.each([
  [["[spot: A] works"], ["A"], []],
  [["works [spot:A][spot: B, C]"], ["A", "B", "C"], []],
  [["works [A]", "suite [spot: B]"], ["B"], ["A"]],
  [["test_it[1-2]"], [], ["1-2"]],
  [["[[A]]"], [], ["A"]],
  [["spot: A", "A", "[spot: B"], [], []],
])("%j", (names, claims, mentions) => {
  expect(markersIn(names)).toEqual({ claims, mentions });
});
