// Which real bugs of published npm packages each contender finds, by steps and by the clock.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { groupBy } from "../../dist/support/lists.js";
import { CONTENDERS } from "../real-bugs/contenders.ts";
import { type Result, type Run, runJob } from "../real-bugs/jobs.ts";
import { type Bug, bugsIn } from "../real-bugs/sets.ts";
import { showsBug } from "../real-bugs/versions.ts";
import { type Settings, seedsOf } from "../settings.ts";
import { alert, median, printTable, share, sum } from "../support/figures.ts";
import { REPOSITORY } from "../support/places.ts";

export const MEASURES = ["steps", "shrinking", "clock", "alarms"];

const SEEDS = 10;
const STEPS = [500, 5000];
const SECONDS = [2, 20];
/** The least that `runTwin` takes. */
const NO_SHRINKING_MS = 1;

/** The run with the largest budget serves the smaller ones, by the step or the time of its first failure. */
type Kind = "steps" | "clock" | "alarms";
type Trial = Result & Run & { bug: Bug; contender: string; kind: Kind };
type Measure = (trials: Trial[]) => string | number;

const stepBudgets = ({ steps }: Settings): number[] => (steps ? [steps] : STEPS);
const clockBudgets = ({ seconds }: Settings): number[] => (seconds ? [seconds] : SECONDS);
const ofKind = (kind: Kind, trials: Trial[]): Trial[] => trials.filter((trial) => trial.kind === kind);
const findsBySteps = (trials: Trial[]): Trial[] => ofKind("steps", trials).filter(({ isFind }) => isFind);
const lengthOf = ({ failing }: Trial): number => failing?.length ?? Number.NaN;

function foldersOf({ shared }: Settings): Record<string, string> {
  const ownSet = (name: string): string => join(REPOSITORY, "bench", "real-bugs", name);
  return {
    shared: resolve(shared ?? join(REPOSITORY, "..", "shared", "real-bugs")),
    tuning: ownSet("tuning"),
    "held-out": ownSet("held-out"),
  };
}

export async function tunedOnBugs(settings: Settings): Promise<Bug[]> {
  const sets = Object.entries(foldersOf(settings)).filter(
    ([set, folder]) => set !== "held-out" && existsSync(folder),
  );
  return (await Promise.all(sets.map(([set, folder]) => bugsIn(set, folder, settings.only)))).flat();
}

export async function measureRealBugs(settings: Settings): Promise<void> {
  for (const [set, folder] of Object.entries(foldersOf(settings))) {
    if (!existsSync(folder)) {
      console.log(`The ${set} set is skipped, since ${folder} is not there.\n`);
      continue;
    }
    const bugs = await bugsIn(set, folder, settings.only);
    if (bugs.length === 0) continue;
    console.log(`### The ${set} set: ${bugs.length} bugs × ${seedsOf(settings, SEEDS).length} seeds\n`);
    for (const bug of bugs) {
      if (bug.counterexample && !(await showsBug(bug, bug.counterexample)))
        alert(`The known counterexample of "${bug.name}" does not tell its versions apart.`);
    }
    const trials = await runAll(bugs, settings);
    printFigures(trials, settings);
    printOddities(trials);
  }
}

function plan({ buggy, fixed }: Bug, settings: Settings): (Run & { kind: Kind })[] {
  const wants = (measure: string): boolean => settings.measures.includes(measure);
  const [steps, timeMs] = [Math.max(...stepBudgets(settings)), 1000 * Math.max(...clockBudgets(settings))];
  const runs = (kind: Kind, version: string, limits: Partial<Run["budget"]>): (Run & { kind: Kind })[] =>
    seedsOf(settings, SEEDS).map((seed) => ({
      kind,
      version,
      budget: { seed, shrinkTimeMs: NO_SHRINKING_MS, ...limits },
    }));
  const shrinking = wants("shrinking") && { shrinkTimeMs: settings.capMs };
  return [
    // First, so that no other kind of run has warmed the code up.
    ...(wants("clock") ? runs("clock", buggy, { timeMs }) : []),
    ...(wants("steps") || shrinking ? runs("steps", buggy, { steps, ...shrinking }) : []),
    ...(wants("alarms") && fixed ? runs("alarms", fixed, { steps }) : []),
  ];
}

/** Progress goes to stderr, so that stdout stays Markdown. */
async function runAll(bugs: Bug[], settings: Settings): Promise<Trial[]> {
  const jobs = bugs.flatMap((bug) =>
    settings.contenders.map((contender) => ({ bug, contender, runs: plan(bug, settings) })),
  );
  const trials: Trial[][] = [];
  const waiting = jobs.entries();
  const work = async (): Promise<void> => {
    for (const [index, job] of waiting) {
      const { bug, contender, runs } = job;
      const results = await runJob(job);
      trials[index] = runs.map((run, at) => ({ bug, contender, ...run, ...(results[at] as Result) }));
      if (process.stderr.isTTY) console.error(`[${index + 1}/${jobs.length}] ${bug.name}, ${contender}`);
    }
  };
  await Promise.all(Array.from({ length: settings.jobs }, work));
  return trials.flat();
}

