// `npm run bench`: runs the parts that are named, or all of them, and prints Markdown.

import { existsSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { domains } from "./domains/index.ts";
import { heldOut } from "./held-out/index.ts";
import { measureAblation } from "./parts/ablation.ts";
import { measureAlarms } from "./parts/alarms.ts";
import { measureBodies } from "./parts/bodies.ts";
import { measureConditions } from "./parts/conditions.ts";
import { measureFinding } from "./parts/finding.ts";
import { measureGate } from "./parts/gate.ts";
import { measureGrid } from "./parts/grid.ts";
import { measureGuard } from "./parts/guard.ts";
import { measureHistory } from "./parts/history.ts";
import { measureMemory } from "./parts/memory.ts";
import { measureOverhead } from "./parts/overhead.ts";
import { measureProofs } from "./parts/proofs.ts";
import { measureProxy } from "./parts/proxy.ts";
import { MEASURES, measureRealBugs } from "./parts/real-bugs.ts";
import { measureReplay } from "./parts/replay.ts";
import { measureReplayOfRows } from "./parts/replay-rows.ts";
import { measureReportPage } from "./parts/report-page.ts";
import { measureReports } from "./parts/reports.ts";
import { measureShrinkMemory } from "./parts/shrink-memory.ts";
import { measureStart } from "./parts/start.ts";
import { measureValidate } from "./parts/validate.ts";
import { measureWallet } from "./parts/wallet.ts";
import { CONTENDERS } from "./real-bugs/contenders.ts";
import { measureReset } from "./reset.ts";
import type { Settings } from "./settings.ts";

const PARTS: Record<string, (settings: Settings) => Promise<void>> = {
  "real-bugs": measureRealBugs,
  // The first to run in this process, so that it meets the engine as cold as a user does.
  overhead: measureOverhead,
  finding: (settings) => measureFinding(domains, settings),
  "held-out": (settings) => measureFinding(heldOut, settings),
  wallet: measureWallet,
  alarms: (settings) => measureAlarms([...domains, ...heldOut], settings),
  memory: measureMemory,
  reset: measureReset,
  start: measureStart,
  gate: measureGate,
  reports: measureReports,
  guard: measureGuard,
  validate: measureValidate,
  proofs: measureProofs,
  proxy: measureProxy,
  replay: measureReplay,
  "replay-rows": measureReplayOfRows,
  "shrink-memory": measureShrinkMemory,
  bodies: measureBodies,
  "report-page": measureReportPage,
  grid: (settings) => measureGrid(domains, settings),
  ablation: measureAblation,
  conditions: measureConditions,
  history: measureHistory,
};
const ON_REQUEST = ["grid", "ablation", "conditions", "history", "shrink-memory"];

const USAGE = `Usage: npm run bench -- [part…] [options]

Parts: ${Object.keys(PARTS).join(", ")}. The default is all but grid, which tunes the peer, ablation, conditions, history and shrink-memory.

  --seeds N        Seeds for each fault; in the parts that time a command, repeats
  --first-seed N   The default is 1
  --steps N        In place of the part's own number of steps
  --only REGEXP    Only these faults; in alarms, only these domains; in history, only these commit ids
  --cap SECONDS    Limits a search on the real wallet, and shrinking elsewhere. The default is 30
  --real-wallet    Adds the real wallet to alarms
  --verbose        Adds a table by fault to real-bugs, finding and held-out; in conditions, prints each run's report
  --jobs N         In real-bugs and conditions, runs at once. The default is 1

For real-bugs, where --only picks by "set/package: bug", and the sets are shared, tuning and held-out:
  --contenders A,B Of ${Object.keys(CONTENDERS).join(", ")}. The default is all
  --measures A,B   Of ${MEASURES.join(", ")}. The default is all
  --seconds N      In place of the clock's 2 and 20
  --shared FOLDER  The default is ../shared/real-bugs

For ablation, where --only picks as in real-bugs and finding:
  --without A,B+C  The parts to leave out in turn; with +, together. The default is each

For conditions, where --only picks by "service/fault" and "service/correct":
  --no-shrink      Ends each run at its first failure, which is then not confirmed, shrunk or replayed
  --replays N      Of each counterexample. The default is 10
  --baseline       Also runs each fault with no overlap and no failures
  --alarm-steps N  Steps in all for the correct services. By default they run as a fault does

For history:
  --clone FOLDER   A git clone with its packages installed, which is only read. Repeat it for more
  --config FILE    One for each --clone, in their order. The default is the clone's lackmus.json, or init's
  --commits N      From HEAD back, along first parents. The default is 20
  --hollow N       Makes tests hollow in at most N commits of each clone, the newest first. The default is all
  --out FOLDER     Keeps the results and each staged commit there. A later run goes on from them`;

function refuse(message: string): never {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

function countIn(option: string, text: string | undefined, least = 1): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  return refuse(`--${option} takes a whole number of at least ${least}.`);
}

function someOf(option: string, text: string | undefined, all: readonly string[]): readonly string[] {
  const some = text?.split(",") ?? all;
  return some.every((each) => all.includes(each))
    ? some
    : refuse(`--${option} takes some of ${all.join(",")}.`);
}

function readCommandLine(): { parts: string[]; settings: Settings } {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      seeds: text,
      "first-seed": text,
      steps: text,
      only: text,
      cap: text,
      "real-wallet": flag,
      verbose: flag,
      jobs: text,
      contenders: text,
      measures: text,
      seconds: text,
      shared: text,
      without: text,
      "no-shrink": flag,
      replays: text,
      baseline: flag,
      "alarm-steps": text,
      clone: { ...text, multiple: true },
      config: { ...text, multiple: true },
      commits: text,
      hollow: text,
      out: text,
    },
  });
  for (const part of positionals) if (!Object.hasOwn(PARTS, part)) refuse(`There is no part "${part}".`);
  const { clone: clones = [], config: configs = [] } = values;
  if (positionals.includes("history") && clones.length === 0) refuse("The part history needs --clone.");
  for (const clone of clones)
    if (!existsSync(join(clone, ".git"))) refuse(`${clone} is not the top of a git clone.`);
  if (configs.length > 0 && configs.length !== clones.length)
    refuse("Give one --config for each --clone, or none.");
  return {
    parts:
      positionals.length > 0 ? positionals : Object.keys(PARTS).filter((part) => !ON_REQUEST.includes(part)),
    settings: {
      seeds: countIn("seeds", values.seeds),
      firstSeed: countIn("first-seed", values["first-seed"]) ?? 1,
      steps: countIn("steps", values.steps),
      only: new RegExp(values.only ?? ""),
      capMs: 1000 * (countIn("cap", values.cap) ?? 30),
      realWallet: values["real-wallet"] ?? false,
      verbose: values.verbose ?? false,
      jobs: countIn("jobs", values.jobs) ?? 1,
      contenders: someOf("contenders", values.contenders, Object.keys(CONTENDERS)),
      measures: someOf("measures", values.measures, MEASURES),
      seconds: countIn("seconds", values.seconds),
      shared: values.shared,
      without: values.without?.split(","),
      shrinks: !values["no-shrink"],
      replays: countIn("replays", values.replays, 0) ?? 10,
      baseline: values.baseline ?? false,
      alarmSteps: countIn("alarm-steps", values["alarm-steps"]),
      clones,
      configs,
      commits: countIn("commits", values.commits) ?? 20,
      hollow: countIn("hollow", values.hollow, 0) ?? Number.POSITIVE_INFINITY,
      out: values.out,
    },
  };
}

let commandLine: ReturnType<typeof readCommandLine>;
try {
  commandLine = readCommandLine();
} catch (error) {
  refuse((error as Error).message);
}
// Extra certificates slow every start of Node 20, which would flatter each ratio of two processes.
delete process.env.NODE_EXTRA_CA_CERTS;
const cores = `${availableParallelism()} cores (${cpus()[0]?.model})`;
console.log(`Machine: ${cores}, ${process.platform} ${process.arch}, Node ${process.versions.node}.`);
for (const part of commandLine.parts) {
  console.log(`\n## ${part}\n`);
  const startMs = performance.now();
  await PARTS[part]?.(commandLine.settings);
  console.log(`\nTook ${((performance.now() - startMs) / 1000).toFixed(0)} s.`);
}
