// Runs a job in a Node process of its own, so that a timeout stops all that the job started, and nothing that it
// prints or breaks reaches the process that gives the verdict. Twin files, replays and MCP's runs all go this way.

import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { learnSecret } from "../output/conceal.js";
import { type Problem, problemsIn } from "../support/errors.js";
import { fullDiskProblems, noteFullDisk, problemsIfFullDisk } from "../support/full-disk.js";
import { PARENT_DESCRIPTOR, tellParent, type WorkerMessage, type WorkerReply } from "../support/parent.js";
import { tryJson } from "../support/try-json.js";
import { haltIfInterrupted } from "./cleanup.js";
import { readLines } from "./lines.js";
import { describeExit, finish, lastOutput, type ProcessOptions, startProcess } from "./process.js";
import type { Sandbox } from "./sandbox/bubblewrap.js";
import { confineChildren } from "./sandbox/confine.js";

interface WorkerOptions<Update> extends Pick<ProcessOptions, "cwd" | "env" | "onOutput"> {
  /** A module that calls `serveJob`. */
  script: URL;
  nodeFlags?: string[];
  job: unknown;
  /** For every process that the worker starts. The worker itself runs outside it. */
  sandbox?: Sandbox;
  timeoutMs: number;
  signal?: AbortSignal;
  onUpdate?(update: Update): void;
  /** `what` completes a sentence about the process, such as "exited with code 1 before it had a result." */
  describeCrash(what: string): Problem;
}

export interface Worker<Result> {
  /** Reaches `onCommand` of `serveJob`, unless the worker has ended. */
  send(command: unknown): void;
  /** Nothing if the time ran out, or the signal was aborted. */
  reply: Promise<WorkerReply<Result> | undefined>;
}

type ParentMessage<Job, Command> = { job: Job; sandbox?: Sandbox } | { command: Command };

export function startWorker<Result, Update = never>(options: WorkerOptions<Update>): Worker<Result> {
  const { script, nodeFlags = [], job, sandbox, cwd, env, onOutput } = options;
  const running = startProcess(process.execPath, [...nodeFlags, fileURLToPath(script)], {
    cwd,
    env,
    onOutput,
    isWorker: true,
    stopSignal: "SIGTERM",
  });
  let reply: WorkerReply<Result> | undefined;
  readLines(running.child.stdio[PARENT_DESCRIPTOR] as Readable, (line) => {
    const message: WorkerMessage<Update, Result> = Object(tryJson(line));
    if ("secret" in message) learnSecret(...message.secret);
    else if ("fullDisk" in message) noteFullDisk(message.fullDisk);
    else if ("update" in message) options.onUpdate?.(message.update);
    else if ("result" in message || "problems" in message) reply = message;
  });
  const send = (message: ParentMessage<unknown, unknown>): unknown => running.child.send(message, () => {});
  // Not as an argument or a variable, where the judged code could read the seed.
  send({ job, sandbox });
  return {
    send: (command) => void send({ command }),
    reply: finish(running, options.timeoutMs, options.signal).then(({ exit, output }) => {
      if (!exit) return undefined;
      if (reply && exit.code === 0) return reply;
      return {
        problems: [
          options.describeCrash(`${describeExit(exit)} before it had a result.${lastOutput(output)}`),
        ],
      };
    }),
  };
}

/** Taken now, since a twin's process replaces it. */
const exit = process.exit.bind(process);

/** Ends a worker at once. */
export function replyAndExit(reply: WorkerReply<unknown>): never {
  tellParent(reply);
  return exit(0);
}

/** The main function of a worker. `work` may report on its way with `tellParent({ update })`. */
export async function serveJob<Job, Command = never>(
  work: (job: Job) => Promise<unknown>,
  onCommand?: (command: Command) => void,
): Promise<never> {
  // A service that is imported into this process must not take us for its process manager.
  process.send = undefined;
  const { job, sandbox } = await new Promise<{ job: Job; sandbox?: Sandbox }>((resolve) => {
    process.on("message", (message: ParentMessage<Job, Command>) =>
      "job" in message ? resolve(message) : onCommand?.(message.command),
    );
  });
  // Listening alone must not keep a process alive whose job waits for nothing.
  process.channel?.unref();
  if (sandbox) confineChildren(sandbox);
  const reply = await work(job).then(
    (result) => (fullDiskProblems().length > 0 ? { problems: fullDiskProblems() } : { result }),
    (error) => ({ problems: problemsIfFullDisk(error) ?? problemsIn(error) }),
  );
  await haltIfInterrupted();
  return replyAndExit(reply);
}
