// Starts a child in a process group of its own, so that stopping it stops all that it started.

import { type ChildProcess, spawn } from "node:child_process";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import type { Readable } from "node:stream";
import { conceal, learnSecretsIn, learnVariables } from "../output/conceal.js";
import { WholeLines } from "../output/whole-lines.js";
import { cleanUpOnCrash } from "../support/crash-cleanup.js";
import { TIMED_OUT, within } from "../support/deadline.js";
import { foldersUpFrom } from "../support/files.js";
import { FULL_DISK_WORDS, lookForFullDisk } from "../support/full-disk.js";
import { PARENT_DESCRIPTOR, WORKER_VARIABLE } from "../support/parent.js";
import { indent, printable } from "../support/text.js";
import { deferSignals, haltIfInterrupted, onInterrupt } from "./cleanup.js";
import { PRELOAD_VARIABLE, withPreload } from "./clock/preloading.js";
import { inSandbox, type Sandbox } from "./sandbox/bubblewrap.js";

const KEPT_OUTPUT_CHARS = 16_384;
const SHOWN_OUTPUT_LINES = 40;
const STOP_GRACE_MS = 8000;
/** A child that left its group can hold the pipes open for ever. */
const PIPE_DRAIN_MS = 500;

export interface ProcessOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** Sent first, for a child that has cleaning up to do. SIGKILL follows if it does not end. */
  stopSignal?: NodeJS.Signals;
  user?: { uid: number; gid: number };
  sandbox?: Sandbox;
  /** Opens the channels that worker.ts uses: Node's own to the child, and a pipe back. */
  isWorker?: boolean;
  /** Opens a pipe to the child's stdin. */
  stdin?: boolean;
  /** Gets whole lines, with known secrets concealed. */
  onOutput?(text: string): void;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** It never started. */
  error?: Error;
}

export interface Running {
  child: ChildProcess;
  exited: Promise<Exit>;
  /** The last lines of stdout and stderr. */
  output(): string;
  stop(): Promise<void>;
}

export function startProcess(file: string, args: string[], options: ProcessOptions): Running {
  const { cwd, user, stopSignal = "SIGKILL" } = options;
  const channels = options.isWorker ? (["ipc", "pipe"] as const) : (["ignore"] as const);
  const env = environment(options);
  learnVariables(env);
  const own = withPreload({ file, args }, options.env?.[PRELOAD_VARIABLE], env);
  const command = options.sandbox ? inSandbox(options.sandbox, own) : own;
  deferSignals();
  const child = spawn(command.file, command.args, {
    cwd,
    env,
    detached: true,
    stdio: [options.stdin ? "pipe" : "ignore", "pipe", "pipe", ...channels],
    ...user,
  });
  let output = "";
  let saidOfDisk: string | undefined;
  const streams = [child.stdout, child.stderr].map((stream) =>
    linesOf(stream, (text) => {
      output = endOf(output + text);
      saidOfDisk ??= FULL_DISK_WORDS.exec(text)?.[0];
      options.onOutput?.(conceal(text));
    }),
  );
  const exited = new Promise<Exit>((resolve) => {
    child.once("exit", (code, signal) => resolve({ code, signal }));
    child.on("error", (error) => resolve({ code: null, signal: null, error }));
  });
  const closed = new Promise((resolve) => child.once("close", resolve));
  const forget =
    child.pid === undefined ? undefined : cleanUpOnCrash({ group: child.pid, signal: stopSignal });
  const stop = onInterrupt(async () => {
    const ownExit = child.exitCode;
    signalGroup(child, stopSignal);
    await within(STOP_GRACE_MS, exited);
    signalGroup(child, "SIGKILL");
    await within(PIPE_DRAIN_MS, closed);
    for (const stream of [child.stdout, child.stderr, child.stdio[PARENT_DESCRIPTOR]]) stream?.destroy();
    for (const lines of streams) lines.end();
    // One that we stop, such as a service, has not failed, and may need no room in its own folder.
    if (ownExit !== 0)
      lookForFullDisk(ownExit === null && !saidOfDisk ? [tmpdir()] : [tmpdir(), cwd], saidOfDisk);
    forget?.();
  });
  return {
    child,
    exited,
    stop,
    output: () => lastLines(endOf(output + streams.map(({ held }) => held).join(""))),
  };
}

export function startShell(command: string, options: ProcessOptions): Running {
  learnSecretsIn(command);
  return startProcess("/bin/sh", ["-c", command], options);
}

export interface Finished {
  /** Absent if the time ran out, or the signal was aborted. */
  exit: Exit | undefined;
  output: string;
}

/** Waits for the end, then stops whatever the child left running. */
export async function finish(running: Running, timeoutMs: number, signal?: AbortSignal): Promise<Finished> {
  let onAbort = (): void => {};
  const aborted = new Promise<undefined>((resolve) => {
    onAbort = () => resolve(undefined);
  });
  if (signal?.aborted) onAbort();
  signal?.addEventListener("abort", onAbort);
  const exit = await within(timeoutMs, Promise.race([running.exited, aborted]));
  signal?.removeEventListener("abort", onAbort);
  await running.stop();
  await haltIfInterrupted();
  return { exit: exit === TIMED_OUT ? undefined : exit, output: running.output() };
}

export function describeExit({ code, signal, error }: Exit): string {
  if (error) return `could not be started (${error.message})`;
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}

/** To end a message with. Empty if the process printed nothing. */
export function lastOutput(output: string): string {
  return output && ` Its last output:\n${indent(output, 4)}`;
}

/** To show beside the output of other processes. Empty if this one printed nothing. */
export function outputOf(name: string, output: string): string {
  return output && `${name}:\n${indent(output, 2)}`;
}

/** The shell's codes for a command that it did not find, or could not execute. */
export function commandIsMissing({ code, error }: Exit): boolean {
  return code === 127 || code === 126 || error !== undefined;
}

function linesOf(stream: Readable | null, take: (text: string) => void): WholeLines {
  const lines = new WholeLines(take);
  stream
    ?.setEncoding("utf8")
    .on("data", (chunk: string) => lines.add(chunk))
    .on("end", () => lines.end());
  return lines;
}

/** The ellipsis lets `conceal` recognise a secret whose start was cut off. */
function endOf(output: string): string {
  return output.length > KEPT_OUTPUT_CHARS ? `…${output.slice(1 - KEPT_OUTPUT_CHARS)}` : output;
}

/** Node's own stack frames would push the cause out of view. */
function lastLines(output: string): string {
  const lines = printable(output).trimEnd().split("\n");
  return lines
    .filter((line) => !/^\s+at .*\bnode:[\w/]+:\d+/.test(line))
    .slice(-SHOWN_OUTPUT_LINES)
    .join("\n");
}

function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch {
    // The group is gone already.
  }
}

/** Like `npm run`, finds the project's own tools first. */
function environment({ cwd, env, isWorker }: ProcessOptions): NodeJS.ProcessEnv {
  // Under an outer `node --test`, this variable would make an inner one ignore its reporter flags.
  const merged: NodeJS.ProcessEnv = { ...process.env, NODE_TEST_CONTEXT: undefined, ...env };
  merged[WORKER_VARIABLE] = isWorker ? String(process.pid) : undefined;
  const tools = [...foldersUpFrom(cwd)].map((folder) => join(folder, "node_modules", ".bin"));
  return { ...merged, PATH: [...tools, merged.PATH].filter(Boolean).join(delimiter) };
}
