// A child process that answers each call with a line. Nothing that it sends is trusted.

import type { Readable, Writable } from "node:stream";
import { TIMED_OUT, within } from "../support/deadline.js";
import { misuse } from "../support/errors.js";
import { MAX_MESSAGE_CHARS, readLines } from "./lines.js";
import { describeExit, type Exit, type Running } from "./process.js";
import { SystemCrash } from "./system.js";

/** A closed channel is noticed before the exit that caused it. */
const EXIT_NOTICE_MS = 1000;
/** An exit can be noticed before the last lines. What the child left running may hold its pipes open for ever. */
const LAST_LINES_MS = 250;

interface PendingCall<Context> {
  /** What is needed to read the answer. */
  context: Context;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

export abstract class RpcProcess<Context = void> {
  wasStopped = false;
  protected exit: Exit | undefined;
  /** By id. `receive` takes each out as it settles it. */
  protected readonly pending = new Map<unknown, PendingCall<Context>>();
  readonly #subject: string;
  readonly #running: Running;
  readonly #requests: Writable;
  #crash: SystemCrash | undefined;

  /** `subject` opens the sentence about a crash. The answers come on the child's stdout. */
  constructor(subject: string, running: Running, requests: Writable) {
    this.#subject = subject;
    this.#running = running;
    this.#requests = requests;
    const { child, exited } = running;
    // Answers are no part of the output that a failure shows.
    const answers = (child.stdout as Readable).removeAllListeners("data");
    readLines(
      answers,
      (line) => this.#crash ?? this.receive(line),
      () => this.fail("sent an answer that is larger than the limit of 16 MiB"),
    );
    for (const stream of [answers, requests]) stream.on("error", () => {});
    const closed = new Promise((resolve) => child.once("close", resolve));
    void exited.then(async (exit) => {
      this.exit = exit;
      if (!this.#crash) await within(LAST_LINES_MS, closed);
      this.fail(describeExit(exit));
    });
    answers.on("close", async () => {
      if (!this.#crash && (await within(EXIT_NOTICE_MS, exited)) === TIMED_OUT)
        this.fail("closed the channel for its answers");
    });
  }

  protected abstract receive(line: string): void;
  protected abstract ping(): Promise<unknown>;

  /** Up, and not still busy with a call that nobody waits for. */
  get isIdle(): boolean {
    return !this.#crash && !this.exit && this.pending.size === 0;
  }

  /** Throws if the process died, or sent more, after its last answer. */
  async check(): Promise<void> {
    await this.ping();
    if (this.#crash) throw this.#crash;
  }

  output(): string {
    return this.#running.output();
  }

  async stop(): Promise<void> {
    this.wasStopped = true;
    this.fail("was stopped");
    this.#requests.destroy();
    this.#running.child.stdout?.destroy();
    await this.#running.stop();
  }

  protected async request(id: number, line: string, context: Context): Promise<unknown> {
    if (this.#crash) throw this.#crash;
    if (line.length > MAX_MESSAGE_CHARS)
      throw misuse("The arguments are larger than the limit of 16 MiB.", "Send less at once.");
    this.#requests.write(`${line}\n`);
    return new Promise((resolve, reject) => this.pending.set(id, { context, resolve, reject }));
  }

  /** Ends every call, now and later. `what` says what the process did. */
  protected fail(what: string): void {
    this.#crash ??= new SystemCrash(`${this.#subject} ${what}.`);
    for (const { reject } of this.pending.values()) reject(this.#crash);
    this.pending.clear();
    // Not closed: the process would complain of a broken pipe, in the output that is about to be shown.
    this.#running.child.stdout?.pause();
  }
}
