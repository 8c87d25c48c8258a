// Gives the tests the built module for each one in src/ that they import, which Node then loads by itself.
// Vitest would else transform and wrap the source anew for every test file, and run it more slowly.

import { readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { escapeRegExp } from "../../src/support/text.js";

const [SOURCE, BUILD, TESTS] = ["src", "dist", "test"].map((name) =>
  join(import.meta.dirname, "..", "..", name),
);

export const builtModules = {
  name: "built modules",
  enforce: "pre",
  config: () => ({ test: { server: { deps: { external: [new RegExp(`^${escapeRegExp(BUILD)}/`)] } } } }),
  resolveId(id, importer) {
    if (!id.startsWith(".") || !importer?.startsWith(TESTS)) return undefined;
    const path = relative(SOURCE, resolve(dirname(importer), id));
    // A mock reaches only into modules that Vitest has loaded.
    const needsSource = path.startsWith("..") || readFileSync(importer, "utf8").includes("vi.mock(");
    return needsSource ? undefined : join(BUILD, path);
  },
};
