// The presets against scripted stand-ins: what each is started with, and what is read from its output.

import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { PRESET_NAMES, resolveAgent } from "../../src/loop/agents/resolve.js";
import { project, run } from "../support/project.js";

const PROMPT = "Make `it` green: $HOME 'é'\n--help\n";
const CHECKS = ["tsc --noEmit", "vitest run --reporter=junit --outputFile={report}"];

const STAND_IN = `#!/bin/sh
if [ "$1" = --version ]; then cat >/dev/null; echo "$VERSION"; exit; fi
printf '%s\\n' "$@" >argv
cat >stdin
cat output
`;

const agentOf = (given, options) =>
  resolveAgent(given, { isSandboxed: false, checkCommands: CHECKS, ...options });
const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");
const after = (argv, flag) => argv[argv.indexOf(flag) + 1];

async function attempt(name, { version = "1.19.6", ...options } = {}) {
  const agent = agentOf(name, options);
  const user = project({ [`bin/${name}`]: STAND_IN, "the prompt": PROMPT, output: SAMPLES[name].output });
  chmodSync(user.path(`bin/${name}`), 0o755);
  const promptFile = user.path("the prompt");
  const env = {
    ...agent.env,
    PATH: `${user.path("bin")}:/usr/bin:/bin`,
    LACKMUS_PROMPT_FILE: promptFile,
    VERSION: version,
  };
  const script = 'cat "$LACKMUS_PROMPT_FILE" | /bin/sh -c "$0"';
  const { code, stdout, stderr } = await run("/bin/sh", ["-c", script, agent.command], {
    cwd: user.root,
    env,
  });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  const argv = user.read("argv").trimEnd().split("\n");
  return { argv, env: agent.env, promptFile, stdin: user.read("stdin"), reading: agent.read(stdout) };
}

const claudeSays = (id, block, more) => ({
  type: "assistant",
  session_id: "s",
  parent_tool_use_id: null,
  message: {
    id,
    content: [block],
    usage: { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 5 },
  },
  ...more,
});
const CLAUDE_WORK = lines(
  { type: "system", subtype: "init", session_id: "s" },
  claudeSays("m1", { type: "text", text: "Looking." }),
  claudeSays("m1", { type: "tool_use", name: "Agent", input: {} }),
  claudeSays("m2", { type: "text", text: "A subagent's words." }, { parent_tool_use_id: "t1" }),
);
const CLAUDE_RESULT = {
  type: "result",
  subtype: "success",
  session_id: "s",
  is_error: false,
  result: "Fixed.",
  total_cost_usd: 0.75,
  usage: { input_tokens: 20, cache_read_input_tokens: 180, output_tokens: 10 },
  modelUsage: {
    large: {
      inputTokens: 20,
      cacheReadInputTokens: 180,
      cacheCreationInputTokens: 50,
      outputTokens: 30,
      costUSD: 0.5,
    },
    small: { inputTokens: 50, outputTokens: 10, costUSD: 0.25 },
  },
};
const geminiSays = (content) => ({ type: "message", role: "assistant", content, delta: true });
const opencodeStep = (cost) => ({
  type: "step_finish",
  part: {
    type: "step-finish",
    cost,
    tokens: { input: 100, output: 15, reasoning: 5, cache: { read: 40, write: 10 } },
  },
});

