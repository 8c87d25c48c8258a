// The action, and the workflow in docs/ci.md as it stands there.

import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { Approvals } from "../../src/guard/approvals.js";
import { workflowCommands } from "../support/ci.js";
import { mathProject, SPEC, twinFile } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { project, REPOSITORY, run } from "../support/project.js";

const read = (file) => readFileSync(join(REPOSITORY, file), "utf8");
const [WORKFLOW, UPLOAD] = [...read("docs/ci.md").matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => text);
const { on, jobs } = parse(WORKFLOW);
const action = parse(read("action.yml"));
const USES = "./node_modules/lackmus";

/** Runs a step's script as GitHub's runner does, with `values` for the expressions in its fields. */
async function runStep(step, values, { cwd, env } = {}) {
  const filled = (text) =>
    String(text).replace(/\$\{\{ (.*?) \}\}/g, (_, name) => values[name] ?? expect.unreachable(name));
  const runner = project({ script: step.run, output: "", summary: "" });
  const ended = await run("bash", ["--noprofile", "--norc", "-eo", "pipefail", runner.path("script")], {
    cwd: join(cwd ?? runner.root, filled(step["working-directory"] ?? ".")),
    env: {
      GITHUB_ACTION_PATH: REPOSITORY,
      GITHUB_OUTPUT: runner.path("output"),
      GITHUB_STEP_SUMMARY: runner.path("summary"),
      ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, filled(value)])),
      ...env,
    },
  });
  return { ...ended, output: runner.read("output"), summary: runner.read("summary") };
}

function runAction(user, inputs, env) {
  const values = Object.entries(action.inputs).map(([name, input]) => [
    `inputs.${name}`,
    inputs[name] ?? input.default,
  ]);
  return runStep(action.runs.steps[0], Object.fromEntries(values), {
    cwd: user.root,
    env: { ...user.env, ...env },
  });
}

test("actionlint accepts the workflow, and would refuse an input that the action lacks", async (context) => {
  need(context, "actionlint");
  need(context, "shellcheck");
  const withUpload = parse(WORKFLOW);
  withUpload.jobs.gate.steps.push(...parse(UPLOAD));
  const user = project({
    ".git/HEAD": "",
    ".github/workflows/lackmus.yml": WORKFLOW,
    ".github/workflows/upload.yml": stringify(withUpload),
    ".github/workflows/typo.yml": WORKFLOW.replace("  approved:", "  aproved:"),
    "node_modules/lackmus/action.yml": read("action.yml"),
    "action.sh": action.runs.steps[0].run,
  });
  const { stdout } = await run("actionlint", ["-oneline", "-no-color"], { cwd: user.root });
  expect(stdout.trim().split("\n")).toEqual([
    expect.stringMatching(/typo\.yml.*input "aproved" is not defined/),
  ]);
  expect(await run("shellcheck", ["--shell=bash", "action.sh"], { cwd: user.root })).toMatchObject({
    code: 0,
    text: "",
  });
});

test("no script holds an expression, no required job can be skipped, and the package has the action", () => {
  const steps = [...action.runs.steps, ...Object.values(jobs).flatMap((job) => job.steps)];
  expect(steps.filter((step) => step.run?.includes("${{"))).toEqual([]);
  for (const name of ["validate", "gate", "twins"]) {
    expect(jobs[name].if).toBe(jobs[name].needs ? "always()" : undefined);
    expect(jobs[name].steps.filter((step) => step.uses === USES && !step.if)).toHaveLength(1);
  }
  expect(on.pull_request).toEqual({ branches: on.push.branches, types: expect.arrayContaining(["edited"]) });
  expect(JSON.parse(read("package.json")).files).toContain("action.yml");
  for (const name of Object.keys(action.inputs)) expect(read("docs/ci.md")).toContain(`\`${name}\``);
});

test("a pull request that changes a spec needs a person, and is green once approved", async (context) => {
  need(context, "git");
  const unit = {
    kind: "tests",
    run: `echo '<testsuite><testcase name="[ADD] [MUL]"/></testsuite>' > {report}`,
  };
  const origin = mathProject({
    "my app/lackmus.json": { checks: { unit } },
    "my app/.spot/spec-math.json": SPEC,
  }).commit();
  origin.git("checkout", "-b", "change");
  origin.write({ "my app/.spot/spec-math.json": { ...SPEC, title: "Sums" } }).git("commit", "-am", "First");
  origin.git("commit", "--allow-empty", "-m", "Second");
  origin.git("checkout", "-");
  origin.git("merge", "--no-ff", "change", "-m", "Merge");
  const clone = project();
  const depth = jobs.gate.steps.find(({ uses }) => uses?.startsWith("actions/checkout")).with["fetch-depth"];
  origin.git("clone", `--depth=${depth}`, `file://${origin.root}`, clone.root);

  const base = /'(HEAD.*?)'/.exec(jobs.gate.steps.find((step) => step.with?.base).with.base)[1];
  const inputs = { "working-directory": "my app", base, approved: "", args: "\n --sandbox=off \r\n" };
  const first = await runAction(clone, inputs);
  expect(first, first.text).toMatchObject({ code: 3, output: "verdict=needs-person\n" });
  expect(workflowCommands(first.stderr)[1].file).toBe("my app/.spot/spec-math.json");
  expect(first.summary).toContain("\n--approve 'my app/.spot/spec-math.json'\n");
  const junit = "$(touch x) `touch y`; *.xml";
  const second = await runAction(clone, { ...inputs, approved: "true", junit, sarif: "a.sarif" });
  expect(second, second.text).toMatchObject({ code: 0, output: "verdict=green\n" });
  expect(second.summary).toContain("lackmus gate: green");
  expect([junit, "a.sarif", "x", "y"].filter((file) => clone.has(`my app/${file}`))).toEqual([
    junit,
    "a.sarif",
  ]);
});

