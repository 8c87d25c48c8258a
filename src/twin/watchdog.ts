// Breaks an endless loop in a system that runs inside the twin's process. No timer fires while a loop spins,
// but another thread can have V8 drop the running code; the step's own timer then reports the hang.

import { Session } from "node:inspector";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";

/** Without this, Node aborts when the dropped code was a timer's callback. */
export const WATCHDOG_FLAG = "--no-force-async-hooks-checks";

const POLL_MS = 100;
/** Counted in polls, not by the clock, so that a machine which was paused gives the timer its turn first. */
const GRACE_POLLS = 5;

/** Returns a function that sets the time limit of the call that begins, or with nothing, ends it. */
export function startWatchdog(): (timeoutMs?: number) => void {
  const deadline = new BigInt64Array(new SharedArrayBuffer(8));
  const worker = new Worker(new URL(import.meta.url), { workerData: deadline, execArgv: [] });
  // Dropping a timer's callback stalls all timers until a new one is set. So the thread reports each drop, and
  // during a call it keeps the process alive for that.
  worker.on("message", () => setTimeout(() => worker.unref())).unref();
  return (timeoutMs) => {
    if (timeoutMs === undefined) worker.unref();
    else worker.ref();
    Atomics.store(
      deadline,
      0,
      timeoutMs === undefined ? 0n : process.hrtime.bigint() + BigInt(timeoutMs) * 1_000_000n,
    );
  };
}

function watch(deadline: BigInt64Array): void {
  let overduePolls = 0;
  setInterval(() => {
    const due = Atomics.load(deadline, 0);
    overduePolls = due !== 0n && process.hrtime.bigint() > due ? overduePolls + 1 : 0;
    if (overduePolls <= GRACE_POLLS) return;
    overduePolls = 0;
    const session = new Session();
    session.connectToMainThread();
    session.post("Runtime.terminateExecution", () => {
      session.disconnect();
      parentPort?.postMessage("dropped");
    });
  }, POLL_MS);
}

if (!isMainThread && workerData instanceof BigInt64Array) watch(workerData);
