import { expect, test } from "vitest";
import { balanceOf } from "../src/balance.ts";

test("[spot: REQ-BAL-01] the balance is the sum of the entries", () => {
  expect(balanceOf([])).toBe(0);
  expect(balanceOf([10, -3, 5])).toBe(12);
});
