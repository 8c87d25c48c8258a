// Under guard, the rules and the old system are the oracle, so whoever is judged must not be able to change them.

import { relative, resolve } from "node:path";
import { readShell } from "../../source/shell.js";
import { mistake } from "../../support/errors.js";
import { exists, isFolder, realPathOf } from "../../support/files.js";
import { unique } from "../../support/lists.js";
import { quote } from "../../support/text.js";
import { LAUNCH, type Launched, type SystemContext } from "../../systems/system.js";
import type { Definition } from "../definition.js";
import { entriesOf, withImports } from "../source/imports.js";

const MAX_NAMED = 5;

/** `isOpen` says whether the judged author may change a file. */
export async function checkProtected(
  { name, oracle, rules }: Definition,
  { root, note }: SystemContext,
  isOpen: (path: string) => boolean,
): Promise<void> {
  const launches = ((oracle as Launched)[LAUNCH] ?? []).map(({ command, cwd }) => ({
    command,
    folder: resolve(root, cwd),
  }));
  const entries = launches.map(({ command, folder }) => entriesOf(command, folder));
  const code = await withImports(entries.flat());
  const named = launches.flatMap(({ command, folder }) => pathsNamedBy(command, folder));
  const ruleFiles = [rules].flat().flatMap((each) => (typeof each === "string" ? resolve(root, each) : []));
  const files = [...ruleFiles, ...code, ...named];
  const open = unique(files)
    .filter((path) => exists(path) && !isFolder(path) && isOpen(realPathOf(path) ?? path))
    .map((path) => relative(root, path));
  if (open.length > 0) {
    const list = [...open.slice(0, MAX_NAMED), ...(open.length > MAX_NAMED ? ["…"] : [])].join(", ");
    throw mistake(
      `The old system and the rules are the oracle of the twin ${quote(name)}, but these files are not protected: ${list}.`,
      'Add the rules file, and the whole folder of the old system, to "protected" in lackmus.json.',
    );
  }
  if (code.length === 0 || entries.some((each) => each.length === 0))
    note(
      `Lackmus cannot tell which files the old system runs. List all that are in this repository under "protected".`,
    );
}

/** What the command writes to, such as its log, is no part of it. */
function pathsNamedBy(command: string, folder: string): string[] {
  return readShell(command)
    .commands.flatMap(({ words, inputs }) => [...words, ...inputs])
    .flatMap((word) => [word, ...word.split("=")])
    .map((word) => resolve(folder, word));
}
