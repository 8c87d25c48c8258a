// The process that one twin file runs in. Whatever that file prints, and however it ends, the verdict's
// process is out of its way.

import { haltIfInterrupted } from "../systems/cleanup.js";
import { confineChildren } from "../systems/sandbox/confine.js";
import { SystemCrash } from "../systems/system.js";
import type { Host } from "../twin/driver.js";
import { startWatchdog } from "../twin/watchdog.js";
import { runTwinsOfFile, type TwinWatcher } from "./twin-file.js";
import { isOpen, refuseJudgedCode } from "./twin-isolation.js";
import type { FromWorker, Stop, TwinJob } from "./twin-job.js";

const PROGRESS_EVERY_MS = 100;

const exit = process.exit.bind(process);
const sendOnChannel = (process.send as NonNullable<typeof process.send>).bind(process);
const send = (message: FromWorker, onSent = (): void => {}): unknown =>
  sendOnChannel(message, undefined, undefined, onSent);
// A service that is imported into this process must not take us for its process manager.
process.send = undefined;

const stopped = new Set<Stop["stop"]>();
const job = await new Promise<TwinJob>((resolve) => {
  process.on("message", (message: TwinJob | Stop) =>
    "stop" in message ? stopped.add(message.stop) : resolve(message),
  );
});
// Listening alone must not keep a process alive whose twin waits for nothing.
process.channel?.unref();

let onStray: ((error: unknown) => void) | undefined;
const strayWhileLoading: unknown[] = [];
const reportStray = (error: unknown): unknown => (onStray ? onStray(error) : strayWhileLoading.push(error));
process.on("uncaughtException", reportStray).on("unhandledRejection", reportStray);
process.exit = (code) => {
  const crash = new SystemCrash(`It called process.exit(${code ?? ""}).`);
  reportStray(crash);
  throw crash;
};

if (job.isolation?.sandbox) confineChildren(job.isolation.sandbox);
if (job.isolation?.fileTrust) {
  refuseJudgedCode(job.isolation.fileTrust, (problem) => {
    send({ problems: [{ file: job.file, ...problem }] });
    return exit(0);
  });
}

const host: Host = {
  isGuarded: job.isolation !== undefined,
  isOpen: job.isolation?.fileTrust && isOpen.bind(null, job.isolation.fileTrust),
  watchCall: startWatchdog(),
  onStrayError(listener) {
    onStray = listener;
    for (const error of strayWhileLoading.splice(0)) listener(error);
  },
};

function watch(index: number, twin: string): TwinWatcher {
  const progress = { twin, runs: 0, steps: 0, isShrinking: false };
  let reportedAt = 0;
  send({ index, progress });
  return {
    onSequence({ steps }, runs) {
      Object.assign(progress, { runs, steps: progress.steps + steps.length });
      if (performance.now() - reportedAt < PROGRESS_EVERY_MS) return;
      reportedAt = performance.now();
      send({ index, progress });
    },
    onRecord(record) {
      send({ index, record });
      if (!record.isComplete) send({ stop: index });
      if (record.counterexample) send({ index, progress: { ...progress, isShrinking: true } });
    },
    shouldStop: () => stopped.has(index) || stopped.has("all"),
  };
}

const problems = await runTwinsOfFile(job, host, watch);
await haltIfInterrupted();
send({ problems }, () => exit(0));
