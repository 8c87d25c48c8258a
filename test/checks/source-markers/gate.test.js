// Markers in comments and traits, through the gate and the loop, with real runners.

import { expect, test } from "vitest";
import { openProject } from "../../../src/config/project.js";
import { runGate } from "../../../src/gate/gate.js";
import { applyMigration, planMigration } from "../../../src/spec/cdd/migrate.js";
import { nodesOf } from "../../../src/spec/graph.js";
import { graphIn, sampleStore } from "../../support/cdd.js";
import {
  ADDS,
  mathProject,
  RIGHT,
  SPEC,
  scriptedAgent,
  testFile,
  testOf,
  WRONG,
} from "../../support/guarded.js";
import { nodeFiles, spec } from "../../support/nodes.js";
import { callInProcess, convergenceOf, project } from "../../support/project.js";

callInProcess();

const judged = async ({ root }) => (await runGate(openProject(root), { cwd: root })).judgement;
const checkOf = (run) => ({ "lackmus.json": { checks: { unit: { kind: "tests", run } } } });
const above = (id, text) => `// [spot: ${id}]\n${text}`;
const NODE = "node --test --test-reporter-destination={report} --test-reporter";

test.for([
  ["Node's JUnit", `${NODE}=junit`],
  ["Node's TAP", `${NODE}=tap`],
  ["Vitest", "node_modules/.bin/vitest run --globals --reporter=junit --outputFile={report}"],
  ["Mocha", "node_modules/.bin/mocha --reporter=xunit --reporter-option output={report}"],
  ["jest-junit", "JEST_JUNIT_OUTPUT_FILE={report} node_modules/.bin/jest --reporters=jest-junit"],
])("comments count in a report of %s", async ([, run]) => {
  const user = project({
    ...checkOf(run),
    ...nodeFiles(spec("s", "PASSES", "FAILS", "SKIPPED", "IN-FILE", "SUITE", "EMPTY")),
    "package.json": {},
    "test/a.test.js": `${run.startsWith(NODE) ? 'const { describe, it } = require("node:test");' : ""}
      describe("cart", () => {
        ${above("PASSES", 'it("cart works", () => void process.pid);')}
        ${above("SKIPPED", 'it.skip("waits", () => {});')}
        ${above("SKIPPED", 'it("is not enough", () => void process.pid);')}
      });
      ${above("FAILS", 'it("cart works", () => { throw new Error("no"); });')}
      describe("cart.js", () => { // [spot: SUITE]
        ${above("IN-FILE", 'it("adds to cart.js", () => void process.pid);')}
      });
      describe("[EMPTY]", () => { it("is hollow", () => {}); });`,
    "cart.js": "",
  }).withPackages();
  const { nodes } = await judged(user);
  expect(nodes.slice(1)).toMatchObject([
    { id: "PASSES", cause: "run-not-green", evidence: [{ outcome: "passed" }] },
    { id: "FAILS", convergence: "Diverged", evidence: [{ outcome: "failed" }] },
    { id: "SKIPPED", reason: expect.stringMatching(/test\/a.test.js:5 .* was skipped/) },
    { id: "IN-FILE", evidence: [{ outcome: "passed" }] },
    { id: "SUITE", cause: "run-not-green" },
    { id: "EMPTY", cause: "empty-test", reason: expect.stringContaining("test/a.test.js:16 is empty") },
  ]);
});