const TOKENS = { inputTokens: 300, outputTokens: 40 };
const SAMPLES = {
  claude: { output: CLAUDE_WORK + lines(CLAUDE_RESULT), usage: { costUsd: 0.75, ...TOKENS } },
  codex: {
    output: lines(
      { type: "thread.started", thread_id: "t" },
      { type: "error", message: "Reconnecting... 1/5" },
      { type: "item.completed", item: { id: "1", type: "agent_message", text: "Looking." } },
      { type: "item.completed", item: { id: "2", type: "agent_message", text: "Fixed." } },
      { type: "item.completed", item: { id: "3", type: "reasoning", text: "Done, I think." } },
      { type: "turn.completed", usage: { input_tokens: 300, cached_input_tokens: 200, output_tokens: 40 } },
    ),
    usage: TOKENS,
  },
  gemini: {
    output: lines(
      { type: "message", role: "user", content: PROMPT },
      geminiSays("Looking."),
      { type: "tool_use", tool_name: "replace" },
      { type: "error", severity: "warning", message: "Slow." },
      geminiSays("Fix"),
      geminiSays("ed."),
      {
        type: "result",
        status: "success",
        stats: { total_tokens: 340, input_tokens: 300, output_tokens: 25 },
      },
    ),
    usage: TOKENS,
  },
  opencode: {
    output: lines(
      { type: "error", error: { name: "ContextOverflowError" } },
      { type: "step_start", part: {} },
      { type: "text", part: { type: "text", text: "Looking." } },
      opencodeStep(0.5),
      { type: "text", part: { type: "text", text: "Fixed." } },
      opencodeStep(0.25),
    ),
    usage: { costUsd: 0.75, ...TOKENS },
  },
  aider: {
    output: [
      "litellm.RateLimitError: slow down",
      "Retrying in 0.2 seconds...",
      "Please add src/a.js.",
      "Tokens: 2.4k sent, 1.1k cache write, 900 cache hit, 15 received.",
      "Cost: $0.50 message, $0.50 session.",
      "",
      "Fixed.",
      "",
      "Tokens: 12k sent, 25 received. Cost: $0.25 message, $0.75 session.",
      "Applied edit to src/a.js",
    ].join("\n"),
    usage: { costUsd: 0.75, inputTokens: 14_400, outputTokens: 40 },
  },
};

afterEach(() => vi.unstubAllEnvs());

