// The difference between two trees as a unified diff, for a person to read.

import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { isLackmusError } from "../../support/errors.js";
import { type Change, contentOf, type Tree } from "./tree.js";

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
      const options = { context: 3, timeout: DIFF_TIMEOUT_MS, headerOptions: FILE_HEADERS_ONLY };
      const patch =
        old === undefined || now === undefined
          ? undefined
          : createTwoFilesPatch(...names, old, now, undefined, undefined, options);
      return patch ?? `Files ${names.map((name) => JSON.stringify(name)).join(" and ")} differ\n`;
    })
    .join("");
}

/** Nothing for what is binary, too large, or was too large to keep. */
function textOf(tree: Tree, path: string): string | undefined {
  try {
    const content = contentOf(tree, path) ?? Buffer.alloc(0);
    return content.length > MAX_TEXT_BYTES || content.includes(0) ? undefined : String(content);
  } catch (error) {
    if (isLackmusError(error)) return undefined;
    throw error;
  }
}
