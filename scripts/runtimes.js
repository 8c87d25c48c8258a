// Puts into the build what sabotaged code calls and what sets a clock, in the languages that tsc does not compile.

import { cpSync } from "node:fs";

for (const language of ["csharp", "go", "java", "python"]) {
  const folder = `source/sabotage/${language}/runtime`;
  cpSync(`src/${folder}`, `dist/${folder}`, { recursive: true });
}
cpSync("src/systems/clock/preload.c", "dist/systems/clock/preload.c");
