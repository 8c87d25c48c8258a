// The process of a program that speaks JSON-RPC on stdin and stdout.

import { randomInt } from "node:crypto";
import type { Writable } from "node:stream";
import { TIMED_OUT, within } from "../../support/deadline.js";
import { mistake } from "../../support/errors.js";
import { duration, printable, quote, shorten } from "../../support/text.js";
import { haltIfInterrupted } from "../cleanup.js";
import type { Endpoint } from "../clock/confirm.js";
import { asOwnChild } from "../command.js";
import { commandIsMissing, lastOutput, startShell } from "../process.js";
import { RpcProcess } from "../rpc-process.js";
import { isSystemCrash } from "../system.js";
import { answerIn, requestLine } from "./messages.js";

/** Every language can read and print such an id as it is. */
const MAX_ID = 2 ** 31 - 1;
const MAX_SHOWN_CHARS = 200;

export class ProgramProcess extends RpcProcess {
  readonly endpoint: Endpoint;
  readonly #command: string;

  constructor(command: string, cwd: string, env: Record<string, string>) {
    const running = startShell(asOwnChild(command), { cwd, env, stdin: true });
    super("The program", running, running.child.stdin as Writable);
    this.#command = command;
    this.endpoint = { pid: running.child.pid as number };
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
        this.exit && commandIsMissing(this.exit)
          ? 'Install that program, or correct "command" of stdioSystem().'
          : 'Have it read stdin to its end, and answer each request with one line on stdout, "ping" too. All else goes to stderr.';
    }
    await this.stop();
    await haltIfInterrupted();
    throw mistake(
      `${quote(this.#command)} does not start. ${cause}${lastOutput(this.output()) || " It printed nothing."}`,
      fix,
    );
  }

  async call(method: string, params?: unknown): Promise<unknown> {
    // Were ids counted up, a line that is printed too early could pass for the answer to the next request.
    let id: number;
    do id = randomInt(1, MAX_ID);
    while (this.pending.has(id));
    return this.request(id, requestLine(id, method, params));
  }

  /** An error is an answer like any other. */
  protected ping(): Promise<unknown> {
    return this.call("ping").catch(() => {});
  }

  protected receive(line: string): void {
    // This also takes off a carriage return, and the byte order mark that .NET may begin with.
    const text = line.trim();
    if (text === "") return;
    const answer = answerIn(text);
    const call = "id" in answer && this.pending.get(answer.id);
    if (!call) {
      const fault = "fault" in answer ? answer.fault : "answers no waiting request";
      this.fail(`printed a line that ${fault} (${printable(shorten(text, MAX_SHOWN_CHARS))})`);
      return;
    }
    this.pending.delete(answer.id);
    if (answer.error) call.reject(answer.error);
    else call.resolve(answer.result);
  }
}
