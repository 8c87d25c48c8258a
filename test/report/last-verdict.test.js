// Which verdict `lackmus report` shows, and what keeping it must not do.

import * as fs from "node:fs";
import { request } from "node:http";
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { workspaceOf } from "../../src/guard/base.js";
import { documentOf } from "../../src/report/html/document.js";
import { emptyReport, savedReport } from "../../src/report/html/read.js";
import { serveReport } from "../../src/report/html/server.js";
import { verdictFileOf, writeVerdictFile } from "../../src/report/html/verdict-file.js";
import { BANK } from "../support/bank.js";
import { mathProject, testFile, testOf } from "../support/guarded.js";
import { reportOf } from "../support/last-report.js";
import { need } from "../support/needs.js";
import { COMMAND, callInProcess, project, REPOSITORY, run, start, tempFolder } from "../support/project.js";

callInProcess();

const CASES = '<testsuite><testcase name="[spot: ADD] a"/><testcase name="[spot: MUL] m"/></testsuite>';
const config = (command) => ({ "lackmus.json": { checks: { unit: { kind: "tests", run: command } } } });
const quick = (files) => mathProject({ ...config("cp cases.xml {report}"), "cases.xml": CASES, ...files });

const EMPTY = emptyReport(workspaceOf(os.tmpdir()));

const keptFileIn = (state) =>
  join(
    state,
    fs.readdirSync(state, { recursive: true }).find((file) => file.endsWith("last-verdict.json")),
  );

test("a verdict is kept outside the project, with its commit, until the project moves on", async (context) => {
  need(context, "git");
  const user = quick().commit();
  expect(await user.lackmus("report")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Run `lackmus gate`"),
  });
  await user.lackmus("gate");
  expect(user.git("status", "--porcelain", "--ignored")).toBe("");
  await sleep(300);
  const commit = user.git("rev-parse", "HEAD");
  const green = {
    code: 0,
    version: 1,
    verdict: "green",
    command: "gate",
    state: "ended",
    commit,
    stale: false,
  };
  expect(await user.json("report")).toMatchObject({ ...green, file: "lackmus-report.html" });

  // From a subfolder; and the report that lies in the project now is no change to it.
  const inSource = { cwd: user.path("src"), env: user.env };
  const again = await run(
    process.execPath,
    [COMMAND, "report", "--out", "../lackmus-report.html", "--json"],
    inSource,
  );
  expect({ ...again, ...JSON.parse(again.stdout) }).toMatchObject(green);

  user.write({ "src/math.js": "" }).sh("rm test/add.test.js");
  expect(await user.json("report")).toMatchObject({ verdict: "green", stale: true });
  expect(user.read("lackmus-report.html")).toContain('"files":["src/math.js","test/add.test.js"]');
});

test("an edit during the run, and a deletion in the top folder, outdate the verdict too", async (context) => {
  need(context, "git");
  const user = quick({
    ...config("cp cases.xml {report}; echo >>src/math.js; date >made-by-the-check"),
    ...{ "gone.js": "", ".gitignore": "ignored", ignored: "", "lackmus-report.html": documentOf(EMPTY) },
  }).commit();
  await user.lackmus("gate");
  user.sh("rm gone.js ignored");
  expect(await user.json("report")).toMatchObject({ verdict: "green", stale: true });
  const html = user.read("lackmus-report.html");
  expect(html).toContain('"files":["gone.js","src/math.js"]');
  // Neither the tab nor a viewer without scripts calls it green.
  expect(html).toMatch(/<title>Was done, and has changed since: .*<h1>Was done, and has changed since</s);
});

