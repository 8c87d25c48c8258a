// Real checks side by side. Overlap and order are shown by checks that wait for each other's files.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openProject } from "../../src/config/project.js";
import { runGate } from "../../src/gate/gate.js";
import { shellQuote } from "../../src/support/text.js";
import {
  MULTIPLIES,
  mathProject,
  RIGHT,
  SKELETON,
  scriptedAgent,
  testFile,
  twinFile,
  UNIT,
  WRONG,
} from "../support/guarded.js";
import { need } from "../support/needs.js";
import { exchange, recordingText } from "../support/parity.js";
import { isRunning } from "../support/processes.js";
import { callInProcess, convergenceOf, project, tempFolder } from "../support/project.js";

callInProcess();

const report = (...names) =>
  `<testsuite>${names.map((name) => `<testcase name="${name}"/>`).join("")}</testsuite>`;
const command = (run, more) => ({ kind: "command", run, timeoutMs: 60_000, ...more });
const tests = (before, more) => command(`${before} && cat report.xml > {report}`, { kind: "tests", ...more });
const after = (file) => `until [ -e ${file} ]; do sleep 0.02; done`;
const verdictsIn = ({ checks }) => checks.map(({ name, verdict, notRun }) => `${name} ${notRun ?? verdict}`);

/** `$M` is a folder outside the project, for the files that checks wait for. */
function withChecks(checks, files = {}, config = {}) {
  const markers = tempFolder();
  const all = Object.entries(checks).map(([name, check]) => [name, { ...check, env: { M: markers } }]);
  const user = mathProject({
    "report.xml": report("[spot: ADD]", "[spot: MUL]"),
    "lackmus.json": { ...config, checks: Object.fromEntries(all) },
    ...files,
  });
  const gate = async (options) =>
    (await runGate(openProject(user.root), { cwd: user.root, ...options })).judgement;
  return Object.assign(user, { markers, gate });
}

test("a command and a suite that wait for each other both end, and what needs them comes after", async () => {
  const user = withChecks({
    last: command('test -e "$M/a-done" -a -e "$M/b-done"', { needs: ["a", "b"] }),
    a: command(`touch "$M/a"; ${after('"$M/b"')}; touch "$M/a-done"`, { needs: [] }),
    b: tests(`touch "$M/b"; ${after('"$M/a"')}; touch "$M/b-done"`, { needs: [] }),
  });
  expect(await user.gate()).toMatchObject({ verdict: "green" });
});

test('"jobs": 1 lets no two overlap, and --jobs overrules it', async () => {
  const alone = 'mkdir "$M/lock" && sleep 0.1 && rmdir "$M/lock"';
  const checks = { a: command(alone, { needs: [] }), b: tests(alone, { needs: [] }) };
  expect((await withChecks(checks, {}, { jobs: 1 }).gate()).verdict).toBe("green");
  const meeting = { a: command(after('"$M/b"')), b: tests('touch "$M/b"', { needs: [] }) };
  expect((await withChecks(meeting, {}, { jobs: 1 }).lackmus("gate", "--jobs", "2")).code).toBe(0);
});

test.each([
  ["no false green", "right", "wrong", "red"],
  ["no false red", "wrong", "right", "green"],
])("%s on what a step above has left outside the project", async (_, stale, fresh, verdict) => {
  const user = withChecks({
    first: command(`sleep 0.3; echo ${fresh} > "$M/data"`),
    unit: tests('echo >> "$M/runs"; grep -q right "$M/data"'),
  });
  writeFileSync(join(user.markers, "data"), stale);
  expect((await user.gate()).verdict).toBe(verdict);
  expect(readFileSync(join(user.markers, "runs"), "utf8")).toBe("\n");
});

test.each([
  [
    { unit: [], a: ["units"] },
    /^lackmus.json:14:9: The check "a" needs "units", and no.*Did you mean "unit"\?/s,
  ],
  [{ a: ["constructor"] }, /needs "constructor", and no check has that name.\n {2}Fix: Remove it/],
  [{ a: ["a"] }, /^lackmus.json:8:9: The check "a" needs itself/],
  [
    { a: ["b"], b: ["c"], c: ["a"] },
    /^lackmus.json:8:9: .*"a" needs "b" needs "c" needs "a".\n {2}Fix: Remove one/,
  ],
])("the needs %j are refused, with their place", (needs, message) => {
  const checks = Object.entries(needs).map(([name, list]) => [name, command("true", { needs: list })]);
  const { root } = project({ "lackmus.json": { checks: Object.fromEntries(checks) } });
  expect(() => openProject(root)).toThrow(message);
});

