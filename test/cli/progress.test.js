// What the gate says while it waits.

import { expect, onTestFinished, test, vi } from "vitest";
import { withCheckProgress } from "../../src/cli/progress.js";

const { logged } = vi.hoisted(() => ({ logged: [] }));
vi.mock("../../src/cli/result.js", () => ({ log: (line) => logged.push(line) }));

test("it names each check as it starts, then those that are still running, and no more after the end", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  await withCheckProgress(async ({ onCheck, onCheckEnd }) => {
    for (const name of ["unit", "twin"]) onCheck(name);
    onCheckEnd("unit");
    vi.advanceTimersByTime(5000);
  }, true);
  vi.advanceTimersByTime(60_000);
  expect(logged).toEqual(["Running unit …", "Running twin …", "Still running twin (5 s) …"]);
});
