// `npm run bench`: runs the parts that are named, or all of them, and prints Markdown.

import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { domains } from "./domains/index.ts";
import { heldOut } from "./held-out/index.ts";
import { measureAlarms } from "./parts/alarms.ts";
import { measureFinding } from "./parts/finding.ts";
import { measureGate } from "./parts/gate.ts";
import { measureGrid } from "./parts/grid.ts";
import { measureGuard } from "./parts/guard.ts";
import { measureMemory } from "./parts/memory.ts";
import { measureOverhead } from "./parts/overhead.ts";
import { measureProofs } from "./parts/proofs.ts";
import { measureProxy } from "./parts/proxy.ts";
import { measureReplay } from "./parts/replay.ts";
import { measureReportPage } from "./parts/report-page.ts";
import { measureReports } from "./parts/reports.ts";
import { measureStart } from "./parts/start.ts";
import { measureValidate } from "./parts/validate.ts";
import { measureWallet } from "./parts/wallet.ts";
import { measureReset } from "./reset.ts";
import type { Settings } from "./settings.ts";

const PARTS: Record<string, (settings: Settings) => Promise<void>> = {
  // First, so that it meets the engine as cold as a user does.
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
  "report-page": measureReportPage,
  grid: (settings) => measureGrid(domains, settings),
};

const USAGE = `Usage: npm run bench -- [part…] [options]

Parts: ${Object.keys(PARTS).join(", ")}. The default is all but grid, which tunes the peer.

  --seeds N        Seeds for each fault; in the parts that time a command, repeats
  --first-seed N   The default is 1
  --steps N        In place of the part's own number of steps
  --only REGEXP    Only these faults; in alarms, only these domains
  --cap SECONDS    Limits a search on the real wallet, and shrinking in memory. The default is 30
  --real-wallet    Adds the real wallet to alarms
  --verbose        Adds a table by fault to finding and held-out`;

function refuse(message: string): never {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

function countIn(option: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  return /^[1-9]\d*$/.test(text) ? Number(text) : refuse(`--${option} takes a whole number of at least 1.`);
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
    },
  });
  for (const part of positionals) if (!Object.hasOwn(PARTS, part)) refuse(`There is no part "${part}".`);
  return {
    parts: positionals.length > 0 ? positionals : Object.keys(PARTS).filter((part) => part !== "grid"),
    settings: {
      seeds: countIn("seeds", values.seeds),
      firstSeed: countIn("first-seed", values["first-seed"]) ?? 1,
      steps: countIn("steps", values.steps),
      only: new RegExp(values.only ?? ""),
      capMs: 1000 * (countIn("cap", values.cap) ?? 30),
      realWallet: values["real-wallet"] ?? false,
      verbose: values.verbose ?? false,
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
