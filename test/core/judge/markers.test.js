import { expect, test } from "vitest";
import { markersIn, withoutMarkers } from "../../../src/core/judge/markers.js";

test.each([
  [["[spot: A] works"], ["A"], []],
  [["works [spot:A][spot: B, C]"], ["A", "B", "C"], []],
  [["works [A]", "suite [spot: B]"], ["B"], ["A"]],
  [["test_it[1-2]"], [], ["1-2"]],
  [["[[A]]"], [], ["A"]],
  [["[ spot : REQ\u20111, REQ-2]"], ["REQ-1", "REQ-2"], []],
  [["[spot:]"], [], []],
  [["[hotspot: A]", "[spotted: B]"], [], ["hotspot: A", "spotted: B"]],
  [["spot: A", "A", "[spot: B"], [], []],
])("%j", (names, claims, mentions) => {
  expect(markersIn(names)).toEqual({ claims, mentions });
});

test("text from a spec cannot become a marker in a test's name", () => {
  expect(withoutMarkers("see [spot: A] and [B]")).toBe("see (spot: A) and (B)");
});
