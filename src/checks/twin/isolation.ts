// Keeps the judged code out of a twin's process. V8 announces each script before it runs, however it was loaded.

import { Session } from "node:inspector";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { FileTrust } from "../../guard/sandbox-factory.js";
import type { Problem } from "../../support/errors.js";
import { isWithin } from "../../support/paths.js";

export function isOpen({ judged, trusted, protectedFiles = [] }: FileTrust, path: string): boolean {
  const holds = (folder: string): boolean => isWithin(folder, path);
  return judged.some(holds) && !trusted.some(holds) && !protectedFiles.includes(path);
}

/** `refuse` must end the process before it returns, since the script runs next. */
export function refuseJudgedCode({ judged, trusted }: FileTrust, refuse: (problem: Problem) => never): void {
  const root = process.cwd();
  const session = new Session();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params: { url } }) => {
    const path = url.startsWith("file:") ? fileURLToPath(url) : url;
    // Without `protectedFiles`, since not every protected file may run here.
    if (!isOpen({ judged, trusted }, path)) return;
    refuse({
      message: `The twin loads ${relative(root, path)}, which is not protected. Under guard, the judged code never runs in the oracle's process.`,
      fix: 'Call it in a child process with moduleSystem({ path }). If it is a part of the twin, add it to "protected" in lackmus.json.',
    });
  });
  session.post("Debugger.enable");
  session.post("Debugger.setSkipAllPauses", { skip: true });
}
