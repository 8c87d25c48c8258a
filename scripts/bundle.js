// Joins the command's modules, as tsc has built them, into a few files. Node would else spend more time on finding
// and linking some 250 of them than a gate spends on its work. The library and the workers stay as they are.

import { writeFileSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import { build } from "rolldown";
import { licenceOf } from "./licences.js";

const FOLDER = resolve("dist/cli");
/** What every gate loads. All other packages are loaded from where npm puts them. */
const INLINED = ["commander", "fastest-levenshtein", "fdir", "ignore", "jsonc-parser", "tinyglobby", "zod"];

/** One file for all that a module of the command imports at its start. */
function loadedBy(name) {
  const entry = join(FOLDER, `${name}.js`);
  const ids = new Set([entry]);
  return {
    name(id, graph) {
      if (ids.size === 1)
        for (const each of ids)
          for (const next of graph.getModuleInfo(each)?.importedIds ?? []) ids.add(next);
      return id !== entry && ids.has(id) ? `${name}-imports` : null;
    },
    debugName: name,
    priority: name === "main" ? 1 : 0,
  };
}

await build({
  input: join(FOLDER, "main.js"),
  platform: "node",
  external: (id) => !id.startsWith(".") && !isAbsolute(id) && !INLINED.includes(id),
  // The "main" of jsonc-parser hides its imports from a bundler.
  resolve: { mainFields: ["module", "main"] },
  plugins: [
    {
      name: "keep each module's own place",
      transform(code, id) {
        if (!id.startsWith(resolve("dist"))) return undefined;
        if (/import\.meta\.(?!url)/.test(code)) throw new Error(`${id}: use import.meta.url alone.`);
        const place = JSON.stringify(`./${relative(FOLDER, id)}`);
        return code.replaceAll("import.meta.url", `new URL(${place}, import.meta.url).href`);
      },
    },
  ],
  // The entry awaits the command, so a part that imported from the entry would wait for ever.
  preserveEntrySignatures: "strict",
  output: {
    dir: FOLDER,
    chunkFileNames: "[name].[hash].js",
    comments: false,
    codeSplitting: { groups: [loadedBy("main"), loadedBy("gate-commands")] },
  },
});

writeFileSync(
  join(FOLDER, "NOTICES.txt"),
  ["The files in this folder hold parts of these packages.\n", ...INLINED.map(licenceOf)].join("\n"),
);
