// Tells whether a test file was edited outside its tests in a way that may bear on them.

import { type ModuleImport, modulesIn } from "../../source/modules.js";
import { childrenOf, field, isComment, isString } from "../../source/nodes.js";
import { type Node, readTree } from "../../source/parse.js";
import type { TreeSources } from "./sources.js";
import { squeezed, subtract, wordsIn } from "./words.js";

const IMPORT = /^(import_|using_directive)/;
const DEFINITION = /_declaration$|^(function|class)_definition$/;
/** The head of a suite. */
const NAMING = /identifier$|parameters$|^modifiers?$/;
const HOOK = /^(set_?up|tear_?down|init$|TestMain)|^@|^\[/i;

interface SetupPart {
  text: string;
  /** The names that it brings in, if it is an import or a definition, and so does nothing else. */
  binds?: string[];
}

export function hasEditedSetup([base, now]: [TreeSources, TreeSources], from: string, to: string): boolean {
  if (base.textOf(from) === now.textOf(to)) return false;
  const [before, after] = [piecesOf(from, base), piecesOf(to, now)];
  if (!before || !after) return true;
  const keyOf = ({ text }: SetupPart): string => squeezed(text);
  const [removed, added] = [subtract(before, after, keyOf), subtract(after, before, keyOf)];
  const known = wordsIn(base.textOf(from));
  return removed.length > 0 || added.some(({ binds }) => binds?.some((name) => known.has(name)) ?? true);
}

/** All but the tests, the heads of suites and the comments. */
function piecesOf(path: string, version: TreeSources): SetupPart[] | undefined {
  const tests = version.declarationsIn(path).filter(({ kind }) => kind === "test");
  const imports = modulesIn(path, version.textOf(path));
  const within = (node: Node): SetupPart[] =>
    childrenOf(node).flatMap((part) => {
      const { startIndex, endIndex, type, text } = part;
      if (
        isComment(type) ||
        tests.some(
          ({ start, end }) =>
            start <= startIndex && startIndex < end && endIndex - startIndex <= end - start + 1,
        )
      )
        return [];
      if (tests.some(({ start }) => startIndex <= start && start < endIndex)) return within(part);
      if (NAMING.test(type) || isString(type)) return [];
      const own = imports.filter(({ start }) => startIndex <= start && start < endIndex);
      const isRequire = (declarator: Node): boolean => {
        const value = field(declarator, "value");
        return own.some(({ start, end }) => start === value?.startIndex && end === value.endIndex);
      };
      if (own.length === 0 || !(IMPORT.test(type) || childrenOf(part).every(isRequire)))
        return { text, binds: namesDefinedBy(part) };
      return own.flatMap((imported) => bindingsOf(imported, path));
    });
  return readTree(path, version.textOf(path), within);
}

/** A piece for each name, so that an import can grow. */
function bindingsOf({ module, names }: ModuleImport, path: string): SetupPart[] {
  // In Go that names a package. In JavaScript it is there for its effects.
  if (names.length === 0) return [{ text: module, binds: path.endsWith(".go") ? [] : undefined }];
  return names.map((name) => ({
    text: `${module} ${name}`,
    binds: name === "*" ? undefined : [...wordsIn(name.slice(name.lastIndexOf(".") + 1))],
  }));
}

function namesDefinedBy(node: Node): string[] | undefined {
  if (!DEFINITION.test(node.type)) return undefined;
  const names = [node, ...childrenOf(node)].flatMap((each) => field(each, "name")?.text ?? []).join(" ");
  return HOOK.test(names) || HOOK.test(node.text) ? undefined : [...wordsIn(names)];
}
