// One look at a project's files, which the detection of runners and specs shares.

import { join, relative } from "node:path";
import { MANIFEST, PNPM_FILE, workspaceIn } from "../../checks/components/npm/workspaces.js";
import { isAmongTests } from "../../checks/components/package.js";
import { filesOnDisk, type PackageFiles } from "../../checks/components/sources.js";
import { findRoot } from "../../config/project.js";
import { exists } from "../../support/files.js";
import { readJsonFile } from "../../support/json.js";
import { unique } from "../../support/lists.js";
import { folderOf, foldersAbove, isWithin, nameOf, seenFrom, under } from "../../support/paths.js";
import { readManifest } from "../manifest.js";
import { textOrEmpty } from "../nearby.js";

/** What was installed, built, put away, or only shows how something might look. */
const EXCLUDED =
  /(^|\/)(\.[^/]+|vendor|third[-_]party|bower_components|venv|site-packages|dist|build|target|obj|_?templates?|_?archived?|examples|samples|(__)?fixtures(__)?|testdata)\//i;
const LOCK_FILES = {
  pnpm: [PNPM_FILE, "pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
};

export interface ProjectScan {
  root: string;
  /** Every file that git does not ignore, outside installed packages. */
  allFiles: string[];
  /** Those that are the project's own work. */
  files: string[];
  /** The folders of the packages that its npm, pnpm or Yarn workspace lists. */
  members: string[];
  has(file: string): boolean;
  /** Empty if it cannot be read. */
  text(file: string): string;
}

export async function scanProject(root: string): Promise<ProjectScan> {
  const sources = sourcesIn(root);
  const manifest = exists(join(root, MANIFEST)) ? readJsonFile(join(root, MANIFEST), MANIFEST) : undefined;
  const members = (await workspaceIn(sources, "", manifest))?.members.map(folderOf) ?? [];
  const packages = new Set(members);
  const inPackage = (file: string): string =>
    seenFrom(foldersAbove(file).find((folder) => packages.has(folder)) ?? "", file);
  return {
    root,
    allFiles: sources.files,
    files: sources.files.filter((file) => !isExcluded(inPackage(file))),
    members,
    has: (file) => exists(join(root, file)),
    text: (file) => textOrEmpty(join(root, file)),
  };
}

/** The listing is that of the project around `root`, which for a project inside another is not yet `root` itself. */
function sourcesIn(root: string): PackageFiles {
  const sources = filesOnDisk(root);
  const inner = relative(findRoot(sources.root) ?? sources.root, sources.root);
  const files = sources.files.filter((file) => isWithin(inner, file)).map((file) => seenFrom(inner, file));
  return { ...sources, files };
}

/** Beneath a source root, a folder is a package of the code, whatever its name. */
export function isExcluded(file: string): boolean {
  return EXCLUDED.test(file.replace(/((?:^|\/)src\/(?:test|main)\/(?:java|kotlin|groovy|scala)\/).*/s, "$1"));
}

/** The folders with a file of that name, outer ones first. A project among tests is what they work on. */
export function foldersWith({ files }: ProjectScan, name: RegExp): string[] {
  return unique(files.filter((file) => name.test(nameOf(file)) && !isAmongTests(file)).map(folderOf)).sort();
}

export function outermost(folders: string[]): string[] {
  const all = new Set(folders);
  return [...all].filter((folder) => !foldersAbove(folder).some((above) => all.has(above)));
}

/** Those of `folders` that are the innermost of them around one of `files`. */
export function ownersOf(files: string[], folders: string[]): Set<string> {
  const all = new Set(folders);
  return new Set(files.flatMap((file) => foldersAbove(file).find((folder) => all.has(folder)) ?? []));
}

export function packageManagerOf(scan: ProjectScan, folder = ""): string | undefined {
  const locked = Object.entries(LOCK_FILES).find(([, files]) =>
    files.some((file) => scan.has(under(folder, file))),
  );
  if (!scan.has(under(folder, MANIFEST))) return locked?.[0];
  return readManifest(scan.root, folder).packageManager ?? locked?.[0] ?? "npm";
}
