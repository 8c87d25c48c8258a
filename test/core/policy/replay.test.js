import { expect, test } from "vitest";
import { faultsOf } from "../../../src/core/policy/check.js";
import { faultsOfReplay, outcomeOfRoute } from "../../../src/core/policy/replay.js";

const replay = (more) => ({ differing: 0, fields: { compared: 1 }, staleDeltas: [], problems: [], ...more });

test.each([
  [{}, [], []],
  [{ differing: 1 }, ["divergence"], ["divergence"]],
  [{ staleDeltas: [{}] }, ["delta-did-not-happen"], []],
  [{ problems: [{}] }, ["not-all-judged"], ["not-all-judged"]],
  [{ fields: { compared: 0 } }, ["nothing-compared"], ["nothing-compared"]],
])("a replay with %j has the faults %j, and by borrowed rules %j", (more, own, borrowed) => {
  expect(faultsOfReplay(replay(more))).toEqual(own);
  const observed = { kind: "parity", replay: replay(more), borrowsRules: true };
  expect(faultsOf({ observed, evidence: [] })).toEqual(borrowed);
});

test.each([
  [{}, {}, "passed"],
  [{}, { differing: 1 }, "passed"],
  [{ differsAt: "$" }, { problems: [{}] }, "failed"],
  [{}, { problems: [{}] }, "unreached"],
  [{ exchanges: 0 }, {}, "unreached"],
  [{ compared: 0 }, {}, "unreached"],
])("a route with %j in a replay with %j is %s", (route, whole, outcome) => {
  expect(outcomeOfRoute({ exchanges: 1, compared: 1, ...route }, replay(whole))).toBe(outcome);
});
