// Finds the Go packages whose test binary exited with 0 before its tests had run. Go and gotestsum pass those.

import { createReadStream, lstatSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import type { CheckContext } from "../../context.js";
import { earlyExit, type HiddenFault } from "./hidden-fault.js";

/** A binary that ran to its end prints the first. `go test` adds the second to any that exited with 0. */
const FINISHED = /PASS\\n"/;
const ACCEPTED = /"Output":"ok {2}\\t([^\\]+)/;
const PACKAGE = /"Package":"([^"]+)"/;

/** `events` is a file of `go test -json`. */
export async function goFaults(events: string | undefined, context: CheckContext): Promise<HiddenFault[]> {
  const path = events && resolve(context.root, events);
  if (!path || !lstatSync(path, { throwIfNoEntry: false })?.isFile()) return [];

  const finished = new Set<string | undefined>();
  const faults: HiddenFault[] = [];
  for await (const line of createInterface({ input: createReadStream(path) })) {
    if (FINISHED.test(line)) finished.add(PACKAGE.exec(line)?.[1]);
    const name = ACCEPTED.exec(line)?.[1];
    if (name === undefined || finished.has(name)) continue;
    const message = `The test binary of the Go package ${name} exited with 0 before its tests had run to their end.`;
    const fix =
      "Call no os.Exit in an init function, nor in TestMain before m.Run. To leave tests out, call t.Skip.";
    faults.push(earlyExit({ ...context.placeOf("run"), message, fix }));
  }
  return faults;
}
