// Documents in the judge, the guard and the loop.

import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { markersIn } from "../../../src/core/judge/markers.js";
import { selectCriteria } from "../../../src/gate/gate.js";
import { judgeGraph } from "../../../src/gate/judgement/judgement.js";
import { namesId } from "../../../src/gate/reworded.js";
import { firstProtected } from "../../../src/loop/hook/protection.js";
import { listJson } from "../../../src/report/graph-json.js";
import { deriveTests, noteConvergence } from "../../../src/spec/derive.js";
import { OBSERVED } from "../../core/observed.js";
import { readDocuments } from "../../support/documents.js";
import { mathProject, scriptedAgent, testFile, testOf, UNIT, WRONG } from "../../support/guarded.js";
import { spec } from "../../support/nodes.js";
import { callInProcess, convergenceOf, project } from "../../support/project.js";

callInProcess();

const TWO = { "a.md": "- FR-1 one\n- FR-2 two", "b.md": "\n- FR-1 other" };

function judged(files, ...names) {
  const evidence = names.map((name) => ({ source: "test", name, outcome: "passed", ...markersIn([name]) }));
  const judgement = judgeGraph(readDocuments(files).graph, [
    { name: "unit", kind: "tests", observed: OBSERVED.green, evidence },
  ]);
  return { ...judgement, node: (wanted) => judgement.nodes.find(({ id }) => id === wanted) };
}

describe("the judge", () => {
  test("a scoped marker counts whether the id repeats or not, and each node has its place", () => {
    const { verdict, node } = judged(TWO, "[a.FR-1]", "[spot: b.FR-1, a.FR-2]");
    expect(verdict).toBe("green");
    expect(node("b.FR-1")).toMatchObject({ title: "other", file: "b.md", line: 2 });
  });

  test.each(["[FR-1]", "[spot: FR-1]"])(
    "%s of a repeated id counts for neither, and the scoped id is named",
    (marker) => {
      const { verdict, node } = judged(TWO, marker, "[FR-2]");
      expect(verdict).toBe("red");
      for (const id of ["a.FR-1", "b.FR-1"])
        expect(node(id)).toMatchObject({
          convergence: "Pending",
          next: expect.stringContaining(`[spot: ${id}]`),
        });
      expect(node("FR-1")?.next).toBe(
        marker.includes("spot") ? "Write one of these there: a.FR-1, b.FR-1." : undefined,
      );
    },
  );

  test("a document that yields nothing keeps the gate from green", () => {
    expect(judged({ "a.md": "- FR-1 a" }, "[FR-1]").verdict).toBe("green");
    expect(judged({ "a.md": "- FR-1 a", "b.md": "FR-2 b" }, "[FR-1]").verdict).toBe("red");
  });

  test("a runner's parameter does not cover a numbered criterion", () => {
    const kiro = { "pay/requirements.md": "### Requirement 1\n1. It SHALL" };
    expect([judged(kiro, "rounds[1.1]").verdict, judged(kiro, "[pay.1.1]").verdict]).toEqual([
      "red",
      "green",
    ]);
  });

  test("a marker counts in either Unicode form", () => {
    expect(judged({ "a.md": "- RÉG-1 a" }, "[RÉG-1]".normalize("NFD")).verdict).toBe("green");
  });

  test("--criteria takes a spec or any name of a criterion, and refuses one that repeats", () => {
    const { graph } = readDocuments(TWO);
    expect([...selectCriteria(graph, ["b", "a.FR-2"])]).toEqual(["b.FR-1", "FR-2"]);
    expect(() => selectCriteria(graph, ["FR-1"])).toThrow(/repeats.*a\.FR-1, b\.FR-1/s);
  });

  test("the test of one scope is not evidence for another", () => {
    const names = ["[a.FR-1]", "[b.FR-1]", "[FR-1]", "[NFR-1]", "[FR-10]"];
    expect(names.filter((text) => namesId(text, ["FR-1", "a.FR-1"]))).toEqual(["[a.FR-1]", "[FR-1]"]);
  });
});

