// What the judge tells its reader: why a node is not Aligned, what to do next, and the run in one line.

import { describe, expect, test } from "vitest";
import { judgeGraph } from "../../../src/gate/judgement/judgement.js";
import { graphOf, spec } from "../../support/nodes.js";
import { check, item, nodeIn, two, unprovenOf } from "./runs.js";

const saying = (text) => expect.stringContaining(text);
const about = (outcome, source, more) => item(outcome, ["A"], { source, name: "x", ...more });

describe("a criterion's reason", () => {
  test.each([
    ["failed", "test", undefined, 'The test "x" failed.', "until the test passes"],
    ["failed", "test", "1 is\n  not 2", 'The test "x" failed: 1 is not 2', "until the test passes"],
    ["failed", "twin", undefined, 'The twin "x" failed.', "the counterexample"],
    ["failed", "parity", undefined, 'The replay of "x" failed.', "answer as recorded"],
    ["skipped", "test", undefined, 'The test "x" did not run in the check "unit".', "Remove the skip"],
    ["skipped", "test", "It is a todo.", 'The test "x" does not count. It is a todo.', "Remove the skip"],
    ["unreached", "twin", undefined, 'The twin "x" never reached it.', "more runs"],
    ["unreached", "parity", undefined, 'The replay of "x" never reached it.', "record traffic"],
    ["unreached", "parity", "No route.", 'The replay of "x" never reached it. No route.', "record traffic"],
    ["unreached", "proof", undefined, 'The theorem "x" could not be checked.', 'Mend the check "unit"'],
  ])("%s, from a %s, with the message %j", (outcome, source, message, reason, next) => {
    const judgement = judgeGraph(two, [check("green", about(outcome, source, { message }))]);
    expect(nodeIn(judgement, "A")).toMatchObject({ cause: outcome, reason, next: saying(next) });
  });

  test.each([
    [["passed", "unreached", "skipped", "failed"], "failed"],
    [["passed", "unreached", "skipped"], "skipped"],
    [["passed", "unreached"], "unreached"],
  ])("of %j, the cause is %s", (outcomes, cause) => {
    const evidence = outcomes.map((outcome) => about(outcome, "test"));
    expect(nodeIn(judgeGraph(two, [check("green", ...evidence)]), "A").cause).toBe(cause);
  });

  test("an empty test is no evidence, and does no harm beside another", () => {
    const empty = (name) => about("passed", "test", { name, emptyAt: { file: "a.js", line: 3 } });
    const measured = (...evidence) => nodeIn(judgeGraph(two, [check("green", ...evidence)]), "A");
    expect(measured(empty("x"), empty("y"))).toMatchObject({
      convergence: "Pending",
      cause: "empty-test",
      reason: 'The test "x" at a.js:3 is empty or calls no code, so it is no evidence.',
      next: saying("call the code"),
    });
    expect(measured(empty("x"), about("passed", "test")).convergence).toBe("Aligned");
    expect(measured(about("passed", "test"), empty("x")).convergence).toBe("Aligned");
  });

  test("names the first of several failures, and counts the others", () => {
    const failures = ["x", "y", "z"].map((name) => about("failed", "test", { name }));
    expect(nodeIn(judgeGraph(two, [check("red", ...failures)]), "A").reason).toBe(
      'The test "x" and 2 others failed.',
    );
  });

  test.each([
    ["no-evidence", [check("green", item("passed"))], {}, "No test, twin", "[spot: A]"],
    ["run-not-green", [check("red", about("passed"))], {}, 'but the check "unit" is red', "lackmus gate"],
    ["reworded", [check("green", about("passed"))], { reworded: new Set(["A"]) }, "changed", "approve"],
    [
      "not-proven",
      [check("green", about("passed"))],
      { unproven: unprovenOf("A") },
      "still passed",
      "Assert",
    ],
    ["failed", [check("red", about("failed", "test"))], { unproven: unprovenOf("A") }, "failed", "Fix"],
  ])("with the cause %s", (cause, checks, objections, reason, next) => {
    expect(nodeIn(judgeGraph(two, checks, undefined, objections), "A")).toMatchObject({
      cause,
      reason: saying(reason),
      next: saying(next),
    });
  });
});

