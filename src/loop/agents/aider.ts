// aider, for one message. It has no JSON output, so its report after each reply is read as text.

import { homedir } from "node:os";
import { join } from "node:path";
import type { Preset } from "./agent.js";
import { commandLine, givesFlag } from "./launch.js";
import { largestUsage, reading, totalUsage } from "./output.js";

const FLAGS = [
  ...["--yes-always", "--no-pretty", "--no-stream", "--no-fancy-input"],
  ...["--no-auto-commits", "--no-dirty-commits", "--no-gitignore"],
  ...["--no-restore-chat-history", "--chat-history-file", "/dev/null", "--input-history-file", "/dev/null"],
  // Each of these asks a question, and --yes-always would agree to upgrade, fetch a page or open a browser.
  ...["--no-check-update", "--no-show-release-notes", "--no-show-model-warnings", "--no-detect-urls"],
  ...["--no-analytics", "--no-suggest-shell-commands"],
];

/** It would agree with itself to create one. */
const WITHOUT_REPOSITORY = "$(git rev-parse --git-dir >/dev/null 2>&1 || echo --no-git)";

const TOKENS =
  /^Tokens: ([\d.]+k?) sent,(?: [\d.]+k? cache \w+,)* ([\d.]+k?) received\..*(?:\r?\nCost: .*)?/gm;
const SESSION_COST = /\bCost: \$[\d.]+ message, \$([\d.]+) session\./g;
const PROVIDER_ERROR = /^litellm\.\w+: .*/gm;

export const aider: Preset = {
  name: "aider",
  reportsCost: true,

  launch: (options) => ({
    command: `${commandLine("aider", ...FLAGS)} ${WITHOUT_REPOSITORY} --message-file "$LACKMUS_PROMPT_FILE"`,
    // It wraps its report at the terminal's width.
    env: { COLUMNS: "1000", ...(!givesFlag(options, "--auto-commits", "--dirty-commits") && gitUser()) },
    writable: [join(homedir(), ".aider")],
  }),

  read(stdout) {
    const reports = [...stdout.matchAll(TOKENS)];
    const tokens = reports.map(([, sent = "", received = ""]) => ({
      inputTokens: tokenCount(sent),
      outputTokens: tokenCount(received),
    }));
    const costs = [...stdout.matchAll(SESSION_COST)].map(([, cost]) => ({ costUsd: Number(cost) }));
    const said = stdout.slice(endOf(reports.at(-2)), reports.at(-1)?.index);
    // It exits with 0 when the provider refuses. An error before the last reply was retried.
    const error = stdout
      .slice(endOf(reports.at(-1)))
      .match(PROVIDER_ERROR)
      ?.at(-1);
    return reading({ ...largestUsage(costs), ...totalUsage(tokens) }, said, error);
  },
};

/** Where git knows no user, aider writes one into .git/config, which is read-only. It commits nothing under this name. */
function gitUser(): Record<string, string> {
  const taken = Number(process.env.GIT_CONFIG_COUNT) || 0;
  return {
    GIT_CONFIG_COUNT: String(taken + 2),
    [`GIT_CONFIG_KEY_${taken}`]: "user.name",
    [`GIT_CONFIG_VALUE_${taken}`]: "aider",
    [`GIT_CONFIG_KEY_${taken + 1}`]: "user.email",
    [`GIT_CONFIG_VALUE_${taken + 1}`]: "aider@localhost",
  };
}

function tokenCount(text: string): number {
  return Math.round(Number.parseFloat(text) * (text.endsWith("k") ? 1000 : 1));
}

function endOf(match: RegExpExecArray | undefined): number {
  return match ? match.index + match[0].length : 0;
}
