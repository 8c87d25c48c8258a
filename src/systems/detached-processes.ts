// Ends the processes that a command left outside its process group. They are known by a variable that they
// inherited from it, so this needs /proc, and misses one that cleared its environment.

import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";

/** A process may fork while we look. */
const MAX_ROUNDS = 20;

/** The name of a variable that nothing else has. */
export function newMark(): string {
  return `LACKMUS_RUN_${randomBytes(12).toString("hex")}`;
}

export function killDetached(mark: string): void {
  if (!existsSync("/proc/self/environ")) return;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const ended = readdirSync("/proc").filter((name) => /^\d+$/.test(name) && endIfMarked(name, mark));
    if (ended.length === 0) return;
  }
}

function endIfMarked(pid: string, mark: string): boolean {
  try {
    if (Number(pid) === process.pid || !readFileSync(`/proc/${pid}/environ`).includes(`${mark}=`))
      return false;
    return process.kill(Number(pid), "SIGKILL");
  } catch {
    // It has ended, or is another user's.
    return false;
  }
}
