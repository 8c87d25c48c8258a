// A document is read whole: each form of requirement is a criterion or an error, and a mention is neither.

import { describe, expect, test } from "vitest";
import { markersIn } from "../../../src/core/judge/markers.js";
import { judgeGraph } from "../../../src/gate/judgement/judgement.js";
import { OBSERVED } from "../../core/observed.js";
import { lines, readDocuments } from "../../support/documents.js";

/** The text begins on line 5, beneath one criterion that every reader finds. */
const beside = (text, file = "pay.md") =>
  readDocuments({ [file]: `# Pay\n\n- **REQ-1**: It pays.\n\n${text}\n` });
const row = (...cells) => `| ${cells.join(" | ")} |`;
const table = (head, ...rows) =>
  [head, head.map(() => "---"), ...rows].map((cells) => row(...cells)).join("\n");
const REFUSED = "A second refund is refused.";

function verdictOf(graph, ...names) {
  const evidence = names.map((name) => ({ source: "test", name, outcome: "passed", ...markersIn([name]) }));
  return judgeGraph(graph, [{ name: "unit", kind: "tests", observed: OBSERVED.green, evidence }]).verdict;
}

describe("what is read", () => {
  test.each([
    ...[
      "REQ-2",
      "**REQ-2**",
      "`REQ-2`",
      "[REQ-2](https://example.com/2)",
      '<a id="r"></a>REQ-2',
      "REQ–2",
    ].map((id) => table(["ID", "Text"], [id, REFUSED])),
    table(["Kürzel", "Beschreibung"], ["REQ-2", REFUSED]),
    table(["#", "Key", "Text"], ["1", "REQ-2", REFUSED]),
    table(["Priority", "Requirement", "Req ID", "Status"], ["P1", REFUSED, "REQ-2", "open"]),
    table(["Requirement", "Owner"], [`**REQ-2**: ${REFUSED}`, "Ann"]),
    table(["ID", "REQ-2"], ["", REFUSED]),
    `<table>\n<tr><th>ID</th><th>Text</th></tr>\n<tr>\n<td><b>REQ-2</b></td>\n<td>${REFUSED}</td></tr>\n</table>`,
    `<table>\n  <tr>\n    <td>REQ-2</td>\n\n    <td>\n\n${REFUSED}\n\n</td></tr>\n</table>`,
    `### REQ-2\n\n${REFUSED}`,
    `## 3.1 **REQ-2** — ${REFUSED}`,
    `### [REQ-2] ${REFUSED}`,
    `### Requirement REQ-2: ${REFUSED}`,
    `REQ–2: ${REFUSED}\n---`,
    `## Acceptance Criteria\n### REQ-2\n- ${REFUSED}`,
    `- [REQ-2](#req-2)\n\n${table(["ID", "Title"], ["REQ-2", "Refunds"])}\n\n### REQ-2\n${REFUSED}`,
    ...[..."‐‑‒–—―−﹣－"].map((dash) => `- **REQ${dash}2**: ${REFUSED}`),
    `- REQ–2—${REFUSED}`,
  ])("%j needs its test", (text) => {
    const { graph, texts, findings } = beside(text);
    expect([texts, findings]).toEqual([{ "REQ-1": "It pays.", "REQ-2": REFUSED }, []]);
    expect(verdictOf(graph, "[REQ-1]")).toBe("red");
    expect(verdictOf(graph, "[REQ-1]", "[spot: REQ-2]")).toBe("green");
  });

  test.each([
    table(["ID", "Description"], ["PAY-2", "Refunds"]),
    table(["ID", "Title", "Risk"], ["PAY-2", "Refunds", "High"]),
    table(["Name", "Was"], ["PAY-2", REFUSED]),
  ])("%j declares an id of a new kind", (text) => {
    expect(beside(text)).toMatchObject({ ids: ["REQ-1", "PAY-2"], findings: [] });
  });

  test("a marker and a tag may have the dash too", () => {
    const { graph, ids } = readDocuments({
      "a.md": "- **REQ–SPD–02**: a\n- US1–AS2: b",
      "a.feature": "Feature: F\n@REQ–3\nScenario: c",
    });
    expect(ids).toEqual(["REQ-SPD-02", "US1-AS2", "REQ-3"]);
    expect(verdictOf(graph, "[spot: REQ–SPD–02]", "[US1−AS2]", "[spot: a.REQ–3]")).toBe("green");
  });

  test.each([
    ["- **S3**: a\n- **P1**: b", ["S3", "P1"]],
    ["## More\n- **S2**: a\n## Yet more\n- **S3**: b", ["S2", "S3"]],
    [table(["ID", "Requirement"], ["P1", "a b"], ["P2", "c d"]), ["P1", "P2"]],
    ["## S3: a\n## S4: b\n## S5 c", ["S3", "S4", "S5"]],
    ["## Stack\n- **S3**: the store\n- **P1**: urgent", []],
    ["## R1 Refunds\n## R2 Receipts", ["R1", "R2"]],
    [table(["ID", "Text"], ["S3", "a"]), ["S3"]],
    ["## Properties\n- **P1**: It is logged\n- **P2**: It is mailed", ["P1", "P2"]],
    ["## P1: Logs\nIt is logged.\n## P2: Mail\nIt is mailed.", ["P1", "P2"]],
    ["## Priority rules\n- P1: It shall be logged\n- P2: It shall be mailed", ["P1", "P2"]],
    ["## More\n- S2. It is logged\n- S3 – It is mailed\n- S4 It is kept.", ["S2", "S3", "S4"]],
    ["## Plan\n- P1: the cart\n- P1: the till\n- P2: the mail", []],
    ["## Plan\n- **P0**: must have\n- **P1**: nice to have", []],
    ["## Support\nSeverities:\n- P1: The shop is down.\n- P2: It is slow.", []],
    ["## Plan\n- **Q1**: the cart\n- **Q2**: the till", []],
    ["## Caches\n- L1 holds the prices.\n- L2 holds the stock.", []],
    ["- **UTF-8**: the encoding", []],
    ["## Open Questions\n- **Q1**: a?\n- **Q5**: b?", ["Q5"]],
  ])("a short name is an id only among ids: %j", (text, ids) => {
    expect(beside(text)).toMatchObject({ ids: ["REQ-1", ...ids], findings: [] });
  });

  test.each([
    ["### FR-1: Cart\nIt is kept.\n- **FR-1.1**: a", ["FR-1.1"]],
    ["## EPIC-1: Cart\nIt is kept.\n### FR-1: a", ["FR-1"]],
    ["### FR-1: Cart\nIt SHALL be kept.\n- **FR-1.1**: a", ["FR-1", "FR-1.1"]],
    ["### FR-1: Cart\nIt is kept.\n- **FR-2**: a", ["FR-1", "FR-2"]],
    ["### FR-1: Cart\n**Acceptance Criteria:**\n1. a", ["FR-1.1"]],
    ["### FR-01.02 — Add\n- Given a cart, when it is filled, then it is full.", ["FR-01.02"]],
    ["### US1 - Pay\nIt pays.", ["US1.whole"]],
  ])("a heading above criteria is their title, unless it says more: %j", (text, ids) => {
    expect(beside(text)).toMatchObject({ ids: ["REQ-1", ...ids], findings: [] });
  });

  test("MDX is read between its imports, tags and comments", () => {
    const text = lines(
      'import { Tabs } from "./tabs"',
      "export const rule = {",
      '  text: "REQ-9: It SHALL be code",',
      "}",
      "",
      "{/*",
      "- REQ-8 a comment",
      "*/}",
      "<Tabs",
      "  items={[{ a: 1 > 0 }]}>",
      "    <Tab>",
      "        - **REQ-1**: a <Badge /> {/* not this */}",
      "    </Tab>",
      "    <Tab>",
      "        | ID | Text |",
      "        | --- | --- |",
      "        | REQ-2 | b |",
      "    </Tab>",
      "</Tabs>",
      "### REQ-3: c",
    );
    expect(readDocuments({ "specs/a.mdx": text }, ["specs"])).toMatchObject({
      texts: { "REQ-1": "a", "REQ-2": "b", "REQ-3": "c" },
      lines: [12, 17, 20],
      findings: [],
    });
  });
});

