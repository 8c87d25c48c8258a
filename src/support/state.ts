// Where Lackmus keeps what it remembers of a project. That is outside the project, so that no guard and no git sees it.

import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { basename, isAbsolute, join, relative } from "node:path";
import { foldersUpFrom, realPathOf } from "./files.js";

export function stateHome(): string {
  const { XDG_STATE_HOME: state = "" } = process.env;
  return join(isAbsolute(state) ? state : join(homedir(), ".local", "state"), "lackmus");
}

export function folderNameOf(root: string): string {
  const name = basename(root).replace(/[^\w.-]+/g, "-");
  return `${name.slice(0, 60)}-${createHash("sha256").update(root).digest("hex").slice(0, 12)}`;
}

/** A path that may not exist yet, without links, and the nearest part of it that does exist. */
export function whereItWouldLie(path: string): { real: string; existing: string } {
  const existing = [...foldersUpFrom(path)].find(realPathOf) ?? "/";
  return { real: join(realPathOf(existing) ?? existing, relative(existing, path)), existing };
}
