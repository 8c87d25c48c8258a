// Isolates the agent and the judged code: in a sandbox where one can start, and else by ending what they leave running.

import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { accessSync, chmodSync, constants, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { mistake } from "../support/errors.js";
import { exists, foldersUpFrom, realPathOf } from "../support/files.js";
import { unique } from "../support/lists.js";
import { findProgram } from "../support/programs.js";
import { quote } from "../support/text.js";
import { killDetached, newMark } from "../systems/detached-processes.js";
import { canOverlay, findBubblewrap, type Sandbox } from "../systems/sandbox/bubblewrap.js";
import { type Layout, withMounts } from "../systems/sandbox/mounts.js";
import { createTempFolder, type TempFolder } from "../systems/temp-folder.js";
import { emptyCachesIn, homeCaches, homeFolders, makeHomeCaches } from "./home.js";

/** How the judged code is isolated while a check runs it. */
export interface Isolation {
  /** A fresh folder that the check's processes may write to. */
  temp: string;
  env?: Record<string, string>;
  sandbox?: Sandbox;
  fileTrust?: FileTrust;
  /** The files among the tests that the judged author has not written. Absolute. */
  oldTestCode?: string[];
}

/** Absolute, real paths. */
export interface FileTrust {
  /** Where the judged author may write. */
  judged: string[];
  /** The files and folders in there that are protected. */
  trusted: string[];
  /** Every protected file, with those that may not run in a twin's process. */
  protectedFiles?: string[];
}

/** A Unix socket's path has at most 103 bytes on macOS, and programs put theirs some folders deep in TMPDIR. */
const MAX_TMPDIR_LENGTH = 40;

const OWN_PACKAGE = fileURLToPath(new URL("../..", import.meta.url));
/** These may lie in a place that is writable: `npx` keeps Lackmus and its packages in npm's cache. */
const RUNS_THE_ORACLE = [
  process.execPath,
  ...["bin", "dist", "lean", "node_modules"].map((name) => join(OWN_PACKAGE, name)),
  ...[...foldersUpFrom(OWN_PACKAGE)].filter((folder) => basename(folder) === "node_modules"),
  ...leanFolders(),
];

function leanFolders(): string[] {
  const program = findProgram("lean");
  const lean = program && realPathOf(program);
  return lean ? ["bin", "lib", "toolchains"].map((name) => join(lean, "../..", name)) : [];
}

function mayWrite(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

export interface SandboxOptions {
  sandbox?: "auto" | "required" | "off";
  /** Further places that the sandbox may write. */
  writable?: string[];
}

export interface SandboxAccess extends Partial<Layout> {
  /** Nothing that it writes outlives it, but in `writable`: so it cannot pass on what it has seen. */
  isSealed?: boolean;
}

/** Makes the sandbox for each process that is not trusted. */
export class SandboxFactory {
  readonly level: "sandbox" | "content";
  /** Why there is no sandbox. */
  readonly whyNoSandbox: string | undefined;
  readonly #bubblewrap: Sandbox | undefined;
  readonly #own: TempFolder;
  /** For each process's TMPDIR, where a folder in `#own` would have too long a path. */
  readonly #short: TempFolder | undefined;
  readonly #hidden: string[];
  readonly #writable: string[];
  readonly #overlays = new Map<string, boolean>();
  #trash: string | undefined;

  constructor({ sandbox = "auto", writable = [] }: SandboxOptions, hidden: string[]) {
    const found = sandbox === "off" ? { why: "it is switched off" } : findBubblewrap();
    if ("why" in found && sandbox === "required") {
      throw mistake(
        `--sandbox required, but no sandbox can start: ${found.why}.`,
        "On Linux, install bubblewrap and allow user namespaces. Or leave the flag out, to rely on the content checks alone.",
      );
    }
    this.#bubblewrap = "why" in found ? undefined : found;
    this.whyNoSandbox = "why" in found ? found.why : undefined;
    this.level = this.#bubblewrap ? "sandbox" : "content";
    const missing = writable.find((path) => !realPathOf(path));
    if (missing !== undefined)
      throw mistake(`--writable ${quote(missing)} does not exist.`, "Create it first.");
    if (this.#bubblewrap) makeHomeCaches();
    this.#own = createTempFolder(realPathOf(tmpdir()));
    const isLong = Buffer.byteLength(`${this.#own.path}/x123456/tmp`) > MAX_TMPDIR_LENGTH;
    this.#short = isLong && mayWrite("/tmp") ? createTempFolder("/tmp") : undefined;
    this.#hidden = [this.#own.path, ...(this.#short ? [this.#short.path] : []), ...hidden];
    this.#writable = writable;
  }

  /** A new folder that no sandbox sees, unless it is given to one. */
  privateFolder(): string {
    return mkdtempSync(join(this.#own.path, "x"));
  }

  /** Likewise, but at the path of the last one if that is free, since Go keeps what it has compiled by path. */
  folderForCopy(): string {
    const folder = join(this.#own.path, "copy");
    if (folder === this.#trash) this.#emptyTrash();
    if (exists(folder)) return this.privateFolder();
    mkdirSync(folder, { mode: 0o700 });
    return folder;
  }

  discard(folder: string): void {
    const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    try {
      remove();
    } catch {
      // Some tools, such as Go, leave folders that their owner may not write.
      spawnSync("/bin/chmod", ["-R", "u+rwx", folder]);
      remove();
    }
  }

  /** Removing takes as long as writing did, so it waits for the next one, or the end. Not for what is secret. */
  discardLater(folder: string): void {
    this.#emptyTrash();
    this.#trash = folder;
  }

  /** `use` starts processes in the sandbox. None of them is left when this returns. */
  async isolate<Result>(
    access: SandboxAccess,
    use: (isolation: Isolation) => Promise<Result>,
    mark = newMark(),
  ): Promise<Result> {
    const { writable = [], readOnly = [], hidden = [], isSealed } = access;
    const folder = this.privateFolder();
    const temp = join(folder, "tmp");
    mkdirSync(temp);
    const ownTmpdir = this.#short ? mkdtempSync(join(this.#short.path, "x")) : temp;
    // As /tmp is, for a database that runs as another user. Its parent keeps others out.
    for (const each of [temp, ownTmpdir]) chmodSync(each, 0o1777);
    const shared = unique(
      [tmpdir(), "/tmp", "/var/tmp", ...homeCaches(), ...this.#writable].flatMap(
        (path) => realPathOf(path) ?? [],
      ),
    );
    const layout = {
      writable: [temp, ownTmpdir, ...writable, ...(isSealed ? [] : shared)],
      readOnly: [...RUNS_THE_ORACLE.filter((path) => !writable.includes(path)), ...readOnly],
      hidden: [...this.#hidden, ...hidden],
    };
    // Not every program goes by TMPDIR: the JVM and .NET write to /tmp, and Gradle to its caches.
    const overlaid = isSealed ? shared.filter((path) => this.#canOverlay(path)) : [];
    const scratch = { overlaid, mirrored: [...homeFolders(), ...(isSealed ? shared : [])], store: folder };
    const env = {
      [mark]: "1",
      // Runners keep compiled tests in these, where an agent could have put its own.
      TMPDIR: ownTmpdir,
      PYTHONPYCACHEPREFIX: join(temp, "pycache"),
      ...(isSealed && overlaid.length < shared.length && this.#withoutOverlays(temp)),
    };
    try {
      return await use({
        temp,
        env,
        sandbox: this.#bubblewrap && withMounts(this.#bubblewrap, layout, scratch),
      });
    } finally {
      killDetached(mark);
      for (const each of unique([ownTmpdir, folder])) this.discard(each);
    }
  }

  async close(): Promise<void> {
    this.#emptyTrash();
    await this.#short?.remove();
    await this.#own.remove();
  }

  #canOverlay(folder: string): boolean {
    const can = this.#overlays.get(folder) ?? (!!this.#bubblewrap && canOverlay(this.#bubblewrap, folder));
    this.#overlays.set(folder, can);
    return can;
  }

  /** A /tmp with too many items is not mirrored, and so stays read-only. */
  #withoutOverlays(temp: string): Record<string, string> {
    const options = [process.env.JAVA_TOOL_OPTIONS, `"-Djava.io.tmpdir=${temp}"`].filter(Boolean).join(" ");
    return { ...emptyCachesIn(temp), ...(this.#bubblewrap && { JAVA_TOOL_OPTIONS: options }) };
  }

  #emptyTrash(): void {
    if (!this.#trash || !exists(this.#trash)) return;
    const trash = `${this.#own.path}-${randomUUID()}`;
    renameSync(this.#trash, trash);
    this.#trash = undefined;
    spawn("/bin/rm", ["-rf", "--", trash], { detached: true, stdio: "ignore" })
      .on("error", () => this.discard(trash))
      .unref();
  }
}
