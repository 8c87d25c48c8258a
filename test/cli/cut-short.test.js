// A failure that was already found outlives a time limit and a signal.

import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { onTwinRun } from "../../src/checks/twin/findings.js";
import { runTwinFile } from "../../src/checks/twin/process.js";
import { COMMAND, project, start } from "../support/project.js";

const FOLDER = "a.counterexamples";

/** Both twins fail at once. The second then never comes back from a reset, as if shrinking took for ever. */
const TWINS = `
import { writeFileSync } from "node:fs";
import { twin } from "lackmus";
const failing = (name, reset) => twin(name, { model: () => ({}), system: { start: () => ({}), reset } })
  .operation("get", { model: () => 1, real: (handle) => (handle.hasFailed = true) });
export default [
  failing("early", () => {}),
  failing("stuck", ({ hasFailed }) => hasFailed && new Promise(() => writeFileSync("stuck", ""))),
];`;

const projectWith = (check) =>
  project({
    "a.twin.js": TWINS,
    "lackmus.json": { specs: [], checks: { twin: { kind: "twin", files: ["a.twin.js"], ...check } } },
  });
const savedIn = (user) =>
  user.has(FOLDER) ? readdirSync(user.path(FOLDER)).map((name) => name.split("-")[0]) : [];

async function interrupted(user, signal, ...args) {
  const { child, ended } = start(process.execPath, [COMMAND, ...args], { cwd: user.root });
  await expect.poll(() => user.has("stuck"), { timeout: 120_000, interval: 50 }).toBe(true);
  child.kill(signal);
  return ended;
}

test.each([
  ["SIGINT", ["twin"], ["early", "stuck"]],
  ["SIGTERM", ["twin", "--no-save"], []],
  ["SIGINT", ["gate"], ["early", "stuck"]],
])("on %s, `lackmus %s` prints what had failed, and saves %j", async (signal, args, saved) => {
  const user = projectWith({});
  const result = await interrupted(user, signal, ...args);
  expect(result.signal).toBe(signal);
  expect(result.stdout).toMatch(
    /"early": divergence.*"stuck": divergence.*was stopped before.*red: a twin had failed/s,
  );
  expect(savedIn(user)).toEqual(saved);
});

test("with workers and --json, the document has the counterexample", async () => {
  const { stdout } = await interrupted(projectWith({ workers: 2 }), "SIGTERM", "twin", "--json");
  const { verdict, twins } = JSON.parse(stdout);
  expect([verdict, twins.at(-1)]).toMatchObject([
    "red",
    { name: "stuck", savedAs: expect.any(String), counterexample: { steps: [{ operation: "get" }] } },
  ]);
});

test("at a check's time limit, the gate is red with the counterexample, and saves it", async () => {
  // The limit is a timer in the gate's process. This makes it end once the twin is stuck, however long that takes.
  const user = projectWith({ timeoutMs: 9_000_000 }).write({
    "clock.cjs": `const timers = require("node:timers"), { setTimeout } = timers;
      timers.setTimeout = (act, ms, ...args) => {
        if (!(ms > 8e6)) return setTimeout(act, ms, ...args);
        const poll = setInterval(() => require("node:fs").existsSync("stuck") && act(...args), 100);
        return poll;
      };
      require("node:module").syncBuiltinESMExports();`,
  });
  const { code, text } = await start(process.execPath, ["-r", "./clock.cjs", COMMAND, "gate"], {
    cwd: user.root,
  }).ended;
  expect([code, text]).toEqual([1, expect.stringMatching(/timed out.*"stuck": divergence at step 1/s)]);
  expect(text).not.toContain("Find what hangs");
  expect(savedIn(user)).toEqual(["early", "stuck"]);
});

test("under guard, a twin outside the project is kept to itself, as the holdout's must be", async () => {
  const user = project({ "inner/a.twin.js": "", "held.twin.js": "" });
  const announced = [];
  onTwinRun(({ file }) => announced.push(file));
  const run = {
    root: user.path("inner"),
    budget: { seed: 1 },
    env: {},
    isolation: {},
    signal: AbortSignal.abort(),
    timeoutMs: 1,
  };
  for (const file of ["a.twin.js", "../held.twin.js"]) await runTwinFile({ ...run, file });
  onTwinRun(undefined);
  expect(announced).toEqual(["a.twin.js"]);
});
