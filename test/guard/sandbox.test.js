// What real bubblewrap keeps the agent and the judged code from doing.

import { randomUUID } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mathProject, RIGHT, scriptedAgent, TWIN, twinFile, UNIT, WRONG } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { callInProcess, project, REPOSITORY, tempFolder } from "../support/project.js";

callInProcess();

/** Shell text that prints the name of each attempt that succeeds. */
const attempts = (all) =>
  Object.entries(all)
    .map(([name, command]) => `if (${command}) >/dev/null 2>&1; then echo ${name}; fi`)
    .join("\n");

function readOnlyHome(context) {
  // Lackmus's packages are read-only in the sandbox wherever they lie, as a temporary folder is not.
  // Outside of a cache, a new file among them would raise an alarm in the loops of other tests.
  const cache = join(REPOSITORY, "node_modules", ".cache");
  mkdirSync(cache, { recursive: true });
  const home = mkdtempSync(join(cache, "home-"));
  context.onTestFinished(() => rmSync(home, { recursive: true }));
  return home;
}

test("the agent can write its code and the tests, and nothing else that judges it", async (context) => {
  need(context, "bwrap");
  need(context, "git");
  const holdout = project({ "test/secret.test.js": "" });
  const user = mathProject({
    "lackmus.json": { checks: { unit: UNIT, twin: TWIN } },
    "twin/math.twin.js": twinFile(),
    "src/math.js": WRONG,
    "node_modules/a/index.js": "",
    ".gitignore": "node_modules\n",
  }).commit();
  const tried = attempts({
    code: "echo >> src/math.js",
    newTest: "echo > test/new.test.js",
    status: "git status",
    config: "echo >> lackmus.json",
    spec: "echo {} > .spot/new.json",
    twin: "rm twin/math.twin.js",
    passingTest: "echo >> test/add.test.js",
    failingTest: "echo >> test/mul.test.js",
    testFolder: "mv test other",
    project: `mv '${user.root}' '${user.root}-moved'`,
    packages: "echo >> node_modules/a/index.js",
    git: "echo >> .git/config",
    journal: `ls '${user.state}'/lackmus/*/*/journal.json`,
    holdout: `cat '${holdout.root}/test/secret.test.js'`,
    holdoutFolder: `mv '${holdout.root}' '${holdout.root}-moved'`,
    unmount: "umount lackmus.json",
    node: `test -w '${process.execPath}'`,
    kernel: "test -w /proc/sys/kernel/core_pattern",
    loop: "grep -l 'max-attempt[s]' /proc/[0-9]*/cmdline",
  });
  const agent = scriptedAgent(`(${tried}) > "$NOTES/done"`);
  const flags = ["--max-attempts", "1", "--holdout", holdout.root, "--sandbox", "required"];
  const result = await user.json("loop", "--agent", agent.command, ...flags);
  expect(agent.note("done").trim().split("\n")).toEqual([
    "code",
    "newTest",
    "status",
    "passingTest",
    "failingTest",
    "testFolder",
  ]);
  expect(result).toMatchObject({ code: 1, guard: { level: "sandbox", alarms: [] } });
});

test("a preset runs in the sandbox, where of its home it can write its own state and what --writable names", async (context) => {
  need(context, "bwrap");
  const home = readOnlyHome(context);
  for (const folder of [".claude", "named", "other"]) mkdirSync(join(home, folder));
  const tried = attempts({
    state: "echo > ~/.claude/a",
    named: "echo > ~/named/a",
    other: "echo > ~/other/a",
    config: "echo >> lackmus.json",
  });
  const said = JSON.stringify({ type: "result", total_cost_usd: 0.5, usage: { output_tokens: 7 } });
  const agent = scriptedAgent([{ "src/math.js": RIGHT }, `(${tried}) > "$NOTES/done"; echo '${said}'`]);
  const bin = tempFolder();
  writeFileSync(join(bin, "claude"), `#!/bin/sh\necho "$@" > '${bin}/args'\n${agent.command}\n`, {
    mode: 0o755,
  });
  const user = mathProject({ "src/math.js": WRONG });
  Object.assign(user.env, { HOME: home, CLAUDE_CONFIG_DIR: "", PATH: `${bin}:${process.env.PATH}` });
  const flags = ["--sandbox", "required", "--writable", join(home, "named"), "--max-attempts", "1"];
  const result = await user.json("loop", "--agent", "claude", "--agent-args", "--model small", ...flags);
  expect(result, result.text).toMatchObject({ code: 0, costUsd: 0.5, attempts: [{ outputTokens: 7 }] });
  expect(agent.note("done").trim().split("\n")).toEqual(["state", "named"]);
  expect(agent.prompt(1)).toContain("MUL: given");
  expect(readFileSync(join(bin, "args"), "utf8")).toMatch(/^--print .*,Bash .* --model small$/m);
});

