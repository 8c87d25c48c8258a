// The figures of the part `conditions` rest on these: each fault has its switch, and a find is counted and replayed.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { services } from "../../bench/conditions/services.ts";
import { measureConditions } from "../../bench/parts/conditions.ts";
import { need } from "../support/needs.js";

test.each(services())("$name has a switch for each of its faults", ({ folder, faults }) => {
  const code = readdirSync(folder)
    .filter((file) => file !== "faults.json")
    .map((file) => readFileSync(join(folder, file), "utf8"))
    .join("\n");
  expect(Object.keys(faults).filter((fault) => !code.includes(`"${fault}"`))).toEqual([]);
});

test("finds one fault, and replays its counterexample", async (context) => {
  need(context, "postgres");
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => vi.restoreAllMocks());
  const only = /^shop\/lost-update$/;
  await measureConditions({ only, seeds: 1, firstSeed: 1, jobs: 1, shrinks: true, capMs: 1, replays: 1 });
  const row = /^\| shop \| 100.0% \(1\/1\) \| – \| \d+ \| \d+ \| (.*) \|$/m.exec(log.mock.calls.join("\n"));
  // Whether its order is controlled or free is up to the search.
  expect(row?.[1]).toMatch(/\([01]\/1\)/);
});
