// In Stryker's copy of the repository, joins the tests and the mutated source into files that Mocha can load.

import { isAbsolute, resolve } from "node:path";
import { build } from "rolldown";
import { globSync } from "tinyglobby";

await build({
  input: globSync("test/{verdict,compare}/*.test.js"),
  platform: "node",
  external: (id) => id !== "vitest" && !id.startsWith(".") && !isAbsolute(id) && !id.startsWith("test/"),
  resolve: {
    alias: { vitest: resolve("test/mutation/vitest-on-mocha.js") },
    extensionAlias: { ".js": [".ts", ".js"] },
  },
  treeshake: false,
  output: { dir: "bundled", chunkFileNames: "shared/[hash].js", keepNames: true },
});
