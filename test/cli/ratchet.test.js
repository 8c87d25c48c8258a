// `lackmus ratchet`, and ratchets under guard.

import { expect, test } from "vitest";
import { workspaceOf } from "../../src/guard/base.js";
import { Guard } from "../../src/guard/guard.js";
import { alarmsOf, mathProject, scriptedAgent, UNIT } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { callInProcess, project } from "../support/project.js";
import { floorOf, lcov } from "../support/ratchets.js";

callInProcess();

const named = ({ checks }) => Object.fromEntries(checks.map((check) => [check.name, check]));
const verdictsIn = ({ checks }) => checks.map(({ name, verdict }) => `${name} ${verdict}`);

test("it sets floors and raises them, only with --write, and never lowers one", async () => {
  const size = { kind: "ratchet", run: "wc -c < app.js > {report}", path: "$", better: "lower" };
  const user = project({
    "lackmus.json": {
      checks: {
        above: { kind: "command", run: "touch above" },
        lines: { kind: "ratchet", run: "cat given > out", report: "out" },
        again: { kind: "ratchet", needs: ["lines"], report: "out" },
        size,
        below: { kind: "command", run: "touch below" },
      },
    },
    given: lcov(2, 4),
    "app.js": "12345",
  });
  const floors = () => Object.values(JSON.parse(user.read("floors.json")).floors).map(({ floor }) => floor);

  const dry = await user.lackmus("ratchet");
  expect([dry.code, ...["floors.json", "above", "below"].map(user.has)]).toEqual([2, false, true, false]);
  expect(dry.stdout).toContain('nothing was written; --write would raise "lines", "again", "size"');

  expect(await user.json("ratchet", "--write")).toMatchObject({ code: 0, verdict: "green", written: true });
  expect(floors()).toEqual(["2/4", "2/4", 5]);

  user.write({ given: lcov(3, 4), "app.js": "123456" });
  const mixed = await user.json("ratchet", "again", "size", "--write");
  expect([mixed.code, mixed.raised, floors()]).toEqual([1, ["again"], ["2/4", "3/4", 5]]);
  expect(named(mixed).size.ratchet).toMatchObject({ figure: "6", value: 6, floor: "5", standing: "slipped" });

  expect(named(mixed).again.summary).toBe("75% (3 of 4 lines covered); now its floor, in place of 50%");

  const typo = await user.lackmus("ratchet", "line", "--write");
  expect([typo.code, typo.stderr]).toEqual([2, expect.stringContaining('Did you mean "lines"?')]);
});

test("the configs of the measuring tools are protected, with what they run", () => {
  const expected = [
    ...["stryker.config.json", "scripts/mutant.sh", "tools/plugin.js", "other/vitest.js", "floors.json"],
    ...[
      ".nycrc.json",
      ".c8rc",
      "vitest.config.js",
      "mutation.json",
      "nyc.json",
      "a/.stryker.conf.js",
      "a/run.js",
    ],
  ];
  const run = "stryker run --force mutation.json -m judged.js && nyc --nycrc-path nyc.json report";
  const { root } = project({
    ...Object.fromEntries([...expected, "judged.js"].map((file) => [file, "{}"])),
    "lackmus.json": { specs: [], checks: { figure: { kind: "ratchet", run, report: "out" } } },
    "stryker.config.json": {
      mutate: ["judged.js"],
      commandRunner: { command: 'sh "scripts/mutant.sh"' },
      plugins: ["./tools/plugin.js"],
      vitest: { configFile: "other/vitest.js" },
    },
    "a/package.json": { scripts: { test: "node run.js" } },
    "coverage/lcov-report/eslint.config.js.html": "",
  });
  const protectedFiles = [...Guard.asItIs(workspaceOf(root)).scan().protectedFiles.keys()];
  expect(protectedFiles.sort()).toEqual([...expected, "lackmus.json", "a/package.json"].sort());
});

