// The process of an HTTP service, with its port and the connections to it.

import { setTimeout as sleep } from "node:timers/promises";
import type { Pool } from "undici";
import type { HttpAnswer } from "../core/values/http-answer.js";
import { TIMED_OUT, within } from "../support/deadline.js";
import { codeOf, type LackmusError, messageOf, mistake } from "../support/errors.js";
import { duration, quote } from "../support/text.js";
import { haltIfInterrupted } from "./cleanup.js";
import type { Endpoint } from "./clock/confirm.js";
import { mayHaveFailedForPreload, withCoveragePreload, withoutCoverage } from "./code-coverage/protocol.js";
import { asOwnChild } from "./command.js";
import type { HttpRequest, Transport } from "./http-api.js";
import { freePort, LOOPBACK, portWasTaken } from "./ports.js";
import {
  commandIsMissing,
  describeExit,
  type Exit,
  lastOutput,
  type Running,
  startShell,
} from "./process.js";
import { SystemCrash } from "./system.js";

const MAX_BODY_BYTES = 64 * 1024 * 1024;
const PORT_ATTEMPTS = 3;
const POLL_MS = 10;
/** A broken connection is noticed before the exit that caused it. */
const EXIT_NOTICE_MS = 250;

interface Launch {
  command: string;
  cwd: string;
  env: Record<string, string>;
  /** A path that answers 2xx once the service is ready. Without one, any answer to `/` will do. */
  ready: string | undefined;
  startTimeoutMs: number;
}

export class ServiceProcess implements Transport {
  url = "";
  readonly endpoint: Endpoint;
  readonly #launch: Launch;
  readonly #running: Running;
  #pool: Pool | undefined;
  #exit: Exit | undefined;
  #unanswered = 0;

  private constructor(launch: Launch, port: number) {
    this.#launch = launch;
    this.#running = startShell(asOwnChild(launch.command), {
      cwd: launch.cwd,
      env: { ...withCoveragePreload(launch.env), PORT: String(port) },
    });
    this.endpoint = { pid: this.#running.child.pid as number, port };
    void this.#running.exited.then((exit) => {
      this.#exit = exit;
    });
  }

  /** `adopt` gets the process before it is ready, so that one which never gets there can be stopped. */
  static async start(launch: Launch, adopt: (service: ServiceProcess) => void): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      const port = await freePort();
      await haltIfInterrupted();
      const service = new ServiceProcess(launch, port);
      adopt(service);
      if (await service.#waitUntilReady(port)) return;
      const exit = service.#exit;
      await service.stop();
      if (mayHaveFailedForPreload(launch.env, service.output()))
        return ServiceProcess.start({ ...launch, env: withoutCoverage(launch.env) }, adopt);
      if (attempt === PORT_ATTEMPTS || !portWasTaken(service.output())) throw service.#startFailure(exit);
    }
  }

  /** Up, and not still busy with a request that nobody waits for. */
  get isIdle(): boolean {
    return this.#exit === undefined && this.#unanswered === 0;
  }

  get hasExited(): boolean {
    return this.#exit !== undefined;
  }

  output(): string {
    return this.#running.output();
  }

  async send(request: HttpRequest): Promise<HttpAnswer<Uint8Array>> {
    this.#unanswered++;
    try {
      return await this.#request(request);
    } catch (error) {
      if (codeOf(error) === "UND_ERR_RES_EXCEEDED_MAX_SIZE") {
        throw mistake(
          `The answer to ${request.path} is larger than the limit of 64 MiB.`,
          "Ask for less at once.",
        );
      }
      const exit = await within(EXIT_NOTICE_MS, this.#running.exited);
      if (exit !== TIMED_OUT) throw new SystemCrash(`The service ${describeExit(exit)}.`);
      if (codeOf(error) === "ECONNREFUSED") throw new SystemCrash("The service stopped listening.");
      throw new Error(`${request.method} ${request.path} got no answer: ${messageOf(error)}`, {
        cause: error,
      });
    } finally {
      this.#unanswered--;
    }
  }

  /** Throws if the service is down, as one that dies just after its last answer would be. */
  async check(): Promise<void> {
    await this.send(this.#probe());
  }

  async stop(): Promise<void> {
    await this.#running.stop();
    await this.#pool?.destroy();
  }

  #probe(): HttpRequest {
    return { method: "GET", path: this.#launch.ready ?? "/", headers: {} };
  }

  async #request(request: HttpRequest): Promise<HttpAnswer<Uint8Array>> {
    const { statusCode, headers, body } = await (this.#pool as Pool).request(request);
    return { status: statusCode, headers, body: await body.bytes() };
  }

  async #waitUntilReady(port: number): Promise<boolean> {
    const { Pool } = await import("undici");
    const deadline = performance.now() + this.#launch.startTimeoutMs;
    // A service that listens on "localhost" may have picked either address.
    const hosts = [LOOPBACK, "[::1]"];
    for (let turn = 0; this.#exit === undefined && performance.now() < deadline; turn++) {
      this.url = `http://${hosts[turn % hosts.length]}:${port}`;
      this.#pool = new Pool(this.url, { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MAX_BODY_BYTES });
      const answer = await within(deadline - performance.now(), this.#request(this.#probe())).catch(
        () => TIMED_OUT,
      );
      if (typeof answer === "object" && (this.#launch.ready === undefined || answer.status < 300))
        return true;
      await this.#pool.destroy();
      await sleep(POLL_MS / hosts.length);
    }
    return false;
  }

  #startFailure(exit: Exit | undefined): LackmusError {
    const { command, startTimeoutMs } = this.#launch;
    const what = exit
      ? `${describeExit(exit)} before it answered`
      : `did not answer GET ${this.#probe().path} within ${duration(startTimeoutMs)}`;
    const fix =
      exit && commandIsMissing(exit)
        ? 'Install that program, or correct "command" of httpService().'
        : "Make it stay in the foreground and listen on the port in the PORT variable; raise startTimeoutMs if it is slow.";
    return mistake(
      `The service ${quote(command)} ${what}.${lastOutput(this.output()) || " It printed nothing."}`,
      fix,
    );
  }
}
