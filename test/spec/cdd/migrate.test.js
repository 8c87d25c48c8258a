import fc from "fast-check";
import { expect, test } from "vitest";
import { applyMigration, planMigration } from "../../../src/spec/cdd/migrate.js";
import { newCddText } from "../../../src/spec/cdd/write.js";
import { deriveTests } from "../../../src/spec/derive.js";
import { cddFiles, cddSpec, entry, graphIn, sampleStore } from "../../support/cdd.js";
import { nodeFiles, spec } from "../../support/nodes.js";
import { callInProcess, project } from "../../support/project.js";

callInProcess();

const plan = (store) => planMigration(store.root, graphIn(store));
const backIn = (store) => {
  const { nodes, files } = graphIn(store);
  return Object.fromEntries(nodes.map((node) => [files.get(node), JSON.parse(newCddText(node, "", "\n"))]));
};
const valuesIn = (store) =>
  Object.fromEntries(Object.keys(store.snapshot()).map((file) => [file, JSON.parse(store.read(file))]));

test("cdd's own store survives a migration that is interrupted, and the way back", async (context) => {
  const store = sampleStore(context);
  const [stored, { nodes }] = [valuesIn(store), graphIn(store)];
  await applyMigration(store.root, plan(store).slice(0, 50));
  expect(graphIn(store).nodes).toMatchObject(nodes);
  expect(deriveTests(graphIn(store))).toEqual([]);
  expect(plan(store)).toHaveLength(57);

  await applyMigration(store.root, plan(store));
  expect(Object.values(valuesIn(store))).toEqual(nodes.map((node) => ({ version: 1, ...node })));
  expect(deriveTests(graphIn(store))).toEqual([]);
  expect(plan(store)).toEqual([]);
  expect(backIn(store)).toEqual(stored);
});

test("any store survives the way there and back", () => {
  const text = fc.string({ unit: "binary", maxLength: 8 });
  const label = text.map((each) => `x${each}`);
  const [list, maybe] = [fc.array(text, { maxLength: 3 }), fc.option(text)];
  const level = fc.constantFrom("Low", "Medium", "High", "Critical");
  const union = (cases, fields) => fc.record({ Case: fc.constantFrom(...cases), Fields: fc.record(fields) });
  const items = {
    Spec: {
      Title: label,
      Intent: text,
      Criteria: fc.array(fc.record({ Given: text, When: text, Then: label })),
    },
    Test: { SpecRef: text, Name: label, Derived: fc.boolean() },
    Risk: { Statement: label, Likelihood: level, Impact: level, Mitigation: maybe },
    Component: { Name: label, DependsOn: list },
    Invariant: {
      Description: label,
      Rule: fc.oneof(
        fc.constantFrom("SpecsNeedTests", "CriticalRisksNeedMitigation", "TermsNeedDefinition"),
        union(["IdPrefix"], { kind: fc.constantFrom("term", "spec"), prefix: label }),
      ),
    },
    Term: {
      Name: label,
      Definition: text,
      Synonyms: list,
      Relations: fc.array(union(["IsA", "PartOf", "RelatesTo"], { Item: text })),
    },
    Decision: { Title: label, Context: text, Choice: label, Consequences: text, Supersedes: maybe },
    Premise: { Statement: label, Rationale: text },
    Knowledge: { Title: label, Source: label, MediaType: text, Takeaways: list },
    Tool: { Name: label, Purpose: text, Endpoint: maybe },
    Infra: { Resource: label, Provider: label, Config: fc.dictionary(text, text) },
  };
  const convergence = fc.constantFrom("Aligned", "Pending", "Diverged", "Orphaned");
  const entries = Object.entries(items).map(([name, fields]) =>
    fc.tuple(fc.record(fields), convergence).map((drawn) => entry(name, `${name}Node`, ...drawn)),
  );
  const store = project();
  fc.assert(
    fc.property(fc.tuple(...entries), (drawn) => {
      const stored = valuesIn(store.write(cddFiles(...drawn)));
      store.write(Object.fromEntries(plan(store).map(({ file, text }) => [file, text])));
      expect(plan(store)).toEqual([]);
      expect(backIn(store)).toEqual(stored);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test.for([
  [(value) => value, "Mine"],
  [(value) => value.Payload.Fields, "Payload.Fields.Mine"],
  [(value) => value.Payload.Fields.Item.Criteria[0], "Payload.Fields.Item.Criteria[0].Mine"],
])("an unknown field stops the migration: %#", ([holderIn, path]) => {
  const value = cddSpec("z", "ok");
  holderIn(value).Mine = null;
  expect(() => plan(project(cddFiles(cddSpec("a", "ok"), value)))).toThrow(`no place for "${path}"`);
});

test("the command writes only with --write, and only cdd's files, in their encoding", async () => {
  const text = JSON.stringify(cddSpec("old", "é"), null, 2).replaceAll("\n", "\r\n");
  const store = project({
    ".spot/old.json": Buffer.from(`\ufeff${text}`, "utf16le"),
    ...nodeFiles(spec("new", "REQ-1")),
  });
  const before = store.snapshot();
  const changes = [{ action: "convert", id: "old", file: ".spot/old.json" }];
  expect(await store.json("migrate")).toMatchObject({ code: 0, version: 1, written: false, changes });
  expect(store.snapshot()).toEqual(before);

  expect(await store.json("migrate", "--write")).toMatchObject({ code: 0, written: true, changes });
  const { ".spot/old.json": converted, ...rest } = store.snapshot();
  expect(Buffer.from(converted, "latin1").toString("utf16le")).toMatch(/^\ufeff\{\r\n {2}"version": 1.*"é"/s);
  expect(rest).toEqual({ ".spot/new.json": before[".spot/new.json"] });
});