describe("acceptance criteria without numbers", () => {
  test.each([
    "## Acceptance Criteria",
    "**Acceptance criteria:**",
    "_Acceptance criteria:_",
    "Acceptance criteria",
    "## Acceptance",
    "## User Acceptance Criteria",
  ])("beneath %j, each is named by its words", (heading) => {
    const [first, second] = ["- [ ] Given no credit, when I pay, then it is refused", "- It is logged"];
    const { ids, graph } = beside(`${heading}\n${first}\n  - a detail\n${second}\n- ~~Withdrawn~~`);
    expect(ids).toEqual(["REQ-1", "pay.given-no-credit-when-i-pay-then-it", "pay.it-is-logged"]);
    expect(verdictOf(graph, ...ids.map((id) => `[spot: ${id}]`))).toBe("green");
    const changed = beside(`${heading}\n- New\n${second}\n${first.replace("[ ]", "[x]")}`);
    expect(changed.ids.toSorted()).toEqual([...ids, "pay.new"].sort());
  });

  test.each([
    [
      "- Given a\n- When b\n- Then c\n- And d\n- Given e\n- Then f",
      ["Given a; When b; Then c; And d", "Given e; Then f"],
    ],
    ["- When a, then b\n- When c, then d", ["When a, then b", "When c, then d"]],
    ["**Paying:**\n- a\n\n**Errors:**\n- b\n### Edge cases\n- c", ["a", "b", "c"]],
    ["- a\n\n**Notes:**\n- b\n### Out of scope\n- c", ["a"]],
    ["1. It shows:\n- a\n- b", ["It shows: a; b"]],
    [table(["#", "Given", "Then"], ["1", "no credit", "refused"]), ["no credit; refused"]],
    ["- None\n- [ ]\n- See REQ-1\n- [REQ-1](#req-1) holds\n- See the balance", ["See the balance"]],
  ])("%j", (text, expected) => {
    const { texts, findings } = beside(`## Acceptance Criteria\n${text}`);
    expect([Object.values(texts).slice(1), findings]).toEqual([expected, []]);
  });

  test("those that begin alike stay apart, and a story gives its scope", () => {
    const start = "- one two three four five six seven eight";
    const { ids } = beside(`### User Story 1\n- Acceptance Criteria:\n  ${start} a\n  ${start} b`);
    expect(ids.map((id) => id.replace(/one.*eight/, "…"))).toEqual(["REQ-1", "US1.…-a", "US1.…-b"]);
  });
});

