// Counterexamples are saved beside their twin, and replayed before any search.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { z } from "zod";
import { fc, ref, runTwin, twin } from "../../src/index.js";
import { conclude } from "../../src/twin/conclude.js";
import { definitionOf } from "../../src/twin/definition.js";
import { runDefinition } from "../../src/twin/run.js";
import { savedCounterexampleSchema } from "../../src/twin/saved/format.js";
import { readSaved } from "../../src/twin/saved/store.js";
import {
  COMMAND,
  callInProcess,
  FIXTURES,
  project,
  REPOSITORY,
  run,
  tempFolder,
} from "../support/project.js";
import { add, counterTwin, inMemory } from "../support/wallet.js";

callInProcess();

const FILE = "twin/shelf.twin.js";
const FOLDER = "twin/shelf.counterexamples";
const SAVED = `${FOLDER}/old.json`;
/** As version 1 wrote it. It must be read for ever, so never edit it. */
const FROZEN = readFileSync(join(FIXTURES, "formats", "counterexample-1.json"), "utf8");

/** The system loses a weight above 6 in any box but the first, unless FIXED is set. */
const source = ({ weight = "fc.bigInt(0n, 100n)", due = "fc.constant(new Date(0))" } = {}) => `
import { fc, ref, twin } from "lackmus";
const system = { start: () => [], reset: (boxes) => boxes.splice(0) };
export default twin("shelf", { model: () => new Map(), system })
  .operation("open", {
    model: (boxes, _args, { fresh }) => [...boxes.set(fresh("box"), 0n).keys()].at(-1),
    real: (boxes) => boxes.push(0n),
  })
  .operation("put", {
    args: { box: ref("box"), weight: ${weight}, due: ${due} },
    model: (boxes, { box, weight }) => boxes.set(box, boxes.get(box) + weight).get(box),
    real: (boxes, { box, weight }) => (boxes[box - 1] += weight > 6n && box > 1 && !process.env.FIXED ? 0n : weight),
  });`;

const CONFIG = { "lackmus.json": { specs: [], checks: { twin: { kind: "twin", files: [FILE], runs: 30 } } } };
const TOO_LIGHT_TO_FAIL = { weight: "fc.bigInt(0n, 5n)" };

test("a failure is saved once, outlives its arbitrary, and passes when the system is mended", async () => {
  const user = project({ [FILE]: source() });
  const [{ savedAs, report }] = (await user.json("twin")).twins;
  expect(savedAs).toMatch(/^twin\/shelf\.counterexamples\/shelf-\w+\.json$/);
  expect(report).toContain(`Saved in: ${savedAs}`);
  const { steps, ...head } = JSON.parse(user.read(savedAs));
  expect(head).toEqual({ version: 1, twin: "shelf", file: FILE, found: expect.any(Array), flaky: false });
  expect([steps[0], steps.at(-1).args.weight]).toEqual([
    JSON.parse(FROZEN).steps[0],
    { $bigint: expect.any(String) },
  ]);

  const before = user.write({ [FILE]: source(TOO_LIGHT_TO_FAIL) }).snapshot();
  expect(await user.json("twin")).toMatchObject({
    code: 1,
    twins: [{ savedAs, summary: expect.stringContaining(`(replay of ${savedAs})`) }],
  });
  user.env = { FIXED: "1" };
  expect(await user.json("twin", "--runs", "5")).toMatchObject({
    code: 0,
    twins: [{ runs: 5, notes: ["1 saved counterexample no longer fails."] }],
  });
  expect(user.snapshot()).toEqual(before);
});

test("the gate and --no-save write nothing, and the gate replays what is saved", async () => {
  const user = project({ [FILE]: source(), ...CONFIG });
  expect([(await user.lackmus("gate")).code, (await user.lackmus("twin", "--no-save")).code]).toEqual([1, 1]);
  expect(user.has(FOLDER)).toBe(false);
  user.write({ [FILE]: source(TOO_LIGHT_TO_FAIL), [SAVED]: FROZEN });
  expect(await user.lackmus("gate")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`Repeat with: npx lackmus twin ${FILE} --replay ${SAVED}`),
  });
});

