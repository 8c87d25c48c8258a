// Looks at processes that a test caused to be started.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

/** A zombie has ended; only its entry waits for a parent that may never ask. */
export function isRunning(pid) {
  try {
    if (existsSync("/proc/self")) return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
}
