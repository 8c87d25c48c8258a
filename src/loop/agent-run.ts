// Runs the agent once, as a fresh process in the sandbox. Nothing that it says or exits with can make a run green.

import {
  appendFileSync,
  closeSync,
  constants,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join } from "node:path";
import { EXIT_CODES } from "../core/results/verdict.js";
import type { Guard } from "../guard/guard.js";
import { locksOn } from "../guard/read-only.js";
import { refusalIn } from "../guard/refusals.js";
import type { SandboxFactory } from "../guard/sandbox-factory.js";
import { describeProblem } from "../support/errors.js";
import { isFullDisk, noteFullDisk } from "../support/full-disk.js";
import { printable, shorten } from "../support/text.js";
import { commandIsMissing, describeExit, finish, startShell } from "../systems/process.js";
import type { Agent, Usage } from "./agents/agent.js";
import { OWN_COMMAND } from "./agents/launch.js";
import { ADD_WORD } from "./dependencies/request.js";

const KEPT_STDOUT_CHARS = 4 * 1024 * 1024;
const MAX_LOG_CHARS = 64 * 1024 * 1024;
const MAX_QUESTION_BYTES = 4096;
/** Such lines are kept from all of a long output, or its cost would be too low. */
const MAY_REPORT_USAGE = /cost|tokens/i;

/** At the start of a line of the agent's last words. For an agent that may write nothing outside the project. */
export const ASK_WORD = "LACKMUS_ASK:";

export interface AgentRun {
  agent: Agent;
  guard: Guard;
  sandboxes: SandboxFactory;
  prompt: string;
  env: Record<string, string>;
  mark: string;
  timeoutMs: number;
  logFile: string;
}

export interface AgentResult {
  /** How its process ended, as a clause. */
  ended: string;
  usage: Usage;
  question?: string;
  /** The packages that it asks for, in its own words. */
  requests: string[];
  /** It could not work at all, so another attempt would be in vain. */
  failure?: string;
}

export function runAgent({
  agent,
  guard,
  sandboxes,
  prompt,
  env,
  mark,
  timeoutMs,
  logFile,
}: AgentRun): Promise<AgentResult> {
  const locks = sandboxes.level === "sandbox" ? locksOn(guard, guard.scan(), "agent") : undefined;
  const access = { ...locks, writable: [...(locks?.writable ?? []), ...agent.writable] };
  return sandboxes.isolate(
    access,
    async ({ temp, sandbox }) => {
      const [promptFile, askFile] = [join(temp, "prompt.md"), join(temp, "ask.txt")];
      writeFileSync(promptFile, prompt);
      let [logged, stdout, earlyReports] = [0, "", ""];
      const running = startShell(`exec <"$LACKMUS_PROMPT_FILE"; ${agent.command}`, {
        cwd: guard.project.root,
        env: {
          ...agent.env,
          ...env,
          [mark]: "1",
          PATH: [folderWithLackmus(temp), process.env.PATH].filter(Boolean).join(delimiter),
          LACKMUS_PROMPT_FILE: promptFile,
          LACKMUS_ASK_FILE: askFile,
        },
        sandbox,
        onOutput(text) {
          logged += text.length;
          if (logged <= MAX_LOG_CHARS) log(logFile, text);
        },
      });
      running.child.stdout?.on("data", (text: string) => {
        stdout += text;
        if (stdout.length <= 2 * KEPT_STDOUT_CHARS) return;
        const cut = stdout.indexOf("\n", stdout.length - KEPT_STDOUT_CHARS) + 1 || KEPT_STDOUT_CHARS;
        const reports = stdout
          .slice(0, cut)
          .split("\n")
          .filter((line) => MAY_REPORT_USAGE.test(line));
        earlyReports = `${earlyReports}${reports.join("\n")}\n`.slice(-MAX_LOG_CHARS);
        stdout = stdout.slice(cut);
      });
      const { exit, output } = await finish(running, timeoutMs);
      const { usage, said, error } = agent.read(earlyReports + stdout);
      const byExit =
        !agent.isPreset && exit?.code === EXIT_CODES["needs-person"]
          ? output.slice(-MAX_QUESTION_BYTES)
          : undefined;
      const written = startOf(askFile);
      const asked = [written, askedIn(said), byExit].find(
        (text) => text !== undefined && !isOnlyRequests(text),
      );
      const hasFailed =
        exit && (commandIsMissing(exit) || (agent.isPreset && exit.code !== 0 && said === ""));
      const failure = error ?? (hasFailed ? output || describeExit(exit) : undefined);
      const refusal = failure && sandbox ? refusalIn(failure, [guard.base.disk.top]) : undefined;
      return {
        ended: exit ? describeExit(exit) : "was stopped at its time limit",
        usage,
        question: asked === undefined ? undefined : printable(asked).trim() || "It gave no reason.",
        requests: linesOf(`${written ?? ""}\n${said}`).flatMap((line) => requestIn(line) ?? []),
        failure: refusal ? `${failure}\n${describeProblem(refusal.problem)}` : failure,
      };
    },
    mark,
  );
}

function folderWithLackmus(temp: string): string {
  const folder = join(temp, "bin");
  mkdirSync(folder);
  writeFileSync(join(folder, "lackmus"), `#!/bin/sh\nexec ${OWN_COMMAND} "$@"\n`, { mode: 0o755 });
  return folder;
}

function linesOf(text: string): string[] {
  return text.split("\n").filter((line) => line.trim() !== "");
}

/** Models like to set such a line in backticks. */
function requestIn(line: string): string | undefined {
  const plain = line.trim().replace(/^`(.*)`$/, "$1");
  return plain.startsWith(ADD_WORD) ? plain.slice(ADD_WORD.length) : undefined;
}

function isOnlyRequests(text: string): boolean {
  return text.trim() !== "" && linesOf(text).every(requestIn);
}

function askedIn(said: string): string | undefined {
  const start = `\n${said}`.lastIndexOf(`\n${ASK_WORD}`);
  return start < 0 ? undefined : shorten(said.slice(start + ASK_WORD.length), MAX_QUESTION_BYTES);
}

/** A link here could make us read out the holdout, and a pipe could make us wait. */
function startOf(file: string): string | undefined {
  try {
    const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const buffer = Buffer.alloc(MAX_QUESTION_BYTES);
    const length = fstatSync(descriptor).isFile() ? readSync(descriptor, buffer) : 0;
    closeSync(descriptor);
    return buffer.toString("utf8", 0, length);
  } catch {
    return undefined;
  }
}

function log(file: string, text: string): void {
  try {
    appendFileSync(file, text, { mode: 0o600 });
  } catch (error) {
    // The journal's next entry reports a folder that cannot be written.
    if (isFullDisk(error)) noteFullDisk(file);
  }
}
