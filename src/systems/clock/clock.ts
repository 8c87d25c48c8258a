// A wall clock that stands still until it is set. Processes share it through a file, which code that they preload reads.

import { chmodSync, closeSync, fchmodSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { type LackmusError, mistake } from "../../support/errors.js";
import { createTempFolder, type TempFolder, tempParentFor } from "../temp-folder.js";
import { START } from "./instants.js";
import { buildLibrary, type Preloading } from "./library.js";
import { CLOCK_VARIABLE, NODE_PRELOAD, PRELOAD_VARIABLE } from "./preloading.js";

/** Root runs Postgres as another user, who must reach the file too. */
const ANOTHER_USER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

export interface SharedClock {
  file: string;
  /** Puts a process that Lackmus starts on the clock, with all that it starts. */
  env: Record<string, string>;
  /** Present where only Node can be put on it. */
  whyOnlyNode?: Preloading["whyNot"];
}

export class Clock {
  #now = START;
  #folder: TempFolder | undefined;
  #descriptor: number | undefined;
  #shared: Promise<SharedClock> | undefined;

  get now(): number {
    return this.#now;
  }

  set(now: number): void {
    this.#now = now;
    if (this.#descriptor !== undefined) writeSync(this.#descriptor, String(now), 0);
  }

  /** On demand, since a system inside this process needs no file. */
  share(): Promise<SharedClock> {
    this.#shared ??= this.#share();
    return this.#shared;
  }

  /** For a server that was started on this clock, and shows another time. */
  async notFollowedBy(server: string): Promise<LackmusError> {
    const { why, fix } = (await this.share()).whyOnlyNode ?? {
      why: "it does not follow the library that sets it",
      fix: `Install a ${server} that is not linked statically.`,
    };
    return cannotSetClock(server, why, fix);
  }

  async close(): Promise<void> {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    await this.#folder?.remove();
  }

  async #share(): Promise<SharedClock> {
    const parent = tempParentFor(ANOTHER_USER);
    // LD_PRELOAD is a list, with no way to quote these.
    this.#folder = createTempFolder(/[\s:]/.test(parent) ? "/tmp" : parent);
    const { path } = this.#folder;
    const file = join(path, "clock");
    this.#descriptor = openSync(file, "wx");
    fchmodSync(this.#descriptor, 0o644);
    chmodSync(path, 0o755);
    this.set(this.#now);
    const { library = NODE_PRELOAD, whyNot } = await buildLibrary(path, file, this.#now);
    return { file, env: { [CLOCK_VARIABLE]: file, [PRELOAD_VARIABLE]: library }, whyOnlyNode: whyNot };
  }
}

export function cannotSetClock(owner: string, why: string, fix: string): LackmusError {
  return mistake(`The twin has .onTime(), but the clock of ${owner} cannot be set: ${why}.`, fix);
}
