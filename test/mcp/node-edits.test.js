// What the tools that change nodes write, and what they refuse.

import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadGraph, openProject } from "../../src/config/project.js";
import { deleteNode, upsertNode } from "../../src/mcp/node-edits.js";
import { needSampleData, SAMPLE_DATA } from "../support/needs.js";
import { nodeFiles, spec } from "../support/nodes.js";
import { project } from "../support/project.js";

const upsert = (user, node) => upsertNode(openProject(user.root), node);
const remove = (user, id) => deleteNode(openProject(user.root), id);
const term = (id) => ({ id, kind: "term", name: id, definition: "It" });
const component = (id, ...dependsOn) => ({ id, kind: "component", name: id, dependsOn });

test.for([
  ["an id that is a path", upsert, term("../../x"), /Use letters, digits/],
  ["an id that is a path", remove, "../lackmus", /No node or criterion/],
  ["an unknown field", upsert, { ...term("t"), defintion: "" }, /Did you mean "definition"/],
  ["a convergence", upsert, { ...term("t"), convergence: "Aligned" }, /is measured/],
  ["another kind", upsert, term("a"), /is a component node/],
  ["a cycle", upsert, component("b", "a"), /Nothing was written.*cycle/],
  ["a criterion's id again", upsert, spec("spec-b", "REQ-1"), /Duplicate id/],
  ["the file name of another node", upsert, term("misnamed"), /needs this file name/],
  ["a node that is referred to", remove, "b", /Dangling reference/],
  ["a criterion", remove, "REQ-1", /Upsert its spec/],
  ["the last match of an entry", remove, "only", /would match nothing/],
  ["a link to the outside", upsert, { ...term("linked"), name: "New" }, /outside the project/],
])("%s is refused, and nothing changes", ([, change, given, cause]) => {
  const outside = project({ "linked.json": term("linked") });
  const user = project({
    ...nodeFiles(spec("spec-a", "REQ-1"), component("a", "b"), component("b")),
    ".spot/misnamed.json": term("other"),
    "more/only.json": term("only"),
    "lackmus.json": { specs: [".spot", "more"] },
  });
  symlinkSync(outside.path("linked.json"), user.path(".spot/linked.json"));
  const before = user.snapshot();
  expect(() => change(user, given)).toThrow(cause);
  expect(user.snapshot()).toEqual(before);
});

test("an update keeps the file's form, drops what is left out, and goes ahead beside an old error", () => {
  const text = (more) => `\ufeff{\r\n\t"id": "t",\r\n\t"kind": "term",\r\n${more}\r\n}\r\n`;
  const user = project({
    ".spot/x.json": text('\t"definition": "It",\r\n\t"name": "Old"'),
    ...nodeFiles(spec("empty")),
  });
  upsert(user, { id: "t", kind: "term", name: "New" });
  expect(user.read(".spot/x.json")).toBe(text('\t"name": "New"'));
  expect(upsert(user, { id: "t", kind: "term", name: "New" }).action).toBe("none");
});

test("a new node goes where specs finds it, or nowhere", () => {
  const withSpecs = (specs) => project({ "lackmus.json": { specs }, "graph/a.json": term("a") });
  expect(upsert(withSpecs(["./graph/*.json"]), term("b")).file).toBe("graph/b.json");
  expect(() => upsert(withSpecs(["graph/a.json"]), term("b"))).toThrow(/lists no folder/);
});

test("each node of a real cdd store can be given back unchanged, and a change keeps that format", (context) => {
  needSampleData(context);
  const user = project();
  cpSync(join(SAMPLE_DATA, "cdd-store", ".spot"), user.path(".spot"), { recursive: true });
  const { nodes } = loadGraph(openProject(user.root));
  const oneOfEachKind = new Map(nodes.map(({ convergence, ...node }) => [node.kind, node]));
  for (const node of oneOfEachKind.values()) expect(upsert(user, node).action).toBe("none");
  const old = oneOfEachKind.get("spec");
  const changed = upsert(user, {
    ...old,
    criteria: [...old.criteria, { given: "a", when: "b", then: "new" }],
  });
  expect(user.read(changed.file)).toMatch(/"Payload"[\s\S]*"Then": "new"/);
  expect(JSON.parse(user.read(upsert(user, term("term-new")).file))).toHaveProperty("Payload");
});

test("no document is rewritten, and no node is put beside one", () => {
  const user = project({
    "lackmus.json": { specs: ["spend.md"] },
    "spend.md": "# Spend\n\n- **REQ-1**: It is refused.\n",
  });
  const before = user.snapshot();
  const [{ id }] = loadGraph(openProject(user.root)).nodes;
  expect(() => upsert(user, spec(id, "REQ-2"))).toThrow(/written in a document/);
  expect(() => remove(user, id)).toThrow(/written in a document/);
  expect(() => remove(user, "REQ-1")).toThrow(/spend\.md:3: .*written in a document/);
  expect(() => upsert(user, term("new"))).toThrow(/lists no folder/);
  expect(user.snapshot()).toEqual(before);
});
