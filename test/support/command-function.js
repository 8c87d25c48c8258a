// Bundles the command as one function, for in-process.js. Each call of it runs all our modules anew, so it knows
// nothing of the call before, as a new process would not. But their code is compiled once, and packages load once.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";

const [SOURCE, BUILD, CACHE] = ["src", "dist", "node_modules/.cache"].map((name) =>
  join(import.meta.dirname, "..", "..", name),
);
/** These keep nothing of a call, and are slow to load. */
const SHARED = ["source/parse.ts", "mcp/server.ts"].map((file) => join(SOURCE, file));

const builtUrlOf = (file) => pathToFileURL(join(BUILD, relative(SOURCE, file).replace(/ts$/, "js"))).href;

const fromTheBuild = {
  name: "from the build",
  async resolveId(id, importer) {
    if (!id.startsWith(".") && !isAbsolute(id)) return { id, external: true };
    const found = await this.resolve(id, importer);
    return SHARED.includes(found?.id) ? { id: builtUrlOf(found.id), external: true } : found;
  },
  // Workers and data files are found beside the built module.
  transform: (code, file) => code.replaceAll("import.meta.url", JSON.stringify(builtUrlOf(file))),
};

export default async function setup({ provide }) {
  const { output } = await build({
    input: join(SOURCE, "cli", "main.ts"),
    platform: "node",
    plugins: [fromTheBuild],
    write: false,
    output: { codeSplitting: false, comments: false },
  });
  const [, imports, body] = /^((?:import [^\n]*\n)+)(.*)export \{\};\s*$/s.exec(output[0].code);
  // Beneath node_modules, Node finds the packages and Vitest leaves the file alone.
  mkdirSync(CACHE, { recursive: true });
  const folder = mkdtempSync(join(CACHE, "command-"));
  const file = join(folder, "command.mjs");
  writeFileSync(file, `${imports}export default async (process) => {${body}};`);
  provide("commandFunction", file);
  return () => rmSync(folder, { recursive: true, force: true });
}
