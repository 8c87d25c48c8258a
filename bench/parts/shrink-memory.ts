// The memory of `lackmus replay` while it shrinks, as the recording grows.

import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Running } from "../../dist/systems/process.js";
import type { Settings } from "../settings.ts";
import { printTable } from "../support/figures.ts";
import { node, replayed, TRAFFIC, written } from "./replay.ts";

const EXCHANGES = 1_000_000;
/** Enough for the index, a trial of all the exchanges, and some trials of halves. */
const SHRINK_MS_PER_EXCHANGE = 1;

export async function measureShrinkMemory({ steps = EXCHANGES }: Settings): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "lackmus-bench-"));
  let system: Running | undefined;
  try {
    const port = await new Promise<string>((resolve) => {
      system = node([...TRAFFIC, "serve"], (text) => resolve(/\d+/.exec(text)?.[0] ?? ""));
    });
    const rows = [];
    for (const exchanges of [Math.ceil(steps / 10), steps]) {
      const file = written(folder, "same", exchanges);
      // The worst case: no id says which requests it takes, and it takes half of them.
      const request = { method: "GET", url: `/health?most=${Math.floor(exchanges / 2)}`, headers: {} };
      appendFileSync(file, `${JSON.stringify({ request, response: { status: 200, headers: {} } })}\n`);
      const peak = async (...flags: string[]): Promise<number> =>
        (
          await replayed(
            [file, "--target", `http://127.0.0.1:${port}`, "--reset", "POST /reset", ...flags],
            1,
          )
        ).mib;
      const time = `${Math.ceil((SHRINK_MS_PER_EXCHANGE * exchanges) / 1000)}s`;
      rows.push([exchanges, await peak("--no-shrink"), await peak("--shrink-time", time)]);
    }
    printTable(["Exchanges", "Peak resident memory without shrinking, MiB", "With shrinking"], rows);
  } finally {
    await system?.stop();
    rmSync(folder, { recursive: true });
  }
}
