// The last resort, for when this process dies without cleaning up (SIGKILL, a test runner ending its worker).
// A small shell waits on a pipe from us. When the pipe closes, it runs the last line that it was sent.

import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { shellQuote } from "./text.js";

const SCRIPT = 'while IFS= read -r line; do commands=$line; done; eval "$commands"';

export type Leftover = { group: number; signal: NodeJS.Signals } | { path: string };

const leftovers = new Set<Leftover>();
let shell: ChildProcess | undefined;

/** Returns a function that takes `leftover` off the list again. */
export function cleanUpOnCrash(leftover: Leftover): () => void {
  leftovers.add(leftover);
  sendCommands();
  return () => {
    if (leftovers.delete(leftover)) sendCommands();
  };
}

function sendCommands(): void {
  shell ??= startShell();
  shell.stdin?.write(`${commands()}\n`);
  if (leftovers.size > 0) return;
  shell.stdin?.end();
  shell = undefined;
}

function commands(): string {
  const groups = [...leftovers].filter((leftover) => "group" in leftover);
  // Commands are one line, and half a path must never reach `rm`.
  const paths = [...leftovers].flatMap((leftover) =>
    "path" in leftover && !leftover.path.includes("\n") ? [leftover.path] : [],
  );
  const gentle = groups.filter(({ signal }) => signal !== "SIGKILL");
  return [
    ...groups.map(({ group, signal }) => `kill -s ${signal.slice("SIG".length)} -- -${group}`),
    ...(gentle.length > 0 ? ["sleep 2"] : []),
    ...gentle.map(({ group }) => `kill -s KILL -- -${group}`),
    ...paths.map((path) => `rm -rf -- ${shellQuote(path)}`),
  ].join("; ");
}

function startShell(): ChildProcess {
  const child = spawn("/bin/sh", ["-c", SCRIPT], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without this shell, every ordinary way of ending still cleans up.
  child.on("error", () => {}).unref();
  (child.stdin as Socket).on("error", () => {}).unref();
  return child;
}
