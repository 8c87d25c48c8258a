// Finds Postgres binaries on this machine, and a user who may run them.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

/** Where packages keep a folder for each version, off the PATH: Debian, Red Hat, Homebrew, Postgres.app. */
const VERSION_FOLDERS: [parent: string, name: RegExp][] = [
  ["/usr/lib/postgresql", /^\d/],
  ["/usr", /^pgsql-\d/],
  ["/opt/homebrew/opt", /^postgresql/],
  ["/usr/local/opt", /^postgresql/],
  ["/Applications/Postgres.app/Contents/Versions", /^\d/],
];

export interface LocalPostgres {
  binFolder: string;
  /** Postgres refuses to run as root, so root runs it as this user. */
  user?: { uid: number; gid: number };
}

export function findLocalPostgres(): LocalPostgres | undefined {
  const isRoot = process.getuid?.() === 0;
  const user = isRoot ? unprivilegedUser() : undefined;
  for (const folder of candidateFolders()) {
    if (!existsSync(join(folder, "initdb"))) continue;
    const binFolder = dirname(realpathSync(join(folder, "initdb")));
    // Client-only packages ship initdb without the server, and root's own folders are closed to others.
    if (spawnSync(join(binFolder, "postgres"), ["--version"], { cwd: "/", ...user }).status === 0)
      return { binFolder, user };
  }
  return undefined;
}

function candidateFolders(): string[] {
  const versioned = VERSION_FOLDERS.flatMap(([parent, name]) =>
    (existsSync(parent) ? readdirSync(parent) : [])
      .filter((entry) => name.test(entry))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .map((entry) => join(parent, entry, "bin")),
  );
  return [...(process.env.PATH ?? "").split(delimiter).filter(Boolean), ...versioned];
}

function unprivilegedUser(): { uid: number; gid: number } {
  const passwd = existsSync("/etc/passwd") ? readFileSync("/etc/passwd", "utf8") : "";
  const entry = /^postgres:[^:]*:(\d+):(\d+):/m.exec(passwd) ?? /^nobody:[^:]*:(\d+):(\d+):/m.exec(passwd);
  return { uid: Number(entry?.[1] ?? 65534), gid: Number(entry?.[2] ?? 65534) };
}
