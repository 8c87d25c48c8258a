// What Markdown declares: list items with an id, spec-kit, Kiro and OpenSpec.

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readMarkdown } from "../../../src/spec/documents/markdown.js";
import { lines, readDocuments, readSpecs } from "../../support/documents.js";
import { needSampleData, SAMPLE_DATA } from "../../support/needs.js";

const read = (...text) => readDocuments({ "docs/pay/spec.md": lines(...text) });
const declaredBy = (text) =>
  readMarkdown(text, "a.md").specs.flatMap(({ criteria }) =>
    criteria.map(({ names, text }) => [names[0].text, text]),
  );

describe("list items", () => {
  test.each([
    ["- **[REQ-SPD-02]** It holds", "REQ-SPD-02"],
    ["- **FR-001**: It holds", "FR-001"],
    ["- **FR-001:** It holds", "FR-001"],
    ["1. REQ-1 It holds", "REQ-1"],
    ["* [REQ-1] It holds", "REQ-1"],
    ["+ REQ-1.2a — It holds", "REQ-1.2a"],
    ["- [ ] REQ-1: It holds", "REQ-1"],
    ["- [x] ✅ __REQ_01__ - It holds", "REQ_01"],
    ["- `REQ-1` It holds", "REQ-1"],
    ["- *REQ-1*. It holds", "REQ-1"],
    ['- <a id="r1"></a>**REQ-1** It holds', "REQ-1"],
    ["- <!-- new --> **REQ-1** It holds", "REQ-1"],
    ["- NFR2: It holds", "NFR2"],
    ["- **req-login-1** It holds", "req-login-1"],
    ["- [AUTH-LOGIN] It holds", "AUTH-LOGIN"],
    ["- HTTP-02 It holds", "HTTP-02"],
    ["- **FR\u2011001**: It holds", "FR-001"],
    ["-\u00a0\u200bREQ-1\u00a0It holds", "REQ-1"],
    ["- ТР-01 It holds", "ТР-01"],
    ["- **要件-1**：It holds", "要件-1"],
    ["- **[REQ-1]**It holds", "REQ-1"],
    ["> - REQ-1 It holds", "REQ-1"],
    ["- [REQ-1] It holds\n\n[REQ-1]: https://example.com", "REQ-1"],
  ])("%j declares %s", (text, id) => {
    expect(declaredBy(text)).toEqual([[id, "It holds"]]);
  });

  test.each([
    "- **Note**: it holds",
    "- UTF-8 is used",
    "- **SHA-256**: the hash",
    "- ISO-8601 dates",
    "- **S3**: the store",
    "- **P1**: urgent",
    "- **READ-ONLY**: no writes",
    "- 支持UTF-8：编码",
    "- node-18 is needed",
    "- `user-1`: a sample",
    "- [link](x)",
    "- [REQ-1](spec.md) is done",
    "- [ ] todo",
    "- [ ] T001 Create the project",
    "- See REQ-1",
    "- REQ-1, REQ-2: related",
    "- REQ-1 and REQ-2 conflict",
    "- REQ-1's owner",
    "- ~~REQ-1 withdrawn~~",
    "## Step 1\n### Scenario: in a guide",
    "```\n- REQ-1 code\n```",
    "~~~md\n- REQ-1 code\n~~~",
    "Text\n\n    - REQ-1 code",
    "<!--\n\n- REQ-1 a comment\n\n-->",
    "---\nlist:\n- REQ-1 front matter\n---",
  ])("%j declares nothing, and is no fault", (text) => {
    expect(readMarkdown(text, "a.md")).toMatchObject({ specs: [], diagnostics: [], missingIds: [] });
  });

  test("an item holds its lines, paragraphs and sub-items, but no code and no item with its own id", () => {
    const { texts, lines, specs, graph } = read(
      "---",
      "title: x",
      "---",
      "# Paying",
      "## Phase 2",
      "- **REQ-1** If a<b, `x` is",
      "  2*3*4 <!-- not this --> for <name>:",
      "  - first",
      "  - REQ-2 Nested",
      "    - detail",
      "",
      "  ```",
      "  - REQ-9 code",
      "  ```",
      "  See REQ-3.",
      "- A remark",
      "",
      "Prose.",
    );
    expect(texts).toEqual({
      "REQ-1": "If a<b, `x` is 2*3*4 for <name>: first See REQ-3.",
      "REQ-2": "Nested; detail",
    });
    expect([lines, specs]).toEqual([[6, 9], ["pay"]]);
    expect(graph.nodes[0]).toMatchObject({ title: "Paying", line: 4 });
  });

  test.each([
    [["- REQ-1 a", "- REQ-1 b"], /^error .*:2 Duplicate id "REQ-1".*spec.md:1/],
    [["- **REQ-1** a", "- REQ-1 came late"], /^error .*:2 .*another item of this file declares REQ-1/],
    [["- REQ-1 a", "- **REQ-2**:"], /^error .*:2 REQ-2 has no text/],
    [["- REQ-1 a", "", "```", "code", "- REQ-2 b"], /^error .*:3 This code block is never closed/],
    [["- REQ-1 a", "", "<!-- note", "- REQ-2 b"], /^error .*:3 This comment is never closed/],
    [["- REQ-1 a", "", "<details>", "- REQ-2 b", "</details>"], /^error .*:3 Markdown reads this as HTML/],
    [["- REQ-1 a", "", "###Requirement: b"], /^error .*:3 To Markdown this line is no heading/],
    [
      ["- REQ-1 a", "## Acceptance Scenarios", "**Given** b", "", "**Given** c"],
      /^error .*:3 .*no list item/,
    ],
    [["- REQ-1 a", "        - REQ-2 b"], /^error .*:2 .*no list item, so REQ-2/],
    [["- REQ-1 a", "-**REQ-2**: b"], /^error .*:2 .*no list item, so REQ-2/],
    [["- REQ-1 a", "", "Also:", "    1. REQ-2 b"], /^error .*:4 .*no list item, so REQ-2/],
    [["- REQ-1 a", "", "• REQ-2 b"], /^error .*:3 .*no list item, so REQ-2/],
    [["- REQ-1 a", "", "**REQ-2**: b"], /^error .*:3 .*looks like the requirement REQ-2/],
    [["- REQ-1 a", "**REQ-2** - b"], /^error .*:2 .*looks like the requirement REQ-2/],
    [["- REQ-1 a", "- [REQ-2](#b): b"], /^error .*:2 .*looks like the requirement REQ-2/],
    [["- REQ-1 a", "- **REQ-2/REQ-3**: b"], /^error .*:2 .*looks like the requirement REQ-2/],
  ])("%j is reported", (text, finding) => {
    expect(read(...text).findings).toEqual([expect.stringMatching(finding)]);
  });

  test.each([
    "**REQ-1**: is declared above",
    "REQ-2 is in another file: see there",
    "It is as in\nREQ-2: the other file says why",
    "- [REQ-2](other.md) is done",
    "## REMOVED Requirements\n**REQ-2**: gone",
  ])("%j beside a criterion is only a mention", (text) => {
    expect(read("- REQ-1 a", "", text)).toMatchObject({ ids: ["REQ-1"], findings: [] });
  });

  test("text between two rules is no front matter", () => {
    expect(read("---", "# Pay", "- REQ-1: a", "", "---", "- REQ-2: b").ids).toEqual(["REQ-1", "REQ-2"]);
    expect(read("---", "# note", "ids:", "- REQ-1 a", "---", "- REQ-2: b").ids).toEqual(["REQ-2"]);
  });
});

