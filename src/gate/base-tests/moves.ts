// Lets the base's tests reach source files that have moved, so that a move alone changes no expectation.

import { posix } from "node:path";
import type { Change, Entries, FileInMemory } from "../../guard/trees/tree.js";
import { languageOf } from "../../source/languages.js";
import { splitHeader } from "../../source/modules.js";
import { folderOf, nameOf, under } from "../../support/paths.js";
import type { TreeSources } from "./sources.js";
import { likeness, squeezed, subtract, wordsIn } from "./words.js";

const ALIKE = 0.5;

export interface FileMove {
  from: string;
  to: string;
}

/** Each deleted file with the added one that is most like it. */
export function movesAmong(changes: Change[], [base, now]: [TreeSources, TreeSources]): FileMove[] {
  const those = (kind: Change["change"], version: TreeSources): { path: string; words: Set<string> }[] => {
    const paths = changes
      .filter(({ change, path }) => change === kind && languageOf(path))
      .map(({ path }) => path);
    version.load(paths);
    return paths.map((path) => ({ path, words: wordsIn(version.textOf(path)) }));
  };
  const deleted = those("deleted", base);
  const added = deleted.length > 0 ? those("added", now) : [];
  return deleted.flatMap(({ path: from, words }) => {
    const [best] = added
      .filter(({ path }) => languageOf(path) === languageOf(from))
      .map(({ path, words: others }) => ({
        path,
        alike: likeness(words, others) + (nameOf(path) === nameOf(from) ? ALIKE / 2 : 0),
      }))
      .sort((a, b) => b.alike - a.alike);
    return best && best.alike >= ALIKE ? { from, to: best.path } : [];
  });
}

/** What leads from the old path to the same module at its new one, where the language has such a thing. */
export function forwardersFor(moves: FileMove[], entries: Entries): FileInMemory[] {
  return moves.flatMap(({ from, to }): FileInMemory | [] => {
    if (languageOf(from) === "python") {
      const module = JSON.stringify(moduleOf(to, entries));
      const content = `import importlib, sys\nsys.modules[__name__] = importlib.import_module(${module})\n`;
      return { path: from, kind: "file", content };
    }
    if (languageOf(from) !== "javascript") return [];
    return { path: from, kind: "link", content: posix.relative(`/${folderOf(from)}`, `/${to}`) };
  });
}

/**
 * Go, Java and C# have none. There a test file counts as the base's if only its header differs, and
 * that only in the folders between which code has moved. Returns its old and its new path.
 */
export function followersOf(
  moves: FileMove[],
  tests: Change[],
  versions: [TreeSources, TreeSources],
): Set<string> {
  const [base, now] = versions;
  const typed = moves.filter(({ from }) => !["javascript", "python"].includes(languageOf(from) ?? ""));
  if (typed.length === 0) return new Set();
  const folders = new Set(typed.flatMap(({ from, to }) => [...wordsIn(`${folderOf(from)} ${folderOf(to)}`)]));
  const piecesOf = (version: TreeSources, path: string): { header: string[]; rest: string } => {
    const { header, rest } = splitHeader(path, version.textOf(path));
    const withoutFolders = (name: string): string =>
      [...wordsIn(name)].filter((word) => !folders.has(word)).join(" ");
    return { header: header.map(withoutFolders).filter(Boolean), rest: squeezed(rest) };
  };
  const edited = tests
    .filter(({ change }) => change === "changed")
    .map(({ path }) => ({ from: path, to: path }));
  const movedClasses = new Set(typed.map(({ to }) => posix.parse(to).name));
  const followers = [...edited, ...movesAmong(tests, versions)].filter(({ from, to }) => {
    const [old, current] = [piecesOf(base, from), piecesOf(now, to)];
    const differing = [...subtract(old.header, current.header), ...subtract(current.header, old.header)];
    return old.rest === current.rest && differing.every((name) => movedClasses.has(name));
  });
  return new Set(followers.flatMap(({ from, to }) => [from, to]));
}

/** Its dotted name, from the first folder above it that is no package. */
function moduleOf(path: string, entries: Entries): string {
  const isPackage = (folder: string): boolean => folder !== "" && entries.has(under(folder, "__init__.py"));
  let root = folderOf(path);
  while (isPackage(root)) root = folderOf(root);
  // A package needs no __init__.py.
  const name =
    root === folderOf(path) ? path.replace(/^(.*\/)?src\//, "") : posix.relative(`/${root}`, `/${path}`);
  return name.replace(/(\/__init__)?\.py$/, "").replaceAll("/", ".");
}
