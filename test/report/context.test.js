// The graph as Markdown.

import { expect, test } from "vitest";
import { loadGraph, openProject } from "../../src/config/project.js";
import { contextOf } from "../../src/report/context/context.js";
import { oneLine } from "../../src/support/text.js";
import { HOSTILE, parsedMarkdown } from "../support/ci.js";
import { graphOf, nodeFiles, ONE_OF_EACH_KIND, spec } from "../support/nodes.js";
import { project } from "../support/project.js";

const markdownOf = (...args) => contextOf(...args).parts.join("\n\n");
const stringsIn = (value) =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
const PROSE =
  /^(title|intent|given|when|then|name|statement|mitigation|description|definition|synonyms|context|choice|consequences|rationale|source|mediaType|takeaways|purpose|endpoint|resource|provider|size|prefix)$/;

/** One node of each kind, with `textFor` in each field that takes free text. */
function everyKind(textFor) {
  let fields = 0;
  const fill = (field, value) => {
    if (!PROSE.test(field)) return value;
    return Array.isArray(value) ? [textFor(fields++)] : textFor(fields++);
  };
  return JSON.parse(JSON.stringify(ONE_OF_EACH_KIND), fill);
}

test("every field of every kind is there, and no stored convergence", () => {
  const nodes = everyKind((index) => `text ${index}.`);
  const markdown = markdownOf(graphOf(...nodes.map((node) => ({ ...node, convergence: "Aligned" }))));
  const shown = parsedMarkdown(markdown).texts.join("\n");
  expect(
    nodes.flatMap(({ kind, ...fields }) => stringsIn(fields)).filter((text) => !shown.includes(text)),
  ).toEqual([]);
  expect(markdown.match(/^## /gm)).toHaveLength(11);
  expect(markdown).not.toMatch(/Aligned|convergence/i);
});

test.for(HOSTILE)("%j stays text in every field", (text) => {
  const parsed = (each) => parsedMarkdown(markdownOf(graphOf(...everyKind(() => each))));
  const [plain, hostile] = [parsed(text.includes("\n") ? "QQ\nQQ" : "Q"), parsed(text)];
  expect(hostile.types).toEqual(plain.types);
  const shown = ({ texts }) => oneLine(texts.join(" "));
  expect(shown(hostile)).toBe(shown(plain).replace(/QQ QQ|\bQ\b(?!-)/g, () => oneLine(text)));
});

const GRAPH = graphOf(
  { ...spec("spec-a", "A-1", "A-2"), intent: "Keep a Credit balance" },
  spec("spec-b", "B-1"),
  { id: "A-1", kind: "test", specRef: "spec-a", name: "Repeats its criterion", derived: true },
  { id: "risk-a", kind: "risk", statement: "A-2 may be slow.", likelihood: "Low", impact: "Low" },
  { id: "term-credit", kind: "term", name: "Funds", synonyms: ["credit"] },
  { id: "term-debit", kind: "term", name: "Bal" },
  ...["x", "y", "z"].map((id, index) => ({ id, kind: "component", name: id, dependsOn: ["yzx"[index]] })),
  { id: "w", kind: "component", name: "w", dependsOn: ["x"] },
);

test.for([
  [["A-1"], undefined, "spec-a risk-a term-credit"],
  [["A-1"], 0, "spec-a"],
  [["spec-b", "w"], 1, "spec-b x w"],
  [["x"], 1, "x y z w"],
  [["w"], 1e9, "x y z w"],
])("around %j at depth %s lie %s", ([ids, depth, expected]) => {
  expect(contextOf(GRAPH, ids, depth).ids.join(" ")).toBe(expected);
});

test("at depth 0 a criterion stands alone, and else among its spec's", () => {
  expect([0, 1].map((depth) => markdownOf(GRAPH, ["A-1"], depth).includes("- `A-2`"))).toEqual([false, true]);
});

test("the command suggests an id, and replaces its own file and no other", async () => {
  const user = project({
    ...nodeFiles(spec("spec-a", "REQ-1")),
    "README.md": "# Mine",
    "a.md": "# Lackmus context\nold",
  });
  const [unknown, slip, written] = await Promise.all([
    user.json("export-context", "REQ-2"),
    user.lackmus("export-context", "--out", "README.md"),
    user.json("export-context", "REQ-1", "--out", "a.md"),
  ]);
  expect(unknown).toMatchObject({
    code: 2,
    verdict: "unknown",
    stderr: expect.stringContaining('Did you mean "REQ-1"?'),
  });
  expect([slip.code, user.read("README.md")]).toEqual([2, "# Mine"]);
  expect(written).toMatchObject({ code: 0, ids: ["spec-a"], markdown: user.read("a.md") });
  expect(written.markdown).toContain("- `REQ-1`: given a state, when a thing happens, then a result");
});

test("a document's criterion has its text and its file, and an id that two files declare needs its scope", () => {
  const { root } = project({
    "lackmus.json": { specs: ["specs/*/spec.md"] },
    "specs/albums/spec.md": "# Albums\n\n- **FR-001**: Albums are\n  sorted by date.\n",
    "specs/photos/spec.md": "# Photos\n\n- **FR-001**: Photos are tiles.\n",
  });
  const graph = loadGraph(openProject(root));
  expect(() => contextOf(graph, ["FR-001"])).toThrow(/several files.*albums\.FR-001, photos\.FR-001/s);
  const markdown = markdownOf(graph, ["albums.FR-001"]);
  expect(markdown).toMatch(/specs\/albums\/spec\.md:1.*`albums\.FR-001`: Albums are sorted by date\./s);
  expect(markdown).not.toContain("tiles");
});

test("it says so if a document yields nothing, since the graph is then not whole", () => {
  const user = project({
    "lackmus.json": { specs: ["*.md"] },
    "a.md": "- **REQ-1**: It is refused.\n",
  });
  const exported = () => markdownOf(loadGraph(openProject(user.root)));
  expect(exported()).not.toContain("error");
  user.write({ "b.md": "REQ-2 says that it is logged.\n" });
  expect(exported()).toContain("The graph has 1 error");
});
