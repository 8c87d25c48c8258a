// Small runs to put before the judge.

import { judgeGraph } from "../../../src/gate/judgement/judgement.js";
import { graphOf, spec } from "../../support/nodes.js";
import { OBSERVED } from "../observed.js";

export const two = graphOf(spec("s", "A", "B"));

export function item(outcome, claims = [], more = {}) {
  return { source: "test", name: "a test", outcome, claims, mentions: [], ...more };
}

export function check(verdict, ...evidence) {
  return { name: "unit", kind: "tests", summary: "", durationMs: 0, observed: OBSERVED[verdict], evidence };
}

/** The verdict, and each node's convergence by its id. */
export function outcomeOf({ verdict, nodes }) {
  return { verdict, ...Object.fromEntries(nodes.map(({ id, convergence }) => [id, convergence])) };
}

export function outcome(...args) {
  return outcomeOf(judgeGraph(...args));
}

export function nodeIn({ nodes }, wanted) {
  return nodes.find(({ id }) => id === wanted);
}

export const unprovenOf = (id) =>
  new Map([
    [id, { reason: "It still passed.", next: "Assert more.", sabotage: { tests: [], unnoticed: [] } }],
  ]);