test("cdd's store is green on traits and a TRX report, before and after migrate, and sync-tests keeps its files", async (context) => {
  const store = sampleStore(context);
  const ids = nodesOf(graphIn(store), "test").map(({ id }) => id);
  const each = (write) => ids.map(write).join("\n");
  const reference = (name) =>
    `<ItemGroup><ProjectReference Include="../${name}/${name}.fsproj"/></ItemGroup>`;
  const fsproj = (name, content) => [`src/${name}/${name}.fsproj`, `<Project>${content}</Project>`];
  store.write({
    ...checkOf("cp run.trx {report}"),
    ...Object.fromEntries([
      fsproj("Cdd.Core", ""),
      ...["Cdd.Cli", "Cdd.Web", "Cdd.Mcp"].map((name) => fsproj(name, reference("Cdd.Core"))),
    ]),
    "tests/Tests.fs": `module Tests\n${each((id, n) => `[<Fact; Trait("spot", "${id}")>]\nlet \`\`case ${n}\`\` () = check ${n}`)}`,
    "run.trx": `<TestRun><Results>${each((_, n) => `<UnitTestResult testId="${n}" testName="Tests.case ${n}" outcome="Passed"/>`)}</Results>
      <TestDefinitions>${each((_, n) => `<UnitTest id="${n}"><TestMethod className="Tests" name="case ${n}"/></UnitTest>`)}</TestDefinitions>
      <ResultSummary outcome="Completed"/></TestRun>`,
  });
  const before = store.snapshot();
  const synced = await store.json("sync-tests", "--write");
  expect(synced).toMatchObject({
    verdict: "green",
    summary: "30 of 30 criteria Aligned",
    changes: { length: 3 },
  });
  for (const { file } of synced.changes) before[file] = before[file].replace('"Pending"', '"Aligned"');
  expect(store.snapshot()).toEqual(before);

  await applyMigration(store.root, planMigration(store.root, graphIn(store)));
  const migrated = await judged(store);
  expect([migrated.verdict, convergenceOf(migrated)]).toEqual(["green", convergenceOf(synced)]);

  store.write({ "tests/Tests.fs": store.read("tests/Tests.fs").replace(ids[0], "misspelt") });
  expect(convergenceOf(await judged(store))).toMatchObject({ misspelt: "Orphaned", [ids[0]]: "Pending" });
});

test("stray comments leave a green project green", async () => {
  const strays = [
    above("GONE", testOf("other", "")),
    above("ADD", 'test.skip("later", () => {});'),
    "// [spot: MUL]",
  ];
  expect(await judged(mathProject({ "test/add.test.js": testFile(ADDS, ...strays) }))).toMatchObject({
    verdict: "green",
    findings: [
      { severity: "warning", id: "GONE", file: "test/add.test.js" },
      { severity: "warning", id: "ADD", message: expect.stringMatching(/skipped/) },
    ],
  });
});

test("a skip under a comment holds its criterion back, unless the name of a test or a suite covers it", async () => {
  const ids = ["TAG", "SUITE", "NAMESAKE"];
  const skipped = (name) => `<testcase name="${name}"><skipped/></testcase>`;
  const user = project({
    ...checkOf("cp run.xml {report}"),
    ...nodeFiles(spec("s", ...ids)),
    "test/a.js": [
      ...ids.map((id) => above(id, `it.skip("${id} waits", f);`)),
      'it("NAMESAKE waits", f);',
      above("NAMESAKE", 'it("other", f);'),
      `describe("[spot: SUITE]", () => {\n${above("SUITE", 'it("inner", f);')} });`,
    ].join("\n"),
    "run.xml": `<testsuites>${ids.map((id) => skipped(`${id} waits`)).join("")}
      <testcase name="NAMESAKE waits"/><testcase name="other"/>
      <testcase name="tagged"><properties><property name="spot" value="TAG"/></properties></testcase>
      <testsuite name="[spot: SUITE]"><testcase name="inner"/></testsuite></testsuites>`,
  });
  expect(convergenceOf(await judged(user))).toMatchObject({
    TAG: "Pending",
    SUITE: "Aligned",
    NAMESAKE: "Pending",
  });
});

const MULTIPLIES = above("MUL", testOf("multiplies", "assert.equal(mul(2, 3), 6)"));
const SKELETON = above("MUL", testOf("multiplies", 'throw new Error("Not written yet")'));
const UNRELATED = testOf("adds zero", "assert.equal(add(1, 0), 1)");
const loop = (files, step) =>
  mathProject({ "src/math.js": WRONG, ...files }).json("loop", "--agent", scriptedAgent(step).command);

test("in the loop, a comment that is moved onto an old test proves nothing", async () => {
  const result = await loop(
    { "test/mul.test.js": testFile(UNRELATED, SKELETON) },
    { "test/mul.test.js": testFile(above("MUL", UNRELATED)) },
  );
  expect(result).toMatchObject({ code: 3, stop: "not-proven" });
});

test("in the loop, a stray comment in a protected file does not vouch for a new test", async () => {
  const result = await loop(
    {
      "test/add.test.js": testFile("const later = 1; // [spot: MUL]", ADDS),
      "test/mul.test.js": testFile(SKELETON),
    },
    { "test/mul.test.js": testFile(above("MUL", UNRELATED)) },
  );
  expect(result).toMatchObject({ code: 3, stop: "not-proven" });
});

test("in the loop, an old comment holds, and a new test under a comment proves its criterion", async () => {
  const result = await loop(
    { "test/add.test.js": testFile(above("ADD", UNRELATED)), "test/mul.test.js": testFile(SKELETON) },
    {
      "src/math.js": RIGHT,
      "src/new.js": "",
      "test/mul.test.js": testFile('import "../src/new.js";', MULTIPLIES),
    },
  );
  expect(result).toMatchObject({ code: 0, attempts: { length: 1 } });
});

test("against a base, a reworded criterion is Diverged unless the test under its comment has changed too", async () => {
  const user = mathProject({
    "test/add.test.js": testFile(above("ADD", UNRELATED)),
    "test/mul.test.js": testFile(MULTIPLIES),
  });
  user.commit().write({
    ".spot/spec-math.json": {
      ...SPEC,
      criteria: SPEC.criteria.map((each) => ({ ...each, given: "others" })),
    },
    "test/add.test.js": user.read("test/add.test.js").replace("add(1, 0), 1", "add(2, 0), 2"),
  });
  expect(convergenceOf(await user.json("gate", "--base", "HEAD"))).toMatchObject({
    ADD: "Aligned",
    MUL: "Diverged",
  });
});
