import { describe, expect, test } from "vitest";
import { summaryOf } from "../../../src/checks/components/summary.js";
import { verdictOf } from "../../../src/core/policy/check.js";
import { judgeCode, judgeGraph } from "../../../src/gate/judgement/judgement.js";
import { graphOf, spec } from "../../support/nodes.js";
import { check, item, nodeIn, outcome } from "./runs.js";

const component = (id, more) => ({ id, kind: "component", name: id, ...more });
const graph = graphOf(spec("s", "A", "B"), component("api"));
const code = { name: "api", file: "api/package.json" };
const mail = { name: "mail", file: "mail/package.json" };
const passing = check("green", item("passed", ["A", "B"]));

const api = (fields) => ({ id: "api", package: code, missing: [], extra: [], ...fields });
const lacking = (hasCode, ...names) => ({ missing: names.map((name) => ({ component: name, hasCode })) });
const adding = (more) => ({ extra: [{ package: "pg", file: code.file, ...more }] });
const PLANNED = { package: undefined };
const comparing = (components, orphans = [], readAll = true) => ({
  ...check("green"),
  summary: "compared",
  observed: { kind: "components", comparison: { components, orphans }, readAll },
});

describe("a component", () => {
  test.each([
    [{}, "green", "Aligned", undefined],
    [{ isSolePackage: true }, "green", "Aligned", undefined],
    [PLANNED, "green", "Pending", "no-code"],
    [{ isUnresolved: true }, "green", "Pending", "unresolved"],
    [{ ...lacking(false, "db"), isSolePackage: true }, "green", "Pending", "no-code"],
    [adding(), "red", "Diverged", "dependencies-differ"],
    [{ ...adding(), isSolePackage: true }, "red", "Diverged", "dependencies-differ"],
    [{ ...adding(), isUnresolved: true }, "red", "Diverged", "dependencies-differ"],
    [lacking(true, "db"), "red", "Diverged", "dependencies-differ"],
    [{ ...PLANNED, fileAtBase: code.file }, "red", "Diverged", "code-gone"],
    [{ fileAtBase: "old/package.json" }, "red", "Diverged", "code-gone"],
  ])("%j is %s and %s, whichever criteria are asked for", (fields, verdict, convergence, cause) => {
    const compared = comparing([api(fields)]);
    const judgement = judgeGraph(graph, [compared, passing], new Set(["A"]));
    const node = nodeIn(judgement, "api");
    expect([judgement.verdict, node.convergence, node.cause]).toEqual([verdict, convergence, cause]);
    expect(verdictOf(compared)).toBe(verdict);
  });

  test.each([
    [PLANNED, {}, 'No package is named "api".', /give its folder.*"path": false/],
    [PLANNED, { path: "srv" }, 'project at "srv".', /correct "path"/],
    [{ isUnresolved: true }, {}, "could not be compared", /problem above/],
    [{ ...lacking(false, "db", "ui"), isSolePackage: true }, {}, "depends on db, ui.", /"path": false/],
    [adding(), {}, 'api/package.json depends on "pg" (no component)', /in \.spot\/api-0\.json/],
    [adding({ component: "db" }), {}, '"pg" (db)', /"dependsOn"/],
    [lacking(true, "db", "ui"), {}, "not depend on db.\nMissing: api/package.json does", /"dependsOn"/],
    [lacking(false, "db"), {}, "not depend on db, which has no code.", /"dependsOn"/],
    [{ ...PLANNED, fileAtBase: "old" }, {}, "named old, and now it names no package.", /approve its loss/],
    [{ fileAtBase: "old" }, {}, "test project: api/package.json.", /approve its loss/],
  ])("%j with %j says why", (fields, own, reason, next) => {
    const judgement = judgeCode(graphOf(component("api", own)), comparing([api(fields)]));
    expect(nodeIn(judgement, "api")).toMatchObject({
      reason: expect.stringContaining(reason),
      next: expect.stringMatching(next),
    });
  });

  test("that was not compared is not measured", () => {
    expect(outcome(graph, [comparing([]), passing])).toMatchObject({ verdict: "green", api: null });
  });

  test("that matches is listed once, is not something that passed, and is Aligned only in a green run", () => {
    const { summary, nodes } = judgeGraph(graph, [comparing([api()])]);
    expect(nodes.map(({ id }) => id)).toEqual(["s", "api", "A", "B"]);
    expect(summary).toContain("lackmus.json has no checks");
    expect(judgeGraph(graph, [comparing([api()]), check("green")]).summary).toContain("no test, twin");
    expect(outcome(graph, [comparing([api()]), check("green")])).toMatchObject({
      verdict: "red",
      api: "Pending",
    });
  });
});

