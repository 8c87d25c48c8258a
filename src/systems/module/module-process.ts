// The process that a module runs in, as the twin's process sees it.

import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";
import { TIMED_OUT, within } from "../../support/deadline.js";
import { codeOf, messageOf, mistake } from "../../support/errors.js";
import { duration, indent, printable, quote, shorten } from "../../support/text.js";
import { haltIfInterrupted } from "../cleanup.js";
import { startProcess } from "../process.js";
import { RpcProcess } from "../rpc-process.js";
import { isSystemCrash } from "../system.js";
import { type Decoding, fromWire } from "./from-wire.js";
import { CHANNEL_FD, type Request } from "./protocol.js";

// By way of the package's root, so that this file finds the build also when it runs from its source.
const CHILD = fileURLToPath(new URL("../../../dist/systems/module/child.js", import.meta.url));
/**
 * Node's message channel throws in the parent on a line that is not JSON, and buffers without limit. So the
 * socket that Node makes for stdout serves as the channel, both ways, and all that is printed goes to stderr.
 */
const WITH_CHANNEL = `exec "$@" ${CHANNEL_FD}>&1 1>&2`;
const MAX_CAUSE_CHARS = 500;

export class ModuleProcess extends RpcProcess<Decoding> {
  #lastId = 0;

  /** Starts the process, which runs nothing of the module until `load`. */
  constructor(file: string, cwd: string, env: Record<string, string>) {
    const args = ["-c", WITH_CHANNEL, "sh", process.execPath, CHILD, file];
    const running = startProcess("/bin/sh", args, { cwd, env });
    super("The module's process", running, running.child.stdout as Socket);
  }

  /** `path` is the user's name for the file. */
  async load(path: string, timeoutMs: number): Promise<void> {
    let cause = `It was not ready within ${duration(timeoutMs)}.`;
    let fix = "Raise startTimeoutMs if it is slow.";
    try {
      if ((await within(timeoutMs, this.send({ action: "load" }))) !== TIMED_OUT) return;
    } catch (error) {
      cause = shorten(printable(messageOf(error).split("\nRequire stack")[0] ?? ""), MAX_CAUSE_CHARS);
      fix = "Correct the code there.";
      if (isSystemCrash(error)) fix = "Name a module that only exports, and not one that runs a program.";
      if (codeOf(error)?.endsWith("MODULE_NOT_FOUND")) fix = "Correct the import, or install the package.";
    }
    await this.stop();
    await haltIfInterrupted();
    const output = this.output() === "" ? "" : `\n  Its last output:\n${indent(this.output(), 4)}`;
    throw mistake(`The module ${quote(path)} does not load: ${cause}${output}`, fix);
  }

  send(request: Request, decoding: Decoding = {}): Promise<unknown> {
    const id = ++this.#lastId;
    return this.request(id, JSON.stringify([id, request]), decoding);
  }

  protected ping(): Promise<unknown> {
    return this.send({ action: "ping" });
  }

  protected receive(line: string): void {
    try {
      const [id, ending, data] = JSON.parse(line);
      const call = this.pending.get(id);
      if (!call) throw new Error("No such call is under way.");
      if (ending === "returned") call.resolve(fromWire(data, call.context));
      else if (ending === "threw") call.reject(describable(fromWire(data)));
      else this.fail(`gave an answer that ${shorten(printable(data), MAX_CAUSE_CHARS)}`);
      this.pending.delete(id);
    } catch {
      this.fail("sent something that is not the answer to a call");
    }
  }
}

/** Throws here, and not in the middle of a report, if the message or the code cannot be made text. */
function describable(error: unknown): unknown {
  messageOf(error);
  codeOf(error);
  return error;
}
