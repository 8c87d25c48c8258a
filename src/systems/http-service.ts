// A system that is any command, in any language, which serves HTTP on the port in PORT.

import { z } from "zod";
import { aCount, aFunction, aName, checkOptions } from "../support/schema.js";
import { folderFor, servedBy } from "./command.js";
import { DEPENDENCIES } from "./dependencies/dependencies.js";
import type { DependencyHandles, DependencySystems } from "./dependencies/dependency.js";
import { aPath, createHttpApi, type HttpApi } from "./http-api.js";
import type { Database } from "./postgres/database.js";
import { SERVICE_OPTIONS, Service } from "./service.js";
import { ServiceProcess } from "./service-process.js";
import type { FullSystem, System } from "./system.js";

type None = Record<never, never>;

/** The handle of an `httpService`. `Systems` is the type of its option `dependencies`. */
export type HttpApiWith<Systems> = [keyof Systems] extends [never]
  ? HttpApi
  : HttpApi & { readonly dependencies: DependencyHandles<Systems> };

export interface HttpServiceOptions<Systems extends DependencySystems = None> {
  /** A shell command that stays in the foreground. */
  command: string;
  /** Relative to the project's folder. */
  cwd?: string;
  env?: Record<string, string>;
  database?: System<Database>;
  /** Each is started and reset with the service, which finds its URL in the variable of that name. */
  dependencies?: Systems;
  /** So many processes share the database and the dependencies. */
  instances?: number;
  /**
   * Clears what an instance keeps in memory, in place of a restart. All else is restored before it runs.
   * `"restart"` restarts the service for each sequence, however slow that is.
   */
  reset?: { clear(api: HttpApiWith<Systems>): unknown }["clear"] | "restart";
  /** A path that answers 2xx once the service is ready. Without one, any answer to `/` will do. */
  ready?: string;
  startTimeoutMs?: number;
}

const MAX_INSTANCES = 16;
const OPTIONS = z.strictObject({
  command: aName,
  cwd: aName.optional(),
  ready: aPath.optional(),
  dependencies: DEPENDENCIES.optional(),
  instances: aCount.max(MAX_INSTANCES).describe(`a whole number from 1 to ${MAX_INSTANCES}`).optional(),
  ...SERVICE_OPTIONS,
  reset: z
    .union([aFunction, z.literal("restart")])
    .describe('a function, or "restart"')
    .optional(),
});

export function httpService<Systems extends DependencySystems = None>(
  options: HttpServiceOptions<Systems>,
): FullSystem<HttpApiWith<Systems>> {
  checkOptions("httpService()", options, OPTIONS);
  const { command, database, dependencies, instances, ready, startTimeoutMs = 30_000 } = options;
  const reset = options.reset === "restart" ? undefined : options.reset;
  return servedBy<HttpApiWith<Systems>>({ ...options, reset }, (root) => {
    const cwd = folderFor("httpService()", root, options.cwd);
    const service: Service<ServiceProcess> = new Service({
      database,
      dependencies,
      instances,
      keepsProcess: reset !== undefined,
      alwaysRestarts: options.reset === "restart",
      countedAs: "service",
      launch(given, adopt) {
        // A dependency wins over `env`, which may be all of process.env, with the address of the real thing.
        const env = { ...given, ...options.env, ...service.dependencies.env };
        return ServiceProcess.start({ command, cwd, ready, startTimeoutMs, env }, adopt);
      },
    });
    const api = Object.assign(
      createHttpApi(() => service.next()),
      { dependencies: service.dependencies.handles },
    );
    return { service, control: service, handle: api as HttpApi as HttpApiWith<Systems> };
  });
}
