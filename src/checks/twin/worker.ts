// The process that one twin file runs in. Whatever that file prints, and however it ends, the verdict's
// process is out of its way.

import type { Problem } from "../../support/errors.js";
import { tellParent } from "../../support/parent.js";
import { SystemCrash } from "../../systems/system.js";
import { replyAndExit, serveJob } from "../../systems/worker.js";
import type { Host } from "../../twin/driver.js";
import { startWatchdog } from "../../twin/watchdog.js";
import { runTwinsOfFile, type TwinWatcher } from "./file.js";
import { isOpen, refuseJudgedCode } from "./isolation.js";
import type { StopCommand, TwinJob, TwinUpdate } from "./job.js";

const PROGRESS_EVERY_MS = 100;

const stopped = new Set<StopCommand>();
const send = (update: TwinUpdate): void => tellParent({ update });

function runJob(job: TwinJob): Promise<Problem[]> {
  const onStrayError = catchUncaughtErrors();
  const fileTrust = job.isolation?.fileTrust;
  if (fileTrust)
    refuseJudgedCode(fileTrust, (problem) => replyAndExit({ problems: [{ file: job.file, ...problem }] }));
  const host: Host = {
    isGuarded: job.isolation !== undefined,
    isOpen: fileTrust && isOpen.bind(null, fileTrust),
    watchCall: startWatchdog(),
    onStrayError,
  };
  return runTwinsOfFile(job, host, watch);
}

/** A call of `process.exit` counts as one. Those from loading the file are kept for the first listener. */
function catchUncaughtErrors(): Host["onStrayError"] {
  const whileLoading: unknown[] = [];
  let listener = (error: unknown): void => void whileLoading.push(error);
  const report = (error: unknown): void => listener(error);
  process.on("uncaughtException", report).on("unhandledRejection", report);
  process.exit = (code) => {
    const crash = new SystemCrash(`It called process.exit(${code ?? ""}).`);
    report(crash);
    throw crash;
  };
  return (next) => {
    listener = next;
    whileLoading.splice(0).forEach(report);
  };
}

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
      if (record.counterexample) send({ index, progress: { ...progress, isShrinking: true } });
    },
    shouldStop: () => stopped.has(index) || stopped.has("all"),
  };
}

await serveJob(runJob, (stop: StopCommand) => stopped.add(stop));
