// The package that a source file is in, and the modules that it imports, in any language.

import { cachedByContent } from "./cache.js";
import { Edits } from "./edits.js";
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
const PACKAGES = ["package_clause", "package_declaration"];
const NAMESPACES = ["namespace_declaration", "file_scoped_namespace_declaration"];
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

export function packageOf(file: string, text: string): string | undefined {
  return readTree(file, text, (root) => {
    const [clause] = root.descendantsOfType(PACKAGES);
    return childrenOf(clause).at(-1)?.text;
  });
}

/** The names of its own package and of those that it imports, and its text without them. */
export function splitHeader(file: string, text: string): { header: string[]; rest: string } {
  const header = modulesIn(file, text).map(({ module }) => module);
  const edits = new Edits();
  readTree(file, text, (root) => {
    for (const node of root.descendantsOfType(["import_declaration", "using_directive"]))
      edits.replace(node, "");
    for (const node of root.descendantsOfType([...PACKAGES, ...NAMESPACES])) {
      const name = field(node, "name") ?? childrenOf(node).at(-1) ?? node;
      header.push(name.text);
      edits.replace(name, "");
    }
  });
  return { header, rest: edits.applyTo(text) };
}
