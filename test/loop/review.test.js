// How components and theorems bear on a loop's stall, and on its review of new tests.

import { expect, test } from "vitest";
import { judgeGraph } from "../../src/gate/judgement/judgement.js";
import { workspaceOf } from "../../src/guard/base.js";
import { failureDigestOf } from "../../src/loop/progress.js";
import { reviewTests } from "../../src/loop/test-author.js";
import { OBSERVED } from "../core/observed.js";
import { mathProject, SPEC } from "../support/guarded.js";
import { graphOf } from "../support/nodes.js";

const graph = graphOf(SPEC, { id: "api", kind: "component", name: "api" });
const check = (kind, verdict, more) => ({
  name: kind,
  kind,
  observed: OBSERVED[verdict],
  summary: "",
  evidence: [],
  ...more,
});
const ran = (source, outcome, ...claims) => ({
  evidence: [{ source, name: "it", outcome, claims, mentions: [] }],
});
const code = (extra, orphans = []) => {
  const edges = extra.map((name) => ({ package: name, file: "package.json" }));
  const components = [
    { id: "api", package: { name: "api", file: "package.json" }, missing: [], extra: edges },
  ];
  return check("components", "red", {
    observed: { kind: "components", comparison: { components, orphans }, readAll: true },
  });
};
const review = (...checks) =>
  reviewTests(
    { graph, judgement: judgeGraph(graph, checks, new Set(["MUL"])), files: { entries: new Map() } },
    workspaceOf(mathProject().root),
    ["test/mul.test.js"],
  );

test("mending one edge of two is no stall", () => {
  const [two, again, one] = [["a", "b"], ["a", "b"], ["a"]].map((extra) =>
    failureDigestOf(judgeGraph(graph, [code(extra)]), String),
  );
  expect(again).toBe(two);
  expect(one).not.toBe(two);
});

test("the test agent answers for an Orphaned marker, and not for an Orphaned package", () => {
  const failing = (...ids) => check("tests", "red", ran("test", "failed", ...ids));
  expect(review(failing("MUL"), code([], [{ name: "x", file: "x/package.json" }])).remarks).toEqual([]);
  expect(review(failing("MUL", "X")).remarks).toEqual(["A marker names an id that the graph lacks."]);
});

test("a criterion needs no test if its theorem is proved", () => {
  const targetsWith = (outcome) => review(check("lean", "green", ran("proof", outcome, "MUL"))).targets;
  expect(["passed", "failed"].map(targetsWith)).toEqual([[], ["MUL"]]);
});
