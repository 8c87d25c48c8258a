// The notice that has to travel with a package whose code is bundled.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** @param {string} name */
export function licenceOf(name) {
  const folder = join("node_modules", name);
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each)) ?? "LICENSE";
  return `${name}\n\n${readFileSync(join(folder, file), "utf8")}`;
}