test("runTwin touches no files", async () => {
  const root = tempFolder();
  const result = await runTwin(counterTwin({ real: () => -1 }), { root });
  expect([result.verdict, result.savedAs, readdirSync(root)]).toEqual(["red", undefined, []]);
});

test("--replay runs that file alone, from any folder, in the twin's own", async () => {
  const inItsFolder = 'import { statSync } from "node:fs"; statSync("twin");';
  const user = project({ [FILE]: inItsFolder + source(), [SAVED]: FROZEN, [`${FOLDER}/broken.json`]: "{" });
  const replay = (env) =>
    run(process.execPath, [COMMAND, "twin", "--replay", user.path(SAVED)], { cwd: tempFolder(), env });
  expect(await replay()).toMatchObject({ code: 1, stdout: expect.stringContaining("weight: 7n") });
  expect(await replay({ FIXED: "1" })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`no divergence (replay of ${SAVED})`),
  });
});

test("one of a twin that was renamed is unknown, also for workers and for the shards together", async () => {
  const user = project({ [FILE]: source(TOO_LIGHT_TO_FAIL), [SAVED]: FROZEN.replace('"shelf"', '"rack"') });
  const unknown = {
    code: 2,
    twins: [{ problems: [{ file: SAVED, fix: expect.stringContaining('belongs to now ("shelf")') }] }],
  };
  expect(await user.json("twin", "--runs", "10", "--workers", "2")).toMatchObject(unknown);
  for (const part of [1, 2])
    await user.lackmus("twin", "--runs", "10", "--shard", `${part}/2`, "--out", `${part}.json`);
  expect(await user.json("twin", "--merge", "1.json", "2.json")).toMatchObject(unknown);
  expect(await user.lackmus("twin", "--replay", SAVED)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('No twin is named "rack"'),
  });
});

test("those of a twin file that was moved make the gate unknown", async () => {
  const moved = "oracles/rack.twin.js";
  const config = { specs: [], checks: { twin: { kind: "twin", files: [moved], runs: 5 } } };
  const user = project({ [moved]: source(TOO_LIGHT_TO_FAIL), "lackmus.json": config, [SAVED]: FROZEN });
  for (const command of ["gate", "twin"]) {
    const stdout = expect.stringContaining(`${FOLDER}: No twin file goes with`);
    expect(await user.lackmus(command)).toMatchObject({ code: 2, stdout });
  }
});

test("a failure wins over a broken file", async () => {
  const user = project({ [FILE]: source(), [SAVED]: "{" });
  expect(await user.json("twin")).toMatchObject({ code: 1, twins: [{ problems: [{ file: SAVED }] }] });
});

test("a broken file makes the gate unknown", async () => {
  const user = project({ [FILE]: source(TOO_LIGHT_TO_FAIL), ...CONFIG, [SAVED]: FROZEN.slice(0, -4) });
  expect(await user.lackmus("gate")).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/old\.json:\d+:\d+: Broken JSON/),
  });
});

test.each([
  [
    "an argument is no data",
    { [FILE]: source({ due: "fc.constant(Math.max)" }) },
    "cannot be written as data",
  ],
  ["a file is in the folder's place", { [FILE]: source(), [FOLDER]: "" }, "cannot be written"],
])("if %s, the run is red and says why nothing was saved", async (_, files, why) => {
  const { code, twins } = await project(files).json("twin");
  expect([code, twins[0].savedAs]).toEqual([1, undefined]);
  expect(twins[0].report).toMatch(new RegExp(`The counterexample was not saved.*${why}`));
});

test.each([
  [
    "is of a later version",
    '"version": 1',
    '"version": 2, "more": 1',
    /^a\.json:2:3: .*\n.*Upgrade Lackmus[^\n]*$/,
  ],
  ["has a misspelt field", '"steps"', '"step"', /Did you mean "steps"/],
  ["has no steps", /"steps": \[.*\]/s, '"steps": []', /at least one step/],
  [
    "has a tag with the wrong content",
    '"7"',
    '"7.5"',
    /^a\.json:12:7: \{"\$bigint":"7.5"\} stands for no value/,
  ],
])("a file that %s is refused, with the place and the fix", (_, from, to, message) => {
  const { root } = project({ "a.json": FROZEN.replace(from, to) });
  expect(() => readSaved(root, "a.json")).toThrow(message);
});

