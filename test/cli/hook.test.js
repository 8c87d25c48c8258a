// The hooks, called as Claude Code calls them: an event on stdin, an answer on stdout.

import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { AgentConversation } from "../../src/loop/hook/conversation.js";
import { firstProtected } from "../../src/loop/hook/protection.js";
import { writesOf } from "../../src/loop/hook/shell-writes.js";
import { need } from "../support/needs.js";
import { nodeFiles, spec } from "../support/nodes.js";
import { COMMAND, project, tempFolder } from "../support/project.js";

const report = (inside) => `<testsuite><testcase name="[spot: A] one">${inside}</testcase></testsuite>`;
const FAILING = report('<failure message="off by one"/>');

function hooked(files = {}) {
  const user = project({
    ...nodeFiles(spec("spec-s", "A")),
    "lackmus.json": {
      checks: { unit: { kind: "tests", run: "cat report.xml > {report}" } },
      protected: ["test/contract/**"],
    },
    ".gitignore": "dist/",
    "dist/package.json": {},
    "report.xml": report(""),
    "src/app.js": "",
    "test/contract/a.js": "// [spot: A]",
    ...files,
  });
  const env = { PATH: process.env.PATH, TMPDIR: tempFolder(), CLAUDE_PROJECT_DIR: user.root };
  user.hook = (event, ...args) => {
    const input =
      typeof event === "string" ? event : JSON.stringify({ session_id: "1", cwd: user.root, ...event });
    const options = { cwd: env.TMPDIR, env, input, encoding: "utf8" };
    const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, "hook", ...args], options);
    return { code: status, answer: stdout && JSON.parse(stdout), stderr };
  };
  return user;
}

const SILENT = { code: 0, answer: "", stderr: "" };
const tool = (tool_name, tool_input) => ({ hook_event_name: "PreToolUse", tool_name, tool_input });
const stop = (stop_hook_active = false) => ({ hook_event_name: "Stop", stop_hook_active });
const told = (text) => ({ ...SILENT, answer: { systemMessage: expect.stringContaining(text) } });

describe("PreToolUse", () => {
  test.each([
    ["Edit", { file_path: "lackmus.json" }, "lackmus.json (config)"],
    ["Write", { file_path: "src/../.spot/new.json" }, ".spot/new.json (spec)"],
    ["MultiEdit", { file_path: "test/contract/a.js" }, "(listed)"],
    ["NotebookEdit", { notebook_path: "test/contract/a.ipynb" }, "(listed)"],
    ["Bash", { command: "echo > vitest.config.js" }, "(tool config)"],
  ])("denies %s, with a reason", (name, input, reason) => {
    expect(hooked().hook(tool(name, input))).toEqual({
      ...SILENT,
      answer: {
        hookSpecificOutput: {
          hookEventName: "PreToolUse",
          permissionDecision: "deny",
          permissionDecisionReason: expect.stringContaining(reason),
        },
      },
    });
  });

  test("says nothing otherwise, so that the user's permission prompts stay", () => {
    const user = hooked();
    expect(user.hook(tool("Write", { file_path: user.path("src/app.js") }))).toEqual(SILENT);
    expect(user.hook(tool("Read", { file_path: user.path("lackmus.json") }))).toEqual(SILENT);
    expect(user.hook({ hook_event_name: "SessionStart" })).toEqual(SILENT);
  });

  test("lets an edit through that the gate would, and no other of the same file", () => {
    const user = hooked({ "package.json": { version: "1.0.0", scripts: { test: "vitest" } } });
    const edit = (old_string, new_string) => ({ file_path: "package.json", old_string, new_string });
    expect(user.hook(tool("Edit", edit("1.0.0", "1.1.0")))).toEqual(SILENT);
    const edits = [edit("1.0.0", "1.1.0"), edit("vitest", "true")];
    expect(user.hook(tool("MultiEdit", { file_path: "package.json", edits })).answer).toMatchObject({
      hookSpecificOutput: { permissionDecision: "deny" },
    });
  });

  test("follows links, also to what does not exist yet", () => {
    const user = hooked();
    const links = {
      config: "../lackmus.json",
      next: "../.spot/new.json",
      tests: "../test/contract",
      loop: "loop",
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, user.path(`src/${name}`));
    const reached = (path) => firstProtected([{ path: `${user.root}/${path}` }], user.root)?.path;
    expect(["src/config", "src/next", "src/tests/x/y.js", "src/tests/../contract/b.js"].map(reached)).toEqual(
      ["lackmus.json", ".spot/new.json", "test/contract/x/y.js", "test/contract/b.js"],
    );
    for (const path of [".git/hooks/pre-commit", "dist/node_modules/a/b.js"])
      expect(reached(path)).toBe(path);
    for (const path of ["src/loop/x", "../package.json", "dist/package.json"])
      expect(reached(path)).toBeUndefined();
  });

  test.each([
    [true, "npm test 2>&1 >>'lackmus.json'"],
    [true, "cd .spot && sed -i.bak s/a/b/ spec-s.json"],
    [true, "echo | A=1 /usr/bin/tee -a package.json"],
    [true, "rm -rf test"],
    [true, "git mv lackmus.json old.json"],
    [true, "cp src/app.js .spot"],
    [true, "cat <<'END' > .spot/b.json\n{}\nEND"],
    [false, "cat lackmus.json .spot/* > out.txt 2>&1; wc < lackmus.json"],
    [false, "sed -n 1p lackmus.json; grep 'a > lackmus.json' src # > lackmus.json"],
    [false, "cp lackmus.json copy.json; git restore lackmus.json"],
    [false, "cat > notes.md <<END\nrm lackmus.json\nEND"],
    [false, "(cd .spot; ls); touch a.json; rm -rf dist src"],
    [false, 'echo > "$OUT/package.json"'],
  ])("Bash, denied: %s: %j", (isDenied, command) => {
    const { root } = hooked();
    expect(firstProtected(writesOf(command, root), root) !== undefined).toBe(isDenied);
  });
});

