// How the core and its tests are joined into files that Mocha can load.

import { isAbsolute, resolve } from "node:path";
import { globSync } from "tinyglobby";

const STAND_INS = {
  vitest: resolve("test/mutation/vitest-on-mocha.js"),
  "fast-check": resolve("test/mutation/brief-fast-check.js"),
};

function resolveId(id, importer) {
  if (importer === undefined || id.startsWith(".") || isAbsolute(id)) return null;
  return id in STAND_INS && importer !== STAND_INS[id] ? STAND_INS[id] : { id, external: true };
}

export default {
  // The round trip tests `encode` and `decode`, which are not mutated. The limit is too slow to reach for each mutant.
  input: globSync(["test/core/**/*.test.js", "!**/{round-trip,binding-limit}.test.js"]),
  platform: "node",
  plugins: [{ name: "stand-ins", resolveId }],
  resolve: { extensionAlias: { ".js": [".ts", ".js"] } },
  treeshake: false,
  output: { dir: "bundled", chunkFileNames: "shared/[hash].js", keepNames: true },
};
