// Checks that the tuned peer is well tuned: tries other values for each of its settings in turn.

import type { Domain } from "../domain.ts";
import { commands } from "../peer/commands.ts";
import { runPeer } from "../peer/run.ts";
import { TUNED, type Tuning } from "../peer/tuning.ts";
import { type Settings, seedsOf } from "../settings.ts";
import { printTable, share } from "../support/figures.ts";
import { plantedIn } from "../support/twins.ts";
import { FINDING_SEEDS, FINDING_STEPS } from "./finding.ts";

const GRID: Partial<Record<keyof Tuning, (number | undefined)[]>> = {
  maxCommands: [50, 100, 300, 1000],
  bias: [undefined, 2],
  tinyChance: [undefined, 0.6, 0.8, 0.95],
  maxEntities: [undefined, 2, 3, 5, 8],
  idleChance: [undefined, 0.1, 0.3],
};

export async function measureGrid(domains: Domain[], settings: Settings): Promise<void> {
  const { steps = FINDING_STEPS } = settings;
  const faults = plantedIn(domains, settings.only).filter(({ fault }) => fault.concurrency === undefined);
  const score = async (tuning: Tuning): Promise<string> => {
    const verdicts: string[] = [];
    for (const { define } of faults) {
      for (const seed of seedsOf(settings, FINDING_SEEDS))
        verdicts.push((await runPeer(define(), { seed, steps, engine: commands(tuning) })).verdict);
    }
    return share(verdicts, (verdict) => verdict === "red");
  };
  const rows = [[`As tuned: ${JSON.stringify(TUNED)}`, await score(TUNED)]];
  for (const [setting, values] of Object.entries(GRID)) {
    for (const value of values.filter((each) => each !== TUNED[setting as keyof Tuning]))
      rows.push([`${setting}: ${value ?? "none"}`, await score({ ...TUNED, [setting]: value })]);
  }
  printTable(["Setting", "Found, sequential faults"], rows);
}
