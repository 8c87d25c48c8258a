// opencode 1 and 2, through `opencode run` with a stream of JSON events.

import { join } from "node:path";
import { parse } from "jsonc-parser";
import { isRecord } from "../../support/objects.js";
import type { AgentOptions, Preset } from "./agent.js";
import { allowedPrefixes, folderFrom } from "./launch.js";
import { at, type Event, eventsIn, reading, sum, textAt, totalUsage } from "./output.js";

// Version 2 otherwise hands the work to a shared server, outside the sandbox and the time limit.
// Version 1 has no such server, and no such flag.
const STANDALONE = "$(opencode --version </dev/null | grep -q '^[01]\\.' || echo --standalone)";

export const opencode: Preset = {
  name: "opencode",
  reportsCost: true,

  launch(options) {
    const env: Record<string, string> = { OPENCODE_DISABLE_AUTOUPDATE: "1" };
    if (!options.isSandboxed) env.OPENCODE_CONFIG_CONTENT = configWithAllowlist(options);
    return {
      command: `opencode run ${STANDALONE} --format json${options.isSandboxed ? " --auto" : ""}`,
      env,
      writable: [
        folderFrom("XDG_DATA_HOME", ".local/share"),
        folderFrom("XDG_STATE_HOME", ".local/state"),
        folderFrom("XDG_CACHE_HOME", ".cache"),
        folderFrom("XDG_CONFIG_HOME", ".config"),
      ].map((folder) => join(folder, "opencode")),
    };
  },

  read(stdout) {
    const events = eventsIn(stdout);
    const steps = events
      .filter(({ type }) => type === "step_finish")
      .map(({ part }) => {
        const tokens = (...path: string[]): unknown => at(part, "tokens", ...path);
        return {
          costUsd: at(part, "cost"),
          inputTokens: sum([tokens("input"), tokens("cache", "read"), tokens("cache", "write")]),
          outputTokens: sum([tokens("output"), tokens("reasoning")]),
        };
      });
    const reply = events.findLast(({ type }) => type === "text");
    return reading(totalUsage(steps), textAt(reply, "part", "text"), errorIn(events));
  },
};

/** In the form of version 1, which version 2 reads too. The last rule that matches wins. */
function configWithAllowlist(options: AgentOptions): string {
  const own: unknown = parse(process.env.OPENCODE_CONFIG_CONTENT ?? "");
  const ownRules = at(own, "permission");
  const patterns = allowedPrefixes(options).flatMap((prefix) => [prefix, `${prefix} *`]);
  const permission = {
    ...(isRecord(ownRules) ? ownRules : {}),
    bash: { "*": "deny", ...Object.fromEntries(patterns.map((pattern) => [pattern, "allow"])) },
    external_directory: "deny",
  };
  return JSON.stringify({ ...(isRecord(own) ? own : {}), permission });
}

/** An error counts unless another step began after it. */
function errorIn(events: Event[]): string | undefined {
  const last = events.findLast(({ type }) => type === "error" || type === "step_start");
  if (last?.type !== "error") return undefined;
  return textAt(last.error, "data", "message") || textAt(last.error, "message") || textAt(last.error, "name");
}
