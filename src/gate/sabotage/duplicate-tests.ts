// Finds the new tests that only repeat one of the base's.

import type { Tree } from "../../guard/trees/tree.js";
import { languageOf } from "../../source/languages.js";
import { testsIn } from "../../source/tests.js";
import type { DoubtedTest } from "./doubted-tests.js";

/** Gives a function that tells whether a test of the base has the same body and rows. */
export function duplicateFinder(
  base: Tree,
  isTest: (path: string) => boolean,
): (test: DoubtedTest) => boolean {
  let files: [path: string, text: string][] | undefined;
  return ({ declared }) =>
    declared.some(({ source, declaration: { fingerprint, headFingerprint, body } }) => {
      const words = source.text.slice(body?.start, body?.end).match(/\w+/g) ?? [];
      files ??= [
        ...base.read([...base.entries.keys()].filter((path) => languageOf(path) && isTest(path))),
      ].map(([path, content]) => [path, String(content)]);
      // Only to spare the parsing of most files. The first words of a body may be a comment's.
      return files
        .filter(([, text]) => words.slice(-3).every((word) => text.includes(word)))
        .flatMap(([path, text]) => testsIn(path, text)?.declarations ?? [])
        .some((other) => other.fingerprint === fingerprint && other.headFingerprint === headFingerprint);
    });
}