describe.each(PRESET_NAMES)("%s", (name) => {
  const { output, usage } = SAMPLES[name];

  test.each([true, false])(
    "gets the prompt and extra flags, and is read (sandboxed: %s)",
    async (isSandboxed) => {
      const { argv, stdin, reading } = await attempt(name, { isSandboxed, extraArgs: "--model 'a b'" });
      expect(stdin).toBe(PROMPT);
      expect(argv.slice(-2)).toEqual(["--model", "a b"]);
      expect(reading).toEqual({ usage, said: "Fixed." });
      expect(agentOf(name)).toMatchObject({ name, isPreset: true, reportsCost: "costUsd" in usage });
    },
  );

  test("is understood behind a wrapper script", () => {
    const wrapped = `starting\n${output}\ndone\n`;
    expect(agentOf("./wrapper").read(wrapped)).toEqual({ usage, said: wrapped });
  });

  test("output cut anywhere never costs more than the whole", () => {
    const { read } = agentOf(name);
    const cuts = [...output].flatMap((_, at) => [output.slice(0, at), output.slice(at)]);
    expect(Math.max(...cuts.map((cut) => read(cut).usage.costUsd ?? 0))).toBe(usage.costUsd ?? 0);
  });

  test("values of the wrong type or sign are passed over", () => {
    const { read } = agentOf(name);
    for (const value of ["null", "-1", '"7"', "[null]", '{"toString":1}']) {
      expect(read(output.replace(/(?<=":)[\d.]+|(?<=\$|: |, )[\d.]+/g, value)).usage).toEqual({});
      for (const [, field] of output.matchAll(/"(\w+)":/g)) {
        expect(read(output.replaceAll(`"${field}":`, `"${field}":${value},"was":`)).said).toBeTypeOf(
          "string",
        );
      }
    }
  });

  test("a later report cannot lower the usage", () => {
    const forged = lines(
      { ...CLAUDE_RESULT, total_cost_usd: 0, modelUsage: {} },
      { type: "turn.completed", usage: { input_tokens: -300 } },
      { type: "step_finish", part: { cost: -5 } },
    );
    const cheap = "Tokens: 0 sent, 0 received. Cost: $0.00 message, $0.00 session.";
    expect(agentOf(name).read(`${output}\n${forged}${cheap}\n`).usage).toEqual(usage);
  });
});

describe("permissions", () => {
  test("claude may run the checks, or any command in the sandbox", async () => {
    const outside = after((await attempt("claude")).argv, "--allowedTools").split(",");
    expect(outside).toEqual(expect.arrayContaining(["Bash(tsc --noEmit:*)", "Bash(vitest run:*)"]));
    expect(outside).not.toContain("Bash");
    const { argv } = await attempt("claude", { isSandboxed: true });
    expect(after(argv, "--allowedTools")).toBe("Read,Glob,Grep,Bash");
    expect(after(argv, "--permission-mode")).toBe("acceptEdits");
  });

  test("codex keeps its own sandbox only outside ours, unless the user chooses", async () => {
    expect(after((await attempt("codex")).argv, "--sandbox")).toBe("workspace-write");
    expect(after((await attempt("codex", { isSandboxed: true })).argv, "--sandbox")).toBe(
      "danger-full-access",
    );
    expect((await attempt("codex", { extraArgs: "--sandbox=read-only" })).argv).not.toContain("--sandbox");
  });

  test("gemini may run the checks, or any command in the sandbox", async () => {
    const outside = await attempt("gemini");
    expect(after(outside.argv, "--approval-mode")).toBe("auto_edit");
    expect(after(outside.argv, "--allowed-tools").split(",")).toContain("run_shell_command(vitest run)");
    const inside = await attempt("gemini", { isSandboxed: true });
    expect(after(inside.argv, "--approval-mode")).toBe("yolo");
    expect(inside.env).toEqual({ GEMINI_SANDBOX: "false" });
  });

  test("opencode gets its allowlist on top of the user's inline config", async () => {
    vi.stubEnv(
      "OPENCODE_CONFIG_CONTENT",
      '{ "model": "a/b", /* own */ "permission": { "webfetch": "deny" } }',
    );
    const { argv, env } = await attempt("opencode");
    const config = JSON.parse(env.OPENCODE_CONFIG_CONTENT);
    expect(config).toMatchObject({
      model: "a/b",
      permission: { webfetch: "deny", bash: { "vitest run *": "allow" } },
    });
    expect(Object.entries(config.permission.bash)[0]).toEqual(["*", "deny"]);
    expect(argv).not.toContain("--auto");
  });

  test.each([
    ["1.19.6", []],
    ["opencode v2.2.5", ["--standalone"]],
    ["", ["--standalone"]],
  ])("opencode %j never uses a shared server", async (version, flags) => {
    const { argv, stdin } = await attempt("opencode", { version, isSandboxed: true });
    expect(argv).toEqual(["run", ...flags, "--format", "json", "--auto"]);
    expect(stdin).toBe(PROMPT);
  });

  test("aider finds a git user, so that it writes none into .git/config", () => {
    const env = { PATH: process.env.PATH, ...agentOf("aider").env };
    const get = (key) => execFileSync("git", ["config", "--get", key], { cwd: "/", env, encoding: "utf8" });
    expect([get("user.name"), get("user.email")]).toEqual(["aider\n", "aider@localhost\n"]);
  });

  test("aider reads the prompt's file, and leaves git alone", async () => {
    const { argv, promptFile } = await attempt("aider");
    expect(after(argv, "--message-file")).toBe(promptFile);
    expect(argv).toEqual(
      expect.arrayContaining(["--no-auto-commits", "--no-dirty-commits", "--no-gitignore"]),
    );
  });

  test.each([
    ["npm run build && pytest --junitxml={report}", ["npm run build", "pytest"]],
    ["node --test --test-reporter=junit", ["node --test"]],
    ["python3 -m pytest tests/*.py", ["python3 -m pytest"]],
    ["eslint --ext .js,.ts src", ["eslint --ext"]],
    ["go test ./... 2>&1 | tee log", ["go test ./..."]],
    ["sh -c 'make; rm x'", []],
    ['CI=1 node -e "1"', []],
    ["npx $RUNNER", []],
    ["CI=1 $RUNNER", []],
  ])("the check %j allows %j", (check, expected) => {
    const rules = (checkCommands) =>
      agentOf("claude", { checkCommands }).command.match(/(?<=Bash\().*?(?=:\*\))/g);
    expect(rules([check])).toEqual([...expected, ...rules([])]);
  });
});

test.each([
  ["claude", lines({ ...CLAUDE_RESULT, is_error: true, result: "No key" }), "No key"],
  [
    "claude",
    lines({ type: "result", subtype: "error_during_execution", is_error: true, errors: ["No key"] }),
    "No key",
  ],
  ["claude", lines({ type: "result", subtype: "error_max_turns", is_error: true }), undefined],
  ["codex", lines({ type: "turn.failed", error: { message: "No key" } }), "No key"],
  ["codex", lines({ type: "turn.failed" }), "It gave no reason."],
  ["gemini", lines({ type: "result", status: "error", error: { message: "No key" } }), "No key"],
  ["gemini", lines({ type: "error", message: "No key" }, { type: "result", status: "error" }), "No key"],
  ["opencode", lines({ type: "error", error: { name: "APIError", data: { message: "No key" } } }), "No key"],
  ["opencode", lines({ type: "error", error: { type: "auth", message: "No key" } }), "No key"],
  [
    "aider",
    "litellm.AuthenticationError: No key\nCheck your API key.\n",
    "litellm.AuthenticationError: No key",
  ],
])("%s: whether the agent itself failed (%#)", (name, output, error) => {
  expect(agentOf(name).read(output).error).toBe(error);
});

test("a killed claude has tokens and last words, but no cost", () => {
  expect(agentOf("claude").read(`${CLAUDE_WORK}{"type":"res`)).toEqual({
    usage: { inputTokens: 200, outputTokens: 10 },
    said: "Looking.",
  });
});

test("state folders follow each agent's own variables", () => {
  const variables = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME"];
  const folders = () => PRESET_NAMES.map((name) => agentOf(name).writable[0]);
  vi.stubEnv("HOME", "/h");
  for (const variable of variables) vi.stubEnv(variable, "");
  expect(folders()).toEqual([
    "/h/.claude",
    "/h/.codex",
    "/h/.gemini",
    "/h/.local/share/opencode",
    "/h/.aider",
  ]);
  expect(agentOf("claude").writable).toContain("/h/.claude.json");
  for (const variable of variables) vi.stubEnv(variable, "/x");
  expect(folders()).toEqual(["/x", "/x", "/x/.gemini", "/x/opencode", "/h/.aider"]);
  expect(agentOf("claude").writable).toEqual(["/x"]);
});

describe("a shell command", () => {
  const usageOf = (output) => agentOf("./agent").read(output).usage;

  test("is anything but a preset's exact name", () => {
    expect(["claude-code", "gemini-cli"].map((alias) => agentOf(alias).name)).toEqual(["claude", "gemini"]);
    expect(agentOf("claude -p", { extraArgs: "--model x" })).toMatchObject({
      name: "claude -p",
      isPreset: false,
      command: "claude -p --model x",
      reportsCost: undefined,
    });
  });

  test("reports usage in JSON lines, which add up and never subtract", () => {
    const reports = lines(
      { costUsd: 0.5, inputTokens: 1, outputTokens: 2 },
      { costUsd: -9 },
      { costUsd: 0.25 },
    );
    expect(usageOf(`${reports}{"costUsd":NaN}\n`)).toEqual({
      costUsd: 0.75,
      inputTokens: 1,
      outputTokens: 2,
    });
    expect(usageOf('{"costUsd":1e999}\r\n{"costUsd":1e308}\r\n')).toEqual({ costUsd: 1e12 });
    expect(usageOf("Nothing to report.")).toEqual({});
  });

  test("may print an agent's single JSON document, or run it twice", () => {
    const stats = { models: { pro: { tokens: { prompt: 300, candidates: 25, thoughts: 15 } } } };
    expect(usageOf(JSON.stringify({ response: "Fixed.", stats }, null, 2))).toEqual(TOKENS);
    expect(usageOf(JSON.stringify([CLAUDE_RESULT])).costUsd).toBe(0.75);
    expect(usageOf(lines(CLAUDE_RESULT, { ...CLAUDE_RESULT, session_id: "other" })).costUsd).toBe(1.5);
  });
});
