import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { worstOf } from "../../../src/core/results/verdict.js";
import { judgeGraph } from "../../../src/gate/judgement/judgement.js";
import { graphOf, ONE_OF_EACH_KIND, spec } from "../../support/nodes.js";
import { OBSERVED } from "../observed.js";
import { check, item, outcome, two, unprovenOf } from "./runs.js";

describe("convergence", () => {
  test.each([
    [
      "both pass",
      [item("passed", ["A", "B"])],
      { verdict: "green", s: "Aligned", A: "Aligned", B: "Aligned" },
    ],
    [
      "one has no evidence",
      [item("passed", ["A"])],
      { verdict: "red", s: "Pending", A: "Aligned", B: "Pending" },
    ],
    [
      "one is skipped",
      [item("passed", ["A"]), item("skipped", ["B"])],
      { verdict: "red", s: "Pending", A: "Aligned", B: "Pending" },
    ],
    [
      "one of its two tests is skipped",
      [item("passed", ["A", "B"]), item("skipped", ["B"])],
      { verdict: "red", s: "Pending", A: "Aligned", B: "Pending" },
    ],
    [
      "a twin never reached one",
      [item("passed", ["A", "B"]), item("unreached", ["B"])],
      { verdict: "red", s: "Pending", A: "Aligned", B: "Pending" },
    ],
    [
      "one fails",
      [item("passed", ["A", "B"]), item("failed", ["B"])],
      { verdict: "red", s: "Diverged", A: "Pending", B: "Diverged" },
    ],
    [
      "an unmarked test fails",
      [item("passed", ["A", "B"]), item("failed")],
      { verdict: "red", s: "Pending", A: "Pending", B: "Pending" },
    ],
    [
      "an unmarked test is skipped",
      [item("passed", ["A", "B"]), item("skipped")],
      { verdict: "green", s: "Aligned", A: "Aligned", B: "Aligned" },
    ],
    [
      "only the spec is marked",
      [item("passed", ["s"])],
      { verdict: "red", s: "Pending", A: "Pending", B: "Pending" },
    ],
    [
      "bare ids count if they exist",
      [item("passed", [], { mentions: ["A", "B", "1-2"] })],
      { verdict: "green", s: "Aligned", A: "Aligned", B: "Aligned" },
    ],
    [
      "a marker names nothing",
      [item("passed", ["A", "B", "X"])],
      { verdict: "red", s: "Aligned", A: "Aligned", B: "Aligned", X: "Orphaned" },
    ],
  ])("%s", (_, evidence, expected) => {
    expect(outcome(two, [check("green", ...evidence)])).toEqual(expected);
  });

  test("[spot: LM-JUDGE-STORED] a stored value is never an input", () => {
    const stored = { id: "A", kind: "test", specRef: "s", name: "n", derived: true };
    const noted = (convergence) => graphOf({ ...spec("s", "A"), convergence }, { ...stored, convergence });
    expect(outcome(noted("Aligned"), [check("green", item("passed"))]).A).toBe("Pending");
    expect(outcome(noted("Diverged"), [check("green", item("passed", ["A"]))]).verdict).toBe("green");
  });

  test("a derived test node whose criterion is gone is Orphaned, even with a passing test", () => {
    const graph = graphOf(spec("s", "A"), {
      id: "OLD",
      kind: "test",
      specRef: "s",
      name: "n",
      derived: true,
    });
    expect(outcome(graph, [check("green", item("passed", ["A", "OLD"]))])).toMatchObject({
      verdict: "red",
      OLD: "Orphaned",
    });
  });

  test("kinds that nothing measures have none", () => {
    const { nodes, verdict } = judgeGraph(graphOf(...ONE_OF_EACH_KIND), [
      check("green", item("passed", ["REQ-1"])),
    ]);
    expect(verdict).toBe("green");
    expect(nodes.filter(({ convergence }) => convergence !== null).map(({ kind }) => kind)).toEqual([
      "spec",
      "test",
      "invariant",
    ]);
  });

  test("an invariant without a rule needs evidence", () => {
    const graph = graphOf(spec("s", "A"), { id: "inv", kind: "invariant", description: "true" });
    expect(outcome(graph, [check("green", item("passed", ["A"]))])).toMatchObject({
      verdict: "red",
      inv: "Pending",
    });
    expect(outcome(graph, [check("green", item("passed", ["A", "inv"]))])).toMatchObject({
      verdict: "green",
      inv: "Aligned",
    });
  });

  test("a broken rule leaves the other rules Pending", () => {
    const ruled = (id, rule) => ({ id, kind: "invariant", description: "d", rule });
    const broken = ruled("broken", { type: "IdPrefix", kind: "spec", prefix: "spec-" });
    const graph = graphOf(spec("s", "A"), broken, ruled("kept", "SpecsNeedTests"));
    expect(outcome(graph, [check("green", item("passed", ["A"]))])).toMatchObject({
      broken: "Diverged",
      kept: "Pending",
    });
  });

  test("test nodes are derived before the rules are checked, and a broken rule is Diverged", () => {
    const ruled = (rule) => graphOf(spec("s", "A"), { id: "inv", kind: "invariant", description: "d", rule });
    const checks = [check("green", item("passed", ["A"]))];
    expect(outcome(ruled("SpecsNeedTests"), checks).verdict).toBe("green");
    expect(outcome(ruled({ type: "IdPrefix", kind: "spec", prefix: "spec-" }), checks)).toMatchObject({
      verdict: "red",
      inv: "Diverged",
      A: "Pending",
    });
  });
});

