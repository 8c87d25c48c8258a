// All strategies, in the order of their first turns.

import { extend, splice, vary } from "./from-corpus.js";
import { largeState } from "./large-state.js";
import { mixed, streak } from "./novel.js";
import type { Strategy } from "./plan.js";
import { aroundThreshold, fewValues, swarm, unaimed } from "./random.js";

export const STRATEGIES: Strategy[] = [
  { name: "mixed", shares: { plain: 1.5, rich: 2.5 }, begin: mixed },
  { name: "few values", shares: { plain: 2, rich: 1.3 }, begin: fewValues },
  { name: "large state", shares: { plain: 3, rich: 0.5 }, begin: largeState },
  { name: "threshold", shares: { plain: 1.5, rich: 0.2 }, begin: aroundThreshold },
  { name: "streak", shares: { plain: 0.7, rich: 3.5 }, begin: streak },
  { name: "swarm", shares: { plain: 0.8, rich: 0.4 }, begin: swarm },
  { name: "unaimed", shares: { plain: 0.6, rich: 0.3 }, begin: unaimed },
  { name: "extend", shares: { plain: 0.5, rich: 0.5 }, begin: extend },
  { name: "splice", shares: { plain: 0.3, rich: 0.3 }, begin: splice },
  { name: "vary", shares: { plain: 0.6, rich: 0.6 }, begin: vary },
];
