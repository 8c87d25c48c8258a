// Judges steps with Lackmus's own check, for twins with ids, matchers, invariants or restarts.

import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Branch, StepWithIds } from "../../dist/core/step/oracle.js";
import { SequenceState } from "../../dist/core/step/sequence-state.js";
import { checkReset, checkStep } from "../../dist/core/step/step.js";
import type { World } from "../../dist/core/step/world.js";
import { kindOfId } from "../../dist/core/values/model-ids.js";
import type { Definition, Operation } from "../../dist/twin/definition.js";
import { Breakdown, Driver } from "../../dist/twin/driver.js";
import { ModelOracle } from "../../dist/twin/model-oracle.js";
import type { Sequence, Subject } from "./sequence.ts";

const STEP_TIMEOUT_MS = 10_000;
const OPTIONS = { clock: { now: () => performance.now(), sleep }, reserved: new Set<string>() };

export async function startChecked(definition: Definition, root: string): Promise<Subject> {
  const context = { root, note: (): void => {} };
  const driver = new Driver(definition.system, context, definition.stepTimeoutMs ?? STEP_TIMEOUT_MS);
  await driver.start();
  return { begin: () => begin(definition, driver), stop: () => driver.stop() };
}

async function begin(definition: Definition, driver: Driver): Promise<Sequence> {
  const oracle = new ModelOracle(definition, driver);
  const state = new SequenceState(definition, oracle, OPTIONS);
  if (await checkReset(state)) throw new Error("The state after a reset is not the initial model's.");
  const world = (): World => state.worlds[0] as World;
  const stepOf = ({ name }: Operation, args: unknown): StepWithIds => ({ operation: name, args, makes: [] });
  return {
    model: () => world().model,
    liveIds: (kind) => world().ids.live(kind),
    allows: (operation, args) => state.worlds.every((each) => oracle.allows(stepOf(operation, args), each)),
    preview(operation, args) {
      const [{ made, world: next }] = oracle.predict(stepOf(operation, args), world(), new Set()) as [Branch];
      return {
        changesModel: operation.isRestart || !isDeepStrictEqual(next.model, world().model),
        mostIds: Math.max(0, ...made.map((id) => next.ids.live(kindOfId(id) ?? "").length)),
      };
    },
    send: (operation, args) => passes(checkStep(state, stepOf(operation, args))),
    end: () => passes(driver.check()),
  };
}

/** `check` gives a failure, or rejects if the system crashes or hangs. */
async function passes(check: Promise<unknown>): Promise<boolean> {
  try {
    return !(await check);
  } catch (error) {
    if (error instanceof Breakdown) return false;
    throw error;
  }
}
