// Which files are read, in which forms, and how their ids are settled.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readGherkin } from "../../../src/spec/documents/gherkin.js";
import { readMarkdown } from "../../../src/spec/documents/markdown.js";
import { assignIds } from "../../../src/spec/documents/scopes.js";
import { nodeSchema } from "../../../src/spec/nodes.js";
import { isLackmusError } from "../../../src/support/errors.js";
import { lines, readDocuments } from "../../support/documents.js";
import { spec } from "../../support/nodes.js";

const ITEM = "- **FR-1**: a\n";
const FEATURE = "Feature: Pay\nScenario: Café\nGiven a\n";
const isId = (id) => nodeSchema.safeParse({ id, kind: "premise", statement: "a" }).success;

describe("ids", () => {
  test("only those that repeat get a scope, with as many folders as it takes", () => {
    const files = {
      "specs/001 Pay/spec.md": `${ITEM}- FR-2 b`,
      "old/login.md": ITEM,
      "new/login.md": ITEM,
    };
    expect(readDocuments(files)).toMatchObject({
      ids: ["001-pay.FR-1", "FR-2", "old.login.FR-1", "new.login.FR-1"],
      specs: ["001-pay", "old.login", "new.login"],
      findings: [],
    });
  });

  test("paths that differ only in their punctuation stay apart", () => {
    const { ids, findings } = readDocuments({ "a b.md": ITEM, "a-b.md": ITEM });
    expect([new Set(ids).size, findings]).toEqual([2, []]);
  });

  test("they survive reordering, with namesakes and with long names too", () => {
    const long = "𠮷野家".repeat(60);
    const scenarios = ["Same\nGiven a", "Same\nGiven b", "C++", "C#", `${long} a`, `${long} b`, "🙂"];
    const read = (all) =>
      readDocuments({ "a.feature": lines("Feature: F", ...all.map((each) => `Scenario: ${each}`)) });
    const { texts, ids, findings } = read(scenarios);
    expect(read(scenarios.toReversed()).texts).toEqual(texts);
    expect([ids.filter(isId).length, findings]).toEqual([7, []]);
  });

  test("a spec gives way to a stored node, and a criterion that a node has too is an error", () => {
    const { specs, findings } = readDocuments({ "pay.json": spec("pay", "FR-1"), "docs/pay.md": ITEM });
    expect(specs).toEqual(["pay", "docs.pay"]);
    expect(findings).toEqual([expect.stringMatching(/^error docs\/pay.md:1 Duplicate id "FR-1"/)]);
  });
});

describe("which files count", () => {
  test.each([[["docs"]], [["docs/*"]], [["docs/a.md", "docs/b.md", "docs/c.feature"]]])(
    "with %j, a document that yields nothing is an error",
    (specs) => {
      const { findings } = readDocuments(
        { "docs/a.md": ITEM, "docs/b.md": "Only prose", "docs/c.feature": "" },
        specs,
      );
      expect(findings).toEqual([
        "error docs/b.md:1 This document yields no criterion.",
        "error docs/c.feature:1 This document yields no criterion.",
      ]);
    },
  );

  test("plans, checklists and archived changes are named and not read, unless they are listed themselves", () => {
    const companions = [
      "specs/1/plan.md",
      "specs/1/checklists/requirements.md",
      "specs/changes/archive/x/spec.md",
    ];
    const files = {
      "specs/1/spec.md": ITEM,
      "specs/README.md": "Hello",
      ...Object.fromEntries(companions.map((file) => [file, ITEM])),
    };
    expect(readDocuments(files, ["specs"])).toMatchObject({
      ids: ["FR-1"],
      findings: [
        expect.stringMatching(/^warning specs\/README.md/),
        expect.stringMatching(/^warning .*from 3 plans.*plan\.md/),
      ],
    });
    expect(readDocuments(files, ["specs", "specs/1/plan.md"]).ids).toHaveLength(2);
  });

  test("a spec is no companion because its folder is named contracts", () => {
    expect(
      readDocuments({ "specs/contracts/spec.md": ITEM, "specs/spec.md": "- FR-2 b" }, ["specs"]).ids,
    ).toHaveLength(2);
  });

  test("Markdown in .spot is a note, and one with criteria is an error", () => {
    const store = {
      ".spot/s.json": spec("s", "A"),
      ".spot/README.md": "Hello",
    };
    expect(readDocuments(store, [".spot"])).toMatchObject({ ids: ["A"], findings: [] });
    const more = { ...store, ".spot/more.md": ITEM };
    expect(readDocuments(more, [".spot"])).toMatchObject({
      ids: ["A"],
      findings: [expect.stringMatching(/^error .spot\/more.md:1 /)],
    });
    expect(readDocuments(more, [".spot", ".spot/more.md"])).toMatchObject({
      ids: ["A", "FR-1"],
      findings: [],
    });
    expect(() => readDocuments({ ".spot/README.md": ITEM }, [".spot"])).toThrow(/matches no node file/);
  });

  test("another folder of nodes may hold documents, notes and an overview", () => {
    const files = {
      "s/s.json": spec("s", "A-1"),
      "s/new.md": ITEM,
      "s/notes.md": "Hello",
      "s/overview.md": "- A-1 again",
    };
    expect(readDocuments(files, ["s"])).toMatchObject({
      ids: ["A-1", "FR-1"],
      findings: [expect.stringMatching(/^warning s\/notes.md/)],
    });
  });

  test("a feature in .spot, or a slip in a note beside nodes, is an error", () => {
    const files = {
      ".spot/s.json": spec("s", "A"),
      ".spot/old.feature": FEATURE,
      "s/t.json": spec("t", "B"),
      "s/notes.md": lines("```", "- It SHALL be an example"),
    };
    const { ids, findings } = readDocuments(files, [".spot", "s"]);
    expect(ids).toEqual(["A", "B"]);
    expect(findings.map((finding) => finding.split(":")[0])).toEqual([
      "error .spot/old.feature",
      "error s/notes.md",
      "warning s/notes.md",
    ]);
  });

  test("a glob finds a name in other letter case", () => {
    expect(readDocuments({ "s/a/spec.md": ITEM, "s/b/Spec.MD": "- FR-2 b" }, ["s/*/spec.md"]).ids).toEqual([
      "FR-1",
      "FR-2",
    ]);
  });
});

