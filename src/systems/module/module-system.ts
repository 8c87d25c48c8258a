// A system that is a JavaScript or TypeScript module, which runs in a process of its own.

import { resolve } from "node:path";
import { z } from "zod";
import { mistake } from "../../support/errors.js";
import { exists, isFolder } from "../../support/files.js";
import { aFunction, aName, checkOptions } from "../../support/schema.js";
import { shellQuote } from "../../support/text.js";
import type { Database } from "../postgres/database.js";
import { SERVICE_OPTIONS } from "../service.js";
import {
  completed,
  LAUNCH,
  RENEW,
  type StandaloneSystem,
  type System,
  type SystemContext,
} from "../system.js";
import { Session } from "./session.js";
import type { Remote, Untyped } from "./types.js";

export interface ModuleSystemOptions<Module = Untyped, Handle = unknown> {
  /** The module's file, relative to the project's folder. */
  path: string;
  env?: Record<string, string>;
  database?: System<Database>;
  /** Runs after each reset and restart. `real` gets its result in place of the module. */
  create?(module: Remote<Module>): Handle | PromiseLike<Handle>;
  /** Clears what the module keeps, in place of a new process. The database is restored before it runs. */
  reset?(module: Remote<Module>): unknown;
  startTimeoutMs?: number;
}

const OPTIONS = z.strictObject({ path: aName, create: aFunction.optional(), ...SERVICE_OPTIONS });

type ModuleSystem<Handle> = StandaloneSystem<Handle> & Required<System<Handle>>;

export function moduleSystem<Module = Untyped>(
  options: ModuleSystemOptions<Module> & { create?: undefined },
): ModuleSystem<Remote<Module>>;
/** TypeScript infers all type arguments or none, so to have both, annotate the argument of `create`. */
export function moduleSystem<Module = Untyped, Handle = Untyped>(
  options: ModuleSystemOptions<Module, Handle>,
): ModuleSystem<Handle>;
export function moduleSystem(options: ModuleSystemOptions): ModuleSystem<object> {
  checkOptions("moduleSystem()", options, OPTIONS);
  const sessions = new WeakMap<object, Session>();
  const sessionOf = (handle: object): Session => sessions.get(handle) as Session;
  return {
    async start(given?: Partial<SystemContext>) {
      const context = completed(given);
      const session = new Session(fileAt(options.path, context.root), options, context);
      await session.start();
      sessions.set(session.handle, session);
      return session.handle;
    },
    reset: (handle) => sessionOf(handle).reset(),
    restart: (handle) => sessionOf(handle).restart(),
    [RENEW]: (handle) => sessionOf(handle).renew(),
    [LAUNCH]: { command: `node ${shellQuote(options.path)}`, cwd: "." },
    stop: (handle) => sessionOf(handle).stop(),
    check: (handle) => sessionOf(handle).process.check(),
    output: (handle) => sessionOf(handle).process.output(),
  };
}

function fileAt(path: string, root: string): string {
  const file = resolve(root, path);
  if (exists(file) && !isFolder(file)) return file;
  throw mistake(
    `There is no file ${file}.`,
    `Correct "path" of moduleSystem(). It starts at the project's folder, and has the file's own ending.`,
  );
}
