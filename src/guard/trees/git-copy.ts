// Makes a copy a repository, for the tests that ask git. It borrows the objects, and takes no hook or setting.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { textIfFile } from "../../support/files.js";
import { canAskGit, git } from "./git.js";

/** A hook that has started the gate sets these, and they would lead git to the real repository. */
const UNSET = { GIT_INDEX_FILE: undefined, GIT_COMMON_DIR: undefined, GIT_OBJECT_DIRECTORY: undefined };

/** With `commit` checked out, or else with the original's HEAD and index. */
export function makeRepository(copy: string, original: string, commit?: string): void {
  if (commit === undefined && !canAskGit(original)) return;
  const ask = (...args: string[]): string => String(git(original, args).stdout);
  const facts = ask("rev-parse", "--git-common-dir", "--show-object-format", "--revs-only", commit ?? "HEAD");
  const [folder = "", algorithm, head] = facts.split("\n");
  const common = resolve(original, folder);
  const format = algorithm === "sha1" ? "0" : `1\n[extensions]\n\tobjectformat = ${algorithm}`;
  const files = {
    HEAD: `${head || "ref: refs/heads/main"}\n`,
    config: `[core]\n\trepositoryformatversion = ${format}\n`,
    "objects/info/alternates": `${join(common, "objects")}\n`,
    "packed-refs": ask(
      "for-each-ref",
      "--format=%(objectname) %(refname)",
      "refs/tags",
      "refs/heads",
      "refs/remotes",
    ),
    shallow: textIfFile(join(common, "shallow")),
  };
  mkdirSync(join(copy, ".git", "refs"), { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    const path = join(copy, ".git", name);
    mkdirSync(dirname(path), { recursive: true });
    if (text) writeFileSync(path, text);
  }
  if (commit) git(copy, ["read-tree", commit], undefined, UNSET);
  else git(copy, ["update-index", "-z", "--index-info"], ask("ls-files", "--stage", "-z"), UNSET);
}
