// A file that "specs" takes in, and that is not read, must hold no requirement.

import { expect, test } from "vitest";
import { readDocuments } from "../../support/documents.js";
import { spec } from "../../support/nodes.js";
import { callInProcess, project } from "../../support/project.js";

callInProcess();

const NODE = { "s/s.json": spec("s", "REQ-1") };
const SPEC = { "s/1/spec.md": "- **REQ-1**: a" };
const LATIN = Buffer.from("\n- **REQ-2**: Größe passt.", "latin1");

test.each([
  ["s/b.md", LATIN, 2],
  ["s/README.md", LATIN, 2],
  ["s/.spot/b.md", LATIN, 2],
  ["s/b.md", Buffer.from("- **REQ-2**: b", "utf16le"), 1],
])("%s in another encoding is refused among nodes", (file, content, line) => {
  expect(() => readDocuments({ ...NODE, [file]: content }, ["s"])).toThrow(`${file}:${line}: The file`);
});

test.each([
  [NODE, "s/README.md", "# Specs\n- **REQ-2**: b"],
  [NODE, "s/notes.md", "# Notes\n**REQ-2**: b"],
  [NODE, "s/notes.md", "# Notes\nThe shop SHALL refund."],
  [NODE, "s/overview.md", "- **REQ-1**: a\n**REQ-2**: b"],
  [SPEC, "s/README.md", "# Specs\n**REQ-2**: b"],
  [SPEC, "s/1/plan.md", "- REQ-1 is planned\n- **REQ-2**: b"],
  [SPEC, "s/b.txt", "Refunds\nREQ-2: b"],
  [SPEC, "s/b.rst", "Refunds\n* **PAY-2**: The shop MUST refund"],
  [SPEC, "s/b.adoc", "= Refunds\nThe shop shall refund."],
  [SPEC, "s/b.csv", 'id,text\nREQ-2,"It refunds"'],
  [SPEC, "s/b.yaml", "all:\n  - id: REQ-2\n    text: It refunds"],
  [SPEC, "s/b.html", "<ul>\n<li>REQ-2: b</li></ul>"],
  [SPEC, "s/b.feature.txt", "Feature: F\n  Scenario: b"],
  [SPEC, "s/b.txt", LATIN],
])("%#: a requirement in a file that is not read is an error", (beside, file, content) => {
  const { findings } = readDocuments({ ...beside, [file]: content }, ["s"]);
  expect(findings.filter((finding) => finding.startsWith("error"))).toEqual([
    expect.stringMatching(`${file}:2 `),
  ]);
});

test("an office document is an error, since it cannot be looked into", () => {
  const { findings } = readDocuments({ ...SPEC, "s/more.docx": "PK" }, ["s"]);
  expect(findings).toEqual([expect.stringMatching(/^error s\/more.docx:1 /)]);
});

test.each([
  [NODE, "s/README.md", "Readers MUST have Node.\n- REQ-1 is the first"],
  [NODE, "s/README.md", "<!-- lackmus-ignore -->\n- **REQ-2**: an example"],
  [NODE, "s/index.md", "| ID | Requirement |\n| --- | --- |\n| REQ-1 | It SHALL pay |"],
  [SPEC, "s/1/tasks.md", "- REQ-1 is planned\n- **T-2**: a task"],
  [SPEC, "s/done.txt", "REQ-1: done"],
  [SPEC, "s/LICENSE.txt", "The authors shall not be liable."],
  [SPEC, "s/prices.csv", "id,name\nSKU-1,Red shoe"],
  [SPEC, "s/fixtures/upload.pdf", "%PDF"],
  [SPEC, "s/1/contracts/api.yaml", "summary: The client shall send a key"],
])("%#: notes, plans and data are no error", (beside, file, content) => {
  const { ids, findings } = readDocuments({ ...beside, [file]: content }, ["s"]);
  expect([ids, findings.filter((finding) => finding.startsWith("error"))]).toEqual([["REQ-1"], []]);
});

test("init finds MDX, tables and headings, and says what it could not read", async () => {
  const { lackmus, read } = project({
    "docs/a.mdx": "- **REQ-1**: a",
    "docs/b.md": "| ID | Requirement |\n| --- | --- |\n| REQ-2 | b |",
    "docs/c.md": "### REQ-3: c",
    "docs/d.md": "**REQ-4**: d",
    "docs/guide.mdx": "# Hello",
  });
  const { stdout } = await lackmus("init");
  expect(JSON.parse(read("lackmus.json")).specs).toEqual(["docs/a.mdx", "docs/b.md", "docs/c.md"]);
  expect(stdout).toMatch(/docs\/d.md was left out/);
});
