// Restarts: nothing that was acknowledged may be lost, but for what the twin says.

import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { anything, httpService, postgres, runTwin, twin } from "../../src/index.js";
import { SystemCrash } from "../../src/systems/system.js";
import { isRunning } from "../support/processes.js";
import { replay, step, together, withDriver } from "../support/replay.js";
import { fixtureCommand, started } from "../support/systems.js";
import { add, counterTwin, inMemory, outcomesOf, shorthand } from "../support/wallet.js";

const run = (subject, options) => runTwin(subject, { seed: 1, steps: 300, ...options });
const count = { model: (model) => model.count, real: ({ state }) => state.count };
const restarting = (restart) => ({ ...inMemory(() => ({ count: 0 })), restart });
const keep = () => {};
const forget = (state) => Object.assign(state, { count: 0 });
const durable = restarting(keep);
const forgetful = restarting(({ state }) => forget(state));
const [plusOne, restart] = [step("add", { amount: 1 }), step("restart")];

test("a twin without onRestart never restarts", async () => {
  expect((await run(counterTwin({ system: forgetful }))).verdict).toBe("green");
});

test("a system that keeps everything is green, and that is evidence", async () => {
  const subject = counterTwin({ system: durable }).onRestart(keep, { covers: ["REQ-DUR-01"] });
  for (const concurrency of [1, 4]) {
    const result = await run(subject, { concurrency });
    expect(result.verdict, result.report).toBe("green");
    expect(result.reach.outcomes.restart).toEqual([{ outcome: "done", steps: result.operations.restart }]);
    expect(outcomesOf(result)).toEqual({ "REQ-DUR-01": "passed" });
  }
});

test("a write that is acknowledged and lost is red, by a reading or by a later answer", async () => {
  const subject = counterTwin({ system: forgetful }).onRestart(keep, { covers: ["REQ-DUR-01"] });
  const observed = await run(subject.observe("count", count));
  expect(shorthand(observed.counterexample)).toBe("add(1), restart");
  expect(observed.counterexample.criteria).toEqual(["REQ-DUR-01"]);
  expect(shorthand((await run(subject)).counterexample)).toMatch(/^add\(1\), restart, add\([01]\)$/);
});

test("what onRestart takes out of the model must be lost, unless it chooses", async () => {
  const endingOf = async (system, onRestart) =>
    (await replay(counterTwin({ system }).onRestart(onRestart), plusOne, restart, plusOne)).ending;
  const mayForget = (model, { choose }) => choose([keep, forget])(model);
  expect([await endingOf(forgetful, forget), await endingOf(durable, forget)]).toEqual([
    "passed",
    "divergence",
  ]);
  expect([await endingOf(forgetful, mayForget), await endingOf(durable, mayForget)]).toEqual([
    "passed",
    "passed",
  ]);
});

test("an id may be given out again only if onRestart retires it", async () => {
  const sessions = twin("sessions", { model: () => [], system: forgetful }).operation("logIn", {
    model: (ids, _args, { fresh }) => ids[ids.push(fresh("session")) - 1],
    real: ({ state }) => add(state, 1),
  });
  const endingOf = async (onRestart) =>
    (await replay(sessions.onRestart(onRestart), step("logIn"), restart, step("logIn"))).ending;
  expect(await endingOf((ids, { retire }) => ids.splice(0).map(retire))).toBe("passed");
  expect(await endingOf(keep)).toBe("divergence");
});

test("invariants hold across a restart, but for those that read the answer", async () => {
  const subject = counterTwin({ system: forgetful }).observe("count", count).onRestart(forget);
  const endingOf = async (holds) =>
    (await replay(subject.invariant("it", { holds }), plusOne, restart)).ending;
  expect(await endingOf(({ before, after }) => after.count >= before.count)).toBe("divergence");
  expect(await endingOf(({ after, step }) => step.answer.valueOf() === after.count)).toBe("passed");
});

test("a restart overlaps nothing", async () => {
  const { steps } = await replay(
    counterTwin({ system: durable }).onRestart(keep),
    together(plusOne, restart),
  );
  expect(steps.map(({ overlap }) => overlap)).toEqual([undefined, undefined]);
});

test("a restart is no evidence until something is compared after it", async () => {
  const subject = counterTwin({ system: forgetful }).onRestart(keep);
  const isProven = async (twin, ...steps) => (await replay(twin, ...steps)).tally.operations[1].isProven;
  expect(await isProven(subject, plusOne, restart)).toBe(false);
  expect(await isProven(subject, restart, plusOne)).toBe(true);
  expect(await isProven(subject.observe("count", count), restart)).toBe(true);
  const { verdict, report } = await run(counterTwin({ system: forgetful, model: anything }).onRestart(keep));
  expect([verdict, report]).toEqual(["unknown", expect.stringContaining("compared nothing")]);
});

