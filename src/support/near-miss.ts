// Says why a path or glob that looks right matches nothing.

import { relative } from "node:path";
import { globSync } from "tinyglobby";
import { quote } from "./text.js";

/** A fix, or nothing. Windows and macOS overlook each of these differences. */
export function nearMiss(root: string, entry: string): string {
  const slashed = entry.replaceAll("\\", "/");
  if (slashed !== entry && firstMatch(root, slashed, false)) return 'Write "/" between folders, not "\\".';
  // Other letter case is found only by reading every folder, so a plain miss is ruled out first.
  if (firstMatch(root, entry, true)) return "";
  const otherCase = firstMatch(root, entry, false);
  if (otherCase) return `There is ${quote(otherCase)}, in other letter case. Write both the same way.`;
  const otherForm = ["NFC", "NFD"]
    .map((form) => firstMatch(root, entry.normalize(form), false))
    .find(Boolean);
  return otherForm
    ? `There is ${quote(otherForm)}, whose accents are stored in another Unicode form. Copy the name from there.`
    : "";
}

function firstMatch(cwd: string, pattern: string, caseSensitiveMatch: boolean): string | undefined {
  const [first] = globSync(caseSensitiveMatch ? pattern : withOpenStart(pattern), {
    cwd,
    caseSensitiveMatch,
    dot: true,
    absolute: true,
    onlyFiles: false,
    expandDirectories: false,
    ignore: ["**/node_modules/**", "**/.git/**"],
  }).sort();
  return first && relative(cwd, first);
}

/** The library enters a pattern's leading folders as they are spelt. As a pattern, each is looked for. */
function withOpenStart(pattern: string): string {
  return pattern.replace(/^((?:\.{0,2}\/)*)([^/*?[\]{}()!|]+)(?=\/|$)/, "$1@($2)");
}
