// Builds the script and the styles that `lackmus report` puts into its page.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { licenceOf } from "./licences.js";

const [SOURCE, TARGET] = ["src/report/html/page", "dist/report/html"];
const INLINED = ["@dagrejs/dagre", "@dagrejs/graphlib", "d3-hierarchy", "preact"];

const { output } = await build({
  input: join(SOURCE, "main.tsx"),
  platform: "browser",
  tsconfig: join(SOURCE, "tsconfig.json"),
  write: false,
  output: { format: "iife", minify: true, comments: false },
});
const notices = ["This script holds parts of these packages.\n", ...INLINED.map(licenceOf)].join("\n");
// A browser hashes a script after it has replaced these two, and the page's policy names that hash.
const script = `${output[0].code}\n/*\n${notices}*/`.replaceAll("\r", "").replaceAll("\0", "\\x00");
if (/<\/script|<!--/i.test(script)) throw new Error("The page's script would end its own element.");
writeFileSync(join(TARGET, "page.js"), script);

const styles = readdirSync(join(SOURCE, "styles"))
  .sort()
  .map((name) => readFileSync(join(SOURCE, "styles", name), "utf8"));
writeFileSync(join(TARGET, "page.css"), styles.join("").replaceAll("\r", ""));
