// Runs steps that are written by hand, for tests that must not depend on what a seed generates.

import { Coverage } from "../../src/twin/coverage.js";
import { definitionOf } from "../../src/twin/definition.js";
import { Driver } from "../../src/twin/driver.js";
import { rerun } from "../../src/twin/replay.js";
import { FIXTURES } from "./project.js";

let groups = 0;

export const step = (operation, args = {}, ...makes) => ({ operation, args, makes });

/** One client for each step, or for each array of steps. */
export function together(...clients) {
  const group = ++groups;
  return clients.flatMap((steps, index) =>
    [steps].flat().map(({ lag, ...each }) => ({ ...each, overlap: { group, client: index + 1, lag } })),
  );
}

export async function withDriver(twin, use) {
  const definition = definitionOf(twin);
  const context = { root: FIXTURES, note: () => {} };
  const driver = new Driver(definition.system, context, definition.stepTimeoutMs ?? 60_000);
  const coverage = new Coverage(definition);
  await driver.start();
  const play = async (...units) => {
    const trace = await rerun({ definition, driver }, units.flat(), { coverage });
    const ending = trace.failure?.kind ?? (trace.undecided ? "undecided" : "passed");
    return { ...trace, ending, tally: coverage.tally };
  };
  return use({ definition, driver, coverage, play }).finally(() => driver.stop());
}

/** The trace, with the tally and an `ending`: "passed", "undecided", or the kind of failure. */
export const replay = (twin, ...units) => withDriver(twin, ({ play }) => play(...units));