test.for([
  ["an uncommitted source file is edited", "echo >>new.js", ["new.js"]],
  ["an uncommitted data file is edited", "echo >>prices.json", ["prices.json"]],
  ["a file is deleted", "rm prices.json", ["prices.json"]],
  ["a spec or a test is added", "echo >spec.md; echo >test/cases.json", ["spec.md", "test/cases.json"]],
  ["an ignored .env is edited", "echo >>.env", [".env"]],
  ["a file is edited and put back", "echo >>new.js; sleep 1.5; echo one >new.js", ["new.js"]],
  ["source in a folder named reports is edited", "echo >>reports/sales.js", ["reports/sales.js"]],
  ["a build and a runner leave scripts", "mkdir dist; echo 1 | tee dist/a.js coverage/sorter.js", undefined],
  ["a generator writes the same again", "echo one >new.js", undefined],
  ["a check leaves a log and coverage", "date +%N | tee run.log coverage/lcov.info >note", undefined],
])("if %s during the run, the verdict knows", async ([, step, files]) => {
  const user = quick({
    ...config(`cp cases.xml {report}; ${step}`),
    ...{
      "new.js": "one\n",
      "prices.json": "{}",
      ".gitignore": ".env",
      ".env": "",
      "run.log": "old",
      "coverage/lcov.info": "old",
      "reports/sales.js": "",
    },
  });
  expect((await user.lackmus("gate")).code).toBe(0);
  expect(reportOf(user).laterChanges?.files).toEqual(files);
});

test("a verdict is outdated by no file that took its own output, nor by a file that is only touched", async () => {
  const user = quick({ "junit.xml": "<testsuites/>", "out.txt": "" });
  await user.lackmus("gate", "--junit", "junit.xml");
  user.sh("echo green >out.txt; touch src/math.js");
  expect(reportOf(user).laterChanges).toBeUndefined();
});

test("a folder that is named like a runner's does not hide what is edited there later", async () => {
  const user = quick({ "reports/layout.json": "{}" });
  await user.lackmus("gate");
  user.write({ "reports/layout.json": "[]", "coverage/plan.js": "1" });
  expect(reportOf(user).laterChanges.files).toEqual(["coverage/plan.js", "reports/layout.json"]);
});

test("the verdict of a twin knows its files too, and its own counterexample is no change", async () => {
  const user = quick({
    "a.twin.js": `import { twin } from ${JSON.stringify(join(REPOSITORY, "dist/index.js"))};
      export default twin("a", { model: () => ({}), system: { start: () => ({}), reset() {} } })
        .operation("get", { model: () => 1, real: () => 2 });`,
    "a.counterexamples/notes.txt": "",
  });
  expect((await user.lackmus("twin", "a.twin.js")).stdout).toContain("Saved in");
  expect(reportOf(user).laterChanges).toBeUndefined();
  user.sh("rm src/math.js");
  expect(reportOf(user).laterChanges.files).toEqual(["src/math.js"]);
});

test("a verdict that names no files is held to its hash", async () => {
  const user = quick();
  await user.lackmus("gate");
  const { files: _, ...kept } = JSON.parse(fs.readFileSync(keptFileIn(user.state), "utf8"));
  fs.writeFileSync(keptFileIn(user.state), JSON.stringify({ ...kept, topNames: ["src"] }));
  expect(reportOf(user).laterChanges).toBeUndefined();
  user.sh("rm src/math.js");
  expect(reportOf(user)).toMatchObject({ verdict: "green", laterChanges: { count: 0 } });
});

test.for([
  ["bad input", { "lackmus.json": "{" }, []],
  ["a bad call", {}, ["--bse", "main"]],
])("after %s, the green before it is not the last verdict", async ([, files, flags]) => {
  const user = quick();
  expect((await user.lackmus("diff")).code).toBe(0);
  await user.write(files).lackmus("gate", ...flags);
  expect(reportOf(user)).toMatchObject({ verdict: "unknown", command: "gate" });
  expect(documentOf(reportOf(user))).toMatch(/Broken JSON|unknown option/);
});

test("nor is it after a run that was killed, or that of a command inside that run", async () => {
  const user = quick();
  await user.lackmus("sync-tests");
  expect(JSON.parse(fs.readFileSync(keptFileIn(user.state))).result.verdict).toBe("green");
  user.write(config(`node '${COMMAND}' twin; touch begun; sleep 30; : {report}`));
  const { child, ended } = start(process.execPath, [COMMAND, "gate"], { cwd: user.root, env: user.env });
  await expect.poll(() => user.has("begun"), { timeout: 60_000 }).toBe(true);
  child.kill("SIGTERM");
  await ended;
  expect(await user.json("report")).toMatchObject({ command: "gate", verdict: "unknown", state: "killed" });
});