describe("translated OpenSpec", () => {
  test.each([
    ["需求：", "场景：", "- **当** a\n- **那么** b", "移除需求"],
    ["要件: ", "シナリオ: ", "- a\n- b", "削除された要件"],
    ["Anforderung: ", "Szenario: ", "- WENN a\n- DANN b", "ENTFERNTE Anforderungen"],
    ["Vaatimus: ", "Tilanne: ", "- **KUN** a\n- **NIIN** b", "REMOVED Vaatimukset"],
    ["Exigence : ", "Scenario: ", "- a", "Exigences SUPPRIMÉES"],
  ])("%s and %s are known by their structure", (requirement, scenario, steps, removed) => {
    const text = lines(
      "## Muuta",
      `### ${requirement}Pay`,
      `#### ${scenario}Coins`,
      steps,
      `### ${requirement}Refund`,
      `## ${removed}`,
      `### ${requirement}Cheques`,
    );
    expect(readDocuments({ "cash/spec.md": text })).toMatchObject({
      specs: ["cash.pay", "cash.refund"],
      ids: ["cash.pay.coins", "cash.refund.whole"],
      findings: [],
    });
  });

  test("beneath an English requirement, a scenario keeps its whole heading as its name", () => {
    expect(beside("### Requirement: A\n#### Szenario: B\n- WENN a").ids).toContain("pay.a.szenario-b");
  });
});

