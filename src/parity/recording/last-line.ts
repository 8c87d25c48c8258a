// The heading's note of the last line, by which a file shows that it has lost its end since it was recorded.

import { createHash } from "node:crypto";

/** The line's number among those that are not blank, and a hash of it. */
export const LAST_LINE = /^\d{9}-[\da-f]{8}$/;
/** As long as any other, which is written over it. */
export const NO_LAST_LINE = "000000000-00000000";

export function lastLineOf(number: number, text: string): string {
  const hash = createHash("sha256")
    .update(JSON.stringify(JSON.parse(text)))
    .digest("hex");
  return `${String(number).padStart(9, "0")}-${hash.slice(0, 8)}`;
}

/** A person may change any line, or remove one above the last. */
export function hasLostItsEnd(noted: string, number: number, text: () => string): boolean {
  const notedNumber = Number.parseInt(noted, 10);
  return number < notedNumber && lastLineOf(notedNumber, text()) !== noted;
}
