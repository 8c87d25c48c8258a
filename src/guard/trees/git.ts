// Reads a commit. Git only hands over objects here: each is checked against its id, since the judged author may
// have written to .git, and no command that runs filters or hooks is used.

import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { join } from "node:path";
import { messageOf, mistake } from "../../support/errors.js";
import { exists, foldersUpFrom } from "../../support/files.js";
import { groupBy, unique } from "../../support/lists.js";
import { isWithin } from "../../support/paths.js";
import { findProgram } from "../../support/programs.js";
import { oneLine, quote } from "../../support/text.js";
import { Disk } from "./disk.js";
import { type Algorithm, type Entries, idOf, type Tree, type TreeEntry } from "./tree.js";

const SETTINGS = ["core.fsmonitor=false", "core.warnAmbiguousRefs=true", "protocol.allow=never"];
const OBJECTS_PER_CALL = 2000;
const KINDS: Record<string, TreeEntry["kind"]> = { "100755": "executable", "120000": "link" };

export interface Commit extends Tree {
  id: string;
  /** The working tree. */
  disk: Disk;
}

/** The top of the repository that holds `folder`. */
export function repositoryOf(folder: string): string | undefined {
  return [...foldersUpFrom(folder)].find((each) => exists(join(each, ".git")));
}

export function readCommit(top: string, ref: string): Commit {
  const id = resolveCommit(top, ref);
  const algorithm = id.length === 64 ? "sha256" : "sha1";
  const entries: Entries = new Map();
  const repositories: string[] = [];
  const addCommit = (folder: string, commit: string): void => {
    repositories.unshift(folder);
    const objects = (ids: string[]): Map<string, Buffer> => readObjects(join(top, folder), ids, algorithm);
    const rootTree = /^tree (\w+)/.exec(String(objects([commit]).get(commit)))?.[1] ?? "";
    for (let level = [{ path: folder, id: rootTree }]; level.length > 0; ) {
      const trees = objects(level.map((tree) => tree.id));
      const items = level.flatMap((tree) => itemsOf(tree.path, trees.get(tree.id) as Buffer, id.length / 2));
      for (const item of items) {
        if (item.mode === "160000" && exists(join(top, item.path, ".git"))) addCommit(item.path, item.id);
        if (item.mode.startsWith("10") || item.mode === "120000")
          entries.set(item.path, { kind: KINDS[item.mode] ?? "file", id: item.id });
      }
      level = items.filter(({ mode }) => mode.endsWith("40000"));
    }
  };
  addCommit("", id);

  const disk = new Disk(top, algorithm);
  const idAt = (path: string): string => entries.get(path)?.id ?? "";
  function* read(paths: string[]): Generator<[string, Buffer]> {
    const differing: string[] = [];
    // Content with the same id is the commit's, wherever it is read, and the disk is quicker than git.
    for (const path of paths) {
      const content = disk.contentIfSame(path, entries.get(path) as TreeEntry);
      if (content) yield [path, content];
      else differing.push(path);
    }
    const homeOf = (path: string): string => repositories.find((folder) => isWithin(folder, path)) ?? "";
    for (const [folder, group] of groupBy(differing, homeOf)) {
      const objects = readObjects(join(top, folder), group.map(idAt), algorithm);
      for (const path of group) yield [path, objects.get(idAt(path)) as Buffer];
    }
  }
  return { id, disk, entries, algorithm, read };
}

export function canAskGit(top: string): boolean {
  return findProgram("git") !== undefined && exists(join(top, ".git"));
}

/** What the index names. That can only add to what is looked at. */
export function indexedFiles(top: string): string[] {
  if (!canAskGit(top)) return [];
  return String(git(top, ["ls-files", "-z"]).stdout)
    .split("\0")
    .filter(Boolean);
}

/** The commit that is checked out; nothing before the first one, or without git. */
export function headCommitOf(top: string): string | undefined {
  if (!canAskGit(top)) return undefined;
  return /^[0-9a-f]{40,64}$/m.exec(String(git(top, ["rev-parse", "--verify", "HEAD"]).stdout))?.[0];
}

