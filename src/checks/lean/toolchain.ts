// Finds Lean, and runs its programs within a check's time and sandbox.

import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import type { CheckConfigOf } from "../../config/schema.js";
import { LackmusError, mistake } from "../../support/errors.js";
import { exists } from "../../support/files.js";
import { findProgram } from "../../support/programs.js";
import { oneLine, shorten } from "../../support/text.js";
import { describeExit, finish, startProcess } from "../../systems/process.js";
import type { CheckContext } from "../context.js";
import { timeoutProblem } from "../shell.js";

const MAX_OUTPUT_CHARS = 8 * 1024 * 1024;
const PROGRAMS = ["lean", "lake", "leanchecker"] as const;
const HOW_TO_INSTALL =
  "Install Lean 4 with elan (https://lean-lang.org/install), or with `conda install -c conda-forge lean4`, and put `lean` on the PATH.";

interface Ran {
  isOk: boolean;
  /** How it ended, as a clause. */
  ending: string;
  stdout: string;
  stderr: string;
}

export interface Lean {
  /** The folder of Lean's own compiled modules. */
  library: string;
  run(program: (typeof PROGRAMS)[number], args: string[], cwd: string, env?: NodeJS.ProcessEnv): Promise<Ran>;
}

/** elan picks the version by the `lean-toolchain` file that is nearest to `folder`. */
export async function leanFor(
  folder: string,
  check: CheckConfigOf<"lean">,
  context: CheckContext,
): Promise<Lean> {
  const deadline = performance.now() + check.timeoutMs;
  const run = async (file: string, args: string[], cwd: string, more?: NodeJS.ProcessEnv): Promise<Ran> => {
    const env = { ...context.isolation?.env, ...check.env, LEAN_PATH: undefined, ...more };
    const running = startProcess(file, args, { cwd, env, sandbox: context.isolation?.sandbox });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      running.child[name]?.on("data", (text: string) => {
        if (output[name].length < MAX_OUTPUT_CHARS) output[name] += text;
      });
    }
    const { exit } = await finish(running, Math.max(1, deadline - performance.now()), context.signal);
    if (!exit) throw new LackmusError(timeoutProblem(check.timeoutMs, context));
    return { isOk: exit.code === 0, ending: describeExit(exit), ...output };
  };

  const place = context.placeOf("kind");
  const elan = join(process.env.ELAN_HOME || join(homedir(), ".elan"), "bin");
  const launcher = findProgram("lean", [
    ...(check.env.PATH?.split(delimiter) ?? []).filter(isAbsolute),
    elan,
  ]);
  if (!launcher) throw mistake("Lean is not installed, so no proof can be checked.", HOW_TO_INSTALL, place);
  const asked = await run(launcher, ["--print-prefix"], folder);
  const prefix = asked.stdout.trim();
  if (!asked.isOk || !isAbsolute(prefix)) {
    const why = shorten(oneLine(asked.stderr), 300) || `it ${asked.ending}`;
    throw mistake(`${launcher} does not say where Lean 4 is: ${why}`, HOW_TO_INSTALL, place);
  }
  const missing = PROGRAMS.find((program) => !exists(join(prefix, "bin", program)));
  if (missing)
    throw mistake(`The Lean in ${prefix} has no ${missing}, so it is too old.`, HOW_TO_INSTALL, place);
  return {
    library: join(prefix, "lib", "lean"),
    run: (program, args, cwd, env) =>
      run(join(prefix, "bin", program), args, cwd, { LEAN_SYSROOT: prefix, ...env }),
  };
}