test("a system without restart is unknown", async () => {
  const { verdict, report } = await run(counterTwin().onRestart(keep));
  expect([verdict, report]).toEqual(["unknown", expect.stringContaining('its system has no "restart"')]);
});

test("a system that does not come back is red", async () => {
  const system = restarting(({ state }) => state.count > 0 && Promise.reject(new Error("Corrupt log")));
  const { counterexample, report } = await run(counterTwin({ system }).onRestart(keep));
  expect([counterexample.kind, shorthand(counterexample)]).toEqual(["crash", "add(1), restart"]);
  expect(report).toMatch(/did not come back from the restart: .*Corrupt log/);
});

test("a restart that never ends is a hang, and the system is started anew", async () => {
  const system = { ...restarting(() => new Promise(() => {})), stop: vi.fn() };
  await withDriver(counterTwin({ system, stepTimeoutMs: 50 }).onRestart(keep), async ({ play }) => {
    expect((await play(restart)).ending).toBe("hang");
    await play(plusOne);
    expect(system.stop).toHaveBeenCalledOnce();
  });
});

test("a restart does not hide a crash that came before it", async () => {
  const check = ({ state }) => state.count > 0 && Promise.reject(new SystemCrash("It is gone."));
  const subject = counterTwin({ system: { ...forgetful, check } }).onRestart(forget);
  expect((await replay(subject, plusOne, restart)).ending).toBe("crash");
});

describe("httpService", () => {
  function counterService(FLAW) {
    const folder = mkdtempSync(join(tmpdir(), "lackmus-counter-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const env = { FLAW, COUNTER_FILE: join(folder, "count") };
    const reset = (api) => api.post("/clear");
    const system = httpService({ command: fixtureCommand("counter-service.js"), env, reset });
    const subject = twin("counter", { model: () => ({ count: 0 }), system })
      .operation("add", {
        model: (model) => ({ body: { count: add(model, 1) } }),
        real: (api) => api.post("/add"),
      })
      .observe("count", { model: count.model, real: async (api) => (await api.get("/")).body.count })
      .onRestart(keep);
    return { system, subject, pidFile: `${env.COUNTER_FILE}.pid` };
  }

  test("keeps what the service stored before it answered", async () => {
    const trace = await replay(counterService("none").subject, together(plusOne, plusOne), restart, plusOne);
    expect([trace.ending, trace.answers[3].body]).toEqual(["passed", { count: 3 }]);
  });

  test("gives the service no time to store on SIGTERM", async () => {
    const { failure } = await replay(counterService("stores on SIGTERM").subject, plusOne, restart);
    expect(failure.mismatches).toMatchObject([{ where: "count", expected: 1, actual: 0 }]);
  });

  test("shows why the service did not come back", async () => {
    const { failure } = await replay(counterService("cannot recover").subject, plusOne, restart);
    expect(failure).toMatchObject({ kind: "crash", detail: expect.stringContaining("file is corrupt") });
  });

  test("stops a service that is still coming back", async () => {
    const { system, pidFile } = counterService("recovers for ever");
    const { handle, stop } = await started(system);
    await handle.post("/add");
    const restarted = system.restart(handle).catch((error) => error);
    const pid = await vi.waitUntil(
      () => existsSync(pidFile) && Number(readFileSync(pidFile, "utf8")),
      60_000,
    );
    await stop();
    expect(isRunning(pid)).toBe(false);
    expect((await restarted).message).toContain("SIGKILL");
  });

  test("keeps the database; and on PGlite, a concurrent run that finds nothing is unknown", async () => {
    const database = postgres({ server: "pglite" });
    const system = httpService({ command: fixtureCommand("notes-service.js"), database });
    // The service writes a note each time that it boots.
    const subject = twin("notes", { model: () => ({ count: 1 }), system })
      .operation("add", {
        model: (model) => void add(model, 1),
        real: async (api) => void (await api.get("/add")),
      })
      .observe("notes", {
        model: count.model,
        real: async (api) => (await api.get("/list")).body.notes.length,
      })
      .onRestart((model) => add(model, 1));
    const result = await run(subject, { steps: 8, concurrency: 2 });
    expect(result.verdict, result.report).toBe("unknown");
    expect(result.problems[0].message).toContain("a concurrent run that finds nothing on it");
    expect(result.operations.restart).toBeGreaterThan(0);
  });
});
