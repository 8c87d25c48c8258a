// Turns the loop's flags into its settings and its agents.

import { resolve } from "node:path";
import type { Project } from "../config/project.js";
import { commandsIn } from "../config/schema.js";
import type { SandboxOptions } from "../guard/sandbox-factory.js";
import { mistake } from "../support/errors.js";
import type { Agent } from "./agents/agent.js";
import { PRESET_NAMES, resolveAgent } from "./agents/resolve.js";
import type { Role, Settings } from "./journal-format.js";

const DEFAULTS = { maxAttempts: 10, attemptTimeMs: 3_600_000, stall: 5 };

export interface LoopFlags extends SandboxOptions {
  agent?: string;
  agentArgs?: string;
  testAgent?: string;
  testAgentArgs?: string;
  criteria?: string[];
  holdout?: string;
  maxAttempts?: number;
  maxTime?: number;
  attemptTime?: number;
  maxCost?: number;
  stall?: number;
  journal?: string;
  resume?: boolean;
  approved?: boolean;
  approve?: string[];
  putBack?: boolean;
  assumeCost?: number;
}

/** `earlier` are those of the project's last loop, which --resume starts from. */
export function settingsOf(flags: LoopFlags, earlier: Settings | undefined): Settings {
  if (flags.resume && !earlier)
    throw mistake(
      "No loop has run in this project, so there is none to resume.",
      "Leave out --resume, or give the same --journal as before.",
    );
  if (!flags.resume && (flags.putBack || flags.assumeCost !== undefined))
    throw mistake(
      `${flags.putBack ? "--put-back" : "--assume-cost"} is about the last loop.`,
      "Add --resume.",
    );
  const { agentArgs, testAgent, testAgentArgs, criteria, sandbox, maxAttempts, stall } = flags;
  const given: Partial<Settings> = {
    ...{ agent: flags.agent, agentArgs, testAgent, testAgentArgs, criteria, sandbox, maxAttempts, stall },
    holdout: flags.holdout === undefined ? undefined : resolve(flags.holdout),
    writable: flags.writable?.map((path) => resolve(path)),
    maxTimeMs: flags.maxTime,
    attemptTimeMs: flags.attemptTime,
    maxCostUsd: flags.maxCost,
  };
  const defined = Object.entries(given).filter(([, value]) => value !== undefined);
  const settings = {
    agent: "",
    ...DEFAULTS,
    ...(flags.resume && earlier),
    ...Object.fromEntries(defined),
  } as Settings;
  if (settings.agent.trim() === "" || settings.testAgent?.trim() === "")
    throw mistake(
      "The loop needs an agent.",
      `Give --agent a shell command, or one of: ${PRESET_NAMES.join(", ")}.`,
    );
  return settings;
}

export function agentsFor(
  settings: Settings,
  { config }: Project,
  isSandboxed: boolean,
): Record<Role, Agent> {
  const checks = Object.values(config.checks);
  const checkCommands = commandsIn(config);
  const agentOf = (given: string, extraArgs: string | undefined): Agent => {
    const agent = resolveAgent(given, { extraArgs, isSandboxed, checkCommands });
    if (settings.maxCostUsd === undefined || agent.reportsCost !== false) return agent;
    throw mistake(
      `${agent.name} reports no cost, so --max-cost cannot be kept.`,
      "Use --max-time or --max-attempts.",
    );
  };
  const code = agentOf(settings.agent, settings.agentArgs);
  if (settings.testAgent === undefined) return { code, tests: code };
  if (!checks.some(({ kind }) => kind === "tests"))
    throw mistake(
      "--test-agent needs a check that runs tests.",
      'Add one of the kind "tests" to lackmus.json.',
    );
  return { code, tests: agentOf(settings.testAgent, settings.testAgentArgs) };
}
