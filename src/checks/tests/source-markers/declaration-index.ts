// Says which declarations a reported case may have come from.

import type { ReportedName } from "../../../core/results/evidence.js";
import { ANY, isComputed, matchesPieces } from "../../../source/computed-names.js";
import type { Declaration } from "../../../source/tests.js";
import { addTo } from "../../../support/lists.js";
import { type NameScheme, nameSchemeOf } from "./naming.js";
import type { MarkedSource } from "./source.js";

export interface Declared {
  source: MarkedSource;
  declaration: Declaration;
}

interface Pattern extends Declared {
  /** The known pieces of a name that is partly computed. */
  pieces: string[];
}

export class DeclarationIndex {
  readonly #scheme: NameScheme;
  readonly #exact = new Map<string, Declared[]>();
  /** By their first piece, so that a case is not tried against all of them. */
  readonly #patterns = new Map<string, Pattern[]>();
  readonly #startLengths = new Set<number>();

  constructor(sources: MarkedSource[], scheme: NameScheme) {
    this.#scheme = scheme;
    for (const source of sources)
      for (const [declaration, keys] of source.keys)
        for (const key of new Set(keys)) this.#add(key, { source, declaration });
  }

  /** `file` is the case's file in the project, if its report tells. */
  originsOf(testCase: ReportedName & { outcome?: string }, file: string | undefined): Declared[] {
    const tests = this.#find(testCase, file, false);
    // Some runners report a suite that is skipped, or whose hook fails, as one case.
    return tests.length > 0 || testCase.outcome === "passed" ? tests : this.#find(testCase, file, true);
  }

  #find(testCase: ReportedName, file: string | undefined, isGroup: boolean): Declared[] {
    const isInPlace = ({ source, declaration }: Declared): boolean =>
      (declaration.kind === "suite") === isGroup &&
      (file === undefined ? fitsHints(source, testCase) : source.file === file);
    for (const key of this.#scheme.keysOfCase(testCase)) {
      const exact = (this.#exact.get(key) ?? []).filter(isInPlace);
      // A test that is named by a variable could be any. It gives way to one in its file that has this very name.
      const givesWay = ({ source, declaration }: Declared): boolean =>
        isComputed(declaration.path.slice(-1)) && exact.some((other) => other.source === source);
      const computed = [...this.#startLengths]
        .flatMap((length) => (length <= key.length && this.#patterns.get(key.slice(0, length))) || [])
        .filter((pattern) => isInPlace(pattern) && matchesPieces(key, pattern.pieces) && !givesWay(pattern));
      if (exact.length + computed.length > 0) return [...exact, ...computed];
    }
    return [];
  }

  #add(key: string, declared: Declared): void {
    const length = key.indexOf(ANY);
    if (length < 0) addTo(this.#exact, key, declared);
    else {
      this.#startLengths.add(length);
      addTo(this.#patterns, key.slice(0, length), { ...declared, pieces: key.split(ANY) });
    }
  }
}

/** A runner that works in a subfolder gives the end of the file's path. A title may only look like one. */
function fitsHints({ file }: MarkedSource, { name, files = [] }: ReportedName): boolean {
  const hints = files.filter(
    (hint) => nameSchemeOf(hint) === nameSchemeOf(file) && !name.endsWith(hint.trim()),
  );
  return hints.length === 0 || hints.some((hint) => `/${file}`.endsWith(`/${hint.replaceAll("\\", "/")}`));
}
