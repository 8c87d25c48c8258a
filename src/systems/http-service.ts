// A system that is any command, in any language, which serves HTTP on the port in PORT.

import { z } from "zod";
import { aName, checkOptions } from "../support/schema.js";
import { folderFor, servedBy } from "./command.js";
import { aPath, createHttpApi, type HttpApi } from "./http-api.js";
import type { Database } from "./postgres/database.js";
import { SERVICE_OPTIONS, Service } from "./service.js";
import { ServiceProcess } from "./service-process.js";
import type { FullSystem, System } from "./system.js";

export interface HttpServiceOptions {
  /** A shell command that stays in the foreground. */
  command: string;
  /** Relative to the project's folder. */
  cwd?: string;
  env?: Record<string, string>;
  database?: System<Database>;
  /** Clears what the service keeps in memory, in place of a restart. The database is restored before it runs. */
  reset?(api: HttpApi): unknown;
  /** A path that answers 2xx once the service is ready. Without one, any answer to `/` will do. */
  ready?: string;
  startTimeoutMs?: number;
}

const OPTIONS = z.strictObject({
  command: aName,
  cwd: aName.optional(),
  ready: aPath.optional(),
  ...SERVICE_OPTIONS,
});

export function httpService(options: HttpServiceOptions): FullSystem<HttpApi> {
  checkOptions("httpService()", options, OPTIONS);
  const { command, database, ready, startTimeoutMs = 30_000 } = options;
  return servedBy(options, (root) => {
    const cwd = folderFor("httpService()", root, options.cwd);
    const service = new Service<ServiceProcess>({
      database,
      keepsProcess: options.reset !== undefined,
      launch: (env, adopt) =>
        ServiceProcess.start({ command, cwd, ready, startTimeoutMs, env: { ...env, ...options.env } }, adopt),
    });
    return { service, control: service, handle: createHttpApi(() => service.process) };
  });
}
