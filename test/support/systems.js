// Starts systems by hand, and stops them when the test ends.

import { join } from "node:path";
import { afterAll, onTestFinished } from "vitest";
import { shellQuote } from "../../src/support/text.js";
import { FIXTURES } from "./project.js";

export const fixtureCommand = (file) => `node ${shellQuote(join(FIXTURES, file))}`;

export async function started(system, root = FIXTURES) {
  const notes = [];
  const handle = await system.start({ root, note: (text) => notes.push(text) });
  let stopped;
  const stop = () => {
    stopped ??= system.stop(handle);
    return stopped;
  };
  onTestFinished(stop);
  return { handle, notes, stop, reset: () => system.reset(handle) };
}

/** Starts a system when a test first asks, and keeps it for the other tests of the file or suite. */
export function startedOnce(system, prepare = () => {}) {
  let starting;
  afterAll(async () => {
    const running = await starting?.catch(() => undefined);
    if (running) await system.stop(running.handle);
  });
  const start = async () => {
    const handle = await system.start({ root: FIXTURES, note() {} });
    return { handle, reset: () => system.reset(handle) };
  };
  return () => {
    starting ??= start().then(async (running) => {
      await prepare(running.handle);
      return running;
    });
    return starting;
  };
}