test("what is kept is no input to a verdict, and a broken or later file is refused", async () => {
  const user = quick({ "cases.xml": CASES.replace("/>", "><failure/></testcase>") });
  await user.lackmus("gate");
  const file = keptFileIn(user.state);
  const forged = fs.readFileSync(file, "utf8").replaceAll('"red"', '"green"');
  fs.writeFileSync(file, forged.replace('"version": 1', '"version": 2'));
  expect(await user.lackmus("report")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/cannot be used.*\n.*upgrade/),
  });
  fs.writeFileSync(file, forged);
  expect((await user.lackmus("gate")).code).toBe(1);
});

test.for([
  ["cannot be written", (user) => join(user.write({ "a file": "" }).path("a file"), "state")],
  ["lies in the project", (user) => user.path("state")],
])("if the state folder %s, the temporary folder stands in", async ([, stateOf]) => {
  const user = quick();
  user.env = { XDG_STATE_HOME: stateOf(user), TMPDIR: tempFolder() };
  const before = user.snapshot();
  expect(await user.lackmus("gate")).toMatchObject({ code: 0, stderr: "" });
  expect(user.snapshot()).toEqual(before);
  expect(reportOf(user)).toMatchObject({ verdict: "green" });
});

test("so it does for a user without a home, and if only the project's folder cannot be written", () => {
  const [workspace, state, temp] = [workspaceOf(tempFolder()), tempFolder(), tempFolder()];
  onTestFinished(() => {
    vi.unstubAllEnvs().restoreAllMocks();
    syncBuiltinESMExports();
  });
  vi.stubEnv("TMPDIR", temp).stubEnv("XDG_STATE_HOME", state);
  const folder = dirname(verdictFileOf(workspace));
  fs.mkdirSync(dirname(folder));
  fs.writeFileSync(folder, "");
  expect(verdictFileOf(workspace)).toContain(temp);

  // As in a container that runs under an id which /etc/passwd lacks.
  vi.stubEnv("XDG_STATE_HOME", "");
  vi.spyOn(os, "homedir").mockImplementation(() => {
    throw new Error("uv_os_homedir returned ENOENT");
  });
  syncBuiltinESMExports();
  expect(verdictFileOf(workspace)).toContain(temp);
});

test("the verdicts of the last 100 projects are kept, for their owner's eyes, and every journal", () => {
  const state = project({ "p0/journal/journal.json": "" });
  const fileOf = (index) => state.path(`p${index}/last-verdict.json`);
  for (let index = 0; index < 103; index++) {
    writeVerdictFile(fileOf(index), {});
    fs.utimesSync(fileOf(index), index, index);
  }
  const names = ["p0/last-verdict.json", "p0/journal/journal.json", "p1", "p2", "p3/last-verdict.json"];
  expect(names.map(state.has)).toEqual([false, true, false, false, true]);
  expect(fs.statSync(fileOf(3)).mode & 0o077).toBe(0);
});

test("what --reveal shows of a holdout is not kept, and --from drops it too", async () => {
  const user = mathProject({ "test/mul.test.js": "" });
  const secrets = [
    testOf("[spot: ADD] secret name", 'assert.fail("secret why")'),
    testOf("[spot: secret-id]", "assert.fail()"),
  ];
  const holdout = project({ "test/held.test.js": testFile(...secrets) });
  const { stdout } = await user.lackmus(
    "gate",
    "--holdout",
    holdout.root,
    "--reveal",
    "--sandbox",
    "off",
    "--json",
  );
  for (const secret of ["secret name", "secret why", "secret-id"]) expect(stdout).toContain(secret);
  const kept = fs.readFileSync(keptFileIn(user.state), "utf8");
  const saved = savedReport(
    workspaceOf(user.root),
    user.write({ "saved.json": stdout }).path("saved.json"),
    "saved.json",
  );
  for (const text of [JSON.parse(kept), saved].map((each) => JSON.stringify(each))) {
    expect(text).toContain('"id":"ADD","kind":"test","convergence":"Diverged"');
    expect(text).not.toMatch(/secret|held\.test/);
  }

  holdout.write({ "lackmus.json": { secret: 1 } });
  expect((await user.lackmus("gate", "--holdout", holdout.root, "--reveal")).stderr).toContain("secret");
  expect(fs.readFileSync(keptFileIn(user.state), "utf8")).not.toContain("secret");
});

