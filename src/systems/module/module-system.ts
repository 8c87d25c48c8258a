// A system that is a JavaScript or TypeScript module, which runs in a process of its own.

import { resolve } from "node:path";
import { z } from "zod";
import { mistake } from "../../support/errors.js";
import { exists, isFolder } from "../../support/files.js";
import { aFunction, aName, checkOptions } from "../../support/schema.js";
import { shellQuote } from "../../support/text.js";
import { servedBy } from "../command.js";
import { SERVICE_OPTIONS } from "../service.js";
import type { FullSystem } from "../system.js";
import { type ModuleSystemOptions, StartedModule } from "./started-module.js";
import type { Remote, Untyped } from "./types.js";

const OPTIONS = z.strictObject({ path: aName, create: aFunction.optional(), ...SERVICE_OPTIONS });

export function moduleSystem<Module = Untyped>(
  options: ModuleSystemOptions<Module> & { create?: undefined },
): FullSystem<Remote<Module>>;
/** TypeScript infers all type arguments or none, so to have both, annotate the argument of `create`. */
export function moduleSystem<Module = Untyped, Handle = Untyped>(
  options: ModuleSystemOptions<Module, Handle>,
): FullSystem<Handle>;
export function moduleSystem(options: ModuleSystemOptions): FullSystem<object> {
  checkOptions("moduleSystem()", options, OPTIONS);
  return servedBy({ command: `node ${shellQuote(options.path)}` }, (root) => {
    const service = new StartedModule(fileAt(options.path, root), root, options);
    return { service, handle: service.handle };
  });
}

function fileAt(path: string, root: string): string {
  const file = resolve(root, path);
  if (exists(file) && !isFolder(file)) return file;
  throw mistake(
    `There is no file ${file}.`,
    `Correct "path" of moduleSystem(). It starts at the project's folder, and has the file's own ending.`,
  );
}
