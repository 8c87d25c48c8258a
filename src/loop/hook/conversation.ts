// Tells whether a conversation has changed the project. One that has not is no concern of the Stop hook.

import { baseAt, workspaceOf } from "../../guard/base.js";
import { contentHashOf } from "../../guard/content-hash.js";
import { indexedFiles } from "../../guard/trees/git.js";
import { changesBetween } from "../../guard/trees/tree.js";
import { unlessMistake } from "../../support/errors.js";
import { textIfFile } from "../../support/files.js";
import { tryJson } from "../../support/try-json.js";
import { HookStateFile } from "./state-file.js";

const READING_TOOLS = new Set([
  ...["Read", "Glob", "Grep", "LS", "NotebookRead", "WebFetch", "WebSearch", "ToolSearch"],
  ...["TodoWrite", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode"],
]);
/** Follows the hash after a stop with no change. What a person edits from then on is not the conversation's. */
const IDLE = " idle";

export class AgentConversation {
  readonly #root: string;
  readonly #start: HookStateFile;

  constructor(id: string, root: string) {
    this.#root = root;
    this.#start = new HookStateFile(`start ${id} ${root}`);
  }

  /** For each event that comes before the conversation can write. Only the first hashes the project. */
  noteStart(): void {
    const noted = this.#start.read();
    if (noted === undefined || noted.endsWith(IDLE)) this.#start.write(this.#hash());
  }

  /** Where it cannot tell, it says yes. */
  async hasChanged(base: string | undefined, transcript: unknown): Promise<boolean> {
    const noted = this.#start.read();
    const mayHaveWritten = typeof transcript === "string" ? writesIn(transcript) : undefined;
    if (noted !== undefined) {
      const hash = this.#hash();
      const isSame = noted.startsWith(hash) || (noted.endsWith(IDLE) && mayHaveWritten === false);
      this.#start.write(isSame ? hash + IDLE : noted.replace(IDLE, ""));
      return !isSame;
    }
    if (mayHaveWritten === false) return false;
    // A conversation that ran commands may have moved HEAD itself.
    const ref = base ?? (mayHaveWritten ? undefined : "HEAD");
    return ref === undefined || this.#differsFrom(ref);
  }

  #hash(): string {
    return contentHashOf(workspaceOf(this.#root));
  }

  async #differsFrom(ref: string): Promise<boolean> {
    const { Guard } = await import("../../guard/guard.js");
    const changes = unlessMistake(() => {
      const base = baseAt(this.#root, ref);
      return changesBetween(base.tree.entries, new Guard(base, indexedFiles(base.disk.top)).entriesIn());
    });
    return changes?.length !== 0;
  }
}

/** Whether the agent has used a tool that can write. Nothing if the file shows no answer of the agent. */
function writesIn(transcript: string): boolean | undefined {
  const answers = (textIfFile(transcript) ?? "")
    .split("\n")
    .map((line) => Object(tryJson(line)))
    .filter(({ type }) => type === "assistant");
  if (answers.length === 0) return undefined;
  return answers
    .flatMap(({ message }) => [Object(message).content].flat().map(Object))
    .some(({ type, name }) => type === "tool_use" && !READING_TOOLS.has(name));
}