describe("spec-kit", () => {
  const story = (heading, ...items) => [
    heading,
    "",
    "**Why this priority**: money",
    "",
    "**Acceptance Scenarios**:",
    "",
    ...items,
    "",
    "---",
    "",
  ];

  test("a story is a spec, its scenarios go by their numbers, and FR and SC items belong to the file", () => {
    const { texts, specs, findings } = read(
      "# Feature Specification: Pay",
      "## User Scenarios & Testing *(mandatory)*",
      ...story(
        "### User Story 2 - Refund (Priority: P2)",
        "2. **Given** b,",
        "   **Then** c",
        "1. **Given** a",
      ),
      ...story(
        "### User Story 1 - Pay (Priority: P1)",
        "1. No keyword",
        "1. Nor here",
        "",
        "**Notes**:",
        "1. none",
      ),
      "### Edge Cases",
      "1. What if it rains?",
      "## Requirements *(mandatory)*",
      "- **FR-001**: System MUST pay",
      "- **Order**: an entity",
      "## Success Criteria",
      "- **SC-001**: Fast",
    );
    expect(texts).toEqual({
      "FR-001": "System MUST pay",
      "SC-001": "Fast",
      "US2-AS2": "Given b, Then c",
      "US2-AS1": "Given a",
      "US1-AS1": "No keyword",
      "US1-AS2": "Nor here",
    });
    expect([specs, findings]).toEqual([["pay", "US2", "US1"], []]);
  });

  test("the older template has one list of scenarios", () => {
    const text = [
      "### Primary User Story",
      "1. a step",
      "### Acceptance Scenarios",
      "1. **Given** a",
      "2. **Given** b",
    ];
    expect(read(...text, "### Edge Cases", "1. none").ids).toEqual(["AS-1", "AS-2"]);
  });

  test("a label may be a list item, with the scenarios beneath it", () => {
    const list = ["- **Acceptance Scenarios**:", "  1. **Given** a", "     1. detail", "  2. **Given** b"];
    expect(read("### User Story 1", ...list, "- **Steps**:", "  1. none").texts).toEqual({
      "US1-AS1": "Given a; detail",
      "US1-AS2": "Given b",
    });
  });

  test("a translated story is known by its priority", () => {
    expect(read("### Scenariusz 3 (Priorytet: P1)", "1. **Given** a").ids).toEqual(["US3-AS1"]);
  });
});