describe("the verdict", () => {
  test("[spot: LM-JUDGE-UNKNOWN] a check that could not run makes it unknown, though criteria lack evidence", () => {
    expect(outcome(two, [check("unknown")]).verdict).toBe("unknown");
  });

  test("[spot: LM-JUDGE-ORDER] red comes before unknown, and needs-person before both", () => {
    expect(outcome(two, [check("unknown"), check("red")]).verdict).toBe("red");
    expect(worstOf(["green", "unknown", "needs-person", "red"])).toBe("needs-person");
    expect(worstOf([])).toBe("unknown");
  });

  test("a warning about the graph changes nothing, and an error makes even an unknown run red", () => {
    const finding = (severity) => ({ ...two, findings: [{ severity, id: "s" }] });
    expect(outcome(finding("warning"), [check("green", item("passed", ["A", "B"]))]).verdict).toBe("green");
    expect(outcome(finding("error"), [check("unknown")]).verdict).toBe("red");
  });

  test.each([
    ["an orphan", [check("unknown", item("passed", ["X"]))]],
    ["a failure", [check("unknown", item("failed"))]],
  ])("%s makes it red, though a check could not run", (_, checks) => {
    expect(outcome(two, checks).verdict).toBe("red");
  });

  test("a run whose only evidence was skipped is red, even with no criteria", () => {
    expect(outcome(graphOf(), [check("green", item("skipped"))]).verdict).toBe("red");
  });

  test("a Diverged criterion is red, even if it is not required", () => {
    const checks = [check("green", item("passed", ["A", "B"]))];
    expect(outcome(two, checks, new Set(["A"]), { reworded: new Set(["B"]) }).verdict).toBe("red");
  });

  test("with no spec, a twin alone can be green, and commands alone cannot", () => {
    expect(outcome(graphOf(), [check("green", item("passed", ["REQ-1"], { source: "twin" }))])).toEqual({
      verdict: "green",
    });
    expect(outcome(graphOf(), [check("green")]).verdict).toBe("red");
    expect(outcome(graphOf(), []).verdict).toBe("red");
  });

  test("narrowing the criteria excuses missing evidence, and no failure", () => {
    const onlyA = new Set(["A"]);
    expect(outcome(two, [check("green", item("passed", ["A"]))], onlyA)).toMatchObject({
      verdict: "green",
      B: "Pending",
    });
    expect(outcome(two, [check("red", item("passed", ["A"]), item("failed", ["B"]))], onlyA).verdict).toBe(
      "red",
    );
  });
});

describe("proofs", () => {
  const theorem = (ending, claims, more) => item(ending, claims, { source: "proof", name: "safe", ...more });
  const lean = (verdict, ...evidence) => ({ ...check(verdict, ...evidence), name: "proofs", kind: "lean" });
  const ratchet = { ...check("green"), name: "coverage", kind: "ratchet" };
  const nodeA = (...checks) => judgeGraph(two, checks).nodes.find(({ id }) => id === "A");

  test("theorems alone can align every criterion, and one that names an unknown id is Orphaned", () => {
    expect(outcome(two, [lean("green", theorem("passed", ["A", "B"]))]).verdict).toBe("green");
    expect(outcome(two, [lean("green", theorem("passed", ["A", "B", "X"]))])).toMatchObject({
      verdict: "red",
      X: "Orphaned",
    });
  });

  test("with no spec, a proof alone is green whatever ids it names, and a ratchet alone is red", () => {
    expect(outcome(graphOf(), [lean("green", theorem("passed", ["A"])), ratchet])).toEqual({
      verdict: "green",
    });
    expect(judgeGraph(graphOf(), [ratchet])).toMatchObject({
      verdict: "red",
      summary: "no criteria; no test, twin, replay or proof ran",
    });
  });

  test("a passing test does not make up for a theorem that failed or was not checked", () => {
    const tests = check("green", item("passed", ["A", "B"]));
    expect(nodeA(tests, lean("red", theorem("failed", ["A"], { message: "It uses sorry." })))).toMatchObject({
      convergence: "Diverged",
      reason: 'The theorem "safe" failed: It uses sorry.',
      next: expect.stringContaining("Finish the proof"),
    });
    for (const ending of ["unreached", "skipped"]) {
      expect(nodeA(tests, lean("green", theorem(ending, ["A"], { message: "No Lean." })))).toMatchObject({
        convergence: "Pending",
        reason: expect.stringContaining("No Lean."),
        next: 'Mend the check "proofs".',
      });
    }
  });
});

