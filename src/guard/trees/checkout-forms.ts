// Knows the two ways in which an untouched checkout differs from its commit: CRLF line ends, and Git LFS.

import { sha256 } from "../../support/hash.js";
import { nameOf } from "../../support/paths.js";
import type { Disk } from "./disk.js";
import { gitSetting } from "./git.js";
import { changesBetween, contentIn, type Entries, idOf, only, type Tree } from "./tree.js";

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\noid sha256:([0-9a-f]{64})\n/;

/** The commit, with each file that git has only converted taken as it lies on the disk. */
export function asCheckedOut(commit: Tree, disk: Disk): Tree {
  const attributes = [
    ...commit.read([...only(commit.entries, (path) => nameOf(path) === ".gitattributes").keys()]),
  ]
    .map(([, content]) => content)
    .join("\n");
  const usesLfs = attributes.includes("filter=lfs");
  const usesCrlf =
    attributes.includes("eol=crlf") || /^(true|yes|on|1)$/i.test(gitSetting(disk.top, "core.autocrlf"));
  if (!usesLfs && !usesCrlf) return commit;

  const present = disk.entriesOf(commit.entries.keys());
  const changed = changesBetween(commit.entries, present).filter(({ change }) => change === "changed");
  const onDisk = disk.treeOf(present);
  const converted: Entries = new Map();
  for (const [path, stored] of commit.read(changed.map((change) => change.path))) {
    const entry = present.get(path);
    const content = entry?.kind === "link" ? undefined : contentIn(onDisk, path);
    if (!entry || !content) continue;
    const isConverted =
      (usesLfs && standsFor(stored, content)) ||
      (usesCrlf &&
        !isScript(path, content) &&
        idOf(withLf(content), disk.algorithm) === commit.entries.get(path)?.id);
    if (isConverted) converted.set(path, entry);
  }
  return {
    entries: new Map([...commit.entries, ...converted]),
    algorithm: commit.algorithm,
    *read(paths) {
      yield* commit.read(paths.filter((path) => !converted.has(path)));
      yield* onDisk.read(paths.filter((path) => converted.has(path)));
    },
  };
}

function standsFor(pointer: Buffer, content: Buffer): boolean {
  const hash = LFS_POINTER.exec(pointer.toString("latin1", 0, 200))?.[1];
  return hash !== undefined && hash === sha256(content);
}

/** To a shell a carriage return is a letter: `set -e` with one fails, and the script goes on. */
function isScript(path: string, content: Buffer): boolean {
  return /\.(ba)?sh$/.test(path) || /^#!.*sh\b/.test(content.toString("latin1", 0, 80));
}

function withLf(content: Buffer): Buffer {
  return Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
}