/** By any rule, also the user's own. A tracked file is never ignored. */
export function isIgnoredByGit(top: string, path: string): boolean {
  return canAskGit(top) && git(top, ["check-ignore", "--quiet", "--", `./${path}`]).status === 0;
}

export function gitSetting(top: string, name: string): string {
  return String(git(top, ["config", "--get", name]).stdout).trim();
}

function resolveCommit(top: string, ref: string): string {
  const { status, stdout, stderr } = git(top, [
    "rev-parse",
    "--verify",
    "--end-of-options",
    `${ref}^{commit}`,
  ]);
  const id = String(stdout).trim();
  if (status !== 0 || !/^[0-9a-f]{40}([0-9a-f]{24})?$/.test(id)) {
    throw mistake(
      `--base ${quote(ref)} names no commit. Git says: ${oneLine(String(stderr))}`,
      "Give a branch, a tag or a commit's id. In a shallow clone, fetch that commit first.",
    );
  }
  if (String(stderr).includes("is ambiguous")) {
    throw mistake(
      `--base ${quote(ref)} is ambiguous: several branches or tags have that name.`,
      "Give the commit's id, or the full name, such as refs/remotes/origin/main.",
    );
  }
  return id;
}

function itemsOf(
  folder: string,
  tree: Buffer,
  idBytes: number,
): { path: string; mode: string; id: string }[] {
  const items = [];
  for (let start = 0; start < tree.length; ) {
    const [space, end] = [tree.indexOf(" ", start), tree.indexOf(0, start)];
    const name = tree.toString("utf8", space + 1, end);
    if (space < 0 || end < 0 || /^(\.\.?|\.git|)$|\//i.test(name))
      throw corrupt(`a bad name in ${quote(folder)}`);
    const mode = tree.toString("latin1", start, space);
    start = end + 1 + idBytes;
    items.push({ path: folder ? `${folder}/${name}` : name, mode, id: tree.toString("hex", end + 1, start) });
  }
  return items;
}

function readObjects(repository: string, wanted: string[], algorithm: Algorithm): Map<string, Buffer> {
  const objects = new Map<string, Buffer>();
  for (const ids = unique(wanted); ids.length > 0; ) {
    const batch = ids.splice(0, OBJECTS_PER_CALL);
    const { stdout } = git(repository, ["cat-file", "--batch"], `${batch.join("\n")}\n`);
    let offset = 0;
    for (const id of batch) {
      const start = stdout.indexOf("\n", offset) + 1;
      const [, type, size] = stdout.toString("latin1", offset, start).split(" ");
      const content = stdout.subarray(start, start + Number(size));
      if (size === undefined) throw corrupt(`the object ${id} is missing`);
      if (idOf(content, algorithm, type) !== id)
        throw corrupt(`the object ${id} has other content than its id says`);
      objects.set(id, content);
      offset = start + content.length + 1;
    }
  }
  return objects;
}

function corrupt(what: string): Error {
  return mistake(
    `The base cannot be read from git: ${what}.`,
    "Run the gate in a fresh clone, made without --filter, in which the base and its submodules are fetched.",
  );
}

export function git(
  repository: string,
  args: string[],
  input?: string,
  env?: NodeJS.ProcessEnv,
): SpawnSyncReturns<Buffer> {
  const program = findProgram("git");
  if (!program) throw mistake("--base needs git, which is not installed.", "Install git.");
  // Named outright, so that neither a hook's GIT_DIR nor core.worktree can point elsewhere.
  const place = [`--git-dir=${join(repository, ".git")}`, `--work-tree=${repository}`];
  const result = spawnSync(
    program,
    ["--no-replace-objects", ...place, ...SETTINGS.flatMap((setting) => ["-c", setting]), ...args],
    {
      cwd: repository,
      input,
      maxBuffer: 2 ** 31,
      env: { ...process.env, LC_ALL: "C", GIT_NO_LAZY_FETCH: "1", ...env },
    },
  );
  if (result.error) throw mistake(`git failed: ${messageOf(result.error)}`, "Check that git works here.");
  return result;
}