describe("ordinary and bad files", () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  test.each([
    ["a BOM", (text) => `\ufeff${text}`],
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["CR", (text) => text.replaceAll("\n", "\r")],
    ["UTF-16 LE", utf16],
    ["UTF-16 BE", (text) => utf16(text).swap16()],
    ["decomposed accents", (text) => text.normalize("NFD")],
  ])("%s changes no id and no line", (_, saved) => {
    const files = { "a.md": saved("---\nlist:\n- X-1 a\n---\n- RÉG-1 a\n"), "a.feature": saved(FEATURE) };
    expect(readDocuments(files)).toMatchObject({ ids: ["RÉG-1", "pay.café"], lines: [5, 2], findings: [] });
  });

  test.each([
    [/a\.md:2: The file is not valid UTF-8/, Buffer.from("- A-1 a\n- A-2 é", "latin1")],
    [/UTF-16.* without a BOM/, Buffer.from(ITEM, "utf16le")],
    [/limit of 4 million characters/, "a".repeat(4_000_001)],
    [/a\.md:1: .*limit of 40/, `${"- ".repeat(5000)}A-1 a`],
    [/a\.md:1: .*limit of 40/, `${">".repeat(5000)} - A-1 a`],
  ])("refuses with %s", (message, content) => {
    expect(() => readDocuments({ "a.md": content })).toThrow(message);
  });

  test("the deepest list that is allowed is read", () => {
    expect(readDocuments({ "a.md": `${"- ".repeat(40)}A-1 a` }).ids).toEqual(["A-1"]);
  });

  const markdown = [
    "- ",
    "1. ",
    "  ",
    "**",
    "[",
    "]",
    "`",
    "```",
    "<!--",
    "-->",
    "> ",
    "---",
    "FR-1",
    "### Requirement: ",
    "#### Scenario: ",
    "### User Story 1",
    "## Acceptance Criteria",
    "2.1 ",
  ];
  const gherkin = [
    "Rule: ",
    "Scenario: ",
    "Scenario Outline: ",
    "Background:",
    "Examples:",
    "Given ",
    "| a |",
    '"""',
    "@FR-1",
    "@id:",
    "#",
  ];
  test.each([
    ["Markdown", readMarkdown, "", markdown],
    ["Gherkin", readGherkin, "Feature: ", gherkin],
  ])("any %s is refused with a reason, or gives valid ids, texts and lines", (_, read, start, words) => {
    const piece = fc.oneof(
      { weight: 4, arbitrary: fc.constantFrom(...words) },
      fc.string({ unit: "grapheme", maxLength: 4 }),
    );
    const line = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(""));
    let seen = 0;
    const holds = fc.property(fc.array(line, { maxLength: 10 }), (all) => {
      let specs;
      try {
        ({ specs } = read(start + all.join("\n"), "a"));
      } catch (error) {
        return isLackmusError(error);
      }
      const criteria = specs.flatMap(({ criteria }) => criteria);
      seen += criteria.length;
      const { ids } = assignIds(new Map([["a.md", specs]]), new Set());
      return (
        [...ids.values()].every(isId) &&
        criteria.every(({ text, line }) => /^[^\0\n]+$/.test(text) && line >= 1 && line <= all.length)
      );
    });
    fc.assert(holds, { seed: 7, numRuns: 600 });
    expect(seen).toBeGreaterThan(30);
  });
});
