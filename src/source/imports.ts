// Finds the relative imports of a JavaScript or TypeScript file. It misses computed paths.

import { posix } from "node:path";
import { candidatesFor, SOURCE_FILE, type TextOf } from "../support/imports.js";
import { cachedByContent } from "./cache.js";
import { ANY } from "./computed-names.js";
import { argumentsOf, chainOf, childrenOf, field, isComment, isType, stringOf } from "./nodes.js";
import { type Node, readTree } from "./parse.js";

interface Import {
  specifier: string;
  /** Present if it takes nothing but these names, which may all be types. */
  names?: string[];
}

const LOADS = /^(require|requireActual|importActual)$/;
/** Where the grammar fails, whatever looks like an import is one: to miss it would leave a file unprotected. */
const UNPARSED_IMPORT = /(?<!typeof )\b(?:from|import|require)[\s(]*["'`](?=\.)([^"'`\n]*)/g;

/** For each import that runs, the paths that a loader may try. */
export function importsOf(file: string, textOf: TextOf): string[][] {
  const text = textOf(file) ?? "";
  if (!SOURCE_FILE.test(file) || !/["'`][.\\]/.test(text)) return [];
  return importsIn(file, text).flatMap(({ specifier, names }) => {
    const candidates = candidatesFor(posix.join(posix.dirname(file), specifier));
    return names && areTypes(names, candidates, textOf) ? [] : [candidates];
  });
}

const importsIn = cachedByContent((file, text): Import[] => {
  const imports = readTree(file, text, (root) => [...parsedImports(root), ...unparsedImports(root, text)]);
  return (imports ?? []).filter(({ specifier }) => specifier.startsWith(".") && !specifier.includes(ANY));
});

function parsedImports(root: Node): Import[] {
  return root
    .descendantsOfType(["import_statement", "export_statement", "call_expression"])
    .flatMap((node): Import | [] => {
      if (isType(node, "call_expression"))
        return isLoad(node) ? { specifier: stringOf(argumentsOf(node)[0]) } : [];
      const clause = childrenOf(node).find((part) => part.type.endsWith("_clause"));
      const source = field(node, "source") ?? field(clause, "source");
      return source && !isTypeOnly(node) ? { specifier: stringOf(source), names: namesIn(clause) } : [];
    });
}

function isLoad(call: Node): boolean {
  const callee = field(call, "function");
  if (isType(callee, "import")) return !isType(call.parent, "type_query");
  if (!/^["'`][.\\]/.test(argumentsOf(call)[0]?.text ?? "")) return false;
  const name = chainOf(callee).at(-1) ?? "";
  return LOADS.test(name) || (name === "createRequire" && isType(callee, "call_expression"));
}

function isTypeOnly(node: Node): boolean {
  return node.children.some((child) => isType(child, "type", "typeof"));
}

function namesIn(clause: Node | undefined): string[] | undefined {
  const [list, ...more] = isType(clause, "import_clause") ? childrenOf(clause) : [clause];
  const specifiers = childrenOf(list);
  if (!isType(list, "named_imports", "export_clause") || more.length > 0 || specifiers.length === 0)
    return undefined;
  return specifiers.filter((each) => !isTypeOnly(each)).map((each) => field(each, "name")?.text ?? "");
}

function unparsedImports(root: Node, text: string): Import[] {
  if (!root.hasError) return [];
  const isWholeImport = (node: Node | null): boolean =>
    node !== null && !node.hasError && isType(node, "import_statement", "export_statement");
  return [...text.matchAll(UNPARSED_IMPORT)].flatMap(({ index, 1: specifier = "" }) => {
    const word = root.descendantForIndex(index, index + 1);
    return word && (isComment(word.type) || isWholeImport(word.parent)) ? [] : { specifier };
  });
}

/** TypeScript drops the import of a type, whether it says `type` or not. */
function areTypes(names: string[], candidates: string[], textOf: TextOf): boolean {
  if (names.length === 0) return true;
  const file = candidates.find((path) => textOf(path) !== undefined) ?? "";
  const text = /\.[cm]?tsx?$/.test(file) ? (textOf(file) ?? "") : "";
  const mayBeType = (name: string): boolean =>
    text.includes(`type ${name}`) || text.includes(`interface ${name}`);
  return names.every((name) => mayBeType(name) && typesIn(file, text)?.has(name));
}

/** What a file exports as a type, and does not name anywhere as a value. */
const typesIn = cachedByContent((file, text) =>
  readTree(file, text, (root) => {
    const values = new Set(root.descendantsOfType("identifier").map((node) => node.text));
    const types = new Set<string>();
    for (const statement of childrenOf(root)) {
      const declaration = field(statement, "declaration");
      const isOfType = isType(declaration, "type_alias_declaration", "interface_declaration");
      (isOfType ? types : values).add(field(declaration, "name")?.text ?? "");
    }
    return new Set([...types].filter((name) => !values.has(name)));
  }),
);
