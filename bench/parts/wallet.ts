// Wall time to the first failure on the real wallet: Lackmus against `fc.commands` with its defaults.

import { conclude } from "../../dist/twin/conclude.js";
import { runDefinition } from "../../dist/twin/run.js";
import { commands } from "../peer/commands.ts";
import { runPeer } from "../peer/run.ts";
import { DEFAULT } from "../peer/tuning.ts";
import { type Settings, seedsOf } from "../settings.ts";
import { alert, geometricMean, median, printTable, sum } from "../support/figures.ts";
import { type Wallet, walletPatches, withPostgres, withWallet } from "../support/real-wallet.ts";
import { whenUp } from "../support/twins.ts";

const SEEDS = 5;
const WARM_UP_MS = 2000;
/** The clients that a fault needs. The peer has only one. */
const RACES: Record<string, number> = { "parallel-spends": 2 };

interface Limits {
  seed: number;
  timeMs: number;
  concurrency?: number;
}

type Contender = (
  wallet: Wallet,
  limits: Limits,
  onFailure: () => void,
) => Promise<{ verdict: string; steps: number; report: string }>;

interface Timing {
  /** The cap, if nothing failed before it. */
  ms: number;
  isCapped: boolean;
  steps: number;
}

interface Timings {
  name: string;
  ours: Timing[];
  peers: Timing[];
}

const lackmus: Contender = async ({ definition, root }, limits, onFailure) => {
  // The peer has no conditions. The part "conditions" measures those.
  const budget = { ...limits, concurrency: limits.concurrency ?? 1, failures: false, shrinkTimeMs: 1 };
  const repeat = (): string => "npm run bench -- wallet";
  return conclude(
    await runDefinition(definition, { root, budget, repeat, onCounterexample: async () => onFailure() }),
  );
};

const peer: Contender = ({ definition, root }, { seed, timeMs }, onFailure) =>
  runPeer(definition, { root, seed, timeMs, engine: commands(DEFAULT), onFailure });

export function measureWallet(settings: Settings): Promise<void> {
  const { capMs: timeMs, only } = settings;
  const seeds = seedsOf(settings, SEEDS);
  return withPostgres(async () => {
    await withWallet(undefined, warmUp);
    const all: Timings[] = [];
    for (const patch of walletPatches().filter(({ name }) => only.test(name))) {
      const timings: Timings = { name: patch.name, ours: [], peers: [] };
      const concurrency = RACES[patch.name];
      await withWallet(patch, async (wallet) => {
        for (const seed of seeds) {
          timings.ours.push(await time(lackmus, wallet, { seed, timeMs, concurrency }));
          if (!concurrency) timings.peers.push(await time(peer, wallet, { seed, timeMs }));
        }
      });
      all.push(timings);
    }
    console.log(`Medians of ${seeds.length} seeds. A run that is capped counts as ${timeMs / 1000} s.\n`);
    printTimings(all);
  });
}

/** The contenders share code, which the first to run would otherwise compile for both. */
async function warmUp(correct: Wallet): Promise<void> {
  for (const contender of [lackmus, peer]) {
    const { isCapped } = await time(contender, correct, { seed: 0, timeMs: WARM_UP_MS });
    if (!isCapped) alert(`${contender.name} failed on the correct wallet.`);
  }
}

async function time(contender: Contender, wallet: Wallet, limits: Limits): Promise<Timing> {
  let upAtMs: number | undefined;
  let ms: number | undefined;
  const definition = whenUp(wallet.definition, () => {
    upAtMs ??= performance.now();
  });
  const { verdict, steps, report } = await contender({ ...wallet, definition }, limits, () => {
    ms ??= performance.now() - (upAtMs as number);
  });
  if (verdict === "unknown") alert(`${contender.name}, seed ${limits.seed}, gave UNKNOWN: ${report}`);
  const failedAfterMs = verdict === "red" ? ms : undefined;
  return { ms: failedAfterMs ?? limits.timeMs, isCapped: failedAfterMs === undefined, steps };
}

function printTimings(all: Timings[]): void {
  const medianMs = (timings: Timing[]): number => median(timings.map(({ ms }) => ms));
  const capped = (timings: Timing[]): number => timings.filter(({ isCapped }) => isCapped).length;
  const ratio = ({ ours, peers }: Timings): number => medianMs(peers) / medianMs(ours);
  const cells = (timings: Timing[]): (string | number)[] => [
    Math.round(medianMs(timings)),
    median(timings.map(({ steps }) => steps)),
    `${capped(timings)}/${timings.length}`,
  ];
  const [shared, races] = [all.filter(({ name }) => !RACES[name]), all.filter(({ name }) => RACES[name])];
  if (shared.length > 0) {
    printTable(
      ["Fault", "Lackmus, ms", "Steps", "Capped", "Default `fc.commands`, ms", "Steps", "Capped", "Ratio"],
      shared.map((each) => [each.name, ...cells(each.ours), ...cells(each.peers), ratio(each).toFixed(1)]),
    );
    const cappedOf = (side: "ours" | "peers"): number => sum(shared.map((each) => capped(each[side])));
    const bound = cappedOf("peers") > 0 && cappedOf("ours") === 0 ? ", so it is a lower bound" : "";
    console.log(`Geometric mean of the ratios: **${geometricMean(shared.map(ratio)).toFixed(1)}**.`);
    console.log(`Capped runs: ${cappedOf("ours")} of Lackmus, ${cappedOf("peers")} of the peer${bound}.\n`);
  }
  if (races.length === 0) return;
  printTable(
    ["Out of the peer's reach", "Lackmus, ms", "Steps", "Capped"],
    races.map(({ name, ours }) => [name, ...cells(ours)]),
  );
}
