// What the gate and a twin say while they wait.

import { expect, onTestFinished, test, vi } from "vitest";
import { ProgressLine, withCheckProgress } from "../../src/cli/progress.js";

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

test("without a terminal, a twin is silent at first, and then says how far it is", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  logged.length = 0;
  const line = new ProgressLine();
  for (const runs of [1, 2, 3]) {
    line.update({ twin: "tasks", runs, steps: 9 });
    vi.advanceTimersByTime(15_000);
  }
  line.end();
  vi.advanceTimersByTime(60_000);
  expect(logged).toEqual(["tasks: 2 sequences, 9 steps (30 s)"]);
});
