// A few ids of a model, and tables that hold them.

import { expect } from "vitest";
import { IdTable } from "../../../src/core/compare/id-table.js";
import { match } from "../../../src/core/compare/match.js";

export const [A, B, TEN, USER] = ["<order#1>", "<order#2>", "<order#10>", "<user#1>"];

export function table(scopes = {}) {
  const ids = new IdTable();
  for (const id of [A, B, TEN]) ids.add(id, "order", scopes[id]);
  ids.add(USER, "user");
  return ids;
}

/** The table after a match that must fit. */
export function bound(expected, actual, ids = table()) {
  const result = match(expected, actual, ids);
  expect(result.differences).toEqual([]);
  return result.ids;
}
