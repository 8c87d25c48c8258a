// A wall clock that stands still until it is set, or runs on from there. Processes share it through a file, which code that they preload reads.

import { chmodSync, closeSync, fchmodSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { LackmusError } from "../../support/errors.js";
import { createTempFolder, type TempFolder, tempParentFor } from "../temp-folder.js";
import { START } from "./instants.js";
import { buildLibrary, type Preloading } from "./library.js";
import { CLOCK_VARIABLE, NODE_PRELOAD, PRELOAD_VARIABLE, SHIFT_VARIABLE } from "./preloading.js";

/** Root runs Postgres as another user, who must reach the file too. */
const ANOTHER_USER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

export interface SharedClock {
  file: string;
  /** Puts a process that Lackmus starts on the clock, with all that it starts. */
  env: Record<string, string>;
  /** Present where only Node can be put on it. */
  whyOnlyNode?: Preloading["whyNot"];
}

/** PGlite replaces `Date.now` while it works. */
const realNow = Date.now;
/** The file of a clock that runs holds how far it is ahead, plus this, so that it has 13 digits too. */
const NO_SHIFT = 5_000_000_000_000;
/** Between another process's reading of a clock that runs, and ours. */
const READING_MS = 10_000;

export class Clock {
  readonly #runs: boolean;
  /** What the file holds. */
  #digits = START;
  #folder: TempFolder | undefined;
  #descriptor: number | undefined;
  #shared: Promise<SharedClock> | undefined;

  constructor({ runs = false } = {}) {
    this.#runs = runs;
    this.set(START);
  }

  get now(): number {
    return this.#runs ? realNow() + this.#digits - NO_SHIFT : this.#digits;
  }

  set(now: number): void {
    this.#digits = this.#runs ? now - realNow() + NO_SHIFT : now;
    this.#write();
  }

  /** Whether a process that has just read this instant is on the clock. */
  shows(instant: number): boolean {
    return Math.abs(instant - this.now) <= (this.#runs ? READING_MS : 0);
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
    this.#write();
    const env = { [this.#runs ? SHIFT_VARIABLE : CLOCK_VARIABLE]: file };
    const { library = NODE_PRELOAD, whyNot } = await buildLibrary(path, env, (now) => this.shows(now));
    return { file, env: { ...env, [PRELOAD_VARIABLE]: library }, whyOnlyNode: whyNot };
  }

  #write(): void {
    if (this.#descriptor !== undefined) writeSync(this.#descriptor, String(this.#digits), 0);
  }
}

export class UnsetClock extends LackmusError {
  /** Completes a sentence. */
  readonly reason: string;

  constructor(reason: string, fix: string) {
    super({ message: `The twin has .onTime(), but ${reason}.`, fix });
    this.reason = reason;
  }
}

export function cannotSetClock(owner: string, why: string, fix: string): LackmusError {
  return new UnsetClock(`the clock of ${owner} cannot be set: ${why}`, fix);
}