describe("the reason of another node", () => {
  const passing = [check("green", item("passed", ["REQ-1"]))];
  const withSpec = (...nodes) => graphOf(spec("s", "REQ-1"), ...nodes);
  const rule = { type: "IdPrefix", kind: "spec", prefix: "spec-" };

  test.each([
    [
      "a spec lists its open criteria",
      graphOf(spec("it", "A", "REQ-1", "B")),
      ["Pending", "criteria-not-aligned", "Not Aligned: A, B.", "each criterion"],
    ],
    [
      "a spec has no criteria",
      withSpec(spec("it")),
      ["Pending", "no-evidence", "no criteria", "Add a criterion"],
    ],
    [
      "a test node is left over",
      withSpec({ id: "it", kind: "test", specRef: "s", name: "n", derived: true }),
      ["Orphaned", "not-in-graph", "No criterion", "Delete .spot/it-1.json"],
    ],
    [
      "a test node was written by hand for no spec",
      withSpec({ id: "it", kind: "test", specRef: "gone", name: "n", derived: false }),
      ["Orphaned", "not-in-graph", "No criterion", "Delete .spot/it-1.json"],
    ],
    [
      "a test node was written by hand for a spec",
      withSpec({ id: "it", kind: "test", specRef: "s", name: "n", derived: false }),
      ["Pending", "no-evidence", "No test", "[spot: it]"],
    ],
    [
      "a rule is broken",
      withSpec({ id: "it", kind: "invariant", description: "d", rule }),
      ["Diverged", "rule-broken", "spec-", ""],
    ],
  ])("%s", (_, graph, [convergence, cause, reason, next]) => {
    expect(nodeIn(judgeGraph(graph, passing), "it")).toMatchObject({
      convergence,
      cause,
      reason: saying(reason),
      next: saying(next),
    });
  });

  test("a misspelt id is shown with the test that names it, and the id that it may mean", () => {
    expect(
      nodeIn(judgeGraph(withSpec(), [check("green", item("passed", ["REQ-2"]))]), "REQ-2"),
    ).toMatchObject({
      kind: "test",
      title: "",
      required: false,
      reason: 'The test "a test" names an id that the graph lacks.',
      next: expect.stringMatching(/^Did you mean "REQ-1"\? Correct the id/),
    });
  });
});

describe("a judged node", () => {
  test("has its title, its file and the evidence that counted, once each", () => {
    const evidence = [item("passed", ["A"], { mentions: ["A"] }), item("passed", [], { name: "unmarked" })];
    const judgement = judgeGraph(two, [check("green", ...evidence)]);
    expect(nodeIn(judgement, "A")).toEqual({
      id: "A",
      grades: ["example"],
      kind: "test",
      title: "given a state, when a thing happens, then a result",
      file: ".spot/s-0.json",
      convergence: "Aligned",
      required: true,
      evidence: [{ check: "unit", source: "test", name: "a test", outcome: "passed" }],
    });
    expect(nodeIn(judgement, "s")).toMatchObject({ title: "Title of s", required: false, evidence: [] });
  });
});

describe("the summary", () => {
  const both = item("passed", ["A", "B"]);
  const named = (name, verdict) => ({ ...check(verdict), name });

  test.each([
    ["2 of 2 criteria Aligned", two, [check("green", both)]],
    ["1 of 2 criteria Aligned", two, [check("green", item("passed", ["A"]))]],
    ["1 of 1 criterion Aligned", graphOf(spec("s", "A")), [check("green", item("passed", ["A"]))]],
    ["2 of 2 criteria Aligned; 2 Orphaned", two, [check("green", both, item("passed", ["X", "Y"]))]],
    ['0 of 2 criteria Aligned; the check "unit" is red', two, [check("green", item("failed", ["A"]))]],
    ["0 of 2 criteria Aligned; no test, twin, replay or proof ran", two, [check("green", item("skipped"))]],
    [
      "0 of 2 criteria Aligned; the graph has errors",
      graphOf(...two.nodes, spec("t")),
      [check("green", both)],
    ],
    ["no criteria; every check passed", graphOf(), [check("green", item("passed"))]],
    ["no criteria; lackmus.json has no checks", graphOf(), []],
    [
      'no criteria; the check "lint" is red, and the check "e2e" is unknown',
      graphOf(),
      [named("lint", "red"), named("build", "green"), named("e2e", "unknown")],
    ],
    ["2 alarms in the protected set; 2 of 2 criteria Aligned", two, [check("green", both)], { alarms: 2 }],
    ["1 of 2 criteria Aligned; 1 not proven", two, [check("green", both)], { unproven: unprovenOf("A") }],
  ])("%s", (summary, graph, checks, objections = {}) => {
    expect(judgeGraph(graph, checks, undefined, objections).summary).toBe(summary);
  });
});
