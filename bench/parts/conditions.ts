// Which faults of real services a default run finds, whether its counterexamples repeat, and its false alarms.

import { type ExecFileException, execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { groupBy } from "../../dist/support/lists.js";
import { overlapsFreely } from "../../dist/twin/steps.js";
import { services } from "../conditions/services.ts";
import type { Trial, TrialResult } from "../conditions/trial.ts";
import { type Settings, seedsOf } from "../settings.ts";
import { alert, median, printTable, share, sum } from "../support/figures.ts";
import { REPOSITORY } from "../support/places.ts";
import { withPostgres } from "../support/real-wallet.ts";

const SEEDS = 10;
const STEPS = 1000;
/** In place of a fault's name. */
const CORRECT = "correct";
const ONE_HEALTHY_CALLER = { concurrency: 1, failures: false };
const TRIAL = ["node_modules/jiti/lib/jiti-cli.mjs", "bench/conditions/trial.ts"].map((path) =>
  join(REPOSITORY, path),
);

interface Planned extends Trial {
  fault: string;
  isBaseline: boolean;
}

type Run = Planned & TrialResult;
type Measures = Record<string, (runs: Run[]) => string | number>;

const nameOf = ({ service, fault }: Pick<Planned, "service" | "fault">): string => `${service.name}/${fault}`;
const isCorrect = ({ fault }: Pick<Planned, "fault">): boolean => fault === CORRECT;
const isRed = ({ verdict }: Run): boolean => verdict === "red";
const byDefault = (runs: Run[]): Run[] => runs.filter(({ isBaseline }) => !isBaseline);
const finds = (runs: Run[]): Run[] => byDefault(runs).filter(isRed);

const isFree = ({ shrunk = [] }: Run): boolean => overlapsFreely(shrunk);

const repeatsOf = (runs: Run[]): string =>
  share(
    runs.flatMap(({ repeats }) => repeats),
    Boolean,
  );

const OF_FAULTS: Measures = {
  Found: (runs) => share(byDefault(runs), isRed),
  Baseline: (runs) =>
    share(
      runs.filter(({ isBaseline }) => isBaseline),
      isRed,
    ),
  "Steps to the find": (runs) => median(finds(runs).map(({ steps }) => steps)),
  "Shrunk length": (runs) => median(finds(runs).flatMap(({ shrunk }) => shrunk?.length ?? [])),
  "Repeats, controlled": (runs) => repeatsOf(finds(runs).filter((run) => !isFree(run))),
  "Repeats, free overlap": (runs) => repeatsOf(finds(runs).filter(isFree)),
};

const OF_CORRECT: Measures = {
  Runs: (runs) => runs.length,
  Steps: (runs) => sum(runs.map(({ steps }) => steps)),
  "False alarms": (runs) => runs.filter(isRed).length,
  Unknown: (runs) => runs.filter(({ verdict }) => verdict === "unknown").length,
};

export async function measureConditions(settings: Settings): Promise<void> {
  const planned = plan(settings);
  if (planned.length === 0) return alert("--only matches no fault and no correct service.");
  const runs = await withPostgres(() => runAll(planned, settings));
  const [faulty, correct] = [runs.filter((run) => !isCorrect(run)), runs.filter(isCorrect)];
  for (const run of runs) {
    if (run.verdict === "unknown" || (isCorrect(run) && isRed(run)))
      alert(`${nameOf(run)}, seed ${run.budget.seed}, is ${run.verdict}.\n${run.report}`);
  }
  print("Fault", [...groupBy(faulty, nameOf)], OF_FAULTS);
  print("With a fault", byService(faulty), OF_FAULTS);
  print("Correct", byService(correct), OF_CORRECT);
}

function plan(settings: Settings): Planned[] {
  const { steps = STEPS, alarmSteps, shrinks, replays } = settings;
  const seeds = seedsOf(settings, SEEDS);
  const cases = services()
    .flatMap((service) => [CORRECT, ...Object.keys(service.faults)].map((fault) => ({ service, fault })))
    .filter((each) => settings.only.test(nameOf(each)));
  const correctSteps = alarmSteps
    ? Math.ceil(alarmSteps / seeds.length / cases.filter(isCorrect).length)
    : steps;
  return seeds.flatMap((seed) =>
    cases.flatMap((each) => {
      const budget = { seed, steps: isCorrect(each) ? correctSteps : steps, shrinkTimeMs: settings.capMs };
      const run = { ...each, budget, shrinks, replays: isCorrect(each) ? 0 : replays, isBaseline: false };
      const baseline = {
        ...run,
        budget: { ...budget, ...ONE_HEALTHY_CALLER },
        shrinks: false,
        isBaseline: true,
      };
      return settings.baseline && !isCorrect(each) ? [run, baseline] : [run];
    }),
  );
}

/** Progress goes to stderr, so that stdout stays Markdown. */
async function runAll(planned: Planned[], { jobs, verbose }: Settings): Promise<Run[]> {
  const runs: Run[] = [];
  const waiting = planned.entries();
  let done = 0;
  const work = async (): Promise<void> => {
    for (const [index, each] of waiting) {
      const startMs = performance.now();
      const result = await runTrial(each);
      runs[index] = { ...each, ...result };
      const { verdict, steps, report } = result;
      const label = `${nameOf(each)}${each.isBaseline ? ", baseline" : ""}, seed ${each.budget.seed}`;
      const seconds = ((performance.now() - startMs) / 1000).toFixed(0);
      console.error(`[${++done}/${planned.length}] ${label}: ${verdict} after ${steps} steps, ${seconds} s`);
      if (verbose) console.error(`${report}\n`);
    }
  };
  await Promise.all(Array.from({ length: jobs }, work));
  return runs;
}

async function runTrial(planned: Planned): Promise<TrialResult> {
  const env = { ...process.env, FAULT: isCorrect(planned) ? "" : planned.fault };
  try {
    const { stdout } = await promisify(execFile)(process.execPath, [...TRIAL, JSON.stringify(planned)], {
      env,
    });
    return JSON.parse(stdout);
  } catch (error) {
    return {
      verdict: "unknown",
      steps: 0,
      report: (error as ExecFileException).stderr || String(error),
      repeats: [],
    };
  }
}

function byService(runs: Run[]): [string, Run[]][] {
  const sets = groupBy(runs, ({ service }) => (service.heldOut ? "**Held out**" : "**Tuned on**"));
  return [...sets].flatMap((set) => [...groupBy(set[1], ({ service }) => service.name), set]);
}

function print(title: string, rows: [string, Run[]][], measures: Measures): void {
  if (rows.length === 0) return;
  printTable(
    [title, ...Object.keys(measures)],
    rows.map(([name, runs]) => [name, ...Object.values(measures).map((measure) => measure(runs))]),
  );
}
