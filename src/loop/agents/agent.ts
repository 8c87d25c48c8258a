// What the loop needs to know of a coding agent: how to start it, and how to read its output.

export interface Usage {
  costUsd?: number;
  /** Cached tokens included. */
  inputTokens?: number;
  /** Reasoning included. */
  outputTokens?: number;
}

export interface AgentReport {
  usage: Usage;
  /** What the agent said last, as plain text. */
  said: string;
  /** Set if the output says the agent itself failed (auth, quota, ...). */
  error?: string;
}

export interface Agent {
  /** The preset's name, or the command. */
  name: string;
  isPreset: boolean;
  /** For `/bin/sh -c`, in the project's folder. The prompt is on stdin and in the file `$LACKMUS_PROMPT_FILE`. */
  command: string;
  env: Record<string, string>;
  /** Absolute paths outside the project that it must write. */
  writable: string[];
  /** Undefined for a shell command. */
  reportsCost: boolean | undefined;
  /** Never throws. `stdout` may be cut at its start or at its end. */
  read(stdout: string): AgentReport;
}

export interface AgentOptions {
  /** Shell text, such as `--model x`. */
  extraArgs?: string;
  isSandboxed: boolean;
  checkCommands: string[];
}

export interface Preset extends Pick<Agent, "name" | "read"> {
  alias?: string;
  reportsCost: boolean;
  /** `command` ends where further flags may follow. */
  launch(options: AgentOptions): Pick<Agent, "command" | "env" | "writable">;
}