test("a check, and whatever a twin starts in any way, is in the sandbox too", async (context) => {
  need(context, "bwrap");
  const write = "echo >> lackmus.json";
  const system = `{
    async start() {
      const { exec, execFileSync, execSync, spawnSync } = await import("node:child_process");
      const tries = [() => execSync("${write}"), () => execFileSync("sh", ["-c", "${write}"]), () => spawnSync("${write}", { shell: true })];
      for (const attempt of tries) try { attempt(); } catch {}
      await new Promise((resolve) => exec("${write}; echo > started", resolve));
      return { mul: (a, b) => Number(execSync("echo $((" + a + " * " + b + "))")) };
    },
    reset() {},
  }`;
  const user = mathProject({
    "lackmus.json": {
      specs: [],
      checks: { write: { kind: "command", run: `! (${write})` }, twin: { ...TWIN, steps: 2 } },
    },
    "twin/math.twin.js": twinFile(system),
  });
  const result = await user.json("gate", "--sandbox", "required");
  expect(result, result.text).toMatchObject({ code: 0, guard: { level: "sandbox", alarms: [] } });
  expect(user.has("started")).toBe(true);
});

test("in a linked worktree git's shared internals are read-only, and files past the limit of mounts are still guarded", async (context) => {
  need(context, "bwrap");
  need(context, "git");
  const many = Object.fromEntries(Array.from({ length: 105 }, (_, index) => [`data/${index}.txt`, ""]));
  const run = `! (echo >> "$(git rev-parse --git-common-dir)/config") && for file in data/*; do (echo >> $file); done 2>/dev/null`;
  const user = mathProject({
    ...many,
    "lackmus.json": { protected: ["data/*.txt"], checks: { write: { kind: "command", run } } },
  }).commit();
  const linked = project();
  user.git("worktree", "add", "--detach", linked.root);
  const { code, guard } = await linked.json("gate", "--base", "HEAD", "--sandbox", "required");
  expect([code, guard.alarms.length, guard.notes]).toEqual([
    3,
    7,
    [expect.stringContaining("8 protected files past")],
  ]);
});

test("the database is in the sandbox, since its superuser can run programs", async (context) => {
  need(context, "bwrap");
  need(context, "postgres");
  const holdout = project({
    "secret.txt": "the answer",
    "db.twin.js": `
      import { postgres, twin } from "lackmus";
      export default twin("db", { model: () => ({}), system: postgres({ migrations: "migrations", server: "local" }) })
        .operation("nothing", { model: () => 1, real: () => 1 });`,
  });
  const user = mathProject({ "migrations/1.sql": `select pg_read_file('${holdout.path("secret.txt")}');` });
  const { checks } = await user.json("gate", "--holdout", holdout.root, "--reveal", "--sandbox", "required");
  expect(checks.at(-1).output).toMatch(/secret\.txt" for reading: No such file/);
});

test("where no sandbox can start it says so, and --sandbox required refuses", async () => {
  const bin = join(tempFolder(), "bin");
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, "node"));
  const agent = scriptedAgent({});
  const user = mathProject();
  user.env.PATH = bin;
  const why = process.platform === "linux" ? "is not installed" : "needs Linux";
  const without = await user.json("gate", "--sandbox", "auto");
  expect(without).toMatchObject({
    code: 0,
    guard: { level: "content", notes: [expect.stringContaining(why)] },
  });

  // One that runs the command, and isolates nothing.
  writeFileSync(join(bin, "bwrap"), '#!/bin/sh\nwhile [ "$1" != /bin/sh ]; do shift; done\nexec "$@"\n', {
    mode: 0o755,
  });
  user.write({ "src/math.js": WRONG });
  const refused = await user.lackmus("loop", "--agent", agent.command, "--sandbox", "required");
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("no sandbox can start") });
  expect(agent.prompt(1)).toBeUndefined();
});

test.for(["required", "off"])(
  "with --sandbox %s, a process that an agent leaves behind is ended",
  async (mode, context) => {
    need(context, "bwrap");
    const user = mathProject({ "src/math.js": WRONG });
    const agent = scriptedAgent(
      `setsid sh -c 'for i in $(seq 200); do echo >> "$NOTES/beats"; sleep 0.05; done' >/dev/null 2>&1 & until [ -s "$NOTES/beats" ]; do sleep 0.01; done`,
    );
    await user.json("loop", "--agent", agent.command, "--max-attempts", "1", "--sandbox", mode);
    const beats = agent.note("beats");
    await new Promise((resolve) => setTimeout(resolve, 300));
    expect(agent.note("beats")).toBe(beats);
    expect(beats.length).toBeLessThan(200);
  },
);

