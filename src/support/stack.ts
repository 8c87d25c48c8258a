// Finds the line of the user's code that an error came from.

import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { Place } from "./errors.js";

const OWN_CODE = fileURLToPath(new URL("..", import.meta.url));
const FRAME = /^\s*at (?:.*? \()?(?:async )?((?:file:\/\/)?\/.*?):(\d+):\d+\)?$/gm;

export function placeOfError(error: unknown): Place | undefined {
  const [first] = framesOf(error);
  return first && { file: relative(process.cwd(), first.path), line: first.line };
}

/** Those in the user's code, the innermost first. */
export function framesOf(error: unknown): { path: string; line: number }[] {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  return [...stack.matchAll(FRAME)].flatMap(([, location = "", line]) => {
    const path = location.startsWith("file:") ? fileURLToPath(location) : location;
    return path.startsWith(OWN_CODE) || path.includes("/node_modules/") ? [] : { path, line: Number(line) };
  });
}
