import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readCddNode } from "../../../src/spec/cdd/read.js";
import { newCddText } from "../../../src/spec/cdd/write.js";
import { deriveTests, noteConvergence } from "../../../src/spec/derive.js";
import { nodesOf } from "../../../src/spec/graph.js";
import { applyChanges, creation } from "../../../src/spec/node-files.js";
import { nodeSchema } from "../../../src/spec/nodes.js";
import { validate } from "../../../src/spec/validate.js";
import { isLackmusError } from "../../../src/support/errors.js";
import { cddFiles, cddSpec, entry, graphIn, sampleStore } from "../../support/cdd.js";
import { nodeFiles, ONE_OF_EACH_KIND, spec } from "../../support/nodes.js";
import { project } from "../../support/project.js";

const derive = (store) => applyChanges(store.root, deriveTests(graphIn(store)));
const update = (store, id, fields) =>
  applyChanges(store.root, [{ action: "update", id, file: `.spot/${id}.json`, fields }]);

test("cdd's own store is valid, and has nothing to derive", (context) => {
  const graph = graphIn(sampleStore(context));
  expect([graph.nodes.length, nodesOf(graph, "test").length]).toEqual([107, 30]);
  expect(validate(graph)).toEqual([]);
  expect(deriveTests(graph)).toEqual([]);
});

test("its test nodes, deleted and derived anew, come back byte for byte", (context) => {
  const store = sampleStore(context);
  const [before, graph] = [store.snapshot(), graphIn(store)];
  const tests = nodesOf(graph, "test");
  for (const node of tests) rmSync(store.path(graph.files.get(node)));
  const measured = new Map(tests.map(({ id, convergence }) => [id, convergence]));
  applyChanges(store.root, noteConvergence(graphIn(store), measured));
  expect(store.snapshot()).toEqual(before);
});

test("each node that cdd wrote is written the same", (context) => {
  const store = sampleStore(context);
  const graph = graphIn(store);
  const others = graph.nodes.filter(
    (node) => newCddText(node, "", "\n") !== store.read(graph.files.get(node)),
  );
  // These were typed: on one line, or without escapes.
  expect(others.map(({ id }) => id)).toEqual([
    "spec-cockpit-shell",
    "spec-diagram-surface",
    "spec-formal-view",
    "spec-gate-selbst-hart",
  ]);
});