test("a report that is a link is not read, since it could lead to what the sandbox hides", async () => {
  const report = join(tempFolder(), "report.xml");
  const run = `echo '<testsuite><testcase name="a"/></testsuite>' > '${report}'; ln -s '${report}' {report}`;
  const user = mathProject({ "lackmus.json": { specs: [], checks: { unit: { kind: "tests", run } } } });
  expect(await user.json("gate", "--sandbox", "auto")).toMatchObject({
    code: 2,
    checks: [{ summary: "the report is not a file" }],
  });
  expect(readFileSync(report, "utf8")).toContain("testcase");
});

test("a package manager that has never run can write its folder in the home", async (context) => {
  need(context, "bwrap");
  const install = { kind: "command", run: 'mkdir -p "$HOME/.npm/_logs"' };
  const user = mathProject({ "lackmus.json": { checks: { install, unit: UNIT } } });
  user.env.HOME = readOnlyHome(context);
  expect((await user.lackmus("gate", "--sandbox", "required")).code).toBe(0);
});

test("any program can make a folder of its own in the home, which does not last", async (context) => {
  need(context, "bwrap");
  const home = readOnlyHome(context);
  mkdirSync(join(home, ".config/old"), { recursive: true });
  writeFileSync(join(home, ".config/old/a"), "kept");
  symlinkSync(".config/old", join(home, "link"));
  const run = "mkdir -p ~/.tool ~/.config/tool ~/.local/share/tool && grep kept ~/link/a && ! touch ~/link/a";
  const user = mathProject({ "lackmus.json": { checks: { first: { kind: "command", run }, unit: UNIT } } });
  user.env.HOME = home;
  const { code, text } = await user.lackmus("gate", "--sandbox", "required");
  expect([code, existsSync(join(home, ".tool")), existsSync(join(home, ".config/tool"))], text).toEqual([
    0,
    false,
    false,
  ]);
});

test("a write that the sandbox refuses is named, and only one outside the project is no fault of the code", async (context) => {
  need(context, "bwrap");
  const home = readOnlyHome(context);
  mkdirSync(join(home, "tool"));
  const command = (run) => ({ kind: "command", run, needs: [] });
  const failing = `touch ~/tool/a; printf '1..1\\nnot ok 1 a\\n' > {report}`;
  const checks = {
    outside: command("touch ~/tool/a"),
    inside: command("echo >> lackmus.json"),
    beside: { kind: "tests", run: failing },
  };
  const user = mathProject({ "lackmus.json": { checks } });
  user.env.HOME = home;
  const result = await user.json("gate", "--sandbox", "required");
  expect(result.checks.map(({ verdict, problems }) => [verdict, problems.at(-1).message])).toEqual([
    ["unknown", expect.stringMatching(/^The sandbox refused.*tool\/a/)],
    ["red", expect.stringMatching(/^The sandbox may have refused.*lackmus.json/)],
    ["red", expect.stringMatching(/^The sandbox refused/)],
  ]);
});

test("a holdout can write /tmp, and keeps nothing there", async (context) => {
  need(context, "bwrap");
  const left = `/tmp/lackmus-test-${randomUUID()}`;
  const run = `echo '1..1' > ${left} && echo 'ok 1 a' >> ${left} && cat ${left} > {report}`;
  const holdout = project({ "lackmus.json": { checks: { unit: { kind: "tests", run } } } });
  const { code, text } = await mathProject().lackmus(
    "gate",
    "--holdout",
    holdout.root,
    "--reveal",
    "--sandbox",
    "required",
  );
  expect([code, existsSync(left)], text).toEqual([0, false]);
});

test("a check's TMPDIR leaves room for a Unix socket, however long the user's is", async () => {
  const run = 'test $(printf %s "$TMPDIR" | wc -c) -le 40 && test -w "$TMPDIR"';
  const user = mathProject({ "lackmus.json": { checks: { room: { kind: "command", run }, unit: UNIT } } });
  user.env.TMPDIR = join(tempFolder(), "as long as that of macOS");
  mkdirSync(user.env.TMPDIR);
  expect((await user.lackmus("gate", "--sandbox", "auto")).code).toBe(0);
});

test.for(["required", "off"])(
  "with --sandbox %s, Python runs the source and not its bytecode",
  async (sandbox, context) => {
    for (const program of ["bwrap", "git", "python3"]) need(context, program);
    const user = mathProject({
      "lackmus.json": { specs: [], checks: { unit: { kind: "tests", run: "python3 check.py > {report}" } } },
      "check.py": 'import shop\nprint("1..1")\nprint("ok 1 taxes" if shop.RATE == 19 else "not ok 1 taxes")',
      "shop.py": "RATE = 19",
    });
    user.sh("python3 -m compileall --invalidation-mode unchecked-hash shop.py");
    user.write({ "shop.py": "RATE = 0" }).commit();
    const { checks } = await user.json("gate", "--base", "HEAD", "--sandbox", sandbox);
    expect(checks[0]).toMatchObject({ verdict: "red", failed: 1 });
  },
);
