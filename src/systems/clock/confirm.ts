// Confirms that the process which answers is on the clock. A shell or a launcher before it shows nothing, so this
// follows the socket that the calls go to. A process is on the clock if it has the clock's file open or mapped.

import { readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { groupBy } from "../../support/lists.js";
import { quote } from "../../support/text.js";
import { cannotSetClock, type SharedClock } from "./clock.js";
import { isGoProgram } from "./go-program.js";
import { CLOCK_VARIABLE } from "./preloading.js";

const LISTENING = "0A";
const READ_IT = `Have it keep open the file that ${CLOCK_VARIABLE} names, and take the time from there, in ms since 1970.`;

/** A command that was started, which gets its calls on this port, or else on its stdin. */
export interface Endpoint {
  pid: number;
  port?: number;
}

export function confirmOnClock({ pid, port }: Endpoint, { file, whyOnlyNode }: SharedClock): void {
  if (process.platform !== "linux")
    throw cannotSetClock("the service", "that needs Linux", "Run the twin there, as in a container.");
  const sockets = port === undefined ? [linkOf(`${pid}/fd/0`)] : socketsListeningOn(port);
  const answering = innermostHolders(pid, sockets);
  if (answering.length === 0) {
    const fix = "Have the command run the service itself, and not in a container or as another user.";
    throw cannotSetClock(
      "the service",
      "none of the processes that its command started takes the calls",
      fix,
    );
  }
  const path = realpathSync(file);
  const hasLibrary = (each: number): boolean =>
    textOf(`${each}/maps`).includes(path) && !readProc(isGoProgram, `${each}/exe`);
  const stray = answering.find((each) => !openFilesOf(each).includes(path) && !hasLibrary(each));
  if (stray === undefined) return;
  const owner = quote(textOf(`${stray}/comm`).trim());
  if (whyOnlyNode) throw cannotSetClock(owner, whyOnlyNode.why, whyOnlyNode.fix);
  const why = "it is written in Go, is linked statically, or was started without the variable LD_PRELOAD";
  throw cannotSetClock(owner, why, READ_IT);
}

function socketsListeningOn(port: number): string[] {
  return (textOf("net/tcp") + textOf("net/tcp6")).split("\n").flatMap((line) => {
    const [, address = "", , state, , , , , , inode] = line.trim().split(/\s+/);
    const isIt = state === LISTENING && Number.parseInt(address.split(":")[1] ?? "", 16) === port;
    return isIt ? `socket:[${inode}]` : [];
  });
}

/** Of `root` and all below it, those that hold one of the sockets and have not handed it further down. */
function innermostHolders(root: number, sockets: string[]): number[] {
  const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
  const children = groupBy(pids, (pid) => Number(/^PPid:\s*(\d+)/m.exec(textOf(`${pid}/status`))?.[1]));
  const from = (pid: number): number[] => {
    const below = (children.get(pid) ?? []).flatMap(from);
    return below.length === 0 && openFilesOf(pid).some((open) => sockets.includes(open)) ? [pid] : below;
  };
  return from(root);
}

function openFilesOf(pid: number): string[] {
  const descriptors = readProc((path) => readdirSync(path), `${pid}/fd`) || [];
  return descriptors.flatMap((descriptor) => linkOf(`${pid}/fd/${descriptor}`) || []);
}

function linkOf(path: string): string {
  return readProc((full) => readlinkSync(full), path);
}

function textOf(path: string): string {
  return readProc((full) => readFileSync(full, "utf8"), path);
}

/** Empty where the process has ended, or is another user's. */
function readProc<Result>(read: (path: string) => Result, path: string): Result | "" {
  try {
    return read(`/proc/${path}`);
  } catch {
    return "";
  }
}