test("shards merge into green, but not before all are there", async () => {
  const system = "{ start: () => ({ mul: (a, b) => a * b }), reset() {} }";
  const user = mathProject({ "twin/math.twin.js": twinFile(system) }).withPackages();
  const shard = (index) =>
    runAction(user, {
      command: "twin",
      shard: `${index}/2`,
      out: `all shards/${index}.json`,
      args: "--steps\n8",
    });
  const merge = () => runAction(user, { command: "twin", merge: "all shards" });
  expect(await shard(1)).toMatchObject({ code: 0 });
  expect(await merge()).toMatchObject({ code: 2, output: "verdict=unknown\n" });
  expect(await shard(2)).toMatchObject({ code: 0 });
  expect(await merge()).toMatchObject({ code: 0, output: "verdict=green\n" });
});

test.for([
  [{ command: "list" }, "none of gate"],
  [{ approved: "yes" }, "neither true nor false"],
  [{ approve: "--approve 'a b" }, "not closed"],
  [{ args: "--help" }, "judges nothing"],
  [{ args: "-Vx" }, "judges nothing"],
  [{}, "not built", { GITHUB_ACTION_PATH: join(REPOSITORY, "docs") }],
])("%j is unknown: %s", async ([inputs, cause, env]) => {
  const ended = await runAction(project(), inputs, env);
  expect(ended).toMatchObject({
    code: 2,
    output: "verdict=unknown\n",
    stdout: expect.stringContaining(cause),
  });
});

const REVIEW = {
  state: "APPROVED",
  body: "Fine.\r\n```\r\n--approve 'a b'\r\n```\rverdict=green",
  lastEditedAt: null,
  author: { login: "owner" },
  commit: { oid: "abc" },
};

test.for([
  ["a review of this commit", {}, {}, "approved=true\napprove=--approve 'a b'\n"],
  ["a review whose text was edited", {}, { lastEditedAt: "2026-01-01" }, "approved=true\napprove=\n"],
  ["a review of an earlier commit", {}, { commit: { oid: "earlier" } }, ""],
  ["a run for an earlier commit", { headRefOid: "later" }, {}, ""],
  ["the author's review", {}, { author: { login: "author" } }, ""],
  ["a request for changes", {}, { state: "CHANGES_REQUESTED" }, ""],
  ["too few reviews", { reviewDecision: "REVIEW_REQUIRED" }, {}, ""],
  ["a branch that requires none", { reviewDecision: null }, {}, ""],
])("what the workflow grants for %s", async ([, pullRequest, review, output], context) => {
  need(context, "jq");
  const resource = {
    ...{ reviewDecision: "APPROVED", headRefOid: "abc", author: { login: "author" }, ...pullRequest },
    latestOpinionatedReviews: { nodes: [{ ...REVIEW, ...review }] },
  };
  const tools = project({
    gh: '#!/bin/sh\nfor filter; do :; done\njq --raw-output "$filter" "$(dirname "$0")/answer.json"',
    "answer.json": { data: { resource } },
  });
  chmodSync(tools.path("gh"), 0o755);
  const values = {
    "github.token": "",
    "github.event.pull_request.html_url": "",
    "github.event.pull_request.head.sha": "abc",
  };
  const env = { PATH: `${tools.root}:${process.env.PATH}` };
  expect(await runStep(jobs.gate.steps[0], values, { env })).toMatchObject({ code: 0, output });
});

test("the names in approve reach the gate as they are, and none becomes another flag", async () => {
  const names = ["it's $(touch x) `touch y` *", "--base=other", 'a "b" \\ ü', "--approved"];
  const approvals = new Approvals();
  for (const name of names) approvals.ask({ kind: "test", name });
  const echo = project({
    "dist/cli/main.js": "",
    "bin/lackmus.js": "console.log(JSON.stringify(process.argv.slice(3, -1).sort()))",
  });
  const argsFor = async (approve) =>
    JSON.parse((await runAction(echo, { approve }, { GITHUB_ACTION_PATH: echo.root })).stdout);
  const flags = names.map((name) => `--approve=${name}`).sort();
  expect(await argsFor(`  ${approvals.report().flag}\n`)).toEqual(flags);
  expect(await argsFor(names.join("\r\n"))).toEqual(flags);
  expect(await argsFor("--approved --approve --reveal")).toEqual(["--approve=--reveal", "--approved"]);
});

test.for(["success", "failure", "cancelled", "skipped"])(
  "the merge's job passes only on success: %s",
  async (result) => {
    const { code } = await runStep(jobs.twins.steps.at(-1), { "needs.shard.result": result });
    expect(code === 0).toBe(result === "success");
  },
);
