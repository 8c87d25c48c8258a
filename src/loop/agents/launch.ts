// What presets share to build a command: flags, state folders, and the commands an agent may run.

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { readShell } from "../../source/shell.js";
import { unique } from "../../support/lists.js";
import { shellQuote } from "../../support/text.js";
import type { AgentOptions } from "./agent.js";

/** The Lackmus that runs this loop. The project need not have one. */
export const OWN_COMMAND = commandLine(
  process.execPath,
  fileURLToPath(new URL("../../../bin/lackmus.js", import.meta.url)),
);

const LACKMUS_COMMANDS = ["lackmus gate", "lackmus twin", "lackmus diff"];
const ALWAYS_ALLOWED = [
  ...LACKMUS_COMMANDS,
  ...LACKMUS_COMMANDS.map((command) => `npx ${command}`),
  "git status",
  "git diff",
  "git log",
];

/** No character that means something in an agent's rule syntax, such as a comma, bracket or star. */
const PLAIN_WORD = /^[\w@%+=:./-]+$/;
const REPORT_FLAG = /^-.*(report|junit)/i;
/** As a prefix, one of these with nothing but flags would allow any program. */
const LAUNCHER =
  /^(\S*\/)?((ba|da|z)?sh|env|exec|eval|sudo|xargs|node|deno|bunx?|tsx|np[mx]|pnpm|yarn|uvx?|python[\d.]*|ruby|perl)( run| exec)?( -(?!-test\b)\S*)*$/;

export function commandLine(...words: string[]): string {
  return words.map(shellQuote).join(" ");
}

/** Some agents refuse a flag that is given twice, so the user's replaces the preset's. */
export function givesFlag({ extraArgs = "" }: AgentOptions, ...flags: string[]): boolean {
  return extraArgs.split(/[\s=]+/).some((word) => flags.includes(word));
}

/** The folder that an environment variable names, or else `fallback` in the home folder. */
export function folderFrom(variable: string, fallback: string): string {
  return resolve(process.env[variable] || join(homedir(), fallback));
}

/** The beginnings of the shell commands that an agent outside the sandbox may run. */
export function allowedPrefixes({ checkCommands }: AgentOptions): string[] {
  return unique([...[...checkCommands, `${OWN_COMMAND} gate`].flatMap(prefixesOf), ...ALWAYS_ALLOWED]);
}

function prefixesOf(command: string): string[] {
  // Past a quote or an expansion, an agent's own matching of prefixes cannot be relied on.
  const [plain = ""] = command.split(/\S*["'`$\\(<>#]/, 1);
  return readShell(plain)
    .commands.map(({ words }) => prefixOf(words))
    .filter((prefix) => prefix !== "" && !LAUNCHER.test(prefix.replace(/^(\w+=\S*( |$))+/, "") || "env"));
}

function prefixOf(words: string[]): string {
  const end = words.findIndex((word) => !PLAIN_WORD.test(word) || REPORT_FLAG.test(word));
  return (end < 0 ? words : words.slice(0, end)).join(" ");
}
