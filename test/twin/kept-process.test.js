// The restarts between sequences, on a stand-in for a service that is far slower to restart than to call.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { runTwin, twin } from "../../src/index.js";
import { CONTROL, OWN_RESET } from "../../src/systems/control.js";
import { RENEW } from "../../src/systems/system.js";
import { Traffic } from "../../src/systems/traffic.js";
import { KEEPS_STATE } from "../../src/twin/conditions/kept-process.js";

const RUNS = 30;

/** `answer` gets the stored count and the calls since the process started. */
async function run(answer, wrap = (system) => system) {
  const service = { stored: 0, sinceStart: 0, restarts: 0 };
  async function restart() {
    await sleep(40);
    Object.assign(service, { stored: 0, sinceStart: 0, restarts: service.restarts + 1 });
  }
  const restore = async () => Boolean(Object.assign(service, { stored: 0 }));
  const control = { traffic: new Traffic(), instances: 1, on: (_, work) => work(), restore };
  const reset = Object.assign(() => restart(), { [OWN_RESET]: true });
  const system = wrap({ start: () => service, reset, [RENEW]: restart, [CONTROL]: () => control });
  const counter = twin("counter", { model: () => ({ count: 0 }), system }).operation("add", {
    model: (model) => ++model.count,
    real: () => answer(++service.stored, ++service.sinceStart),
  });
  return { ...(await runTwin(counter, { seed: 1, runs: RUNS, concurrency: 1, shrinkTimeMs: 1 })), service };
}

test("most sequences are spared their restart", async () => {
  const { verdict, notes, service } = await run((stored) => stored);
  expect([verdict, notes]).toEqual(["green", []]);
  expect(service.restarts).toBeLessThan(RUNS - 1);
});

test("a service that counts in memory is restarted each time once that is shown, and it is no fault", async () => {
  const { verdict, report, notes } = await run((_, sinceStart) => sinceStart);
  expect(verdict, report).toBe("green");
  expect(notes).toContain(KEEPS_STATE);
});

test("a failure on a kept process stands if it never comes again", async () => {
  let hasFailed = false;
  const { verdict, counterexample } = await run((stored, sinceStart) => {
    if (hasFailed || sinceStart === stored) return stored;
    hasFailed = true;
    return -1;
  });
  expect([verdict, counterexample.flaky]).toEqual(["red", true]);
});

test("a reset that the user has wrapped runs before each sequence", async () => {
  const { service } = await run(
    (stored) => stored,
    (system) => ({ ...system, reset: () => system.reset() }),
  );
  expect(service.restarts).toBe(RUNS);
});
