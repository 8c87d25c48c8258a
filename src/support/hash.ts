// The digest of a whole text or file.

import { createHash } from "node:crypto";

/** In hexadecimal. */
export function sha256(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}
