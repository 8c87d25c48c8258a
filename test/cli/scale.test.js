// Workers, time limits, shards, and the progress line.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { verdictOfTwins } from "../../src/checks/twin/twin.js";
import { milliseconds, shard } from "../../src/cli/usage/values.js";
import { mergeShards, planOf } from "../../src/gate/shards.js";
import { describeProblem } from "../../src/support/errors.js";
import { shareOf } from "../../src/twin/budget.js";
import { need } from "../support/needs.js";
import { COMMAND, callInProcess, FIXTURES, project, run, start } from "../support/project.js";
import { fixtureCommand } from "../support/systems.js";

callInProcess();

const FILE = "counter.twin.js";

/** `fault` runs in the system, `slip` in the model, and `top` as the file loads. One process `isFirst`. */
const source = ({ fault = "", slip = "", top = "" } = {}) => `
import { mkdirSync } from "node:fs";
import { fc, twin } from "lackmus";
const isFirst = (() => { try { return !mkdirSync("first"); } catch { return false; } })();
${top}
const system = { start: () => ({ count: 0 }), reset(state) { state.count = 0; } };
export default twin("counter", { model: () => ({ count: 0 }), system }).operation("add", {
  args: { amount: fc.nat(50) },
  model: (model, { amount }) => { ${slip} return (model.count += amount); },
  real: async (state, { amount }) => { ${fault} return (state.count += amount); },
});`;

const counter = (options, check = {}) =>
  project({
    [FILE]: source(options),
    "lackmus.json": { specs: [], checks: { twin: { kind: "twin", files: [FILE], ...check } } },
  });

test("each worker has a service and a database of its own, and a share of the steps", async (context) => {
  need(context, "postgres");
  const user = project({
    [FILE]: `import { httpService, postgres, twin } from "lackmus";
      const command = ${JSON.stringify(fixtureCommand("notes-service.js"))};
      const system = httpService({ command, database: postgres(), reset() {} });
      export default twin("notes", { model: () => ["boot"], system }).operation("add", {
        model: (notes) => notes.push("added"),
        async real(api) {
          const { pid, notes } = (await api.post("/add")).body;
          console.log("service " + pid + ".");
          return notes.length;
        },
      });`,
  });
  const { code, twins, stderr } = await user.json("twin", "--workers", "2", "--steps", "31", "--seed", "5");
  expect([code, twins], twins[0].report).toMatchObject([0, [{ steps: 31, seed: 5 }]]);
  expect(new Set(stderr.match(/service \d+\./g)).size).toBeGreaterThan(1);
});

test("shares add up, and no two have the same seed", () => {
  const shares = [0, 1, 2].flatMap((index) =>
    [0, 1].map((worker) => shareOf(shareOf({ seed: -7, runs: 20 }, index, 3), worker, 2)),
  );
  expect(shares.map(({ runs }) => runs)).toEqual([4, 3, 4, 3, 3, 3]);
  expect(new Set(shares.map(({ seed }) => seed)).size).toBe(6);
});

test.each([
  ["system diverges", { fault: "if (isFirst) return -1;" }, 1],
  ["model throws", { slip: 'if (isFirst) throw new Error("oops");' }, 2],
  ["process is killed", { top: 'if (isFirst) process.kill(process.pid, "SIGKILL");' }, 2],
])("all workers stop when one's %s", async (_, options, code) => {
  const args = [COMMAND, "twin", "--workers", "2", "--time", "1h"];
  const { child, ended } = start(process.execPath, args, { cwd: counter(options).root });
  onTestFinished(() => child.kill());
  expect((await ended).code).toBe(code);
});

test("a check's workers give one counterexample, and the command that repeats it", async () => {
  const user = counter({ fault: "if (state.count > 200) state.count++;" }, { workers: 2 });
  const [{ counterexample, report }] = (await user.json("gate")).checks[0].twins;
  const [, args] = /Repeat with: npx lackmus (.*)/.exec(report);
  const [again] = (await user.json(...args.split(" "), "--no-save")).twins;
  expect([again.counterexample, again.report]).toEqual([counterexample, expect.stringContaining(args)]);
  const [{ savedAs }] = (await user.json("twin")).twins;
  expect(Object.keys(user.snapshot()).filter((file) => file.includes("counterexamples"))).toEqual([savedAs]);
});

