// Finds the markers in one source file, and the declaration that each belongs to.

import { markersIn } from "../../../core/judge/markers.js";
import { languageOf } from "../../../source/languages.js";
import type { Declaration, SourceComment, TestFile } from "../../../source/tests.js";
import { groupBy } from "../../../support/lists.js";
import { looksLikeTest } from "./files.js";

export interface SourceMarker {
  id: string;
  line: number;
  isTrait: boolean;
  /** Its declaration, or why it has none. */
  on: Declaration | string;
}

const ON_NO_TEST = "It is neither directly above a test nor inside one.";
const COMMENTED_OUT = "It stands in a test that is commented out, or next to one.";
/** As in `// // [spot: ID]`, which is left when the code around it is commented out. */
const SECOND_OPENER = /.(?<![/#])(\/\/|#|\/\*|\(\*) ?\[\s*spot/i;

export function markersInSource(file: string, tests: TestFile): SourceMarker[] {
  const places = new MarkerPlacement(tests, /^(python|fsharp)$/.test(languageOf(file) ?? ""));
  return [...commentMarkers(file, tests, places), ...traits(tests, places)];
}

function* commentMarkers(file: string, tests: TestFile, places: MarkerPlacement): Generator<SourceMarker> {
  const textOf = ({ start, end }: SourceComment): string => tests.text.slice(start, end);
  for (const block of places.blocks()) {
    const isCode = block.map(textOf).some((text) => looksLikeTest(file, text) || SECOND_OPENER.test(text));
    for (const comment of block) {
      for (const [offset, text] of textOf(comment).split("\n").entries()) {
        for (const id of markersIn([text]).claims) {
          const on = isCode ? COMMENTED_OUT : places.ofComment(comment, block.at(-1) ?? comment);
          yield { id, line: tests.lineAt(comment.start) + offset, isTrait: false, on };
        }
      }
    }
  }
}

function* traits({ traits }: TestFile, places: MarkerPlacement): Generator<SourceMarker> {
  for (const { value, line, start } of traits) {
    const declaration = places.around(start);
    const isOnIt = declaration && start < declaration.nameRange.start;
    const on = isOnIt
      ? declaration
      : (places.errorBefore(start, declaration) ?? "It is no attribute of a test or a class.");
    for (const id of value.match(/[^\s,]+/g) ?? []) yield { id, line, isTrait: true, on };
  }
}

class MarkerPlacement {
  readonly #tests: TestFile;
  readonly #endsByIndentation: boolean;

  constructor(tests: TestFile, endsByIndentation: boolean) {
    [this.#tests, this.#endsByIndentation] = [tests, endsByIndentation];
  }

  /** The innermost declaration that holds this index. */
  around(index = -1): Declaration | undefined {
    return this.#tests.declarations.findLast(({ start, end }) => start <= index && index < end);
  }

  /** Comments that follow each other with no blank line. One that trails code stands alone. */
  blocks(): Iterable<SourceComment[]> {
    let [last, block]: [SourceComment | undefined, number] = [undefined, 0];
    return groupBy(this.#tests.comments, (comment) => {
      const goesOn =
        last &&
        this.#opensLine(last) &&
        last.next === comment.next &&
        this.#linesBetween(last.end, comment.start) <= 1;
      last = comment;
      return goesOn ? block : ++block;
    }).values();
  }

  ofComment(comment: SourceComment, endOfBlock: SourceComment): Declaration | string {
    const { start, previous, next } = comment;
    const opensLine = this.#opensLine(comment);
    const below = this.around(next?.start);
    const isAbove =
      below &&
      below.start === next?.start &&
      (opensLine || this.#linesBetween(comment.end, below.start) === 0) &&
      this.#linesBetween(endOfBlock.end, below.start) <= 1 &&
      !this.#isIndentedUnder(below, comment);
    if (isAbove) return below;
    let holder = this.around(previous?.start);
    while (holder && opensLine && holder.end <= start && !this.#isIndentedUnder(holder, comment))
      holder = holder.parent;
    // Somewhere in a class or a suite, a marker was meant for one test, and there is no telling which.
    const isLoose = holder?.kind === "suite" && this.#tests.lineAt(start) > holder.line;
    return this.errorBefore(start, holder) ?? (holder && !isLoose ? holder : ON_NO_TEST);
  }

  /** After what the grammar cannot read, a declaration may seem to go on though it has ended. */
  errorBefore(index: number, holder: Declaration | undefined): string | undefined {
    const { errors, lineAt } = this.#tests;
    const from = holder && holder.kind !== "suite" ? holder.start : index;
    const error = errors.find(
      ({ start, end }) => end >= from && lineAt(start) <= lineAt(index) + Number(from === index),
    );
    return (
      error &&
      `Lackmus cannot parse line ${lineAt(error.start)} of its file, so it is unclear which test is meant. Put the marker above the test, or into its name.`
    );
  }

  #opensLine({ previous, start }: SourceComment): boolean {
    return !previous || this.#linesBetween(previous.end, start) > 0;
  }

  /** From the last character before `end`. */
  #linesBetween(end: number, start: number): number {
    return this.#tests.lineAt(start) - this.#tests.lineAt(end - 1);
  }

  #isIndentedUnder(declaration: Declaration, comment: SourceComment): boolean {
    const columnOf = (index: number): number => index - this.#tests.text.lastIndexOf("\n", index);
    return this.#endsByIndentation && columnOf(comment.start) > columnOf(declaration.start);
  }
}
