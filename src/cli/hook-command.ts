// `lackmus hook`: answers Claude Code's PreToolUse and Stop hooks. A convenience, and not the gate.

import { resolve } from "node:path";
import { text as textOf } from "node:stream/consumers";
import type { AgentConversation } from "../loop/hook/conversation.js";
import { type FileWrite, pathFrom, writesOf } from "../loop/hook/shell-writes.js";
import { HookStateFile } from "../loop/hook/state-file.js";
import { conceal } from "../output/conceal.js";
import { isLackmusError, mistake } from "../support/errors.js";
import { realPathOf } from "../support/files.js";
import { count, oneLine, printable, withoutMiddle } from "../support/text.js";
import type { CommandResult } from "./result.js";

const EDITORS = ["Edit", "Write", "MultiEdit", "NotebookEdit"];
/** These come before the agent writes, so the state of the project is noted then. */
const EARLY_EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse"];
const MAX_DIAGNOSIS_CHARS = 8000;
const SEE_DOCS = "Claude Code calls this command: see docs/agents.md for its settings.";

interface HookFlags {
  base?: string;
  criteria?: string[];
  maxBlocks?: number;
}

type Fields = Record<string, unknown>;

/** The answer for stdout. With none, Claude Code goes on as it would without the hook. */
export async function hookCommand(flags: HookFlags): Promise<Fields | undefined> {
  const input = await readInput();
  const cwd = resolve(typeof input.cwd === "string" ? input.cwd : ".");
  if (EARLY_EVENTS.includes(String(input.hook_event_name)) && !process.env.LACKMUS_ATTEMPT)
    (await conversationOf(input, cwd))?.noteStart();
  if (input.hook_event_name === "PreToolUse") return beforeTool(input, cwd);
  return input.hook_event_name === "Stop" ? beforeStop(input, cwd, flags) : undefined;
}

async function readInput(): Promise<Fields> {
  const text = process.stdin.isTTY ? "" : await textOf(process.stdin);
  let input: Fields;
  try {
    input = Object(JSON.parse(text));
  } catch {
    throw mistake("lackmus hook expects JSON on stdin.", SEE_DOCS);
  }
  if (typeof input.hook_event_name !== "string") throw mistake("The input has no hook_event_name.", SEE_DOCS);
  return input;
}

/** The agent may have changed to a folder outside the project. */
async function projectFor(cwd: string): Promise<string | undefined> {
  const { findRoot } = await import("../config/project.js");
  return [cwd, ".", process.env.CLAUDE_PROJECT_DIR]
    .flatMap((folder) => (folder && realPathOf(folder)) || [])
    .map(findRoot)
    .find(Boolean);
}

async function conversationOf(input: Fields, cwd: string): Promise<AgentConversation | undefined> {
  const root = await projectFor(cwd);
  if (root === undefined) return undefined;
  return new (await import("../loop/hook/conversation.js")).AgentConversation(String(input.session_id), root);
}

/** It never says "allow", which would skip the user's permission prompts. */
async function beforeTool(input: Fields, cwd: string): Promise<Fields | undefined> {
  const writes = writesBy(String(input.tool_name), Object(input.tool_input), cwd);
  if (writes.length === 0) return undefined;
  const { firstProtected } = await import("../loop/hook/protection.js");
  const found = firstProtected(writes, await projectFor(cwd));
  if (!found) return undefined;
  const exception = found.mayChange
    ? " Edit and Write may change what has no bearing on the checks, such as a version."
    : "";
  return {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "deny",
      permissionDecisionReason: `Lackmus protects ${oneLine(found.path)} (${found.reason}): the work is judged by it. Change the code instead. If this file has to change, tell the user why.${exception}`,
    },
  };
}

function writesBy(tool: string, input: Fields, cwd: string): FileWrite[] {
  const { command, file_path, notebook_path } = input;
  if (tool !== "Bash" && !EDITORS.includes(tool)) return [];
  const given = tool === "Bash" ? command : (notebook_path ?? file_path);
  if (typeof given !== "string") throw mistake(`The input for ${tool} names no file or command.`, SEE_DOCS);
  if (tool !== "Bash") return [{ path: pathFrom(cwd, given), edit: (text) => editedBy(tool, input, text) }];
  return writesOf(given, cwd).filter(({ path }) => path !== "/dev/null");
}

function editedBy(tool: string, input: Fields, text: string): string | undefined {
  if (tool === "Write") return typeof input.content === "string" ? input.content : undefined;
  const edits: Fields[] = tool === "MultiEdit" ? [input.edits].flat().map(Object) : [input];
  let edited = text;
  for (const { old_string: old, new_string: now, replace_all } of edits) {
    if (typeof old !== "string" || typeof now !== "string" || old === "") return undefined;
    const pieces = edited.split(old);
    if (pieces.length === 1 || (pieces.length > 2 && replace_all !== true)) return undefined;
    edited = pieces.join(now);
  }
  return edited;
}

async function beforeStop(input: Fields, cwd: string, flags: HookFlags): Promise<Fields | undefined> {
  // A plan changes no code, and the loop runs the gate itself.
  if (input.permission_mode === "plan" || process.env.LACKMUS_ATTEMPT) return undefined;
  const conversation = await conversationOf(input, cwd);
  if (conversation && !(await conversation.hasChanged(flags.base, input.transcript_path))) return undefined;
  const { maxBlocks = 5, ...gateFlags } = flags;
  const { verdict, text, judged } = await gateAt((await projectFor(cwd)) ?? cwd, gateFlags);
  const diagnosis = withoutMiddle(conceal(printable(text)), MAX_DIAGNOSIS_CHARS);
  const blocks = new HookStateFile(String(input.session_id ?? cwd));
  const isWeak = judged?.gated.judgement.nodes.some(
    ({ cause, sabotage }) => cause === "not-proven" && !sabotage?.isOurLimit,
  );
  const isMendable = verdict === "red" || isWeak;
  if (isMendable && mayBlock(blocks, input.stop_hook_active !== true, maxBlocks))
    return {
      decision: "block",
      reason: `The Lackmus gate is ${verdict}, so the work is not done.\n\n${diagnosis}`,
    };
  // A count at its limit stays, or another hook that blocks would start it again.
  if (!isMendable) blocks.forget();
  if (verdict === "green") return undefined;
  const headline = {
    red: `The Lackmus gate is still red. The hook blocks at most ${count(maxBlocks, "stop")} in a row.`,
    unknown: "The Lackmus gate could not judge the work (unknown).",
    "needs-person": "The Lackmus gate needs a person (needs-person).",
  };
  return { systemMessage: `${headline[verdict]}\n\n${diagnosis}` };
}

/** Claude Code's own count starts again at each tool call. If ours cannot be kept, only the first block is allowed. */
function mayBlock(blocks: HookStateFile, isFirst: boolean, max: number): boolean {
  // Another hook may have been the one that blocked, and then there is no count yet.
  const before = isFirst ? 0 : Math.max(1, Number(blocks.read()) || 1);
  return before < max && (blocks.write(String(before + 1)) || isFirst);
}

async function gateAt(
  root: string,
  flags: HookFlags,
): Promise<Pick<CommandResult, "verdict" | "text" | "judged">> {
  process.chdir(root);
  try {
    return await (await import("./gate-commands.js")).gateCommand(flags, true);
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return { verdict: "unknown", text: error.message };
  }
}
