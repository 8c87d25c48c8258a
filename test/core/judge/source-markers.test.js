// Which criterion a marker counts for: by another name, or from a comment in a source file.

import { describe, expect, test } from "vitest";
import { covers } from "../../../src/core/results/evidence.js";
import { judgeGraph } from "../../../src/gate/judgement/judgement.js";
import { graphOf } from "../../support/nodes.js";
import { check, item, nodeIn, outcome, outcomeOf, two } from "./runs.js";

const aliased = {
  ...two,
  aliases: new Map(Object.entries({ first: ["A"], é: ["A"], either: ["A", "B"], B: ["A"] })),
};

describe("other names", () => {
  test.each([
    ["a claim by another name counts", ["first", "B"], [], { verdict: "green", A: "Aligned" }],
    ["so does a mention", ["B"], ["first"], { verdict: "green", A: "Aligned" }],
    ["an id comes before another name", ["B"], [], { verdict: "red", A: "Pending", B: "Aligned" }],
    ["a shared name counts for none", [], ["either"], { verdict: "red", A: "Pending", B: "Pending" }],
    ["claimed, it is Orphaned", ["A", "B", "either"], [], { verdict: "red", either: "Orphaned" }],
    ["mentioned, it does no harm", ["A", "B"], ["either"], { verdict: "green" }],
  ])("%s", (_, claims, mentions, expected) => {
    expect(outcome(aliased, [check("green", item("passed", claims, { mentions }))])).toMatchObject(expected);
  });

  test("a shared name is explained at both ends", () => {
    const judgement = judgeGraph(aliased, [check("green", item("passed", ["either"]))]);
    expect(nodeIn(judgement, "A")).toMatchObject({
      cause: "no-evidence",
      reason: expect.stringContaining("names either, which is the id of several criteria"),
      next: expect.stringContaining("[spot: A]"),
    });
    expect(nodeIn(judgement, "either")).toMatchObject({
      reason: expect.stringContaining("2 nodes share"),
      next: expect.stringContaining("A, B"),
    });
  });

  test.each([
    [["A"], [], true],
    [[], ["first"], true],
    [["B"], ["second"], false],
  ])("the claims %j and mentions %j cover A: %s", (claims, mentions, expected) => {
    expect(covers(item("passed", claims, { mentions }), ["A", "first"])).toBe(expected);
  });

  test("with no spec, the id that a test claims is still Orphaned", () => {
    expect(outcome(graphOf(), [check("green", item("passed", ["A"]))])).toEqual({
      verdict: "red",
      A: "Orphaned",
    });
  });
});

describe("a marker that is tied to no test that ran", () => {
  const untied = (id, more) => ({ id, file: "a.cs", line: 3, reason: "Why.", ...more });
  const skipped = (id) => untied(id, { isSkipped: true });
  const judged = (untiedMarkers, ...evidence) =>
    judgeGraph(aliased, [
      {
        ...check("green", item("passed", ["B"], { named: [] }), ...evidence),
        observed: { kind: "tests", suiteErrors: 0, exitCode: 0, areReportsWhole: true, untiedMarkers },
      },
    ]);
  const byComment = (ending) => item(ending, ["A"], { named: [] });

  test.each([
    ["alone", untied("A"), [], "red", "no-evidence"],
    ["beside a test that passed", untied("A"), [byComment("passed")], "green", undefined],
    ["skipped, alone", skipped("A"), [], "red", "skipped"],
    ["skipped, beside another comment", skipped("A"), [byComment("passed")], "red", "skipped"],
    ["skipped, under another name", skipped("first"), [byComment("passed")], "red", "skipped"],
    ["skipped, beside a failure", skipped("A"), [byComment("failed")], "red", "failed"],
    [
      "skipped, where one test has the id in its name",
      skipped("A"),
      [byComment("passed"), item("passed", ["first"])],
      "green",
      undefined,
    ],
    [
      "skipped, where a name mentions the id",
      skipped("A"),
      [item("passed", [], { mentions: ["A"] })],
      "green",
      undefined,
    ],
  ])("%s", (_, marker, evidence, verdict, cause) => {
    const judgement = judged([marker], ...evidence);
    expect([judgement.verdict, nodeIn(judgement, "A").cause]).toEqual([verdict, cause]);
  });

  test("a skipped one is shown with its place", () => {
    expect(nodeIn(judged([untied("A", { line: 1 }), skipped("A")]), "A")).toMatchObject({
      convergence: "Pending",
      reason: "The marker at a.cs:3 does not count. Why.",
      next: expect.stringContaining("Remove the skip"),
    });
  });

  test("the first three distinct ones explain why there is no evidence", () => {
    const { reason, next } = nodeIn(judged([1, 1, 2, 3, 4].map((line) => untied("A", { line }))), "A");
    expect(reason).toMatch(/^No test.* covers it\. The marker/);
    expect(reason.match(/a\.cs:\d/g)).toEqual(["a.cs:1", "a.cs:2", "a.cs:3"]);
    expect(next).toContain("directly above a test");
  });

  test("a criterion that has evidence is explained by that evidence", () => {
    expect(nodeIn(judged([untied("A")], byComment("failed")), "A").reason).toBe('The test "a test" failed.');
  });

  test("only a skip that was excused is a warning", () => {
    const markers = [skipped("first"), untied("A"), skipped("X")];
    expect(judged(markers, item("passed", ["A"])).findings).toEqual([
      {
        severity: "warning",
        id: "A",
        file: "a.cs",
        line: 3,
        message: 'A marker for "first" does not count. Why.',
        fix: expect.stringContaining("Remove the skip"),
      },
    ]);
  });
});

describe("a marker that is tied to a test", () => {
  const tied = (id, isTrait = false) => ({ id, isTrait, file: "a.cs", line: 3 });
  const judged = (graph, ...markers) =>
    judgeGraph(graph, [check("green", item("passed", ["A", "B"], { markers }))]);

  test("comments with an unknown id give one warning, and the run stays green", () => {
    const judgement = judged(two, tied("X"), tied("X"));
    expect(outcomeOf(judgement).verdict).toBe("green");
    expect(judgement.findings).toEqual([
      {
        severity: "warning",
        id: "X",
        file: "a.cs",
        line: 3,
        message: expect.stringContaining('"X", which the graph lacks'),
        fix: expect.stringContaining("Correct the id"),
      },
    ]);
  });

  test.each([
    ["a known id", two, tied("A")],
    ["another name", aliased, tied("first")],
    ["another name with its accent set apart", aliased, tied("e\u0301")],
    ["a trait, which is judged as a claim", two, tied("X", true)],
    ["a project without specs", graphOf(), tied("X")],
  ])("there is no warning for %s", (_, graph, marker) => {
    expect(judged(graph, marker).findings).toEqual([]);
  });
});