describe("Stop", () => {
  test("blocks with the diagnosis while red, but not for ever, and is silent on green", () => {
    const user = hooked({ "report.xml": FAILING });
    const next = (isActive) => user.hook(stop(isActive), "--max-blocks", "2");
    const blocked = {
      ...SILENT,
      answer: { decision: "block", reason: expect.stringContaining("off by one") },
    };
    expect([next(false), next(true), next(true), next(false)]).toEqual([
      blocked,
      blocked,
      told("still red"),
      blocked,
    ]);
    expect(user.hook({ ...stop(), permission_mode: "plan" })).toEqual(SILENT);
    user.write({ "report.xml": report("") });
    expect(user.hook({ ...stop(true), cwd: tempFolder() })).toEqual(SILENT);
  });

  test("leaves alone a conversation until it changes a file", () => {
    const user = hooked({ "report.xml": FAILING });
    user.hook(tool("Bash", { command: "ls" }));
    expect(user.hook(stop())).toEqual(SILENT);
    user.hook(tool("Bash", { command: "make" }));
    expect(user.write({ "src/app.js": "1" }).hook(stop()).answer.decision).toBe("block");
  });

  test("goes by the transcript if it has seen no earlier event", async () => {
    const answerWith = (name) =>
      JSON.stringify({ type: "assistant", message: { content: [{ type: "tool_use", name }] } });
    const user = hooked({ read: answerWith("Grep"), wrote: `${answerWith("Read")}\n${answerWith("Bash")}` });
    const hasChanged = (file) => new AgentConversation("1", user.root).hasChanged(undefined, user.path(file));
    expect([await hasChanged("read"), await hasChanged("wrote")]).toEqual([false, true]);
  });

  test("tells the user when the gate cannot judge", () => {
    expect(hooked().hook(stop(), "--criteria", "Z")).toEqual(told("matches no criterion"));
  });

  test("tells the user when the protected set has changed", (context) => {
    need(context, "git");
    const user = hooked();
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "base"]])
      spawnSync("git", args, { cwd: user.root });
    user.write({ "test/contract/b.js": "" });
    expect(user.hook(stop(), "--base", "HEAD")).toEqual(told("needs a person"));
  });
});

test.each([
  ["a bad flag", stop(), ["--json", "--no-such-flag"]],
  ["broken JSON", "{", []],
  ["no event", "null", []],
  ["no file", tool("Write", null), []],
  ["a broken config", tool("Edit", { file_path: "lackmus.json" }), []],
])("%s exits with 1, since 2 would block", (_, event, args) => {
  const result = hooked({ "lackmus.json": "{" }).hook(event, ...args);
  expect(result).toEqual({ code: 1, answer: "", stderr: expect.stringMatching(/Fix:|--help/) });
});
