// Finds the line of the user's code that an error came from.

import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { Place } from "./errors.js";

const OWN_CODE = fileURLToPath(new URL("..", import.meta.url));
const FRAME = /^\s*at (?:.*? \()?(?:async )?((?:file:\/\/)?\/.*?):(\d+):\d+\)?$/gm;

export function placeOfError(error: unknown): Place | undefined {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  for (const [, location = "", line] of stack.matchAll(FRAME)) {
    const path = location.startsWith("file:") ? fileURLToPath(location) : location;
    if (path.startsWith(OWN_CODE) || path.includes("/node_modules/")) continue;
    return { file: relative(process.cwd(), path), line: Number(line) };
  }
  return undefined;
}
