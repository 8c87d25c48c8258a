// Avoids parsing a text that was read before, as the same file is at the base and in each copy.

import { createHash } from "node:crypto";
import { basename } from "node:path";

const MAX_CHARACTERS = 10_000_000;

/** All callers share a result, so none may change it. */
export function cachedByContent<Result>(
  read: (file: string, text: string) => Result,
): (file: string, text: string) => Result {
  const results = new Map<string, Result>();
  let characters = 0;
  return (file, text) => {
    const key = `${basename(file)} ${createHash("sha256").update(text).digest("hex")}`;
    if (results.has(key)) return results.get(key) as Result;
    if (characters > MAX_CHARACTERS) {
      results.clear();
      characters = 0;
    }
    characters += text.length;
    const result = read(file, text);
    results.set(key, result);
    return result;
  };
}