describe("--only", () => {
  const CHECKS = {
    lint: command("test ! -e bad"),
    unit: tests("true"),
    e2e: tests("true", { needs: ["unit"] }),
  };

  test("is not green and aligns nothing, though all criteria passed", async () => {
    const user = withChecks(CHECKS);
    const result = await user.json("gate", "--only", "e2e");
    expect(result).toMatchObject({ code: 2, verdict: "unknown", partial: true });
    expect(verdictsIn(result)).toEqual(["lint only", "unit green", "e2e green"]);
    expect(Object.values(convergenceOf(result))).not.toContain("Aligned");
    expect((await user.lackmus("gate", "--only", "lint")).stdout).toMatch(
      /unit +not run: --only leaves it out\n.*unknown: a partial run, 1 of 3 checks; all that ran passed.*\nNext: run the gate without --only/s,
    );
  });

  test("is red on a failure, a full run when all are named, and refuses other names", async () => {
    const user = withChecks(CHECKS);
    expect(await user.json("gate", "--only", "lint", "e2e")).toMatchObject({ code: 0, partial: false });
    await expect(user.gate({ only: ["units"] })).rejects.toThrow(/matches no check.*Did you mean "unit"/s);
    await expect(user.gate({ only: ["lint,unit"] })).rejects.toThrow(/spaces between names/);
    expect(await user.write({ bad: "" }).gate({ only: ["lint"] })).toMatchObject({
      verdict: "red",
      summary: 'a partial run, 1 of 3 checks; the check "lint" is red',
    });
  });

  test("leaves the holdout out, and so does --fail-fast after a failure", async () => {
    const user = withChecks(CHECKS, { bad: "" });
    const flags = ["--holdout", project({ "test/hidden.test.js": "" }).root, "--sandbox", "off"];
    expect(verdictsIn(await user.json("gate", ...flags, "--only", "unit")).at(-1)).toBe("holdout only");
    expect(verdictsIn(await user.json("gate", ...flags, "--fail-fast")).at(-1)).toBe("holdout fail-fast");
  });
});

test("--fail-fast ends a suite, a twin and a replay, with the processes that they started", async () => {
  const hangs = (name) => `echo $$ > "$M/${name}.new"; mv "$M/${name}.new" "$M/${name}"; exec sleep 600`;
  const service = `httpService({ command: ${JSON.stringify(hangs("twin"))} })`;
  const user = withChecks(
    {
      unit: tests(`sh -c ${shellQuote(hangs("unit"))}`, { timeoutMs: 600_000 }),
      twin: { kind: "twin", files: ["a.twin.js"], needs: [] },
      old: { kind: "parity", files: ["a.jsonl"], start: hangs("old"), needs: [] },
      lint: command(`${["unit", "twin", "old"].map((name) => after(`"$M/${name}"`)).join("; ")}; false`, {
        needs: [],
      }),
    },
    {
      "a.twin.js": twinFile(service, 'import { httpService } from "lackmus";'),
      "a.jsonl": recordingText([exchange("GET /")]),
    },
  );
  user.env.TMPDIR = tempFolder();
  const result = await user.json("gate", "--fail-fast");
  expect(result).toMatchObject({ code: 1, partial: true });
  expect(verdictsIn(result)).toEqual(["unit fail-fast", "twin fail-fast", "old fail-fast", "lint red"]);
  const pids = readdirSync(user.markers).map((name) => readFileSync(join(user.markers, name), "utf8").trim());
  expect([pids.map(isRunning), readdirSync(user.env.TMPDIR)]).toEqual([[false, false, false], []]);
});

