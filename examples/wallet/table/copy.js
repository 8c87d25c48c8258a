// Copies the wallet with the table's gates in place of its own, and plants faults in the copy.

import { cpSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { applyPatch, parsePatch } from "diff";

const WALLET = dirname(import.meta.dirname);
const PACKAGES = dirname(dirname(createRequire(import.meta.url).resolve("vitest/package.json")));
const KEPT = [
  ".spot",
  "migrations",
  "src",
  "test",
  "twin",
  "package.json",
  "tsconfig.json",
  "vitest.config.ts",
];

/** Returns the copy, which is made in `folder`. */
export function copyWallet(folder) {
  const copy = join(folder, "wallet");
  for (const path of KEPT) cpSync(join(WALLET, path), join(copy, path), { recursive: true });
  cpSync(join(import.meta.dirname, "setup"), copy, { recursive: true });
  renameSync(join(copy, "gates.json"), join(copy, "lackmus.json"));
  // Tools find the packages one folder up, and write their caches into the empty folder.
  symlinkSync(PACKAGES, join(folder, "node_modules"));
  mkdirSync(join(copy, "node_modules"));
  return copy;
}

export function plant(copy, patchFile) {
  const patches = parsePatch(readFileSync(patchFile, "utf8")).filter(({ hunks }) => hunks.length > 0);
  if (patches.length === 0) throw new Error(`${patchFile} holds no patch. Give a unified diff.`);
  for (const patch of patches) {
    const file = patch.newFileName.replace(/^b\//, "");
    const patched = applyPatch(readFileSync(join(copy, file), "utf8"), patch);
    if (patched === false)
      throw new Error(`${patchFile} does not fit ${file}. If it is applied already, reverse it first.`);
    writeFileSync(join(copy, file), patched);
  }
}
