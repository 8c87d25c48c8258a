// Starts systems by hand, and stops them when the test ends.

import { join } from "node:path";
import { onTestFinished } from "vitest";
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
