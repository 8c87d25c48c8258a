// Verdaccio 5 is recorded afresh, and Verdaccio 6 is held to that.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import * as library from "../../src/index.js";
import { openRecording } from "../../src/parity/recording/reader.js";
import { NO_RULES } from "../../src/parity/rules/rules.js";
import { draftOf } from "../../src/scaffold/live-twin/draft.js";
import { shellQuote } from "../../src/support/text.js";
import { conclude } from "../../src/twin/conclude.js";
import { loadTwins } from "../../src/twin/load.js";
import { runDefinition } from "../../src/twin/run.js";
import { runInProcess } from "../support/in-process.js";
import { need } from "../support/needs.js";
import { COMMAND, FIXTURES, REPOSITORY, run, tempFolder } from "../support/project.js";

const cwd = join(REPOSITORY, "examples", "migration");
const [OLD, NEW] = ["node server.js 5", "node server.js 6"];
const RESET = ["--reset", "POST /-/reset"];

beforeEach((context) => {
  need(context, "verdaccio");
  vi.stubEnv("LACKMUS_SECRET_PASSWORD", "correct-horse-9");
});

async function lackmus(...args) {
  const result = await runInProcess([process.execPath, COMMAND, ...args, "--json"], {
    cwd,
    env: { ...process.env },
  });
  return { ...result, ...JSON.parse(result.stdout) };
}

const placesIn = ({ differences }) => differences.map(({ route, path }) => `${route} ${path}`);

test("a new recording gets to green with calibrate and --accept, and no rule written by hand", async () => {
  const [recording, rules] = ["npm.jsonl", "rules.json"].map((name) => join(tempFolder(), name));
  expect((await run(process.execPath, ["record.js", recording], { cwd })).code).toBe(0);
  const calibrated = await lackmus("calibrate", recording, "--start", OLD, ...RESET, "--out", rules);
  expect(calibrated, calibrated.text).toMatchObject({ code: 0, verified: true });
  const accept = ["--rules", rules, "--accept", "--reason", "Verdaccio 6"];
  const accepted = await lackmus("replay", recording, "--start", NEW, ...RESET, ...accept);
  expect(accepted, accepted.text).toMatchObject({ code: 0, exchanges: 31, unusedMasks: [] });
  expect(JSON.parse(readFileSync(rules, "utf8")).deltas.map(({ path }) => path)).toEqual([
    ...["limit", "remaining", "reset"].map((name) => `$.headers['x-ratelimit-${name}']`),
    "$.body.objects[*].package.publisher",
  ]);
});

test("the example's gate is green", async () => {
  const { code, checks } = await lackmus("gate");
  expect([code, checks.map(({ verdict }) => verdict)]).toEqual([0, ["green"]]);
});

test.each([
  ["private packages are public", "GET /:id $.status"],
  ["unpublishing does nothing", "GET /:id $.status"],
  ["a removed tag stays", "GET /-/package/widget/dist-tags $.body.stable"],
  ["a revoked token stays", "GET /-/npm/v1/tokens $.body.objects[*]"],
  ["the wrong tarball is served", "GET /widget/-/:id $.body"],
  ["a version loses its license", "GET /gadget/:id $.body.license"],
  ["the time of a change stands still", "GET /:id $.body.time.modified"],
])("it is red where %s", async (regression, place) => {
  vi.stubEnv("REGRESSION", regression);
  const start = `node --require ${shellQuote(join(FIXTURES, "verdaccio-regressions.cjs"))} server.js 6`;
  const result = await lackmus(
    "replay",
    "parity/npm.jsonl",
    "--start",
    start,
    "--rules",
    "parity/rules.json",
    "--no-shrink",
  );
  expect([result.code, placesIn(result)], result.stderr).toEqual([1, expect.arrayContaining([place])]);
});

test("the derived twin is green on the old release, and finds what the recording never showed", async () => {
  const [twin] = await loadTwins(join(cwd, "twin/npm.twin.ts"), library);
  const options = { name: "npm", commands: { oracle: OLD, system: NEW }, rules: NO_RULES };
  const { draft } = draftOf(
    [openRecording(join(cwd, "parity/npm.jsonl"), "npm.jsonl", ["GET /-/v1/search"])],
    options,
  );
  expect(twin.operations.map(({ name }) => name)).toEqual(draft.operations.map(({ name }) => name));
  const runWith = async (changes, steps) => {
    const budget = { seed: 1, steps, shrinkTimeMs: 1 };
    return conclude(await runDefinition({ ...twin, ...changes }, { root: cwd, budget, repeat: () => "" }));
  };
  const same = await runWith({ system: twin.oracle }, 150);
  expect(same.verdict, same.report).toBe("green");
  const operations = twin.operations.filter(({ name }) => /^PUT \/-\/user|^POST/.test(name));
  const { counterexample, report } = await runWith({ operations }, 1000);
  expect(counterexample?.steps.at(-1).args.variant, report).toMatch(/^no body\.(readonly|cidr_whitelist)$/);
});
