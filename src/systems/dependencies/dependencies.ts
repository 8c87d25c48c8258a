// Starts, resets and stops the dependencies of one service.

import { z } from "zod";
import { allEnded } from "../../support/deadline.js";
import { isLackmusError, LackmusError, messageOf, mistake } from "../../support/errors.js";
import { aFunction } from "../../support/schema.js";
import { placeOfError } from "../../support/stack.js";
import { onInterrupt } from "../cleanup.js";
import { outputOf } from "../process.js";
import {
  type Fallible,
  RENEW,
  type Renewable,
  type Restore,
  type RunContext,
  SystemCrash,
  TAKE_PROBLEM,
} from "../system.js";
import { DATABASE, type Traffic } from "../traffic.js";
import { type CallTap, tapCalls } from "./call-tap.js";
import { type Dependency, type DependencyContext, type DependencySystems, FAKE_STATE } from "./dependency.js";

export const DEPENDENCIES = z
  .record(
    z.string().regex(new RegExp(`^(?!(PORT|${DATABASE})$)[A-Za-z_]\\w*$`)),
    z.object({ start: aFunction, reset: aFunction }),
  )
  .describe(
    `an object such as { PAYMENTS_URL: httpFake(…) }, whose keys are variables other than PORT and ${DATABASE}`,
  );

interface Handle {
  readonly url: string;
  readonly [FAKE_STATE]?: unknown;
}

interface Started {
  name: string;
  system: Dependency & Renewable<Handle> & Fallible<Handle>;
  handle: Handle;
  tap?: CallTap;
  stop(): Promise<void>;
}

export class Dependencies {
  /** This is `api.dependencies`. */
  readonly handles: Record<string, unknown> = {};
  readonly #systems: [string, Dependency][];
  readonly #started: Started[] = [];

  constructor(systems: DependencySystems) {
    this.#systems = Object.entries(systems);
  }

  get isEmpty(): boolean {
    return this.#systems.length === 0;
  }

  /** The name of one that can be reset only while the service is stopped. */
  get withoutCheckpoint(): string | undefined {
    return this.#systems.find(([, system]) => !system.checkpoint)?.[0];
  }

  /** A URL may change with a reset. */
  get env(): Record<string, string> {
    return Object.fromEntries(this.#started.map(({ name, handle, tap }) => [name, tap?.url() ?? handle.url]));
  }

  /** One after the other, so that one may use what an earlier one has set up. */
  async start({ root, note, clock, watchesEffects }: RunContext, traffic: Traffic): Promise<void> {
    for (const [name, system] of this.#systems) {
      const context: DependencyContext = { root, note, clock, caller: { traffic, variable: name } };
      const handle: Handle = await calling(name, "start", () => system.start(context));
      const stop = onInterrupt(() => calling(name, "stop", () => system.stop?.(handle)));
      const started: Started = { name, system, handle, stop };
      this.#started.push(started);
      if (typeof handle?.url !== "string")
        throw mistake(
          `The dependency ${name} has no URL.`,
          'Make its "start" return an object whose "url" is a string.',
        );
      if (watchesEffects && handle.url.startsWith("http://")) {
        traffic.calls ??= [];
        if (!(FAKE_STATE in handle)) started.tap = await tapCalls(name, handle, traffic.calls);
      }
      if (clock && !system.setTime)
        note(`The clock of the dependency ${name} is not set: it has no "setTime".`);
      const get = (): unknown => (FAKE_STATE in handle ? handle[FAKE_STATE] : handle);
      Object.defineProperty(this.handles, name, { get, enumerable: true });
    }
  }

  async reset(): Promise<void> {
    for (const { name, system, handle } of this.#started)
      await calling(name, "reset", () => system.reset(handle));
  }

  async renew(): Promise<void> {
    for (const { name, system, handle } of this.#started)
      await calling(name, "reset", () => (system[RENEW] ? system[RENEW](handle) : system.reset(handle)));
  }

  async setTime(now: number): Promise<void> {
    for (const { name, system, handle } of this.#started)
      await calling(name, "setTime", () => system.setTime?.(handle, now));
  }

  async checkpoints(): Promise<Restore[]> {
    const restores: Restore[] = [];
    for (const { name, system, handle } of this.#started) {
      const restore = await calling(name, "checkpoint", () => system.checkpoint?.(handle));
      // The reset that follows reports what lasts of an error.
      restores.push(() => calling(name, "checkpoint", restore as Restore).catch(() => false));
    }
    return restores;
  }

  async check(): Promise<void> {
    for (const { name, system, handle } of this.#started) {
      try {
        await system.check?.(handle);
      } catch (error) {
        throw new SystemCrash(`The dependency ${name} is down. ${messageOf(error)}`);
      }
    }
  }

  outputs(): string[] {
    return this.#started.map(({ name, system, handle }) => outputOf(name, system.output?.(handle) ?? ""));
  }

  takeProblem(): LackmusError | undefined {
    for (const { name, system, handle } of this.#started) {
      const problem = system[TAKE_PROBLEM]?.(handle);
      if (problem) return named(name, problem);
    }
    return undefined;
  }

  stop(): Promise<void> {
    return allEnded(
      this.#started.splice(0).flatMap(({ tap, stop }) => [stop(), Promise.resolve(tap?.close())]),
    );
  }
}

async function calling<T>(name: string, part: string, work: () => T | PromiseLike<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (isLackmusError(error)) throw named(name, error);
    const message = `The ${part} of the dependency ${name} failed: ${messageOf(error)}`;
    throw mistake(message, `Correct its "${part}".`, placeOfError(error));
  }
}

function named(name: string, { problems }: LackmusError): LackmusError {
  return new LackmusError(
    problems.map((problem) => ({ ...problem, message: `${name}: ${problem.message}` })),
  );
}
