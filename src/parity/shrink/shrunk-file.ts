// Writes shrunk exchanges as a recording of their own.

import { concealData } from "../../output/conceal.js";
import { mistake } from "../../support/errors.js";
import { stringifyExact } from "../../support/exact-json.js";
import { createFile, exists, replaceFile } from "../../support/files.js";
import { headingIn } from "../recording/checks.js";
import { withWholeBody } from "../recording/large-body.js";
import { linesOf } from "../recording/lines.js";
import type { Recording, Turn } from "../recording/reader.js";

export interface ShrunkFile {
  path: string;
  /** The name that messages use. */
  file: string;
}

function wasShrunk({ path, file }: ShrunkFile): boolean {
  try {
    const [first] = linesOf(path, file);
    return first !== undefined && headingIn(first, file).shrunkFrom !== undefined;
  } catch {
    return false;
  }
}

export function checkShrunkFile(out: ShrunkFile): void {
  if (!exists(out.path) || wasShrunk(out)) return;
  throw mistake("The file exists, and is no shrunk recording. It was left as it is.", "Use another name.", {
    file: out.file,
  });
}

export function writeShrunk(out: ShrunkFile, { heading, file, startup }: Recording, turns: Turn[]): void {
  const lines = turns
    .map(withWholeBody)
    .flatMap(({ request, response, events = [], index, during = 0, time, fingerprints }) => {
      const meanwhile = turns.filter((other) => other.index >= index - during && other.index < index).length;
      return [
        { request, response, during: meanwhile || undefined, time, fingerprints },
        ...events.map((event) => ({ event, fingerprints })),
      ];
    });
  const text = [
    { ...heading, ended: undefined, lastLine: undefined, shrunkFrom: file },
    ...startup.map((event) => ({ event, stray: true })),
    ...lines,
  ]
    .map((line) => `${stringifyExact(concealData(line))}\n`)
    .join("");
  checkShrunkFile(out);
  if (exists(out.path)) replaceFile(out.path, { text });
  else createFile(out.path, text);
}