describe("Kiro", () => {
  test.each([
    ["### Requirement 2", "#### Acceptance Criteria", "a"],
    ["### Requirement 2: Pay", "**Acceptance Criteria:**", "a"],
    ["### 要件2: 支払い", "#### 受け入れ基準（Acceptance Criteria）", "a"],
    ["### Krav 2", "#### Acceptanskriterier", "NÄR a SHALL b"],
  ])("%s, %s", (heading, label, text) => {
    const { ids, specs, graph } = read(
      heading,
      "",
      "**User Story:** As a payer",
      "",
      label,
      "",
      `1. ${text}`,
      "2. b",
      "",
      "**More**",
      `3. ${text}!`,
    );
    expect([specs, ids]).toEqual([["pay.2"], ["pay.2.1", "pay.2.2", "pay.2.3"]]);
    expect(graph.nodes[0].intent).toContain("As a payer");
  });

  test("a requirement without criteria is one itself, unless it only holds others", () => {
    const { texts } = read("## Requirement 1", "### Requirement 1.1", "It holds.");
    expect(texts).toEqual({ "pay.1.1.whole": "Requirement 1.1: It holds." });
  });

  test("a bug fix declares what must hold, and not the defect", () => {
    const { texts, lines } = read(
      "### Current Behavior (Defect)",
      "1.1 WHEN a THEN it crashes",
      "### Expected Behavior (Correct)",
      "2.1 WHEN a THEN it",
      "SHALL answer",
      "2.2 WHEN b",
      "### Unchanged Behavior (Regression Prevention)",
      "3.1 WHEN c",
    );
    expect(texts).toEqual({
      "pay.2.1": "WHEN a THEN it SHALL answer",
      "pay.2.2": "WHEN b",
      "pay.3.1": "WHEN c",
    });
    expect(lines).toEqual([4, 6, 8]);
  });

  test("lists that count alike are told apart by their headings", () => {
    const list = ["### Acceptance Criteria", "1. a"];
    expect(read("## Pay", ...list, "## Refund", ...list).ids).toEqual(["AC-1.pay", "AC-1.refund"]);
  });
});

describe("OpenSpec", () => {
  test("its own specs give their known counts", (context) => {
    needSampleData(context);
    const { graph, findings } = readSpecs(join(SAMPLE_DATA, "openspec"), ["specs"]);
    const countsOf = (name) => {
      const specs = graph.nodes.filter((node) => graph.files.get(node).includes(name));
      return [specs.length, specs.flatMap(({ criteria }) => criteria).length];
    };
    expect(["cli-archive", "cli-validate", "openspec-conventions"].flatMap(countsOf)).toEqual([
      11, 38, 12, 31, 12, 25,
    ]);
    expect(findings).toEqual([]);
  });

  test("a change declares what it adds and modifies, and a requirement without a scenario stays", () => {
    const { texts, specs } = read(
      "## ADDED Requirements",
      "### Requirement: Card's limit",
      "It SHALL hold.",
      "#### Scenario: Too much",
      "- **WHEN** a",
      "- **THEN** b",
      "### Scenario: Wrong level",
      "## REMOVED Requirements",
      "### Requirement: Cheques",
      "#### Scenario: Old",
      "- REQ-9 old",
      "## RENAMED Requirements",
      "- FROM: `### Requirement: A`",
      "## MODIFIED Requirements",
      "### Requirement: Оплата картой",
      "It SHALL work.",
      "### Requirement: REQ-7 Cash",
      "#### Coins",
    );
    expect(specs).toEqual(["pay.cards-limit", "pay.оплата-картой", "REQ-7"]);
    expect(texts).toEqual({
      "pay.cards-limit.too-much": "Too much: WHEN a; THEN b",
      "pay.cards-limit.wrong-level": "Wrong level",
      "pay.оплата-картой.whole": "Оплата картой: It SHALL work.",
      "REQ-7.coins": "Coins",
    });
  });

  test.each([
    ["### REQ-7: Cash", "REQ-7"],
    ["### Requirement 1: Cash", "pay.1"],
    ["### Acceptance Scenarios", "pay"],
  ])("the scenarios beneath %j are criteria too", (heading, spec) => {
    const { texts } = read(heading, "#### Scenario: Coins", "- WHEN a", "#### Scenario: Notes", "- WHEN b");
    expect(texts).toEqual({ [`${spec}.coins`]: "Coins: WHEN a", [`${spec}.notes`]: "Notes: WHEN b" });
  });

  test("a change that only removes is a warning", () => {
    expect(read("## REMOVED Requirements", "### Requirement: A").findings).toEqual([
      expect.stringMatching(/^warning .*only removes/),
    ]);
  });
});
