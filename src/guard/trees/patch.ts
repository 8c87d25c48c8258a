// The difference between two trees as a unified diff, for a person to read. It shows no secret.

import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from "diff";
import { conceal } from "../../output/conceal.js";
import { withoutSecrets } from "../../output/in-files.js";
import { unlessMistake } from "../../support/errors.js";
import { type Change, contentIn, type Tree } from "./tree.js";

const MAX_TEXT_BYTES = 1024 * 1024;
const DIFF_TIMEOUT_MS = 2000;

export function patchOf(changes: Change[], before: Tree, after: Tree): string {
  return changes
    .map(({ path, change }) => {
      const [old, now] = [textOf(before, path), textOf(after, path)];
      const names = [
        change === "added" ? "/dev/null" : `a/${path}`,
        change === "deleted" ? "/dev/null" : `b/${path}`,
      ] as const;
      const patch = old === undefined || now === undefined ? undefined : concealedPatch(names, old, now);
      return patch ?? `Files ${names.map((name) => JSON.stringify(name)).join(" and ")} differ\n`;
    })
    .join("");
}

/** Lines are compared in clear, so that a changed secret shows as a change. They are concealed as parts of the whole file, since a hunk may show a key without its name. */
function concealedPatch(names: readonly [string, string], old: string, now: string): string | undefined {
  const patch = structuredPatch(...names, old, now, undefined, undefined, {
    context: 3,
    timeout: DIFF_TIMEOUT_MS,
  });
  if (!patch) return undefined;
  const [oldLines = [], newLines = []] = withoutSecrets([old, now]).map((text) => text.split("\n"));
  for (const hunk of patch.hunks) {
    let [oldAt, newAt] = [hunk.oldStart - 1, hunk.newStart - 1];
    hunk.lines = hunk.lines.map((line) => {
      if (line[0] === "-") return `-${oldLines[oldAt++]}`;
      if (line[0] === "+") return `+${newLines[newAt++]}`;
      if (line[0] !== " ") return line;
      // Either version may be the one that gives it away.
      const [before, after] = [oldLines[oldAt++], newLines[newAt++]];
      return ` ${after === line.slice(1) ? before : after}`;
    });
  }
  return conceal(formatPatch(patch, FILE_HEADERS_ONLY));
}

/** Nothing for what is binary, too large, or was too large to keep. */
function textOf(tree: Tree, path: string): string | undefined {
  const content = unlessMistake(() => contentIn(tree, path) ?? Buffer.alloc(0));
  return !content || content.length > MAX_TEXT_BYTES || content.includes(0) ? undefined : String(content);
}