test("a check's concurrency overlaps steps, and the gate shows what was reached", async () => {
  expect(await counter({}, { concurrency: 2, steps: 150 }).lackmus("gate")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/overlapping groups?,.*Operations by outcome:\s+add {2}\d+ × a number/s),
  });
});

test("--time ends a run, which draws its progress on a terminal only", async (context) => {
  const user = counter({}, { runs: 1e9 });
  expect(await user.lackmus("twin", "--time", "2s")).toMatchObject({ code: 0, stderr: "" });
  need(context, "python3");
  const inTerminal = ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", process.execPath, COMMAND];
  const options = { cwd: user.root, env: { TERM: "xterm" } };
  const { stdout } = await run("python3", [...inTerminal, "twin", "--runs", "2"], options);
  const drawn = stdout.split("\r\x1b[2K").slice(1);
  expect(drawn[0]).toMatch(/^counter: \d+ sequences?, \d+ steps? \(/);
  expect(drawn.at(-1)).toMatch(/^Twin "counter": no divergence/);
});

test("times and shards are read as people write them, or refused", () => {
  expect(["250ms", "30", "1.5m", "2h"].map(milliseconds)).toEqual([250, 30_000, 90_000, 7_200_000]);
  for (const text of ["", "0", "-1s", "1d", "999h"]) expect(() => milliseconds(text)).toThrow("such as 30s");
  expect(shard("2/4")).toEqual({ index: 2, total: 4 });
  for (const text of ["0/4", "5/4", "2", "1/2/3"]) expect(() => shard(text)).toThrow("from 1 to N");
});

test("shards from --out and --json merge into the whole run, but not with those of another seed", async () => {
  const user = counter({}, { steps: 41 }).write({ "1.json": { version: 1, verdict: "red" } });
  const runShard = (...args) => user.lackmus("twin", "--shard", ...args);
  expect((await runShard("1/2", "--seed", "3", "--out", "1.json")).stdout).toContain(
    "--merge gives the verdict",
  );
  user.write({ "2.json": (await runShard("2/2", "--seed", "3", "--json")).stdout });
  expect(await user.json("twin", "--merge", "2.json", "1.json")).toMatchObject({
    code: 0,
    twins: [{ steps: 41, seed: 3 }],
  });
  await runShard("2/2", "--seed", "4", "--out", "2.json");
  expect(verdictOfTwins(mergeShards(user.root, ["1.json", "2.json"]))).toBe("unknown");
});

test("a shard that cannot run leaves no earlier result behind", async () => {
  const user = counter({}, { runs: 1 }).write({ "1.json": { version: 1, verdict: "green" } });
  const { code, stderr } = await user.lackmus("twin", "--shard", "1/2", "--out", "1.json");
  expect([code, stderr, user.has("1.json")]).toEqual([
    2,
    expect.stringContaining("too little to run"),
    false,
  ]);
});

test("--out replaces nothing but a result", async () => {
  const user = counter();
  const before = user.snapshot();
  const { code, stderr } = await user.lackmus("twin", "--out", "lackmus.json");
  expect([code, stderr, user.snapshot()]).toEqual([
    2,
    expect.stringContaining("only an earlier result"),
    before,
  ]);
});

test("another twin file or budget is another run", () => {
  const { root } = project({ a: "one", b: "two" });
  const budgets = [{}, { runs: 1 }, { steps: 1 }, { timeMs: 1 }, { concurrency: 2 }];
  expect(new Set([planOf(root, "b", {}), ...budgets.map((each) => planOf(root, "a", each))]).size).toBe(6);
});

/** Shard `index` of 2, from a file as version 1 wrote it. Those must be read for ever, so never edit them. */
function frozen(index, change = () => {}, verdict = "green") {
  const result = JSON.parse(readFileSync(join(FIXTURES, "formats", `shard-1-${verdict}.json`), "utf8"));
  const [file] = result.shard.files;
  result.shard.index = index;
  change({ result, shard: result.shard, file, record: file.records[0] });
  return result;
}

function merged(...shards) {
  const files = Object.fromEntries(shards.map((content, index) => [`${index + 1}.json`, content]));
  const outcome = mergeShards(project(files).root, Object.keys(files));
  const text = [...outcome.results.map(({ report }) => report), ...outcome.problems.map(describeProblem)];
  return { ...outcome, verdict: verdictOfTwins(outcome), text: text.join("\n") };
}

const asUnknown = (result, problems = []) => Object.assign(result, { verdict: "unknown", problems });

test("all shards together are green, even if one alone missed an operation", () => {
  expect(merged(frozen(1), frozen(2))).toMatchObject({ verdict: "green", results: [{ runs: 10 }] });
  const missing = ({ result, record }) => {
    record.tally.operations[1].sent = 0;
    asUnknown(result);
  };
  expect(merged(frozen(1, missing), frozen(2)).verdict).toBe("green");
  expect(merged(frozen(1, missing), frozen(2, missing)).verdict).toBe("unknown");
});

test("a red shard is red, with its counterexample, whatever the others are", () => {
  const red = frozen(2, undefined, "red");
  for (const others of [[frozen(1)], [], ["{"]])
    expect(merged(...others, red)).toMatchObject({
      verdict: "red",
      text: expect.stringContaining("weight: 7n"),
    });
});

const second = (change, verdict) => [frozen(2, change, verdict)];
const FOREIGN = "2.json: This shard is not of the same run as 1.json";

test.each([
  ["missing", [], "Missing shards: 2/2."],
  ["given twice", [frozen(2), frozen(2)], "3.json: Shard 2/2 is given twice."],
  ["one of three", second(({ shard }) => Object.assign(shard, { total: 3 })), FOREIGN],
  ["of other options", second(({ file }) => Object.assign(file, { plan: "other" })), FOREIGN],
  ["of another twin", second(({ record }) => Object.assign(record, { name: "rack" })), FOREIGN],
  ["of another commit", second(({ shard }) => Object.assign(shard, { commit: "b" })), FOREIGN],
  ["beyond the total", [frozen(2), frozen(3)], '"shard.index" cannot be 3'],
  ["of a later version", second(({ shard }) => Object.assign(shard, { version: 2 })), "Upgrade Lackmus"],
  ["cut off", [JSON.stringify(frozen(2)).slice(0, -9)], "Broken JSON"],
  ["a plain result", second(({ result }) => delete result.shard), "not the result of a shard"],
  ["without twins", second(({ file }) => file.records.pop()), "do not bear out"],
  [
    "red without a cause",
    second(({ result }) => Object.assign(result, { verdict: "red" })),
    "do not bear out",
  ],
  ["ended early", second(({ record }) => Object.assign(record, { isComplete: false })), "ended early"],
  [
    "one whose twin did not load",
    second(({ result, file }) => {
      file.records = [];
      asUnknown(result, [{ message: "No load.", fix: "" }]);
    }),
    "No load.",
  ],
])("with a shard that is %s, neither the run nor its twin is green", (_, others, message) => {
  const first = frozen(1, ({ shard }) => Object.assign(shard, { commit: "a" }));
  expect(merged(first, ...others)).toMatchObject({
    verdict: "unknown",
    results: [{ verdict: "unknown" }],
    text: expect.stringContaining(message),
  });
});

test("a file that two checks list stays two runs", () => {
  const twice = ({ result, shard, file, record }) => {
    shard.files.push({ ...file, records: [{ ...record, wasConcurrent: true }] });
    asUnknown(result);
  };
  expect(merged(frozen(1, twice), frozen(2, twice)).text).toContain("No operations overlapped");
});

test("a file that has lost its twins in every shard is not passed over", () => {
  const emptied = ({ shard, file }) => shard.files.push({ ...file, file: "other.twin.js", records: [] });
  expect(merged(frozen(1, emptied), frozen(2, emptied)).verdict).toBe("unknown");
});
