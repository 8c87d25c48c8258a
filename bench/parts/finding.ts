// Which planted faults each contender finds within a budget of operations, and how well it shrinks them.

import { runTwin, type TwinResult } from "lackmus";
import { groupBy } from "../../dist/support/lists.js";
import type { Definition } from "../../dist/twin/definition.js";
import { type Domain, FAULT_CLASSES } from "../domain.ts";
import { commands } from "../peer/commands.ts";
import { hegelRules } from "../peer/hegel.ts";
import { type PeerResult, runPeer } from "../peer/run.ts";
import { DEFAULT, TUNED } from "../peer/tuning.ts";
import { type Settings, seedsOf } from "../settings.ts";
import { alert, median, printTable, share } from "../support/figures.ts";
import { type Planted, plantedIn, twinOf, withSystem } from "../support/twins.ts";

export const FINDING_STEPS = 500;
export const FINDING_SEEDS = 10;

interface Limits {
  seed: number;
  steps: number;
  shrinkTimeMs: number;
}

type Contender = (twin: Definition, limits: Limits, concurrency?: number) => Promise<TwinResult | PeerResult>;

const CONTENDERS: Record<string, Contender> = {
  Lackmus: (twin, limits, concurrency) => runTwin(twinOf(twin), { ...limits, concurrency }),
  "Default `fc.commands`": (twin, limits) => runPeer(twin, { ...limits, engine: commands(DEFAULT) }),
  "Tuned `fc.commands`": (twin, limits) => runPeer(twin, { ...limits, engine: commands(TUNED) }),
  "Tuned Hegel": (twin, limits) => runPeer(twin, { ...limits, engine: hegelRules(TUNED) }),
};

/** What --contenders calls them, in their order. */
const KEYS = ["lackmus", "default", "tuned", "hegel"];

interface Attempt {
  contender: string;
  planted: Planted;
  isFound: boolean;
  steps: number;
  /** Of the counterexample. */
  length: number;
  sequencesAfterFailure: number;
  /** Only Lackmus reports them. */
  reruns: number | undefined;
}

type Measure = (attempts: Attempt[]) => string | number;

const isFound = (attempt: Attempt): boolean => attempt.isFound;
const isShortest = ({ length, planted }: Attempt): boolean => length === planted.fault.shortest.length;
const isSequential = ({ planted }: Attempt): boolean => planted.fault.concurrency === undefined;
const medianOfFinds = (attempts: Attempt[], figure: (find: Attempt) => number | undefined): number =>
  median(attempts.filter(isFound).flatMap((find) => figure(find) ?? []));

const MEASURES: Record<string, Measure> = {
  "Found, all faults": (all) => share(all, isFound),
  "Found, sequential faults": (all) => share(all.filter(isSequential), isFound),
  "Finds of the shortest length": (all) => share(all.filter(isFound), isShortest),
  "Sequences after the first failure, median": (all) =>
    medianOfFinds(all, (find) => find.sequencesAfterFailure),
  "Of those, `counterexample.reruns`, median": (all) => medianOfFinds(all, (find) => find.reruns),
};

export async function measureFinding(domains: Domain[], settings: Settings): Promise<void> {
  const { steps = FINDING_STEPS, capMs: shrinkTimeMs } = settings;
  const [faults, seeds] = [plantedIn(domains, settings.only), seedsOf(settings, FINDING_SEEDS)];
  console.log(`${faults.length} faults × ${seeds.length} seeds, ${steps} operations each.\n`);
  const attempts: Attempt[] = [];
  const names = Object.keys(CONTENDERS).filter((_, at) => settings.contenders.includes(KEYS[at] as string));
  for (const planted of faults) {
    for (const seed of seeds) {
      for (const contender of names)
        attempts.push(await attempt(contender, planted, { seed, steps, shrinkTimeMs }));
    }
  }
  printFindings(attempts, settings.verbose);
}

async function attempt(contender: string, planted: Planted, limits: Limits): Promise<Attempt> {
  const definition = planted.define();
  // Every sequence begins with a reset, so this counts alike for all, whatever they report.
  let resets = 0;
  const counted = withSystem(definition, {
    reset(handle) {
      resets++;
      return definition.system.reset(handle);
    },
  });
  const { concurrency, shortest } = planted.fault;
  const result = await (CONTENDERS[contender] as Contender)(counted, limits, concurrency);
  const { verdict, runs, steps, counterexample } = result;
  const length = counterexample?.steps.length ?? Number.NaN;
  const who = `${contender} on ${planted.name}, seed ${limits.seed},`;
  if (verdict === "unknown") alert(`${who} gave UNKNOWN: ${result.report}`);
  if (length < shortest.length)
    alert(
      `${who} found one SHORTER than the known ${shortest.length}: ${JSON.stringify(counterexample?.steps)}`,
    );
  const reruns = "reach" in result ? result.counterexample?.reruns : undefined;
  const sequencesAfterFailure = resets - runs;
  return { contender, planted, isFound: verdict === "red", steps, length, sequencesAfterFailure, reruns };
}

function printFindings(attempts: Attempt[], verbose: boolean): void {
  const names = [...new Set(attempts.map(({ contender }) => contender))];
  const cells = (some: Attempt[], measure: Measure): (string | number)[] =>
    names.map((name) => measure(some.filter(({ contender }) => contender === name)));
  printTable(
    ["Measure", ...names],
    Object.entries(MEASURES).map(([name, measure]) => [name, ...cells(attempts, measure)]),
  );
  const byClass = groupBy(attempts, ({ planted }) => planted.fault.class);
  printTable(
    ["Found, by class", ...names],
    FAULT_CLASSES.map((name) => [name, ...cells(byClass.get(name) ?? [], (all) => share(all, isFound))]),
  );
  if (!verbose) return;
  const byFault = [...groupBy(attempts, ({ planted }) => planted)];
  printTable(
    ["Fault", "Class", "Shortest", ...names],
    byFault.map(([{ name, fault }, some]) => [
      name,
      fault.class,
      fault.shortest.length,
      ...cells(some, detail),
    ]),
  );
  console.log(
    "Finds, and those of the shortest length; medians of steps to the failure and sequences after it.",
  );
}

function detail(attempts: Attempt[]): string {
  const finds = attempts.filter(isFound);
  if (finds.length === 0) return `0/${attempts.length}`;
  const steps = medianOfFinds(finds, (find) => find.steps);
  const after = medianOfFinds(finds, (find) => find.sequencesAfterFailure);
  return `${finds.length}/${attempts.length}, ${finds.filter(isShortest).length} shortest; ${steps}, ${after}`;
}
