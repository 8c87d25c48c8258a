// Follows imports and commands to the source files behind them. It misses computed paths.

import { resolve } from "node:path";
import { readShell } from "../../source/shell.js";
import { textIfFile } from "../../support/files.js";
import { candidatesFor, SOURCE_FILE } from "../../support/imports.js";
import { tryJson } from "../../support/try-json.js";

const MAX_FILES = 2000;
/** Spares the loading of the parser for a twin or a service of one file. */
const MAY_IMPORT = /(from|import|require)[^"'`]{0,200}["'`]\./i;

/** These files and all that they import. */
export async function withImports(files: string[]): Promise<string[]> {
  if (!files.some((file) => MAY_IMPORT.test(textIfFile(file) ?? ""))) return [...new Set(files)];
  const { importsOf } = await import("../../source/imports.js");
  const found = new Set(files);
  for (const file of found) {
    for (const imported of importsOf(file, textIfFile).map(sourceAmong))
      if (imported && found.size < MAX_FILES) found.add(imported);
  }
  return [...found];
}

/** The source files that a shell command names, itself or through a script of package.json. */
export function entriesOf(command: string, cwd: string): string[] {
  const script = /\b(?:npm|pnpm|yarn)\s+(?:run\s+)?([\w:-]+)/.exec(command)?.[1];
  const paths = [command, script && scriptsIn(cwd)[script]]
    .flatMap((text) => (typeof text === "string" ? readShell(text).commands : []))
    .flatMap(({ words }) => words)
    .filter((word) => SOURCE_FILE.test(word));
  return paths.flatMap((path) => sourceAmong(candidatesFor(resolve(cwd, path))) ?? []);
}

function scriptsIn(folder: string): Record<string, unknown> {
  const manifest = Object(tryJson(textIfFile(resolve(folder, "package.json"))));
  return Object(manifest.scripts);
}

function sourceAmong(candidates: string[]): string | undefined {
  return candidates.find((path) => SOURCE_FILE.test(path) && textIfFile(path) !== undefined);
}
