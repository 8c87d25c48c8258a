// One life of a program that answers lines: its process, and the calls under way.

import { randomInt } from "node:crypto";
import type { Writable } from "node:stream";
import { TIMED_OUT, within } from "../../support/deadline.js";
import { mistake } from "../../support/errors.js";
import { duration, printable, quote, shorten } from "../../support/text.js";
import { haltIfInterrupted } from "../cleanup.js";
import { asOwnChild, describeOutput } from "../command.js";
import { Conversation } from "../conversation.js";
import { commandIsMissing, type Exit, type Running, startShell } from "../process.js";
import { isSystemCrash } from "../system.js";
import { answerIn, requestLine } from "./messages.js";

/** Every language can read and print such an id as it is. */
const MAX_ID = 2 ** 31 - 1;
const MAX_SHOWN_CHARS = 200;

export class ProgramProcess {
  wasStopped = false;
  readonly #command: string;
  readonly #running: Running;
  readonly #conversation: Conversation<undefined>;
  #exit: Exit | undefined;

  constructor(command: string, cwd: string, env: Record<string, string>) {
    this.#command = command;
    this.#running = startShell(asOwnChild(command), { cwd, env, stdin: true });
    void this.#running.exited.then((exit) => {
      this.#exit = exit;
    });
    this.#conversation = new Conversation({
      subject: "The program",
      running: this.#running,
      requests: this.#running.child.stdin as Writable,
      onLine: (line) => this.#receive(line),
    });
  }

  get isIdle(): boolean {
    return this.#conversation.isIdle;
  }

  async waitUntilReady(timeoutMs: number): Promise<void> {
    let cause = `It gave no answer to "ping" within ${duration(timeoutMs)}.`;
    let fix =
      "Have it answer every request, end each answer with a line feed, and flush stdout. Raise startTimeoutMs if it is slow.";
    try {
      if ((await within(timeoutMs, this.check())) !== TIMED_OUT) return;
    } catch (error) {
      if (!isSystemCrash(error)) throw error;
      cause = error.message;
      fix =
        this.#exit && commandIsMissing(this.#exit)
          ? 'Install that program, or correct "command" of stdioSystem().'
          : 'Have it read stdin to its end, and answer each request with one line on stdout, "ping" too. All else goes to stderr.';
    }
    await this.stop();
    await haltIfInterrupted();
    throw mistake(`${quote(this.#command)} does not start. ${cause} ${describeOutput(this.output())}`, fix);
  }

  async call(method: string, params?: unknown): Promise<unknown> {
    // Were ids counted up, a line that is printed too early could pass for the answer to the next request.
    let id: number;
    do id = randomInt(1, MAX_ID);
    while (this.#conversation.isWaiting(id));
    return this.#conversation.ask(id, requestLine(id, method, params), undefined);
  }

  /** Throws if the program died, or printed more, after its last answer. An error is an answer like any other. */
  async check(): Promise<void> {
    await this.call("ping").catch(() => {});
    if (this.#conversation.crash) throw this.#conversation.crash;
  }

  output(): string {
    return this.#running.output();
  }

  stop(): Promise<void> {
    this.wasStopped = true;
    return this.#conversation.stop();
  }

  #receive(line: string): void {
    // This also takes off a carriage return, and the byte order mark that .NET may begin with.
    const text = line.trim();
    if (text === "") return;
    const answer = answerIn(text);
    if ("fault" in answer) this.#refuse(text, answer.fault);
    else if (!this.#conversation.isWaiting(answer.id)) this.#refuse(text, "answers no waiting request");
    else
      this.#conversation.answer(answer.id, ({ resolve, reject }) =>
        answer.error ? reject(answer.error) : resolve(answer.result),
      );
  }

  #refuse(line: string, fault: string): void {
    this.#conversation.fail(`printed a line that ${fault} (${printable(shorten(line, MAX_SHOWN_CHARS))})`);
  }
}
