// Compiles preload.c. libfaketime would spare the compiler, but while it stands, Python cannot sleep and Postgres
// detects no deadlock.

import { chmodSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../support/programs.js";
import { oneLine, shorten } from "../../support/text.js";
import { finish, startProcess } from "../process.js";
import { LIBRARY_SOURCE, PRELOAD_VARIABLE } from "./preloading.js";

const TIMEOUT_MS = 60_000;
const MAX_SHOWN_CHARS = 300;
const INSTALL = "Install one, such as with `apt-get install gcc libc6-dev`.";

export interface Preloading {
  library?: string;
  whyNot?: { why: string; fix: string };
}

/** Gives a library only if a process that loaded it has read the right time. `clock` names the clock's file. */
export async function buildLibrary(
  folder: string,
  clock: Record<string, string>,
  isRight: (now: number) => boolean,
): Promise<Preloading> {
  const lacking = (why: string, fix: string): Preloading => ({ whyNot: { why, fix } });
  if (process.platform !== "linux")
    return lacking("that needs Linux", "Run the twin there, as in a container.");
  const compiler = ["cc", "gcc", "clang"].map((name) => findProgram(name)).find(Boolean);
  if (!compiler) return lacking("that needs a C compiler, and there is none on the PATH", INSTALL);
  const library = join(folder, "clock.so");
  const args = ["-shared", "-fPIC", "-O1", "-o", library, LIBRARY_SOURCE, "-ldl", "-pthread"];
  const built = await finish(startProcess(compiler, args, { cwd: folder }), TIMEOUT_MS);
  const said = (output: string): string => shorten(oneLine(output), MAX_SHOWN_CHARS);
  if (built.exit?.code !== 0)
    return lacking(
      `that needs a working C compiler, and ${compiler} failed (${said(built.output)})`,
      INSTALL,
    );
  chmodSync(library, 0o755);
  const env = { ...clock, [PRELOAD_VARIABLE]: library, NODE_OPTIONS: undefined };
  const probe = startProcess(process.execPath, ["-p", "String(Date.now())"], { cwd: folder, env });
  const { output } = await finish(probe, TIMEOUT_MS);
  if (isRight(Number(output))) return { library };
  return lacking(
    `the library that sets it has no effect (${said(output)})`,
    "Set TMPDIR to a folder that programs may run from.",
  );
}
