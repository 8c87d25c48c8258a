// `lackmus replay` and `lackmus calibrate`, which share most of their flags.

import { resolve } from "node:path";
import type { ReplayResult } from "../core/results/replay.js";
import { calibrate } from "../parity/calibrate/calibrate.js";
import { describeCalibration } from "../parity/calibrate/describe.js";
import { openRecording, type Recording } from "../parity/recording/reader.js";
import { describeReplay } from "../parity/replay/describe.js";
import {
  DEFAULT_SHRINK_TIME_MS,
  DEFAULT_WAITS,
  type ReplayOptions,
  replay,
} from "../parity/replay/replay.js";
import { NO_RULES, readRules } from "../parity/rules/rules.js";
import { type NamedFile, rulesWriter } from "../parity/rules/rules-file.js";
import { badge } from "../report/style.js";
import { mistake, problemsIn } from "../support/errors.js";
import { stringifyExact } from "../support/exact-json.js";
import { printable } from "../support/text.js";
import { addressIn, urlIn } from "../systems/addresses.js";
import { certificatesIn, ifGiven, settleMsIn } from "./network-values.js";
import { type CommandResult, logProblems } from "./result.js";

interface ReplayFlags {
  target?: string;
  start?: string;
  ready?: string;
  migrations?: string;
  realClock?: boolean;
  reset?: string;
  rules?: string;
  exclude?: string[];
  webhook?: string;
  nats?: string;
  wait?: number;
  settle?: string;
  timeout?: number;
  ca?: string;
  insecure?: boolean;
}

interface AcceptFlags {
  accept?: boolean;
  reason?: string;
  only?: string[];
}

export async function replayCommand(
  files: string[],
  flags: ReplayFlags & AcceptFlags & { shrink?: boolean; shrinkTime?: number; shrunk?: string },
): Promise<CommandResult> {
  const { shrink, shrinkTime = DEFAULT_SHRINK_TIME_MS, shrunk: file } = flags;
  const options = {
    // Accepting reads the rules itself, and makes the file if there is none.
    ...replayOptionsIn(flags.accept ? { ...flags, rules: undefined } : flags),
    shrinkTimeMs: shrink === false ? 0 : shrinkTime,
    shrunkFile: ifGiven(file, named),
  };
  if (file !== undefined && flags.start === undefined && flags.reset === undefined)
    throw mistake(
      "--shrunk needs a way to reset the system.",
      "Give --reset or --start, or leave out --shrunk.",
    );
  if (flags.accept) return acceptCommand(files, flags, options);
  for (const flag of ["reason", "only"] as const)
    if (flags[flag] !== undefined)
      throw mistake(`--${flag} needs --accept.`, `Give that, or leave out --${flag}.`);
  const result = await replay(recordingsIn(files, flags.exclude), options);
  return resultOf(result, describeReplay(result));
}

async function acceptCommand(
  files: string[],
  { rules, reason, only, exclude }: ReplayFlags & AcceptFlags,
  options: ReplayOptions,
): Promise<CommandResult> {
  if (rules === undefined)
    throw mistake("--accept writes to the file that --rules names.", "Give --rules FILE. It may be new.");
  if (!reason?.trim()) throw mistake("Each delta says why it is intended.", 'Give --reason "TEXT".');
  const [{ accept }, { describeAcceptance }] = await Promise.all([
    import("../parity/accept/accept.js"),
    import("../parity/accept/describe.js"),
  ]);
  const result = await accept(recordingsIn(files, exclude), {
    ...options,
    rulesFile: named(rules),
    reason,
    only,
  });
  // The rules have every digit of a large number, and the JSON has it rounded.
  const accepted = JSON.parse(stringifyExact(result.accepted));
  return resultOf({ ...result, accepted } as typeof result, describeAcceptance(result, rules));
}

export async function calibrateCommand(
  files: string[],
  flags: ReplayFlags & { out?: string; write?: boolean },
): Promise<CommandResult> {
  const options = replayOptionsIn(flags);
  if (flags.write && flags.rules === undefined)
    throw mistake(
      "--write adds to the file that --rules names.",
      "Give --rules FILE, or --out FILE for a new file.",
    );

  const out = flags.out ?? (flags.write ? flags.rules : undefined);
  const write = ifGiven(out, (file) =>
    rulesWriter(named(file), ifGiven(flags.rules, named), flags.write === true),
  );
  const result = await calibrate(recordingsIn(files, flags.exclude), options);
  try {
    if (write && result.problems.length === 0) {
      write(result.masks);
      result.notes.push(`The rules are in ${printable(out as string)}.`);
    }
  } catch (error) {
    // The proposals are still printed, since without a reset they cannot be had again.
    result.problems.push(...problemsIn(error));
    result.verdict = "unknown";
  }
  return resultOf(result, describeCalibration(result));
}

function resultOf(
  result: Pick<ReplayResult, "verdict" | "summary" | "problems">,
  description: string,
): CommandResult {
  const { verdict, summary, problems } = result;
  logProblems(problems);
  const text = [description, `${badge(verdict)}: ${summary}`].filter(Boolean).join("\n\n");
  return { verdict, text, json: { ...result } };
}

function named(file: string): NamedFile {
  return { path: resolve(file), file };
}

function replayOptionsIn(flags: ReplayFlags): ReplayOptions {
  const { target, start, ready, migrations, reset, nats } = flags;
  if (target === undefined && start === undefined)
    throw mistake(
      "There is no system to send to, and a host in the recording is never taken for one.",
      "Give --target URL, or --start COMMAND.",
    );
  for (const [flag, value] of Object.entries({ ready, migrations }))
    if (value !== undefined && start === undefined)
      throw mistake(`--${flag} needs --start.`, `Give that, or leave out --${flag}.`);
  return {
    harness: {
      root: process.cwd(),
      target: ifGiven(target, (text) => urlIn("--target", text)),
      start,
      ready,
      migrations,
      realClock: flags.realClock,
      reset,
      nats,
      webhook: ifGiven(flags.webhook, (text) => addressIn("--webhook", text)),
      requestTimeoutMs: flags.timeout ?? DEFAULT_WAITS.requestTimeoutMs,
      tls: flags.insecure
        ? { rejectUnauthorized: false }
        : ifGiven(flags.ca, (file) => ({ ca: certificatesIn(file) })),
    },
    rules: ifGiven(flags.rules, (file) => readRules(resolve(file), file)) ?? NO_RULES,
    env: process.env,
    waitMs: flags.wait ?? DEFAULT_WAITS.waitMs,
    settleMs: ifGiven(flags.settle, settleMsIn) ?? DEFAULT_WAITS.settleMs,
  };
}

function recordingsIn(files: string[], exclude: string[] | undefined): Recording[] {
  return files.map((file) => openRecording(resolve(file), file, exclude));
}
