// A short text that one call of the hook leaves for the next.

import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { textIfFile } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";

export class HookStateFile {
  readonly #file: string;

  constructor(name: string) {
    this.#file = join(tmpdir(), `lackmus-hook-${sha256(name).slice(0, 32)}`);
  }

  read(): string | undefined {
    return textIfFile(this.#file);
  }

  /** False if it cannot be kept. */
  write(text: string): boolean {
    try {
      rmSync(this.#file, { force: true });
      // Never through a link, since others can write to this folder.
      writeFileSync(this.#file, text, { flag: "wx" });
      return true;
    } catch {
      return false;
    }
  }

  forget(): void {
    try {
      rmSync(this.#file);
    } catch {
      // There was none, or it is not ours.
    }
  }
}
