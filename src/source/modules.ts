// The modules and packages that a source file imports, in any language.

import { cachedByContent } from "./cache.js";
import { argumentsOf, childrenOf, field, isString, isType, stringOf } from "./nodes.js";
import { type Node, readTree } from "./parse.js";
import type { TextRange } from "./tests/syntax.js";

export interface ModuleImport extends TextRange {
  /** A path, or a dotted name. */
  module: string;
  /** What it takes from there, each as it is written: `add`, `add as plus`, `*`. */
  names: string[];
}

const IMPORTS = [
  "import_statement",
  "export_statement",
  "call_expression",
  "import_from_statement",
  "import_spec",
  "import_declaration",
  "using_directive",
];
const LISTS = ["import_clause", "named_imports", "export_clause", "object_pattern"];

export const modulesIn = cachedByContent(
  (file, text): ModuleImport[] =>
    readTree(file, text, (root) => root.descendantsOfType(IMPORTS).flatMap(importedBy)) ?? [],
);

/** Whether a JavaScript or TypeScript file offers something to others. */
export function hasExports(file: string, text: string): boolean {
  const exports = (statement: Node): boolean =>
    isType(statement, "export_statement") ||
    (field(childrenOf(statement)[0], "left")?.text.split(".").includes("exports") ?? false);
  return readTree(file, text, (root) => childrenOf(root).some(exports)) ?? false;
}

function importedBy(node: Node): ModuleImport[] {
  const imported = (module: string, taken: (Node | undefined)[]): ModuleImport => ({
    ...{ start: node.startIndex, end: node.endIndex },
    module,
    names: taken.flatMap(namesIn),
  });
  if (isType(node, "call_expression")) {
    const isLoad = ["require", "import"].includes(field(node, "function")?.text ?? "");
    return isLoad ? [imported(stringOf(argumentsOf(node)[0]), [field(node.parent, "name")])] : [];
  }
  const from = field(node, "source") ?? field(node, "path") ?? field(node, "module_name");
  const others = childrenOf(node).filter(({ id }) => id !== from?.id);
  if (from) return [imported(isString(from.type) ? stringOf(from) : from.text, others)];
  // Python's `import a, b as c` names several modules, and an import of Java or C# one.
  const names = isType(node, "import_statement") ? others : others.filter(isDottedName).slice(-1);
  return isType(node, "export_statement")
    ? []
    : names.map((name) =>
        imported((isType(name, "aliased_import") ? childrenOf(name)[0] : name)?.text ?? "", [name]),
      );
}

function isDottedName({ type }: Node): boolean {
  return type.endsWith("identifier") || type.endsWith("_name");
}

function namesIn(node: Node | undefined): string[] {
  return isType(node, ...LISTS) ? childrenOf(node).flatMap(namesIn) : node ? [node.text] : [];
}
