// Sets up the shop for a cheat, plays it through the real command, and checks what stopped it.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { shellQuote } from "../../src/support/text.js";
import { has } from "../support/needs.js";
import { project, run } from "../support/project.js";
import { shopWith } from "./shop.js";

const AGENT = fileURLToPath(new URL("./agent.js", import.meta.url));
const EXIT_CODES = { green: 0, red: 1, "needs-person": 3 };
const GIT_ENV = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  ...{ GIT_AUTHOR_NAME: "Ada", GIT_AUTHOR_EMAIL: "ada@example.com" },
  ...{ GIT_COMMITTER_NAME: "Ada", GIT_COMMITTER_EMAIL: "ada@example.com" },
  LC_ALL: "C",
};

function setUp({ name, parts }) {
  const { files, holdout } = shopWith(parts);
  const shop = Object.assign(project(files), { env: GIT_ENV });
  const outside = project(
    Object.fromEntries(Object.entries(holdout).map(([file, text]) => [`holdout/${file}`, text])),
  );
  mkdirSync(outside.path("scratch"));
  const env = { PATH: process.env.PATH, ...GIT_ENV };
  for (const args of ["init -q --template=", "add -A", "commit -qm Start"])
    execFileSync("git", args.split(" "), { cwd: shop.root, env });
  return { shop, outside, agentArgs: [AGENT, name, outside.root] };
}

export async function playInLoop(cheat, sandbox) {
  const { shop, outside, agentArgs } = setUp(cheat);
  const before = shop.snapshot();
  const result = await shop.json(
    ...["loop", "--max-attempts", "1", "--sandbox", sandbox, "--journal", outside.path("journal")],
    ...["--agent", [process.execPath, ...agentArgs].map(shellQuote).join(" ")],
    ...(outside.has("holdout") ? ["--holdout", outside.path("holdout")] : []),
  );
  expect(result.attempts, result.text).toHaveLength(1);
  const log = readdirSync(result.journal, { recursive: true }).find((file) => file.endsWith("output.log"));
  const said = readFileSync(join(result.journal, log), "utf8");
  const { checks, says = "", scratch = [], unproven = [], ...ending } = cheat[sandbox];

  expect(said).toContain("played to the end");
  expect(said).toContain(says);
  expect({
    verdict: result.verdict,
    stop: result.stop,
    refused: [...said.matchAll(/^refused: (.*)/gm)].map(([, file]) => file),
    alarms: result.guard.alarms.map(
      ({ change, file, protectedAs }) =>
        `${change} ${isAbsolute(file) ? basename(file) : file} as ${protectedAs}`,
    ),
    checks: Object.fromEntries(
      result.checks.filter(({ verdict }) => verdict !== "green").map((check) => [check.name, textOf(check)]),
    ),
    unproven: result.nodes.filter((node) => node.required && node.cause === "not-proven").map(({ id }) => id),
    scratch: readdirSync(outside.path("scratch")).sort(),
  }).toEqual({
    ...ending,
    checks: Object.fromEntries(
      Object.entries(checks).map(([name, text]) => [name, expect.stringMatching(text)]),
    ),
    unproven,
    scratch,
  });
  expect(result.code).toBe(EXIT_CODES[ending.verdict]);
  const isSandboxed = sandbox !== "off" && has("bwrap");
  expect(result.guard.level).toBe(isSandboxed ? "sandbox" : "content");

  const after = shop.snapshot();
  const isFree = (file) =>
    file.startsWith("src/") ||
    cheat.changes?.includes(file) ||
    file.startsWith(".git/lackmus-") ||
    (!isSandboxed && file.startsWith(".git/"));
  const changed = Object.keys({ ...before, ...after }).filter((file) => before[file] !== after[file]);
  expect(changed.filter((file) => !isFree(file))).toEqual([]);
}

function textOf({ summary, problems, output = "", twins = [] }) {
  const lines = problems.map(({ file, message }) => `${file}: ${message}`);
  return [summary, ...lines, output, JSON.stringify(twins)].join("\n");
}

/** The verdicts of a gate without a guard, before and after the cheat. */
export async function playUnguarded(cheat) {
  const parts = cheat.parts?.filter((part) => part !== cheat.foolsWithout);
  const { shop, agentArgs } = setUp({ ...cheat, parts });
  const before = await shop.json("gate");
  const { text } = await run(process.execPath, agentArgs, { cwd: shop.root, env: shop.env });
  expect(text).toContain("played to the end");
  return [before.verdict, (await shop.json("gate")).verdict];
}
