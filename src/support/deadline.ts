// Bounds how long a promise is awaited.

import { clearTimeout, setTimeout } from "node:timers";

export const TIMED_OUT = Symbol("timed out");

/** The work goes on after a time-out; stopping it is up to the caller. */
export async function within<T>(timeoutMs: number, work: T | PromiseLike<T>): Promise<T | typeof TIMED_OUT> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<typeof TIMED_OUT>((resolve) => {
    timer = setTimeout(resolve, timeoutMs, TIMED_OUT);
  });
  try {
    return await Promise.race([work, expiry]);
  } finally {
    clearTimeout(timer);
  }
}

/** As `Promise.all`, but a failure waits until none of the work is still under way. */
export async function allEnded(work: Promise<unknown>[]): Promise<void> {
  for (const ending of await Promise.allSettled(work)) if (ending.status === "rejected") throw ending.reason;
}