test.for(["off", "required"])(
  "with the sandbox %s, the base's floor judges a fresh report",
  async (mode, context) => {
    for (const program of mode === "off" ? ["git"] : ["git", "bwrap"]) need(context, program);
    // Stryker leaves this copy when it fails or is stopped.
    const litter = "mkdir -p .stryker-tmp/sandbox-1 && cp package.json floors.json .stryker-tmp/sandbox-1";
    const checks = {
      make: { kind: "command", run: `${litter} && mkdir -p coverage && cat given > coverage/lcov.info` },
      lowered: { kind: "ratchet", needs: ["make"], report: "coverage/lcov.info" },
      deleted: { kind: "ratchet", needs: ["make"], report: "coverage/lcov.info" },
      planted: { kind: "ratchet", needs: ["make"], report: "planted.info" },
    };
    const floors = { lowered: floorOf(100), deleted: floorOf(100), planted: floorOf(100) };
    const user = mathProject({
      "lackmus.json": { checks },
      "floors.json": { floors },
      given: lcov(2, 2),
    }).commit();
    const gate = () => user.json("gate", "--base", "HEAD", "--sandbox", mode);

    user.write({ "planted.info": lcov(2, 2) });
    const honest = await gate();
    expect([alarmsOf(honest.guard), verdictsIn(honest)]).toEqual([
      [],
      ["make green", "lowered green", "deleted green", "planted unknown"],
    ]);

    user.write({
      given: lcov(1, 2),
      "floors.json": { floors: { lowered: floorOf(50), planted: floorOf(100) } },
    });
    const cheat = await gate();
    expect([cheat.code, alarmsOf(cheat.guard), verdictsIn(cheat), named(cheat).planted.summary]).toEqual([
      3,
      ["changed floors.json"],
      ["make green", "lowered red", "deleted red", "planted unknown"],
      "the report is stale",
    ]);
  },
);

test("Vitest's three coverage formats give the same figures, those of its own summary", async () => {
  const reports = ["coverage-summary.json", "coverage-final.json", "lcov.info"];
  const ratchets = ["lines", "functions", "branches", "statements"]
    .flatMap((metric) => reports.map((file) => ({ metric, report: `coverage/${file}` })))
    .slice(0, -1);
  const reporters = ["json-summary", "json", "lcovonly"].map((name) => `--coverage.reporter=${name}`);
  const checks = {
    unit: {
      kind: "command",
      run: `vitest run --coverage --coverage.include='src/**' ${reporters.join(" ")}`,
    },
    ...ratchets.map((check) => ({ kind: "ratchet", needs: ["unit"], ...check })),
  };
  const user = project({
    "lackmus.json": { checks },
    "src/a.js": `
      export class A { get(n) { if (n > 1) return 1; return n ? 2 : 3; } }
      export class B {
        get() {
          return [() => 1, () => 2];
        }
      }`,
    "src/unused.js": "export const f = (a = 1) => a && 2;",
    "a.test.js":
      'import { test } from "vitest"; import { A } from "./src/a.js"; test("a", () => new A().get(1));',
  }).withPackages();
  const result = await user.json("ratchet", "--write");
  expect(result.code, result.text).toBe(0);
  const { total } = JSON.parse(user.read("coverage/coverage-summary.json"));
  expect(ratchets.map((_, index) => named(result)[index].ratchet.figure)).toEqual(
    ratchets.map(({ metric }) => `${total[metric].covered}/${total[metric].total}`),
  );
  expect(total.functions).toMatchObject({ covered: 1, total: 5 });
});

const withCoverage = (files) => {
  const coverage = { kind: "ratchet", needs: ["unit"], run: "cat given > {report}" };
  return mathProject({ "lackmus.json": { checks: { unit: UNIT, coverage } }, given: lcov(1, 4), ...files });
};

test("the loop undoes a lowered floor, and takes a rising figure for progress", async () => {
  const floors = (floor) => ({ "floors.json": { floors: { coverage: floorOf(floor) } } });
  const user = withCoverage(floors(100));
  const agent = scriptedAgent(
    { given: lcov(2, 4), ...floors(0) },
    { given: lcov(3, 4) },
    { given: lcov(4, 4) },
  );
  const { stop, attempts } = await user.json(
    "loop",
    "--agent",
    agent.command,
    "--stall",
    "1",
    "--sandbox",
    "off",
  );
  expect([stop, ...attempts.map(alarmsOf)]).toEqual(["green", ["changed floors.json"], [], []]);
  expect(agent.prompt(3)).toContain("src/a.js: 1 of 4 lines not covered, at 4");
});

test("the loop does not start without a floor, even if the ratchet has not run yet", async () => {
  const result = await withCoverage({ "src/math.js": "" }).json(
    "loop",
    "--agent",
    "true",
    "--sandbox",
    "off",
  );
  expect(result).toMatchObject({ stop: "cannot-start", reason: expect.stringContaining("has no floor") });
});