test("an alarm has its diff, unless the file may hold a secret", async (context) => {
  need(context, "git");
  const user = quick({ ".gitignore": "private.json\n", "rules/a.json": "1\n" });
  user
    .write({ "lackmus.json": { ...JSON.parse(user.read("lackmus.json")), protected: ["rules/**"] } })
    .commit();
  const secrets = [
    ".npmrc",
    "bunfig.toml",
    "rules/.envrc",
    "rules/id.pem",
    "rules/mine",
    "rules/private.json",
    "rules/prod.env",
  ];
  user.write(Object.fromEntries(secrets.map((file) => [file, "hunter2"])));
  user.write({ "rules/a.json": "2\n", ".git/info/exclude": "mine\n" });
  const { guard, diffs } = await user.json("gate", "--base", "HEAD", "--approved");
  expect(guard.approved.map(({ file }) => file)).toEqual([...secrets, "rules/a.json"].sort());
  expect(diffs).toEqual([{ file: "rules/a.json", diff: expect.stringContaining("\n-1\n+2\n") }]);
});

test("--out replaces only a report, and --from takes only a verdict", async () => {
  const user = quick({ "index.html": "<!doctype html>" });
  const { stdout } = await user.lackmus("gate", "--json");
  user.write({ "saved.json": Buffer.from(`\ufeff${stdout.replaceAll("\n", "\r\n")}`, "utf16le") });
  expect(await user.lackmus("report", "--from", "saved.json", "--out", "index.html")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("replaces only an earlier"),
  });
  expect(user.read("index.html")).toBe("<!doctype html>");
  const read = (content) => savedReport(workspaceOf(user.root), user.write({ x: content }).path("x"), "x");
  expect(documentOf(read(stdout))).toContain("<li>This is a saved result.");
  expect(() => read({ version: 1, verdict: "green", findings: [] })).toThrow("not the result of a gate");
  expect(() => read({ version: 1, nodes: [] })).toThrow("lackmus gate --json");
  expect(() => read({ version: 2, verdict: "green" })).toThrow("Upgrade");

  // Whatever stands in place of one value, the answer is a page or a message.
  const values = [...stdout.matchAll(/(?<=": )("[^"]*"|\d+|true|false|\[\])/g)];
  const outcomes = values.flatMap(({ index, 0: value }) =>
    ["null", "[[]]", '"\\u0000</script>"'].map((other) => {
      try {
        return documentOf(read(stdout.slice(0, index) + other + stdout.slice(index + value.length))).match(
          /<\/script>/g,
        ).length;
      } catch (error) {
        return error.name;
      }
    }),
  );
  expect(new Set(outcomes)).toEqual(new Set([2, "LackmusError"]));
});

test("a replay is kept too, with its rules", async () => {
  const user = mathProject(BANK);
  await user.lackmus(
    "replay",
    "old.jsonl",
    "--start",
    "node server.js",
    "--rules",
    "rules.json",
    "--no-shrink",
  );
  expect(reportOf(user)).toMatchObject({ command: "replay", verdict: "red" });
  expect(documentOf(reportOf(user))).toContain('"used":true,"was":"500","now":"404"');
});

test("the server gives the page to its own name alone, and nothing else", async () => {
  const { url, close } = await serveReport(workspaceOf(quick().root), 0);
  onTestFinished(close);
  const ask = (path, options) =>
    new Promise((resolve, reject) => {
      request(url, { path, ...options }, (response) => resolve(response.resume()))
        .on("error", reject)
        .end();
    });
  expect(new URL(url).hostname).toBe("127.0.0.1");
  const { statusCode, headers } = await ask("/");
  const others = await Promise.all([
    ask("/", { headers: { "if-none-match": headers.etag } }),
    ask("/", { headers: { host: "localhost:8000" } }),
    ask("/", { headers: { host: "localhost.example.invalid" } }),
    ask("/lackmus.json"),
    ask("/../lackmus.json"),
    ask("/", { method: "POST" }),
  ]);
  expect([statusCode, ...others.map((each) => each.statusCode)]).toEqual([200, 304, 200, 403, 404, 404, 405]);
});