test("the published schema is current, and takes the file", () => {
  const published = readFileSync(join(REPOSITORY, "schemas", "counterexample.schema.json"), "utf8");
  const { title: _, ...schema } = JSON.parse(published);
  expect(schema).toEqual(z.toJSONSchema(savedCounterexampleSchema, { io: "input", target: "draft-7" }));
  expect(new Ajv({ strict: true }).validate(schema, JSON.parse(FROZEN))).toBe(true);
});

/** Runs `subject` with one saved counterexample, without the cost of a process. */
async function recalled(subject, stored, replaysOnly = true) {
  const saved = [readSaved(project({ "a.json": { twin: subject.name, ...stored } }).root, "a.json")];
  const options = { budget: { seed: 1, runs: 3 }, repeat: () => "", saved, replaysOnly };
  return conclude(await runDefinition(definitionOf(subject), options));
}

const adding = (amount, overlap) => ({ operation: "add", args: { amount }, overlap });

test.each([
  ["an operation is gone", { operation: "clear" }, 'there is no operation "clear"'],
  [
    "an argument is renamed",
    { operation: "add", args: { sum: 1 } },
    '"add" now takes { amount }, not { sum }',
  ],
  ["a precondition forbids a step", adding(-1), "the model allows only 1 of its 2 steps"],
  ["the model throws on a value", adding(101), "too much"],
])("if %s, it is unknown, in a run and under --replay", async (_, step, why) => {
  const subject = counterTwin({
    when: (_model, { amount }) => amount >= 0,
    model(model, { amount }) {
      if (amount > 100) throw new Error("too much");
      return add(model, amount);
    },
  });
  const stored = { steps: [adding(1), step] };
  for (const replaysOnly of [false, true]) {
    expect(await recalled(subject, stored, replaysOnly)).toMatchObject({
      verdict: "unknown",
      problems: [{ file: "a.json", message: expect.stringContaining(why) }],
    });
  }
});

test("a flaky one gets several chances to fail", async () => {
  let calls = 0;
  const moody = counterTwin({
    real: ({ state }, { amount }) => (++calls % 5 === 0 ? -1 : add(state, amount)),
  });
  expect((await recalled(moody, { flaky: true, steps: [adding(1)] })).verdict).toBe("red");
});

const TOGETHER = [1, 2].map((client) => adding(client, { group: 1, client }));

test("steps that overlapped overlap again", async () => {
  const racy = counterTwin({
    async real({ state }, { amount }) {
      state.count = amount + (await state.count);
      return state.count;
    },
  });
  expect((await recalled(racy, { steps: TOGETHER })).summary).toContain("in the overlapping steps 1 to 2");
});

test("overlapping steps that never answer are no pass", async () => {
  const stuck = counterTwin({ stepTimeoutMs: 20, real: () => new Promise(() => {}) });
  expect(await recalled(stuck, { steps: TOGETHER })).toMatchObject({
    verdict: "unknown",
    problems: [{ message: expect.stringContaining("got no answer") }],
  });
});

test("an id stays with the step that makes it when another step is deleted by hand", async () => {
  const boxes = twin("boxes", { model: () => ({}), system: inMemory(() => []) })
    .operation("open", {
      model: (_model, _args, { fresh }) => fresh("box"),
      real: ({ state }) => state.push(0),
    })
    .operation("shake", { args: { box: ref("box"), times: fc.nat() }, model: () => true, real: () => false });
  const steps = [
    { operation: "open", makes: ["<box#2>"] },
    { operation: "shake", args: { box: "<box#2>", times: 0 } },
  ];
  expect((await recalled(boxes, { steps })).verdict).toBe("red");
});
