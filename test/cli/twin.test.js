// `lackmus twin`, and twins as checks of the gate.

import { expect, test } from "vitest";
import { nodeFiles, spec } from "../support/nodes.js";
import { COMMAND, convergenceOf, project, run } from "../support/project.js";

const FILE = "twin/counter.twin.ts";
/** As deaf to signals as an endless loop, but it leaves the core to other tests. */
const BLOCK = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);";

/** `fault` runs in the system, and `slip` in the model, for each amount above 1. */
const source = ({
  fault = "",
  slip = "",
  more = "",
  stepTimeoutMs = 1000,
} = {}) => `\ufeffimport { fc, twin } from "lackmus";\r
interface State { count: number }\r
console.log("noise from the twin file");
const system = { start: (): State => ({ count: 0 }), reset(state: State) { state.count = 0; } };
export default twin("counter", { model: (): State => ({ count: 0 }), system, stepTimeoutMs: ${stepTimeoutMs} })
  .operation("add", {
    args: { amount: fc.nat(50), tag: fc.constant(1n) },
    covers: ["ADD"],
    model: (model, { amount }) => { if (amount > 1) { ${slip} } return (model.count += amount); },
    real: (state, { amount }) => { if (amount > 1) { ${fault} } return (state.count += amount); },
  })${more};`;

/** For the tests in which the length of a green run does not matter. */
const briefly = (user) => Object.assign(user, { env: { TWIN_RUNS: "3" } });

const counter = (options, check = {}) =>
  project({
    [FILE]: source(options),
    ...nodeFiles(spec("s", "ADD")),
    "lackmus.json": { checks: { twin: { kind: "twin", files: ["twin/*.twin.ts"], ...check } } },
  });

test("a green twin, in TypeScript with a BOM and no install, prints JSON alone and writes nothing", async () => {
  const user = counter();
  const before = user.snapshot();
  const result = await user.json("twin");
  expect(result).toMatchObject({
    code: 0,
    version: 1,
    verdict: "green",
    twins: [{ name: "counter", runs: 100 }],
  });
  expect(result.stderr).toContain("noise from the twin file");
  expect(convergenceOf(await briefly(user).json("gate"))).toEqual({ s: "Aligned", ADD: "Aligned" });
  expect(user.snapshot()).toEqual(before);
});

test("--runs comes first, then the check's runs, then TWIN_RUNS", async () => {
  const user = Object.assign(counter(), { env: { TWIN_RUNS: "7" } });
  const twinOf = async (from, ...args) => (await from.json("twin", ...args)).twins[0];
  expect((await twinOf(user)).runs).toBe(7);
  expect((await user.json("gate")).checks[0].twins[0].runs).toBe(7);
  expect((await twinOf(user, "--runs", "3")).runs).toBe(3);
  expect((await twinOf(user, "--steps", "400")).steps).toBe(400);
  expect((await twinOf(Object.assign(counter({}, { runs: 5 }), { env: user.env }), FILE)).runs).toBe(5);
  user.env = { TWIN_RUNS: "many" };
  expect(await user.lackmus("twin")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('TWIN_RUNS is "many"'),
  });
});

test("the command that a divergence prints repeats it, from a subfolder too", async () => {
  const user = counter({ fault: "if (state.count > 200) state.count++;" });
  const inSubfolder = (...args) => run(process.execPath, [COMMAND, ...args], { cwd: user.path("twin") });
  const gate = await inSubfolder("gate", "--json");
  const { report } = JSON.parse(gate.stdout).checks[0].twins[0];
  expect([gate.code, convergenceOf(JSON.parse(gate.stdout)).ADD]).toEqual([1, "Diverged"]);
  const [, args] = /Repeat with: npx lackmus (.*)/.exec(report);
  expect(await inSubfolder(...args.split(" "), "--no-save")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(report),
  });
});

test.each([
  ["diverges", "state.count++;", "divergence", /divergence at step 1/],
  ["calls process.exit(0)", "process.exit(0);", "crash", /crashed at step 1.*process\.exit\(0\)/s],
  ["leaves a rejection unhandled", 'Promise.reject(new Error("lost"));', "crash", /crashed at step 1.*lost/s],
  ["never answers", "return new Promise(() => {});", "hang", /hung at step 1/],
  ["loops for ever", "for (;;);", "hang", /hung at step 1/],
  [
    "loops for ever in a callback",
    "return new Promise(() => setTimeout(() => { for (;;); }));",
    "hang",
    /hung at step 1/,
  ],
])("a system in the twin's process that %s is red, and shrunk", async (_, fault, kind, words) => {
  const { code, twins } = await counter({ fault, stepTimeoutMs: 200 }).json("twin", "--seed", "1");
  expect([code, twins[0].report]).toEqual([1, expect.stringMatching(words)]);
  expect(twins[0].counterexample).toMatchObject({
    kind,
    steps: [{ operation: "add", args: { amount: 2, tag: { $bigint: "1" } } }],
  });
});

test.each([
  [
    "a model that throws",
    counter.bind(null, { slip: 'throw new Error("oops");' }),
    /counter\.twin\.ts:9: The model of "add" threw: oops/,
  ],
  [
    "a process that is killed",
    counter.bind(null, { fault: 'process.kill(process.pid, "SIGKILL");' }),
    /ended by SIGKILL before it had a result/,
  ],
  ["a check that times out", counter.bind(null, { slip: BLOCK }, { timeoutMs: 3000 }), /timed out/],
])("%s is unknown, and Aligns nothing", async (_, make, message) => {
  const { code, stdout } = await make().lackmus("gate");
  expect([code, stdout]).toEqual([2, expect.stringMatching(message)]);
  expect(stdout).toContain("0 of 1 criterion Aligned");
});

test("an invariant over what was always empty leaves its criterion Pending", async () => {
  const more =
    '.observe("log", { model: () => [], real: () => [] }).invariant("tidy", { covers: ["TIDY"], holds: ({ after }) => after.log.every(Boolean) })';
  const result = await briefly(counter({ more }))
    .write(nodeFiles(spec("s", "ADD", "TIDY")))
    .json("gate");
  expect([result.code, convergenceOf(result)]).toEqual([
    1,
    { s: "Pending", ADD: "Aligned", TIDY: "Pending" },
  ]);
});

test("a project with no spec is green on a twin alone, and one red twin of several is red", async () => {
  const user = project({
    "a.twin.ts": source(),
    "lackmus.json": { specs: [], checks: { twin: { kind: "twin", files: ["*.twin.ts"], runs: 5 } } },
  });
  expect((await user.lackmus("gate")).code).toBe(0);
  user.write({ "b.twin.ts": source({ fault: "state.count++;" }), "c.twin.ts": "syntax error" });
  expect([(await user.lackmus("gate")).code, (await user.lackmus("twin")).code]).toEqual([1, 1]);
});

test("with no config, twin files are found by name", async () => {
  expect((await briefly(project({ [FILE]: source() })).lackmus("twin")).code).toBe(0);
  expect((await project().lackmus("twin")).code).toBe(2);
});

test("an error that nothing catches while the system stops is not green", async () => {
  const stop =
    'stop: () => new Promise((done) => setTimeout(() => { setTimeout(done); throw new Error("late"); })), start:';
  const { code, stdout } = await briefly(project({ [FILE]: source().replace("start:", stop) })).lackmus(
    "twin",
  );
  expect([code, stdout]).toEqual([2, expect.stringMatching(/failed while it stopped.*late/)]);
});
