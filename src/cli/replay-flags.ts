// Turns the flags that `replay` and `calibrate` share into a replay's options.

import { resolve } from "node:path";
import { openRecording, type Recording } from "../parity/recording/reader.js";
import { DEFAULT_WAITS, type ReplayOptions } from "../parity/replay/replay.js";
import { NO_RULES, readRules } from "../parity/rules/rules.js";
import { mistake } from "../support/errors.js";
import { addressIn, urlIn } from "../systems/addresses.js";
import { certificatesIn, ifGiven, settleMsIn } from "./network-values.js";

export interface ReplayFlags {
  target?: string;
  start?: string;
  ready?: string;
  migrations?: string;
  reset?: string;
  rules?: string;
  webhook?: string;
  nats?: string;
  wait?: number;
  settle?: string;
  timeout?: number;
  ca?: string;
  insecure?: boolean;
}

export function replayOptionsIn(flags: ReplayFlags): ReplayOptions {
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

export function recordingsIn(files: string[]): Recording[] {
  return files.map((file) => openRecording(resolve(file), file));
}
