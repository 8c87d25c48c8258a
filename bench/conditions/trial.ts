// A process that runs one twin once, and replays its counterexample. It takes a `Trial`, and prints a `TrialResult`.

import { join } from "node:path";
import * as lackmus from "../../dist/index.js";
import type { Budget } from "../../dist/twin/budget.js";
import { conclude } from "../../dist/twin/conclude.js";
import type { Definition } from "../../dist/twin/definition.js";
import type { PlannedStep } from "../../dist/twin/draws.js";
import { Driver } from "../../dist/twin/driver.js";
import { loadTwins } from "../../dist/twin/load.js";
import { rerun } from "../../dist/twin/replay.js";
import { type Recorded, runDefinition } from "../../dist/twin/run.js";
import { isSystemFailure } from "../../dist/twin/trace.js";
import type { Service } from "./services.ts";

const STEP_TIMEOUT_MS = 10_000;

export interface Trial {
  service: Service;
  budget: Budget;
  /** Otherwise the run ends at its first failure, which is neither confirmed nor replayed. */
  shrinks: boolean;
  replays: number;
}

export interface TrialResult extends Pick<lackmus.TwinResult, "verdict" | "steps" | "report"> {
  shrunk?: lackmus.Step[];
  /** Of each replay, whether it failed too. */
  repeats: boolean[];
}

async function search(definition: Definition, { service, budget, shrinks }: Trial): Promise<Recorded> {
  let unshrunk: Recorded | undefined;
  const stop = async (record: Recorded): Promise<void> => {
    unshrunk = record;
    throw new Error("Stopped at the first failure.");
  };
  return runDefinition(definition, {
    root: service.folder,
    budget,
    repeat: () => "",
    onCounterexample: shrinks ? undefined : stop,
  }).catch((error) => unshrunk ?? Promise.reject(error));
}

/** Each replay meets a new process, as that of a saved counterexample does. */
async function replay(definition: Definition, steps: PlannedStep[], trial: Trial): Promise<boolean[]> {
  const context = {
    root: trial.service.folder,
    note: () => {},
    needsControl: true,
    needsClock: !!definition.onTime,
  };
  const driver = new Driver(definition.system, context, definition.stepTimeoutMs ?? STEP_TIMEOUT_MS);
  const repeats: boolean[] = [];
  try {
    while (repeats.length < trial.replays) {
      await (repeats.length === 0 ? driver.start() : driver.renew());
      const { failure } = await rerun({ definition, driver }, steps);
      repeats.push(failure !== undefined && isSystemFailure(failure));
    }
  } finally {
    await driver.stop();
  }
  return repeats;
}

const trial: Trial = JSON.parse(process.argv[2] as string);
const { folder, name } = trial.service;
const [definition] = (await loadTwins(join(folder, `${name}.twin.ts`), lackmus)) as [Definition];
const record = await search(definition, trial);
const { verdict, steps, report } = conclude(record);
const shrunk = trial.shrinks ? record.failing?.steps : undefined;
const repeats = shrunk ? await replay(definition, shrunk, trial) : [];
console.log(JSON.stringify({ verdict, steps, report, shrunk, repeats } satisfies TrialResult));