test("a new node of each kind takes the format and the line ends of its store", () => {
  const crlf = JSON.stringify(cddSpec("spec-z", "ok"), null, 2).replaceAll("\n", "\r\n");
  const store = project({ ".spot/spec-z.json": crlf });
  const nodes = [
    { ...spec("spec-a", undefined), intent: "<é😀\"'+&`\\u00e4\n\x1b" },
    ...ONE_OF_EACH_KIND.slice(1),
  ].map((node) => nodeSchema.parse({ ...node, convergence: "Pending" }));
  applyChanges(
    store.root,
    nodes.map((node) => creation(".spot", node)),
  );
  expect(graphIn(store).nodes).toEqual(expect.arrayContaining(nodes));
  for (const text of Object.values(store.snapshot())) expect(text).toMatch(/^\{\r\n {2}"Id": /);
  expect(store.read(".spot/spec-a.json")).toContain(
    String.raw`"\u003C\u00E9\uD83D\uDE00\u0022\u0027\u002B\u0026\u0060\\u00e4\n\u001B"`,
  );
});

test.for([
  [spec("spec-b", "REQ-1"), /no place for "criteria\[0\].id"/],
  [{ id: "c", kind: "component", name: "c", path: "src" }, /no place for "path"/],
  [{ id: "i", kind: "invariant", description: "d" }, /an invariant without a rule/],
  [{ id: "a.b", kind: "tool", name: "n" }, /the id "a.b"/],
])("what cdd could not read is refused before any write: %j", ([node, message]) => {
  const store = project(cddFiles(cddSpec("spec-a", "ok")));
  const before = store.snapshot();
  const changes = [...deriveTests(graphIn(store)), creation(".spot", nodeSchema.parse(node))];
  expect(() => applyChanges(store.root, changes)).toThrow(message);
  expect(store.snapshot()).toEqual(before);
});

test("in a mixed store, a test node follows its spec", () => {
  const store = project({ ...cddFiles(cddSpec("old", "ok")), ...nodeFiles(spec("new", "REQ-1")) });
  derive(store);
  expect(JSON.parse(store.read(".spot/old-test-1.json"))).toEqual(
    entry("old-test-1", "TestNode", { SpecRef: "old", Name: "Spend — when it runs then ok", Derived: true }),
  );
  expect(JSON.parse(store.read(".spot/REQ-1.json"))).toMatchObject({ kind: "test", specRef: "new" });
  expect(deriveTests(graphIn(store))).toEqual([]);
});

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
test.for([
  ["one line", (value) => Buffer.from(`${JSON.stringify(value)}\n`)],
  ["a BOM and tabs", (value) => Buffer.from(`\ufeff${JSON.stringify(value, null, "\t")}`)],
  ["UTF-16 and CRLF", (value) => utf16(JSON.stringify(value, null, 4).replaceAll("\n", "\r\n"))],
])("an update changes only what changed: %s", ([, bytesOf]) => {
  const term = (Synonyms, convergence) => ({
    ...entry(
      "t",
      "TermNode",
      { Name: "Bär", Definition: "d", Synonyms, Relations: [], Mine: 1 },
      convergence,
    ),
    Reviewed: true,
  });
  const store = project({ ".spot/t.json": bytesOf(term(["a"], "Pending")) });
  update(store, "t", { name: "Bär", synonyms: ["a", "b"], convergence: "Aligned" });
  expect(store.snapshot()).toEqual({
    ".spot/t.json": bytesOf(term(["a", "b"], "Aligned")).toString("latin1"),
  });
});

test("an update adds a missing note, and drops no unknown field", () => {
  const { Convergence: _, ...stored } = cddSpec("s", "ok");
  stored.Payload.Fields.Item.Criteria[0].And = "more";
  const store = project(cddFiles(stored));
  update(store, "s", { convergence: "Pending" });
  expect(JSON.parse(store.read(".spot/s.json"))).toEqual({ ...stored, Convergence: "Pending" });
  expect(() => update(store, "s", { criteria: [] })).toThrow(/would drop .*Criteria\[0\].And/);
});

test.for([
  [entry("n", "SpecNod", {}), /:4:5: "Payload.Case" cannot be "SpecNod".*Did you mean "SpecNode"/s],
  [entry("n", "ComponentNode", { Name: "n", Dependson: ["x"] }), /Item.DependsOn" is missing/],
  [
    entry("n", "InvariantNode", { Description: "d", Rule: "Other" }),
    /Rule" cannot be "Other".*SpecsNeedTests/s,
  ],
  [entry("../n", "ToolNode", { Name: "n" }), /:2:3: "Id" cannot be/],
  [{ id: "n", payload: {} }, /"Payload" is missing/],
])("a mistake is named as the file spells it: %j", ([value, message]) => {
  expect(() => graphIn(project({ ".spot/n.json": value }))).toThrow(message);
});

test("a damaged entry gives a valid node or an error of ours", () => {
  const texts = [spec("s", undefined), ...ONE_OF_EACH_KIND.slice(1)].map((node) =>
    newCddText(nodeSchema.parse(node), "", "\n"),
  );
  const slotsIn = (value) =>
    value && typeof value === "object"
      ? Object.keys(value).flatMap((key) => [[value, key], ...slotsIn(value[key])])
      : [];
  const outcomes = new Set();
  const damage = fc.option(fc.jsonValue({ maxDepth: 1 }), { nil: undefined });
  fc.assert(
    fc.property(fc.constantFrom(...texts), fc.nat(), damage, (text, index, other) => {
      const value = JSON.parse(text);
      const slots = slotsIn(value);
      const [parent, key] = slots[index % slots.length];
      parent[key] = other;
      const damaged = JSON.stringify(value);
      try {
        const node = readCddNode({ file: "n.json", text: damaged, value: JSON.parse(damaged) });
        expect(nodeSchema.parse(node)).toEqual(node);
        outcomes.add("read");
      } catch (error) {
        if (!isLackmusError(error)) throw error;
        outcomes.add("refused");
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect(outcomes.size).toBe(2);
});
