// The calls that wait for a child process, which answers each with a line. Nothing that it sends is trusted.

import type { Readable, Writable } from "node:stream";
import { TIMED_OUT, within } from "../support/deadline.js";
import { misuse } from "../support/errors.js";
import { MAX_MESSAGE_CHARS, readLines } from "./lines.js";
import { describeExit, type Running } from "./process.js";
import { SystemCrash } from "./system.js";

/** A closed channel is noticed before the exit that caused it. */
const EXIT_NOTICE_MS = 1000;
/** An exit can be noticed before the last lines. What the child left running may hold its pipes open for ever. */
const LAST_LINES_MS = 250;

export interface Call<Note> {
  /** What the caller needs to read the answer. */
  note: Note;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

interface Partner {
  /** Opens the sentence about a crash. */
  subject: string;
  /** It answers on its stdout. */
  running: Running;
  requests: Writable;
  onLine(line: string): void;
}

export class Conversation<Note> {
  /** Why it ended. */
  crash: SystemCrash | undefined;
  readonly #partner: Partner;
  readonly #calls = new Map<unknown, Call<Note>>();

  constructor(partner: Partner) {
    this.#partner = partner;
    const { child, exited } = partner.running;
    // Answers are no part of the output that a failure shows.
    const answers = (child.stdout as Readable).removeAllListeners("data");
    readLines(
      answers,
      (line) => this.crash ?? partner.onLine(line),
      () => this.fail("sent an answer that is larger than the limit of 16 MiB"),
    );
    for (const stream of [answers, partner.requests]) stream.on("error", () => {});
    const closed = new Promise((resolve) => child.once("close", resolve));
    void exited.then(async (exit) => {
      if (!this.crash) await within(LAST_LINES_MS, closed);
      this.fail(describeExit(exit));
    });
    answers.on("close", async () => {
      if (!this.crash && (await within(EXIT_NOTICE_MS, exited)) === TIMED_OUT)
        this.fail("closed the channel for its answers");
    });
  }

  /** Up, and not still busy with a call that nobody waits for. */
  get isIdle(): boolean {
    const { exitCode, signalCode } = this.#partner.running.child;
    return !this.crash && exitCode === null && signalCode === null && this.#calls.size === 0;
  }

  ask(id: number, line: string, note: Note): Promise<unknown> {
    if (this.crash) return Promise.reject(this.crash);
    if (line.length > MAX_MESSAGE_CHARS)
      return Promise.reject(
        misuse("The arguments are larger than the limit of 16 MiB.", "Send less at once."),
      );
    this.#partner.requests.write(`${line}\n`);
    return new Promise((resolve, reject) => this.#calls.set(id, { note, resolve, reject }));
  }

  isWaiting(id: unknown): boolean {
    return this.#calls.has(id);
  }

  /** Hands the call to `settle`, once. If that throws, the call goes on waiting, for `fail`. */
  answer(id: unknown, settle: (call: Call<Note>) => void): void {
    const call = this.#calls.get(id);
    if (!call) throw new Error("No such call is under way.");
    settle(call);
    this.#calls.delete(id);
  }

  /** Ends every call, now and later. `what` says what the process did. */
  fail(what: string): void {
    const { subject, running } = this.#partner;
    this.crash ??= new SystemCrash(`${subject} ${what}.`);
    for (const { reject } of this.#calls.values()) reject(this.crash);
    this.#calls.clear();
    // Not closed: the process would complain of a broken pipe, in the output that is about to be shown.
    running.child.stdout?.pause();
  }

  async stop(): Promise<void> {
    const { running, requests } = this.#partner;
    this.fail("was stopped");
    requests.destroy();
    running.child.stdout?.destroy();
    await running.stop();
  }
}