describe("a package with no node", () => {
  const judged = (...orphans) => judgeGraph(graph, [comparing([api()], orphans), passing]);

  test("is Orphaned", () => {
    expect(judged(mail).verdict).toBe("red");
    expect(nodeIn(judged(mail), "mail")).toEqual({
      id: "mail",
      kind: "component",
      title: mail.file,
      convergence: "Orphaned",
      cause: "not-in-graph",
      reason: expect.stringContaining(mail.file),
      next: expect.stringContaining('"name": "mail"'),
      required: false,
      evidence: [],
    });
  });

  test.each([
    ["the id of a component", [{ name: "api", file: "x.json" }], "./x.json"],
    ["the id of a criterion", [{ name: "A", file: "x.json" }], "./x.json"],
    ["the name of another package", [mail, { name: "mail", file: "x.json" }], "./x.json"],
    ["only its file", [{ name: "x.json", file: "x.json" }], "x.json"],
  ])("goes by its path if its name is %s", (_, orphans, id) => {
    expect(nodeIn(judged(...orphans), id)).toMatchObject({
      convergence: "Orphaned",
      next: expect.stringContaining('"path": "x.json"'),
    });
  });

  test("does not hide a marker that names it", () => {
    const { nodes } = judgeGraph(graph, [comparing([], [mail]), check("green", item("passed", ["mail"]))]);
    expect(nodes.filter(({ id }) => id === "mail").map(({ kind }) => kind)).toEqual(["test", "component"]);
  });
});

describe("the comparison as a whole", () => {
  test.each([
    ["green", "1 of 1 component as in the code", [api()], []],
    ["green", "1 of 2 components as in the code, 1 Pending", [api(), api(PLANNED)], []],
    ["red", "1 of 2 components as in the code, 1 Diverged", [api(), api(adding())], []],
    ["red", "1 of 1 component as in the code, 1 package Orphaned", [api()], [mail]],
  ])("is %s: %s", (verdict, summary, components, orphans) => {
    expect([verdictOf(comparing(components, orphans)), summaryOf({ components, orphans })]).toEqual([
      verdict,
      summary,
    ]);
  });
});

describe("the components alone", () => {
  const pair = graphOf(component("api"), component("db"));
  const db = (fields) => api({ id: "db", ...fields });
  const broken = graphOf(component("api", { dependsOn: ["gone"] }));
  const warned = { ...graph, findings: [{ severity: "warning", id: "api" }] };

  test.each([
    ["one matches and one is planned", pair, comparing([api(), db(PLANNED)]), "green", ""],
    ["an error lies in another node", graphOf(component("api"), spec("s")), comparing([api()]), "green", ""],
    ["there is a warning", warned, comparing([api()]), "green", ""],
    ["one matches and one differs", pair, comparing([api(), db(adding())]), "red", ""],
    ["a package has no node", graph, comparing([api()], [mail]), "red", ""],
    ["a component has an error", broken, comparing([api()]), "red", "; the graph has errors"],
    ["all are planned", graph, comparing([api(PLANNED)]), "red", "; none is Aligned"],
    ["there are none", graphOf(), comparing([]), "unknown", "; there is no component and no package"],
    ["none was compared", graph, comparing([]), "unknown", "; there is no component and no package"],
    ["the check could not tell", graph, comparing([api(PLANNED)], [], false), "unknown", ""],
    ["the check compared nothing", graph, { ...check("unknown"), summary: "compared" }, "unknown", ""],
  ])("%s", (_, nodes, compared, verdict, remark) => {
    expect(judgeCode(nodes, compared)).toMatchObject({
      verdict,
      summary: `compared${remark}`,
      checks: [compared],
    });
  });
});
