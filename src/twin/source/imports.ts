// Follows the relative imports of JavaScript and TypeScript files. It reads text, so it serves warnings only.

import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";

const MAX_FILES = 2000;
const SOURCE = /\.[cm]?[jt]sx?$/;
const ENDINGS = ["", ".ts", ".js", ".mts", ".mjs", ".cts", ".cjs", ".tsx", "/index.ts", "/index.js"];
const IMPORT =
  /(?:(?:^|;)[ \t\ufeff]*(?:import|export)\b([^'";()=]{0,2000}?)|(?<!typeof )\b(?:import|require)\s*\(\s*)["'](\.[^"'\n]*)["']/gm;
const COMMENT = /^[ \t]*(\/\/.*|\/\*[\s\S]*?\*\/)/gm;

/** These files and all that they import. */
export function withImports(files: string[]): string[] {
  const found = new Set(files);
  for (const file of found) {
    for (const [, clause = "", specifier = ""] of textOf(file).replace(COMMENT, "").matchAll(IMPORT)) {
      const imported = sourceAt(resolve(dirname(file), specifier));
      if (imported && found.size < MAX_FILES && !takesOnlyTypes(clause, imported)) found.add(imported);
    }
  }
  return [...found];
}

/** TypeScript drops the import of a type, whether it says `type` or not. */
function takesOnlyTypes(clause: string, from: string): boolean {
  if (/^\s*type\b/.test(clause)) return true;
  const names = /^\s*\{([^}]*)\}/.exec(clause)?.[1]?.match(/\w[^,]*/g);
  const isExported = (kinds: string, name: string): boolean =>
    new RegExp(`export (?:${kinds}) ${/\w+/.exec(name)?.[0]}\\b`).test(textOf(from));
  const isType = (name: string): boolean =>
    name.startsWith("type ") ||
    (isExported("type|interface", name) && !isExported("const|function|class", name));
  return names?.every(isType) ?? false;
}

/** The source files that a shell command names, itself or through a script of package.json. */
export function entriesOf(command: string, cwd: string): string[] {
  const script = /\b(?:npm|pnpm|yarn)\s+(?:run\s+)?([\w:-]+)/.exec(command)?.[1];
  const words =
    [command, script && scriptsIn(cwd)[script]].join(" ").match(/"[^"]*"|'[^']*'|[^\s;&|]+/g) ?? [];
  const paths = words.map((word) => word.replace(/^["']|["']$/g, "")).filter((word) => SOURCE.test(word));
  return paths.flatMap((path) => sourceAt(resolve(cwd, path)) ?? []);
}

function scriptsIn(folder: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(textOf(resolve(folder, "package.json"))).scripts);
  } catch {
    return {};
  }
}

function sourceAt(path: string): string | undefined {
  const candidates = [...ENDINGS.map((ending) => path + ending), path.replace(/\.([cm]?)js$/, ".$1ts")];
  return candidates.find((each) => SOURCE.test(each) && existsSync(each) && statSync(each).isFile());
}

function textOf(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}
