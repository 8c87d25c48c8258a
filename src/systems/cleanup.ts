// Releases what a run started, newest first, also when the run is interrupted.

import { within } from "../support/deadline.js";
import { mistake } from "../support/errors.js";
import { releaseTempFiles, SIGNALS } from "../support/temp-file.js";

const RELEASE_TIMEOUT_MS = 10_000;

const held: (() => Promise<void>)[] = [];
let interruption: Promise<void> | undefined;

/** Registers `release` for Ctrl-C, and returns a function that runs it, at most once. */
export function onInterrupt(release: () => unknown): () => Promise<void> {
  let released: Promise<void> | undefined;
  const releaseOnce = (): Promise<void> => {
    released ??= Promise.resolve()
      .then(async () => void (await release()))
      .finally(() => {
        held.splice(held.indexOf(releaseOnce), 1);
        if (held.length === 0 && !interruption) stopListening();
      });
    return released;
  };
  if (held.push(releaseOnce) === 1 && !interruption)
    for (const signal of SIGNALS) process.on(signal, interrupt);
  return releaseOnce;
}

/**
 * Call this before making what `onInterrupt` will release, with no `await` between the two.
 * While nothing listens, a signal ends this process at once, and what was just made would stay.
 */
export function deferSignals(): void {
  queueMicrotask(onInterrupt(() => {}));
}

/**
 * What happens during an interruption is no finding: a service that we kill looks like one that crashed.
 * This waits for the process to end, and throws only if the host program chose to live on.
 */
export async function haltIfInterrupted(): Promise<void> {
  if (!interruption) return;
  await interruption;
  throw mistake("The run was interrupted.", "Run it again.");
}

function interrupt(signal: NodeJS.Signals): void {
  interruption ??= releaseAll().then(() => {
    stopListening();
    releaseTempFiles();
    interruption = undefined;
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  });
}

async function releaseAll(): Promise<void> {
  const tried = new Set<unknown>();
  for (let release = held.at(-1); release; release = held.findLast((next) => !tried.has(next))) {
    tried.add(release);
    await within(RELEASE_TIMEOUT_MS, release()).catch(() => {});
  }
}

function stopListening(): void {
  for (const signal of SIGNALS) process.off(signal, interrupt);
}
