// Finds the secrets in a text of any syntax, such as a file, a diff or a program's output.

import { findCredentials } from "./find.js";
import { Names } from "./names.js";
import type { SecretSpan } from "./spans.js";

const NAMES = new Names({});

/** In the order of the text, and none within another. */
export function findSecrets(text: string): Pick<SecretSpan, "start" | "end" | "name" | "value">[] {
  return findCredentials({ text, syntax: "text", side: "answer" }, NAMES).filter(
    ({ start, end }) => end > start,
  );
}
