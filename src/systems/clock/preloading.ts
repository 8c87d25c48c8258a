// Has a command load the code that puts it on the clock.

import { fileURLToPath } from "node:url";
import type { Command } from "../sandbox/bubblewrap.js";

export const CLOCK_VARIABLE = "LACKMUS_CLOCK";
/** In its place, for a clock that runs. */
export const SHIFT_VARIABLE = "LACKMUS_CLOCK_SHIFT";
export const PRELOAD_VARIABLE = "LACKMUS_CLOCK_PRELOAD";

// By way of the package's root, so that this file finds the build also when it runs from its source.
const BUILT = new URL("../../../dist/systems/clock/", import.meta.url);
export const LIBRARY_SOURCE = fileURLToPath(new URL("preload.c", BUILT));
export const NODE_PRELOAD = fileURLToPath(new URL("preload.cjs", BUILT));

/**
 * In the command and not in its environment: that is bubblewrap's too, which would load a library that the judged code
 * can overwrite, outside the sandbox. What `env` preloads already is kept.
 */
export function withPreload(command: Command, preload: string | undefined, env: NodeJS.ProcessEnv): Command {
  if (preload === undefined) return command;
  const [name, value] =
    preload === NODE_PRELOAD
      ? ["NODE_OPTIONS", `--require ${JSON.stringify(preload)}`]
      : ["LD_PRELOAD", preload];
  const setting = `${name}=${value} ${env[name] ?? ""}`.trimEnd();
  return { file: "/usr/bin/env", args: [setting, command.file, ...command.args] };
}