describe("the guard's objections", () => {
  const passing = [check("green", item("passed", ["A", "B"]))];

  test.each([
    [{ alarms: 1 }, { verdict: "needs-person", A: "Aligned", B: "Aligned" }],
    [{ reworded: new Set(["B"]) }, { verdict: "red", s: "Diverged", A: "Aligned", B: "Diverged" }],
    [{ unproven: unprovenOf("B") }, { verdict: "needs-person", s: "Pending", A: "Aligned", B: "Pending" }],
  ])("%o keeps a run that passed from green", (objections, expected) => {
    expect(outcome(two, passing, undefined, objections)).toMatchObject(expected);
  });

  test("an alarm comes before red and unknown", () => {
    for (const verdict of ["red", "unknown"])
      expect(judgeGraph(two, [check(verdict)], undefined, { alarms: 1 }).verdict).toBe("needs-person");
  });
});

describe("on generated runs", () => {
  const IDS = ["A", "B", "inv-domain"];
  const mostly = (usual, ...others) =>
    fc.oneof({ arbitrary: fc.constant(usual), weight: 8 }, fc.constantFrom(...others));
  const evidence = fc
    .tuple(mostly("passed", "failed", "skipped", "unreached"), fc.subarray(IDS), mostly([], ["ghost"]))
    .map(([ending, ids, ghosts]) => item(ending, [...ids, ...ghosts]));
  const checks = fc.array(
    fc
      .tuple(mostly("green", "red", "unknown", "needs-person"), fc.array(evidence, { maxLength: 4 }))
      .map(([verdict, items]) => check(verdict, ...items)),
    { maxLength: 3 },
  );
  const runs = fc.record({
    checks,
    isBroken: mostly(false, true),
    required: fc.option(fc.subarray(IDS), { nil: undefined }),
  });

  const judged = ({ checks, isBroken, required }) => {
    const graph = graphOf(
      { ...spec("s", "A", "B"), convergence: "Aligned" },
      { id: "inv-domain", kind: "invariant", description: "d", convergence: "Aligned" },
      { id: "inv-rule", kind: "invariant", description: "d", rule: "SpecsNeedTests" },
      { id: "comp", kind: "component", name: "c", dependsOn: isBroken ? ["gone"] : [] },
    );
    const all = checks.flatMap((each) => each.evidence);
    const outcomes = all.map((each) => each.outcome);
    const runIsGreen =
      outcomes.includes("passed") &&
      !outcomes.includes("failed") &&
      !isBroken &&
      checks.every(({ observed }) => observed === OBSERVED.green);
    return { all, runIsGreen, ...judgeGraph(graph, checks, required && new Set(required)) };
  };

  test("[spot: LM-JUDGE-ALIGNED] no run short of green makes any node Aligned", () => {
    const seen = { green: 0, other: 0 };
    const holds = (run) => {
      const { runIsGreen, nodes, verdict } = judged(run);
      seen[runIsGreen ? "green" : "other"]++;
      if (runIsGreen) return;
      expect(nodes.filter(({ convergence }) => convergence === "Aligned")).toEqual([]);
      expect(verdict).not.toBe("green");
    };
    fc.assert(fc.property(runs, holds), { seed: 20, numRuns: 2000 });
    expect(Math.min(seen.green, seen.other) / (seen.green + seen.other)).toBeGreaterThan(0.15);
  });

  test("[spot: LM-JUDGE-GREEN] green means exactly: a green run, each required criterion passed throughout, and no orphan", () => {
    const holds = (run) => {
      const { all, runIsGreen, verdict } = judged(run);
      const about = (id) => all.filter(({ claims }) => claims.includes(id));
      const isProven = (id) => about(id).length > 0 && about(id).every((each) => each.outcome === "passed");
      expect(verdict === "green").toBe(
        runIsGreen && (run.required ?? IDS).every(isProven) && about("ghost").length === 0,
      );
    };
    fc.assert(fc.property(runs, holds), { seed: 21, numRuns: 2000 });
  });

  test("[spot: LM-JUDGE-REASON] each node that is not Aligned says why, and what to do next", () => {
    const holds = (run) => {
      for (const { convergence, reason, next } of judged(run).nodes) {
        expect(Boolean(reason && next)).toBe(convergence !== null && convergence !== "Aligned");
      }
    };
    fc.assert(fc.property(runs, holds), { seed: 22, numRuns: 300 });
  });
});
