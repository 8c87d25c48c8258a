// Says which package a Go, Java or C# file is in, and which others it sees.

import { modulesIn } from "./modules.js";
import { childrenOf, field } from "./nodes.js";
import { readTree } from "./parse.js";
import { Edits } from "./sabotage/edits.js";

const PACKAGES = ["package_clause", "package_declaration"];
const NAMESPACES = ["namespace_declaration", "file_scoped_namespace_declaration"];
const IMPORTS = ["import_declaration", "using_directive"];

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
    for (const node of root.descendantsOfType(IMPORTS)) edits.replace(node, "");
    for (const node of root.descendantsOfType([...PACKAGES, ...NAMESPACES])) {
      const name = field(node, "name") ?? childrenOf(node).at(-1) ?? node;
      header.push(name.text);
      edits.replace(name, "");
    }
  });
  return { header, rest: edits.applyTo(text) };
}
