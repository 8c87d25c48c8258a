// Puts the grammars into the build. Their packages are over ten times as large, and compile C when they are installed.

import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { licenceOf } from "./licences.js";

const TARGET = "dist/source/grammars";
const GRAMMARS = {
  "tree-sitter-c-sharp": ["c_sharp"],
  "tree-sitter-fsharp": ["fsharp"],
  "tree-sitter-go": ["go"],
  "tree-sitter-java": ["java"],
  "tree-sitter-javascript": ["javascript"],
  "tree-sitter-python": ["python"],
  "tree-sitter-rust": ["rust"],
  "tree-sitter-typescript": ["typescript", "tsx"],
};

mkdirSync(TARGET, { recursive: true });
for (const [from, names] of Object.entries(GRAMMARS))
  for (const name of names)
    copyFileSync(join("node_modules", from, `tree-sitter-${name}.wasm`), join(TARGET, `${name}.wasm`));
writeFileSync(
  join(TARGET, "NOTICES.txt"),
  ["The files in this folder are from these packages.\n", ...Object.keys(GRAMMARS).map(licenceOf)].join("\n"),
);