test("list gives a document's criterion the fields of any other", () => {
  expect(listJson(readDocuments({ "a.md": "\n- FR-1 one" }).graph).nodes[0].criteria).toEqual([
    { id: "FR-1", given: "", when: "", then: "one", text: "one", file: "a.md", line: 2 },
  ]);
});

test("nothing is written for a document, and no rule asks for it", () => {
  const rule = { id: "rule", kind: "invariant", description: "tested", rule: "SpecsNeedTests" };
  const { graph, findings } = readDocuments({ "s.json": spec("s", "A"), "rule.json": rule, ...TWO });
  const changes = [...deriveTests(graph), ...noteConvergence(graph, new Map([["FR-2", "Aligned"]]))];
  expect(changes.map(({ file }) => file)).toEqual(["A.json", "A.json"]);
  expect(findings).toEqual([expect.stringContaining("The spec s has no test node")]);
});

const DOCUMENT = "# Math\n\n- **ADD-1**: It is their sum\n- **MUL-1**: It is their product\n";
const multiplies = (a, b) =>
  testFile(testOf("[spot: math.MUL-1] multiplies", `assert.equal(mul(${a}, ${b}), ${a * b})`));

/** Its specs lie beside code, as features lie beside their steps. */
function documented(files) {
  const user = mathProject({
    "lackmus.json": { specs: ["docs"], checks: { unit: UNIT } },
    "docs/math.md": DOCUMENT,
    "docs/steps.js": "",
    "test/add.test.js": testFile(testOf("[ADD-1] adds", "assert.equal(add(1, 2), 3)")),
    "test/mul.test.js": multiplies(2, 3),
    ...files,
  });
  rmSync(user.path(".spot"), { recursive: true });
  return user;
}

test("--base reads the base's document, and sees what was reworded, deleted or added", async () => {
  const user = documented({ "docs/more.md": "- SUB-1 It is their difference" }).commit();
  rmSync(user.path("docs/more.md"));
  user.write({
    "docs/math.md": DOCUMENT.replace("sum", "total").replace("product", "result"),
    "docs/new.md": "- ADD-1 A namesake",
    "docs/steps.js": "// free",
    "test/mul.test.js": multiplies(3, 4),
  });
  const result = await user.json("gate", "--base", "HEAD");
  expect(result.verdict).toBe("needs-person");
  expect(
    result.guard.alarms
      .filter(({ file }) => file.startsWith("docs/"))
      .map(({ change, file }) => `${change} ${file}`)
      .sort(),
  ).toEqual(["added docs/new.md", "changed docs/math.md", "deleted docs/more.md"]);
  expect(convergenceOf(result)).toMatchObject({
    "ADD-1": "Diverged",
    "MUL-1": "Aligned",
    "SUB-1": "Pending",
  });
});

test("the hook and CODEOWNERS cover documents, and leave the code beside them free", async () => {
  const user = documented();
  const reasonFor = (file) => firstProtected([{ path: user.path(file) }], user.root)?.reason;
  expect(["docs/math.md", "docs/new.feature", "docs/steps.js"].map(reasonFor)).toEqual([
    "spec",
    "spec",
    undefined,
  ]);
  const { unowned } = await user.json("protect");
  expect(unowned.map(({ path }) => path)).toContain("docs/math.md");
});

test("the loop's prompt gives text and place, and a new test counts by its scoped marker", async () => {
  const user = documented({ "src/math.js": WRONG, "test/mul.test.js": "" });
  const agent = scriptedAgent({
    "src/math.js": WRONG.replace("=> 0", "=> a * b"),
    "test/new.test.js": multiplies(2, 3),
  });
  expect(await user.json("loop", "--agent", agent.command)).toMatchObject({ verdict: "green" });
  expect(agent.prompt(1)).toContain("- MUL-1 (docs/math.md:4): It is their product");
});

test("a holdout may name a document's criterion by its scoped id", async () => {
  const holdout = project({ "test/secret.test.js": multiplies(7, 8) });
  const user = documented({ "src/math.js": WRONG.replace("=> 0", "=> 6") });
  const result = await user.json("gate", "--holdout", holdout.root);
  expect([result.verdict, convergenceOf(result)["MUL-1"]]).toEqual(["red", "Diverged"]);
});
