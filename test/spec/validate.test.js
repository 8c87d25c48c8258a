import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findCycles } from "../../src/spec/cycles.js";
import { validate } from "../../src/spec/validate.js";
import { graphOf, ONE_OF_EACH_KIND, spec } from "../support/nodes.js";

const findings = (...nodes) =>
  validate(graphOf(...nodes)).map(({ severity, id, message }) => `${severity} ${id}: ${message}`);
const component = (id, ...dependsOn) => ({ id, kind: "component", name: id, dependsOn });
const term = (id, relations = {}, more = {}) => ({
  id,
  kind: "term",
  name: id,
  definition: "defined",
  relations: Object.entries(relations).map(([type, target]) => ({ type, target })),
  ...more,
});
const invariant = (rule) => ({ id: "inv", kind: "invariant", description: "A rule", rule });
const risk = (more) => ({
  id: "risk",
  kind: "risk",
  statement: "s",
  likelihood: "Low",
  impact: "Critical",
  ...more,
});
const testNode = (id, specRef, derived = false) => ({ id, kind: "test", specRef, name: "n", derived });

test("a graph with all eleven kinds has no findings", () => {
  expect(new Set(ONE_OF_EACH_KIND.map(({ kind }) => kind)).size).toBe(11);
  expect(findings(...ONE_OF_EACH_KIND)).toEqual([]);
});

describe("errors", () => {
  test.each([
    ["a test's spec", [testNode("t", "gone")], /^error t: Dangling .*"specRef"/],
    ["a test's spec of another kind", [testNode("t", "c"), component("c")], /^error t: .* is a component/],
    ["a dependency", [component("c", "gone")], /^error c: Dangling .*"dependsOn"/],
    ["a relation", [term("t", { IsA: "gone" })], /^error t: Dangling .*"relations"/],
    [
      "a superseded decision",
      [{ id: "d", kind: "decision", title: "t", choice: "c", supersedes: "gone" }],
      /^error d: Dangling/,
    ],
    ["two nodes with one id", [component("c"), term("c")], /^error c: Duplicate id/],
    ["a criterion id in two specs", [spec("a", "R"), spec("b", "R")], /^error R: Duplicate id/],
    ["a criterion id twice in a spec", [spec("a", "R", "R")], /^error R: Duplicate id/],
    [
      "an explicit id that is a default one",
      [spec("a", "a-test-2", undefined)],
      /^error a-test-2: Duplicate/,
    ],
    ["a criterion with a node's id", [spec("a", "c"), component("c")], /^error c: Duplicate id .* component/],
    [
      "a criterion with the id of another spec's test",
      [spec("a", "R"), spec("b", "S"), testNode("R", "b")],
      /^error R: Duplicate/,
    ],
    ["a spec with no criteria", [spec("a")], /^error a: .* no criteria/],
    ["a component cycle", [component("a", "b"), component("b", "c"), component("c", "a")], /a → b → c → a/],
    ["a component that depends on itself", [component("a", "a")], /components: a → a/],
    [
      "a cycle of is-a and part-of",
      [term("a", { IsA: "b" }), term("b", { PartOf: "a" })],
      /^error a: A cycle among terms/,
    ],
    [
      "specs need tests",
      [invariant("SpecsNeedTests"), spec("a", "R")],
      /^error a: .* no test node, which breaks inv/,
    ],
    [
      "critical risks need a mitigation",
      [invariant("CriticalRisksNeedMitigation"), risk({ mitigation: " " })],
      /^error risk: /,
    ],
    [
      "terms need a definition",
      [invariant("termsNeedDefinition"), term("t", {}, { definition: "" })],
      /^error t: /,
    ],
    [
      "an id prefix, on a test node that is not stored",
      [invariant({ type: "IdPrefix", kind: "test", prefix: "REQ-" }), spec("s", "R")],
      /^error R: .*prefix/,
    ],
    [
      "an id prefix",
      [invariant({ type: "IdPrefix", kind: "term", prefix: "term-" }), term("t"), term("term-u")],
      /^error t: .*prefix/,
    ],
  ])("%s", (_, nodes, expected) => {
    expect(findings(...nodes)).toEqual([expect.stringMatching(expected)]);
  });

  test("a dangling reference suggests the id that is close", () => {
    expect(validate(graphOf(component("api", "ledgr"), component("ledger")))[0].fix).toContain(
      'Did you mean "ledger"?',
    );
  });
});

describe("warnings", () => {
  test.each([
    [
      "a term defined twice",
      [term("a", {}, { name: "Account" }), term("b", {}, { name: " account" })],
      /^warning b: .* twice/,
    ],
    ["a term not defined", [term("a", {}, { definition: undefined })], /^warning a: .* no definition/],
    ["a critical impact with no mitigation", [risk()], /^warning risk: .* no mitigation/],
    [
      "a critical likelihood with no mitigation",
      [risk({ likelihood: "critical", impact: "low" })],
      /^warning risk: /,
    ],
    [
      "a derived test without its criterion",
      [spec("a", "R"), testNode("OLD", "a", true)],
      /^warning OLD: .* Orphaned/,
    ],
  ])("%s", (_, nodes, expected) => {
    expect(findings(...nodes)).toEqual([expect.stringMatching(expected)]);
  });
});

test("a diamond, mutual relates-to, and a lesser risk are fine", () => {
  const diamond = [component("a", "b", "c"), component("b", "d"), component("c", "d"), component("d")];
  const related = [term("x", { RelatesTo: "y" }), term("y", { RelatesTo: "x" })];
  expect(findings(...diamond, ...related, risk({ impact: "High" }))).toEqual([]);
});

describe("findCycles", () => {
  test("finds real cycles, and finds one exactly when a node reaches itself", () => {
    const ids = ["a", "b", "c", "d", "e", "f"];
    const targets = fc.array(fc.subarray(ids, { maxLength: 2 }), { minLength: 6, maxLength: 6 });
    const holds = (lists) => {
      const edges = new Map(ids.map((id, index) => [id, lists[index]]));
      const reaches = (from, to, left) =>
        left > 0 && edges.get(from).some((next) => next === to || reaches(next, to, left - 1));
      const cycles = findCycles(edges);
      expect(cycles.length > 0).toBe(ids.some((id) => reaches(id, id, 6)));
      for (const cycle of cycles) {
        for (const [index, id] of cycle.entries())
          expect(edges.get(id)).toContain(cycle[(index + 1) % cycle.length]);
      }
    };
    fc.assert(fc.property(targets, holds), { seed: 1, numRuns: 500 });
  });

  test("copes with a graph that is 50,000 deep and has exponentially many paths", () => {
    const edges = new Map(Array.from({ length: 50_000 }, (_, n) => [`${n}`, [`${n + 1}`, `${n + 2}`]]));
    expect(findCycles(edges)).toEqual([]);
    expect(findCycles(edges.set("50000", ["0"]))).toHaveLength(1);
  });
});
