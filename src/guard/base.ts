// The base: the version of a project that the guard trusts, and where the project lies in its repository.

import { homedir } from "node:os";
import { relative } from "node:path";
import { findRoot, type Project, projectWith } from "../config/project.js";
import { CONFIG_FILE } from "../config/schema.js";
import { DEFAULT_SPEC_FOLDER } from "../spec/nodes.js";
import { decodeText } from "../support/encoding.js";
import { mistake } from "../support/errors.js";
import { realPathOf } from "../support/files.js";
import { foldersAbove, isWithin, under } from "../support/paths.js";
import { parseSettings } from "../support/settings.js";
import { asCheckedOut } from "./trees/checkout-forms.js";
import { Disk } from "./trees/disk.js";
import { indexedFiles, readCommit, repositoryOf } from "./trees/git.js";
import { followLinks } from "./trees/links.js";
import { ignoreRulesOn, list, seenIn, trackedAmong } from "./trees/listing.js";
import { contentIn, type Tree } from "./trees/tree.js";

export interface Workspace {
  /** The working tree. Its top is the repository's, or without one the project's. */
  disk: Disk;
  /** The project's folder, relative to the top. */
  prefix: string;
}

export interface Base extends Workspace {
  tree: Tree;
  /** A commit's id, or a snapshot's hash. */
  id?: string;
  isCommit?: boolean;
}

export function workspaceOf(cwd: string): Workspace {
  const start = realPathOf(cwd) ?? cwd;
  const root = findRoot(start) ?? start;
  const repository = repositoryOf(root);
  // A repository of dotfiles is not the home of every project beneath it.
  const top = repository && repository !== realPathOf(homedir()) ? repository : root;
  return { disk: new Disk(top), prefix: relative(top, root) };
}

export function baseAt(cwd: string, ref: string): Base {
  const start = realPathOf(cwd) ?? cwd;
  const top = repositoryOf(start);
  if (!top) throw mistake("--base needs a git repository, and this folder is in none.", "Run it in a clone.");
  const commit = readCommit(top, ref);
  const { disk } = commit;
  const paths = [...commit.entries.keys()];
  const isProject = (folder: string): boolean =>
    commit.entries.has(under(folder, CONFIG_FILE)) ||
    paths.some((path) => isWithin(under(folder, DEFAULT_SPEC_FOLDER), path));
  // The base says where the project is, or a new lackmus.json in a subfolder could stand in for it.
  const here = relative(top, start);
  const prefix = [here, ...foldersAbove(here)].find(isProject) ?? relative(top, findRoot(start) ?? start);
  return { disk, prefix, tree: asCheckedOut(commit, disk), id: commit.id, isCommit: true };
}

/** The working tree as it is now, for a run that takes its oracles on trust. */
export function baseAsItIs({ disk, prefix }: Workspace): Base {
  const isTracked = trackedAmong(indexedFiles(disk.top));
  const listing = list(disk, { isIgnored: ignoreRulesOn(disk), isTracked });
  return {
    disk,
    prefix,
    tree: disk.treeOf(disk.entriesOf([...seenIn(listing), under(prefix, CONFIG_FILE)])),
  };
}

export function projectOf({ disk, prefix, tree }: Base): Project {
  const content = contentIn(tree, followLinks(tree, under(prefix, CONFIG_FILE)).target);
  return projectWith(
    disk.pathOf(prefix),
    content && parseSettings(decodeText(content, CONFIG_FILE), CONFIG_FILE),
  );
}
