// The rate of `lackmus replay` where it compares the changed rows too, and its memory as the recording grows.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { httpService, postgres } from "../../dist/index.js";
import type { Settings } from "../settings.ts";
import { median, percent, printTable } from "../support/figures.ts";
import { REPOSITORY } from "../support/places.ts";
import { bareLoopMs, type Replayed, RULES, replayed, written } from "./replay.ts";

const EXCHANGES = 100_000;
const ROUNDS = 3;
const command = "node node_modules/.bin/jiti bench/support/order-store.ts";
const migrations = "bench/support/order-store.sql";

export async function measureReplayOfRows({ steps = EXCHANGES }: Settings): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "lackmus-bench-"));
  try {
    const rules = join(folder, "rules.json");
    writeFileSync(rules, JSON.stringify(RULES));
    const flags = ["--start", command, "--migrations", migrations, "--rules", rules];
    const replay = (exchanges: number): Promise<Replayed> =>
      replayed([written(folder, "old", exchanges, rowsOf), ...flags]);
    const few = Math.ceil(steps / 10);
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) {
      const [bareMs, empty, full] = [await bareMsOf(few), await replay(1), await replay(few)];
      rounds.push({ bareMs, replayMs: full.ms - empty.ms, mib: full.mib });
    }
    const [bare, own] = [rounds.map(({ bareMs }) => bareMs), rounds.map(({ replayMs }) => replayMs)].map(
      (times) => Math.round((1000 * few) / median(times)),
    ) as [number, number];
    printTable(["Bare loop, exchanges/s", "Replay, exchanges/s", "Share"], [[bare, own, percent(own, bare)]]);
    printTable(
      ["Exchanges", "Rows compared", "Peak resident memory, MiB"],
      [
        [few, (5 * few) / 4, median(rounds.map(({ mib }) => mib))],
        [steps, (5 * steps) / 4, (await replay(steps)).mib],
      ],
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function rowsOf(id: string): object {
  return {
    orders: { inserted: [{ id, state: "open" }] },
    items: { inserted: [1, 2, 3].map((n) => ({ order_id: id, sku: `sku-${n}`, quantity: n })) },
    audit: { inserted: [{ order_id: id, what: "placed" }] },
  };
}

/** Its database logs nothing. */
async function bareMsOf(exchanges: number): Promise<number> {
  const system = httpService({ command, database: postgres({ migrations }) });
  const api = await system.start({ root: REPOSITORY });
  return bareLoopMs(new URL(api.url).port, exchanges).finally(() => system.stop(api));
}
