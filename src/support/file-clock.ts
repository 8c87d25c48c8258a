// The file system's own clock, which may be coarser than ours or differ from it.

import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Waits for the clock's next step, so that all which was written before is older than the result. */
export async function nextTickIn(tempFolder: string): Promise<number> {
  const path = join(tempFolder, "clock");
  const now = (): number => {
    writeFileSync(path, "tick");
    return statSync(path).ctimeMs;
  };
  const before = now();
  while (now() === before) await sleep(1);
  return statSync(path).ctimeMs;
}
