// What each part of the search is worth: the same faults and seeds, with one part left out at a time.

import type { Definition } from "../../dist/twin/definition.js";
import { runDefinition } from "../../dist/twin/run.js";
import { STRATEGIES } from "../../dist/twin/search/strategies/strategies.js";
import { stepsIn } from "../../dist/twin/tally.js";
import { domains } from "../domains/index.ts";
import { twinOver } from "../real-bugs/versions.ts";
import { type Settings, seedsOf } from "../settings.ts";
import { printTable, share } from "../support/figures.ts";
import { plantedIn } from "../support/twins.ts";
import { tunedOnBugs } from "./real-bugs.ts";

const SEEDS = 10;
const STEPS = { short: 500, long: 2000 };
/** The names that the search asks `uses` about. */
const PARTS = [
  ...STRATEGIES.map(({ name }) => name),
  ...["code", "learning", "lookahead", "planned values", "early ends"],
  ...["boundaries", "openings", "routes", "sequels"],
];
const FOUND = Symbol("found");

interface Case {
  definition: Definition;
  concurrency?: number;
}

export async function measureAblation(settings: Settings): Promise<void> {
  const { only, steps = STEPS.long, without = ["", ...PARTS] } = settings;
  // A hang cannot be broken in this process.
  const bugs = (await tunedOnBugs(settings)).filter(({ name }) => !/hangs|never ends/.test(name));
  const sets: Record<string, Case[]> = {
    "Real bugs": await Promise.all(bugs.map(async (bug) => ({ definition: await twinOver(bug, bug.buggy) }))),
    Planted: plantedIn(domains, only).map(({ define, fault }) => ({ definition: define(), ...fault })),
  };
  const named = Object.entries(sets).filter(([, cases]) => cases.length > 0);
  const budgets = [...new Set([Math.min(steps, STEPS.short), steps])];
  const rows: string[][] = [];
  for (const parts of without) {
    const row = [parts || "Nothing"];
    for (const [, cases] of named) {
      const finds: number[] = [];
      for (const each of cases)
        for (const seed of seedsOf(settings, SEEDS))
          finds.push(await stepsToFind(each, seed, steps, parts.split("+")));
      row.push(...budgets.map((budget) => share(finds, (found) => found <= budget)));
    }
    rows.push(row);
  }
  printTable(
    ["Left out", ...named.flatMap(([name]) => budgets.map((budget) => `${name}, ${budget} steps`))],
    rows,
  );
}

async function stepsToFind(
  { definition, concurrency }: Case,
  seed: number,
  steps: number,
  leftOut: string[],
): Promise<number> {
  let found = Infinity;
  await runDefinition(definition, {
    budget: { seed, steps, concurrency },
    repeat: () => "",
    leftOut,
    // Ends the run before anything is shrunk.
    onCounterexample({ tally }) {
      found = stepsIn(tally);
      return Promise.reject(FOUND);
    },
  }).catch((error) => error === FOUND || Promise.reject(error));
  return found;
}
