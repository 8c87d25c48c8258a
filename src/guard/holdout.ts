// Oracles from outside the repository. They are read once, into memory, so nothing can change them later.

import { chmodSync, statSync } from "node:fs";
import { resolve } from "node:path";
import picomatch from "picomatch";
import { openProject, type Project } from "../config/project.js";
import { CONFIG_FILE, TWIN_FILE_PATTERN } from "../config/schema.js";
import type { Alarm } from "../core/guard/alarms.js";
import { importsOf } from "../source/imports.js";
import { mistake } from "../support/errors.js";
import { isFolder, realPathOf } from "../support/files.js";
import { isWithin, nameOf, under } from "../support/paths.js";
import { quote } from "../support/text.js";
import { type Base, projectOf } from "./base.js";
import { borrowedReplays, type NamedParityCheck, ownReplays, type Refuse } from "./holdout-recordings.js";
import { isNamedAsTest } from "./protected/naming.js";
import { HOW_TO_SEE } from "./report.js";
import { Disk } from "./trees/disk.js";
import { list } from "./trees/listing.js";
import { type Tree, type TreeEntry, treeInMemory } from "./trees/tree.js";

const isTwin = picomatch(TWIN_FILE_PATTERN);

export interface Holdout {
  /** Its real path. */
  folder: string;
  /** Its files, under the paths that they get in a copy of the repository. */
  tree: Tree;
  tests: string[];
  twins: string[];
  recordings: string[];
  replays: NamedParityCheck[];
  /** If it has a lackmus.json, whose checks then run in place of the project's. */
  own: Project | undefined;
  /** Returns a function that tells whether a file was read or written since. For use without a sandbox. */
  watchReads(): () => Alarm[];
}

/** An error tells nothing of the folder's files, unless `reveals` is set: an agent may read it in CI's log. */
export function openHoldout(given: string, cwd: string, base: Base, reveals = false): Holdout {
  const safeToShow = new Set<unknown>();
  const refuse: Refuse = (what, fix, secret) => {
    const shown = reveals && secret !== undefined ? `: ${quote(secret)}` : "";
    const more = !reveals && secret !== undefined ? " `lackmus gate --holdout DIR --reveal` names it." : "";
    const error = mistake(`--holdout ${quote(given)} ${what}${shown}.`, fix + more);
    safeToShow.add(error);
    return error;
  };
  try {
    return readHoldout(realPathOf(resolve(cwd, given)), base, refuse);
  } catch (error) {
    if (reveals || safeToShow.has(error)) throw error;
    throw refuse("has a mistake in its lackmus.json, or a file that cannot be read", HOW_TO_SEE);
  }
}

function readHoldout(folder: string | undefined, base: Base, refuse: Refuse): Holdout {
  if (!folder || !isFolder(folder))
    throw refuse("is not a folder", "Give a folder of tests, twins and recordings.");
  if (isWithin(base.disk.top, folder) || isWithin(folder, base.disk.top))
    throw refuse(
      "overlaps the repository, where the agent can read it",
      "Move it to a folder of its own, outside.",
    );

  const disk = new Disk(folder, base.disk.algorithm);
  const found = disk.entriesOf(list(disk, { isIgnored: () => false }).files.keys());
  const [odd] = [...found].find(([, { kind }]) => kind === "link" || kind === "other") ?? [];
  if (odd)
    throw refuse(
      "holds a link or unreadable file, which cannot be hidden",
      "Put the file itself there.",
      odd,
    );
  const asGiven = new Map(disk.treeOf(found).read([...found.keys()].filter((each) => each !== CONFIG_FILE)));
  const placed = [...asGiven].map(([path, content]) => ({
    ...(found.get(path) as TreeEntry),
    path: placeOf(path, String(content), base),
    content,
  }));
  const tree = treeInMemory(placed, disk.algorithm);
  const paths = [...tree.entries.keys()];
  const twins = paths.filter((path) => isTwin(nameOf(path)));
  const tests = paths.filter((path) => isNamedAsTest(path) && !twins.includes(path));
  const own = found.has(CONFIG_FILE) ? openProject(folder) : undefined;
  const source = { path: folder, contents: asGiven, refuse };
  const replays = own ? ownReplays(own, source) : borrowedReplays(projectOf(base), source);
  if (
    own ? Object.keys(own.config.checks).length === 0 : tests.length + twins.length + replays.length === 0
  ) {
    const fix =
      "Add files such as test/secret.test.js, secret.twin.ts or secret.jsonl, or a lackmus.json with checks of its own.";
    throw refuse("holds no test, twin or recording", fix);
  }
  const files = [...found.keys()].map((path) => disk.pathOf(path));
  return {
    folder,
    tree,
    tests,
    twins,
    recordings: replays.flatMap(([, { files }]) => files.map((file) => under(base.prefix, file))),
    replays,
    own,
    watchReads: () => watchReads(folder, files),
  };
}

/** The folder mirrors the project. A test at its top joins the project's tests, unless it imports from the top. */
function placeOf(path: string, text: string, { prefix, tree }: Base): string {
  const mirrored = under(prefix, path);
  if (path.includes("/") || !isNamedAsTest(path)) return mirrored;
  const imports = importsOf(mirrored, (file) => (file === mirrored ? text : undefined));
  if (imports.some(([first = ""]) => isWithin(prefix, first) && !first.startsWith("../"))) return mirrored;
  const paths = [...tree.entries.keys()];
  const home = ["test", "tests"].find((name) => paths.some((file) => isWithin(under(prefix, name), file)));
  return under(prefix, home ?? (imports.length > 0 ? "test" : ""), path);
}

function watchReads(folder: string, files: string[]): () => Alarm[] {
  const times = (): string =>
    files
      .map((file) => statSync(file, { throwIfNoEntry: false }))
      .map((stats) => `${stats?.atimeMs} ${stats?.ctimeMs}`)
      .join();
  for (const file of files) {
    try {
      // Linux notes a read only if the file has changed since the last one.
      chmodSync(file, statSync(file).mode);
    } catch {
      // Another user's file, or a read-only disk: a read there may go unnoticed.
    }
  }
  const before = times();
  return () => (times() === before ? [] : [{ path: folder, change: "read", reason: "holdout" }]);
}