describe("what looks like a requirement and is not read", () => {
  test.each([
    [`**REQ-2**: ${REFUSED}`, 5],
    [`**REQ-2** ${REFUSED}`, 5],
    ["REQ-2 The shop shall refuse it.", 5],
    [`It is so.\nREQ-2: ${REFUSED}`, 6],
    [`> **PAY-2** — ${REFUSED}`, 5],
    [`REQ-2\n: ${REFUSED}`, 5],
    [`**REQ-2**\n\n${REFUSED}`, 5],
    [`<dl>\n<dt>REQ-2</dt>\n<dd>${REFUSED}</dd>\n</dl>`, 6],
    [`<ul><li><b>REQ-2</b>: ${REFUSED}</li></ul>`, 5],
    [`<details><summary>REQ-2: Refunds</summary>\n\n${REFUSED}\n</details>`, 5],
    [`- [REQ-2](https://example.com): ${REFUSED}`, 5],
    [`- [P1] **REQ-2**: ${REFUSED}`, 5],
    [`**Requirement REQ-2:** ${REFUSED}`, 5],
    [`- req-2 ${REFUSED}`, 5],
    [`- **REQ 2**: ${REFUSED}`, 5],
    [`### Refunds (REQ-2)\n${REFUSED}`, 5],
    [`###REQ-2: ${REFUSED}`, 5],
    [`## More\n\n    - **REQ-2**: ${REFUSED}`, 7],
    [`| ID | Text |\n| REQ-2 | ${REFUSED} |`, 6],
    [`<div>\n${table(["ID", "Text"], ["REQ-2", REFUSED])}\n</div>`, 5],
    [table(["ID", "Requirement"], ["", REFUSED], ["REQ-3", "a"]), 7],
    [table(["ID", "Requirement"], ["REQ-2", ""]), 7],
    [table(["ID", "Requirement"], ["REQ-1", "Refunds SHALL be refused."]), 7],
    [table(["ID", "Requirement"], ["REQ-2", "It holds."], ["REQ-2", REFUSED]), 8],
    [`## Out of scope\n${table(["ID", "Text"], ["REQ-2", REFUSED])}`, 8],
    [`## Risks\n### REQ-2: Refunds`, 6],
    ["- A second refund must be refused.", 5],
    ["- A second refund is refused (REQ-2)", 5],
    ["### FR 2: Refunds", 5],
    [`**PAY-2** ${REFUSED}`, 5],
    [`REQ-2 ${REFUSED}`, 5],
    ["**REQ-2** refunds are refused", 5],
    [`- **S2**: a\n\n**S3**: ${REFUSED}`, 7],
    ["## Refunds\n- ID: PAY-2\n- Text: It is refused", 6],
    [table(["Area", "Name", "Was"], ["Refunds", "REQ-2", REFUSED]), 7],
    [table(["ID", "Text"], ["2.1", REFUSED]), 7],
    [table(["Requirement", "Priority"], [REFUSED, "High"]), 7],
    [`## Requirements\n- ${REFUSED}`, 6],
    ["## Tasks\n### PAY-2: Closing\nThe shop shall close it.", 7],
    ["**Scenario: Twice**\n- **WHEN** a\n- **THEN** b", 5],
    ["### Requirement: A\n**Scenario: Twice**\n- WHEN a\n#### Scenario: B\n- WHEN b", 6],
    ["### Requirement: A\n#### Scenario: B\n- WHEN b\n\nscenario: Twice\n- WHEN a", 9],
    ["The shop shall refuse a second refund.", 5],
    ["## Stack\n- **P1**: It shall be logged.", 6],
    ["## Functional Requirements\n- Each of the refunds that we make must be logged.", 6],
    ["### Requirement 1\n1. It SHALL pay\n#### Limits\n- It SHALL stop", 8],
    [`## Acceptance Criteria\n${REFUSED}`, 6],
    [`**Acceptance criteria:** ${REFUSED}`, 5],
    ["## Acceptance Criteria\n```gherkin\nGiven a\nThen b\n```", 6],
    ["## Acceptance Criteria\n1. a\n\n**Limits:**\n- b", 9],
    ["## Refunds\n### Scenario: Twice\n- **WHEN** a\n- **THEN** b", 6],
    ["<!-- a note\n\n### REQ-2: a\n\n<!-- another -->", 5],
    ["```js\ncode\n\n- **REQ-2**: a\n\n```js\ncode\n```", 5],
  ])("%j is an error at line %i, which the comment in its fix mends", (text, line) => {
    const { graph, findings } = beside(text);
    expect(findings).toEqual([expect.stringMatching(`^error pay.md:${line} `)]);
    expect(
      verdictOf(graph, ...graph.nodes.flatMap(({ criteria }) => criteria.map(({ id }) => `[${id}]`))),
    ).toBe("red");
    const [, comment, where] = /put (<!--.*-->) (on|in)/.exec(graph.findings[0].fix) ?? [];
    expect(comment === undefined).toBe(findings[0].includes("never closed"));
    if (!comment) return;
    const all = text.split("\n");
    const at = line - 5;
    all[at] = where === "on" ? `${comment}\n${all[at]}` : all[at].replace(/\|$/, `${comment} |`);
    expect(beside(all.join("\n")).findings).toEqual([]);
  });

  test.each(['<Requirement id="REQ-2">\nIt holds.\n</Requirement>', "<Note>**REQ-2**: It holds.</Note>"])(
    "%j is an error in MDX",
    (text) => {
      expect(beside(text, "a.mdx").findings).toEqual([expect.stringMatching(/^error a.mdx:5 .*REQ-2/)]);
    },
  );
});

