// Stands in for fast-check while Stryker runs. A mutant that survives pays for every run, and none needs shrinking.

import fc from "fast-check";

const MAX_RUNS = 25;

export default {
  ...fc,
  assert: (property, options) =>
    fc.assert(property, { seed: 1, ...options, numRuns: MAX_RUNS, endOnFailure: true }),
};
