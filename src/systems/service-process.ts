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
/** How long a probe may go unanswered before another joins it. That doubles each time. */
const FIRST_PATIENCE_MS = 250;
const MAX_PATIENCE_MS = 2000;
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

  send(request: HttpRequest): Promise<HttpAnswer<Uint8Array>> {
    return this.#exchange(request, async (pool) => {
      const { statusCode, headers, body } = await pool.request(request);
      return { status: statusCode, headers, body: await body.bytes() };
    });
  }

  /** Throws if the service is down, as one that dies just after its last answer would be. */
  async check(): Promise<void> {
    await this.#exchange(this.#probe(), (pool) => this.#statusOfProbe(pool));
  }

  async stop(): Promise<void> {
    await this.#running.stop();
    await this.#pool?.destroy();
  }

  async #exchange<Result>(request: HttpRequest, ask: (pool: Pool) => Promise<Result>): Promise<Result> {
    this.#unanswered++;
    try {
      return await ask(this.#pool as Pool);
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

  #probe(): HttpRequest {
    return { method: "GET", path: this.#launch.ready ?? "/", headers: {} };
  }

  /** Its body is not waited for, since it may be a stream without end. */
  async #statusOfProbe(pool: Pool): Promise<number> {
    const { statusCode, body } = await pool.request(this.#probe());
    void body.dump().catch(() => {});
    return statusCode;
  }

  /** A server that listens before it has a handler never answers an early probe, and a slow one answers it late. */
  async #waitUntilReady(port: number): Promise<boolean> {
    const { Pool } = await import("undici");
    const deadline = performance.now() + this.#launch.startTimeoutMs;
    // A service that listens on "localhost" may have picked either address.
    const hosts = [LOOPBACK, "[::1]"];
    const open = new Map<Pool, Promise<void>>();
    const probe = async (url: string, pool: Pool): Promise<void> => {
      const status = await this.#statusOfProbe(pool).catch(() => undefined);
      open.delete(pool);
      const isReady = status !== undefined && (this.#launch.ready === undefined || status < 300);
      if (isReady && !this.#pool) [this.url, this.#pool] = [url, pool];
      else await pool.destroy();
    };
    let patienceMs = FIRST_PATIENCE_MS;
    for (let turn = 0; !this.#pool && !this.#exit && performance.now() < deadline; turn++) {
      const url = `http://${hosts[turn % hosts.length]}:${port}`;
      const pool = new Pool(url, { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MAX_BODY_BYTES });
      open.set(pool, probe(url, pool));
      const waitMs = Math.min(patienceMs, deadline - performance.now());
      if ((await within(waitMs, Promise.race(open.values()))) === TIMED_OUT)
        patienceMs = Math.min(2 * patienceMs, MAX_PATIENCE_MS);
      else if (!this.#pool) await sleep(POLL_MS / hosts.length);
    }
    await Promise.all([...open.keys()].map((pool) => pool.destroy()));
    return this.#pool !== undefined;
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