describe("what only mentions an id, or has ids for other things", () => {
  test.each([
    table(["Requirement", "Test", "Status"], ["REQ-1", "pay.test.js", "done"], ["REQ-7", "TC-1", "open"]),
    table(["Test", "Requirement"], ["TC-1", "REQ-1"]),
    table(["ID", "Title"], ["REQ-1", "Paying with a card"]),
    `## Traceability\n${table(["ID", "Requirement", "Design"], ["REQ-1", "The shop SHALL pay", "see the design"])}`,
    `## Glossary\n${table(["Name", "Text"], ["PCI-3", "A standard for cards"])}\n\n**SKU-1**: a sample product`,
    "## Changelog\n### 1.2.0\n- REQ-1 was reworded\n\nJIRA-12: Fixed a typo\n### REQ-1 moved",
    "## Contents\n- [REQ-1: Paying](#req-1)\n- [Glossary](#glossary)",
    table(["ID", "Risk", "Mitigation"], ["R-1", "The bank is down", "Try it again later"]),
    table(["Code", "Message"], ["E-101", "Your card was declined"]),
    table(["ID", "Name", "Price"], ["SKU-1", "Red shoe", "5"]),
    table(["Priority", "Meaning"], ["P1", "It is needed for launch"]),
    table(["Algorithm", "Use"], ["SHA-256", "It hashes the receipts"]),
    table(["ID", "Requirement"], ["~~REQ-2~~", "It SHALL be withdrawn"]),
    "### ADR-1: Use Postgres\nWe know it well.",
    "### Decision: Store\n#### Option: Files\n- **Pros**: simple\n- **Cons**: slow",
    "### REQ-1 in detail\nCards are charged at once.",
    "## S3 storage\n## E2E tests\n## P1 features",
    "- R1–R5 are older\n- Q1–Q2: a plan",
    "## Purpose\nThe shop SHALL make paying easy.",
    'The key words "MUST" and "SHALL" are meant as in RFC 2119.',
    "[REQ-2]: https://example.com/2",
  ])("%j gives no criterion and no error", (text) => {
    expect(beside(text)).toMatchObject({ ids: ["REQ-1"], findings: [] });
  });

  test.each([`### ERR-1: Cards\n${REFUSED}`, table(["ID", "Text"], ["ERR-1", REFUSED])])(
    "an id like that of a record is read among requirements: %j",
    (text) => {
      expect(beside(`## Requirements\n${text}`)).toMatchObject({ ids: ["REQ-1", "ERR-1"], findings: [] });
    },
  );

  test("bullets that open like steps stay apart where each is whole", () => {
    const text =
      "## Acceptance Criteria\n- Given debt, it fails\n- Given credit, it pays\n- When offline, it waits";
    expect(beside(text).ids).toHaveLength(4);
  });

  test("a table in a scenario holds its examples", () => {
    const text = `### Requirement: A\n#### Scenario: B\n${table(["ID", "Text"], ["INV-1", "An invoice that is due"])}`;
    expect(beside(text)).toMatchObject({ ids: ["REQ-1", "pay.a.b"], findings: [] });
  });

  test.each([
    "**REQ-2**: see the other file",
    "- [REQ-2](b.md): Refunds",
    table(["ID", "Requirement"], ["[REQ-2](b.md#req-2)", "Refunds"]),
    table(["Key", "Title"], ["REQ-2", "Second refunds"]),
    table(["ID", "Requirement", "Test"], ["REQ-2", "Second refunds", "refund.test.js"]),
    `## Traceability Matrix: Shop\n### Functional Requirements\n${table(["ID", "Requirement"], ["REQ-2", "Refunds"])}`,
    `## Traceability\n${table(["ID", "Requirement"], ["REQ-2", "It SHALL refund"])}`,
  ])("%j mentions the id of another file", (text) => {
    const files = { "a.md": `- **REQ-1**: a\n\n${text}`, "b.md": "- **REQ-2**: b" };
    expect(readDocuments(files)).toMatchObject({ ids: ["REQ-1", "REQ-2"], findings: [] });
  });

  test("one spec.md does not mention the ids of another", () => {
    const files = {
      "a/spec.md": "- **FR-1**: a",
      "b/spec.md": table(["Key", "Title"], ["FR-1", "b"], ["FR-2", "c"]),
    };
    expect(readDocuments(files).ids).toEqual(["a.FR-1", "b.FR-1", "FR-2"]);
  });

  test("where each document counts from FR-1, another's id excuses nothing", () => {
    const first = "- **FR-1**: a\n- **FR-2**: b\n- **FR-3**: c";
    const second = `- **FR-1**: a\n\n**FR-2**: b\n\n${table(["Key", "Title"], ["FR-3", "c"])}`;
    expect(readDocuments({ "a.md": first, "b.md": second })).toMatchObject({
      ids: ["a.FR-1", "FR-2", "a.FR-3", "b.FR-1", "b.FR-3"],
      findings: [expect.stringMatching(/^error b.md:3 .*FR-2/)],
    });
  });
});