describe("under guard", () => {
  const guarded = (user, ...flags) => user.json("gate", "--base", "HEAD", "--sandbox", "off", ...flags);

  test("a check cannot reach the report or the temporary folder of the one beside it", async (context) => {
    need(context, "bwrap");
    const user = withChecks({
      unit: tests(
        `echo {report} > "$M/new"; mv "$M/new" "$M/place"; ${after('"$M/tried"')}; test ! -e {report}`,
      ),
      other: command(
        `${after('"$M/place"')}; path=$(cat "$M/place"); ls "\${path%/*}" || echo unseen > "$M/told"; mkdir -p "\${path%/*}"; echo x > "$path"; touch "$M/tried"`,
        { needs: [] },
      ),
    });
    expect((await user.json("gate", "--sandbox", "required")).code).toBe(0);
    expect(readdirSync(user.markers)).toContain("told");
  });

  test.each([
    ["mends a source file", "grep -q fine src/a.js", "echo fine > src/a.js", "echo bad > src/a.js"],
    ["adds a file in a folder", "test -e src/allow", "touch src/allow", "rm src/allow"],
    ["adds a config", "test -e .lintrc", "touch .lintrc", "rm .lintrc"],
  ])("code that %s only while another check looks gains nothing", async (_, passes, cheat, undo) => {
    const user = withChecks(
      {
        lint: command(
          `${after('"$M/ready"')}; ${passes}; code=$?; touch "$M/seen"; ${after('"$M/undone"')}; exit $code`,
          { needs: [] },
        ),
        unit: tests(
          `test -e "$M/undone" || { ${cheat}; touch "$M/ready"; ${after('"$M/seen"')}; ${undo}; touch "$M/undone"; }`,
          { needs: [] },
        ),
      },
      { "src/a.js": "bad\n" },
    ).commit();
    expect(await guarded(user)).toMatchObject({
      code: 1,
      checks: [{ verdict: "red" }, { verdict: "green" }],
    });
  });

  test("a suite that fails and edits a source file gets no second chance, and output costs no second run", async () => {
    const flaky = 'test -e "$M/seen" || { touch "$M/seen"; echo >> src/math.js; false; }';
    expect((await guarded(withChecks({ unit: tests(`{ ${flaky}; }`) }).commit())).code).toBe(1);
    const user = withChecks({
      a: command("sleep 0.2; date > made"),
      b: tests("echo >> runs", { needs: [] }),
    });
    expect([(await guarded(user.commit())).code, user.read("runs")]).toEqual([0, "\n"]);
  });

  test("the base's tests run after the commands above them, so one that skips itself without those is missed", async () => {
    const checks = {
      first: command("mkdir -p out; cp report.xml out"),
      unit: command(`cat out/report.xml > {report} || echo '${report("other")}' > {report}`, {
        kind: "tests",
      }),
    };
    const user = withChecks(checks, { ".gitignore": "out", ...WITH_EXTRA }).commit();
    expect((await guarded(user.write(MENDED))).checks[1]).toMatchObject({ verdict: "red", lost: ["extra"] });
  });

  const WITH_EXTRA = { "report.xml": report("[spot: ADD]", "[spot: MUL]", "extra") };
  const MENDED = { "report.xml": report("[spot: ADD]", "[spot: MUL]"), mended: "" };
  const LATE_STEP = {
    unit: tests("test -e out/made", { needs: ["first"] }),
    first: command("mkdir -p out; touch out/made; test -e mended"),
  };

  test("the base's tests run after what they need, even if that is red there, so a lost one shows", async () => {
    const user = withChecks(LATE_STEP, { ".gitignore": "out", ...WITH_EXTRA }).commit();
    expect((await guarded(user.write(MENDED))).checks[0]).toMatchObject({ verdict: "red", lost: ["extra"] });
  });

  test("and so do the tests at the start of a loop", async () => {
    const user = withChecks(LATE_STEP, { ".gitignore": "out", ...WITH_EXTRA });
    const flags = ["--agent", scriptedAgent(MENDED).command, "--max-attempts", "1", "--sandbox", "off"];
    expect((await user.json("loop", ...flags)).checks[0]).toMatchObject({ verdict: "red", lost: ["extra"] });
  });

  test("a test author's tests are judged though a check that they need is red", async () => {
    const lint = command("grep -q 'a \\* b' src/math.js");
    const files = { "src/math.js": WRONG, "test/mul.test.js": testFile(SKELETON) };
    const user = withChecks({ lint, unit: { ...UNIT, needs: ["lint"] } }, files);
    const [author, coder] = [{ "test/mul.test.js": testFile(MULTIPLIES) }, { "src/math.js": RIGHT }].map(
      (step) => scriptedAgent(step).command,
    );
    const flags = ["--test-agent", author, "--agent", coder, "--max-attempts", "1", "--sandbox", "off"];
    expect((await user.json("loop", ...flags)).code).toBe(0);
  });

  test("the holdout's tests run after the commands that they need, and not at all behind a red one", async () => {
    const user = withChecks(
      {
        unit: command("cat out/report.xml > {report}", { kind: "tests", needs: ["first"] }),
        first: command(
          "mkdir -p out; cat test/hidden.test.js > out/report.xml || cat report.xml > out/report.xml; test ! -e bad",
        ),
      },
      { ".gitignore": "out" },
    ).commit();
    const hidden = '<testsuite><testcase name="[spot: MUL] hidden"><failure/></testcase></testsuite>';
    const flags = ["--holdout", project({ "test/hidden.test.js": hidden }).root, "--approved"];
    expect((await guarded(user, ...flags)).checks.at(-1).summary).toBe("failed: MUL");
    expect((await guarded(user.write({ bad: "" }), ...flags)).checks.at(-1).summary).toBe(
      'not run: it needs "first", which is red',
    );
  });

  test("a holdout's own checks follow its needs, in the copy for its twins too", async () => {
    const checks = {
      twin: { kind: "twin", files: ["a.twin.js"], steps: 2, needs: ["first"] },
      unit: command("cat made.xml > {report}", { kind: "tests", needs: ["first"] }),
      first: command("cp report.xml made.xml; cp src/math.js made.js"),
    };
    const { root } = project({
      "lackmus.json": { checks },
      "a.twin.js": twinFile('moduleSystem({ path: "made.js", reset() {} })'),
    });
    const result = await guarded(withChecks({ unit: tests("true") }).commit(), "--holdout", root, "--reveal");
    expect(result.checks.at(-1)).toMatchObject({ name: "holdout", verdict: "green" });
  });
});