function measuresOf(settings: Settings): [string, Measure][] {
  const foundIn = (kind: Kind, figure: "steps" | "ms", limit: number): Measure => {
    return (trials) => share(ofKind(kind, trials), (trial) => trial.isFind && trial[figure] <= limit);
  };
  const all: Record<string, [string, Measure][]> = {
    steps: stepBudgets(settings).map((steps) => [
      `Found in ${steps} steps`,
      foundIn("steps", "steps", steps),
    ]),
    clock: [
      ...clockBudgets(settings).map((s): [string, Measure] => [
        `Found in ${s} s`,
        foundIn("clock", "ms", 1000 * s),
      ]),
      ["Steps a second", (trials) => stepsPerSecond(ofKind("clock", trials))],
    ],
    shrinking: [
      [
        "Finds of the shortest length",
        (trials) => share(findsBySteps(trials), (find) => lengthOf(find) <= find.bug.shortest),
      ],
    ],
    alarms: [
      [
        "Red on the mended version",
        (trials) => share(ofKind("alarms", trials), ({ verdict }) => verdict === "red"),
      ],
      ["False alarms", (trials) => share(trials, ({ isFalseAlarm }) => isFalseAlarm === true)],
    ],
  };
  return Object.entries(all).flatMap(([name, rows]) => (settings.measures.includes(name) ? rows : []));
}

function stepsPerSecond(trials: Trial[]): number {
  const ended = trials.filter(({ verdict }) => verdict !== "unknown");
  return Math.round((1000 * sum(ended.map(({ steps }) => steps))) / sum(ended.map(({ ms }) => ms)));
}

function printFigures(trials: Trial[], settings: Settings): void {
  const { contenders, verbose } = settings;
  const titles = contenders.map((name) => CONTENDERS[name]?.title ?? name);
  const cells = (some: Trial[], measure: Measure): (string | number)[] =>
    contenders.map((name) => measure(some.filter(({ contender }) => contender === name)));
  printTable(
    ["Measure", ...titles],
    measuresOf(settings).map(([name, measure]) => [name, ...cells(trials, measure)]),
  );
  if (!verbose) return;
  printTable(
    ["Bug", "Shortest", ...titles],
    [...groupBy(trials, ({ bug }) => bug)].map(([bug, some]) => [
      bug.name,
      bug.shortest,
      ...cells(some, (own) => detail(own, settings)),
    ]),
  );
  console.log(
    "Finds within each budget, and the median of what they took; then the lengths of the counterexamples.\n",
  );
}

function detail(trials: Trial[], settings: Settings): string {
  const finds = (kind: Kind, limits: number[], unit: string, took: (find: Trial) => number): string[] => {
    const figures = ofKind(kind, trials).flatMap((trial) => (trial.isFind ? took(trial) : []));
    const counts = limits.map((limit) => figures.filter((figure) => figure <= limit).length).join(", ");
    if (figures.length === 0) return ofKind(kind, trials).length > 0 ? [counts] : [];
    return [`${counts} (${Number(median(figures).toFixed(2))} ${unit})`];
  };
  const lengths = settings.measures.includes("shrinking") ? findsBySteps(trials).map(lengthOf) : [];
  return [
    ...finds("steps", stepBudgets(settings), "steps", ({ steps }) => steps),
    ...finds("clock", clockBudgets(settings), "s", ({ ms }) => ms / 1000),
    ...(lengths.length > 0 ? [lengths.toSorted((a, b) => a - b).join(" ")] : []),
  ].join("; ");
}

/** Once for each bug, contender and kind of oddity. */
function printOddities(trials: Trial[]): void {
  const oddityOf = (trial: Trial): string | undefined => {
    const { verdict, kind, isFind, bug } = trial;
    if (verdict === "unknown") return "gave UNKNOWN";
    if (trial.isFalseAlarm) return "raised a FALSE ALARM";
    if (verdict === "red" && kind === "alarms") return "failed on the FIXED version";
    if (verdict === "red" && !isFind) return "found steps that do NOT TELL the versions apart";
    return bug.counterexample && lengthOf(trial) < bug.shortest
      ? "found one SHORTER than the known"
      : undefined;
  };
  const odd = trials.filter(oddityOf);
  const byTitle = groupBy(odd, (trial) => `${trial.contender} on "${trial.bug.name}" ${oddityOf(trial)}`);
  for (const [title, same] of byTitle) {
    const { failing, report } = same.toSorted((a, b) => lengthOf(a) - lengthOf(b))[0] as Trial;
    const seeds = same.map(({ budget }) => budget.seed).join(", ");
    alert(`${title}, with seed ${seeds}: ${failing ? JSON.stringify(failing) : report}`);
  }
}
