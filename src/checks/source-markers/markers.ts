// Finds the markers in one source file, and the declaration that each belongs to.

import { markersIn } from "../../spec/markers.js";
import { groupBy } from "../../support/lists.js";
import type { Declaration, Language } from "./outline.js";
import { type Comment, stringIn, type Token, type Tokens } from "./tokens.js";

export interface SourceMarker {
  id: string;
  line: number;
  isTrait: boolean;
  /** Its declaration, or why it has none. */
  on: Declaration | string;
}

const ON_NO_TEST = "It is neither directly above a test nor inside one.";
const UNBALANCED = "The brackets in its file do not seem to pair up, so it is unclear where each test ends.";
const COMMENTED_OUT = "It stands in a test that is commented out, or next to one.";
/** As in `// // [spot: ID]`, which is left when the code around it is commented out. */
const SECOND_OPENER = /.(?<![/#])(\/\/|#|\/\*|\(\*) ?\[\s*spot/i;

export function markersAmong(
  tokens: Tokens,
  declarations: Declaration[],
  language: Language,
): SourceMarker[] {
  const places = new Places(tokens, declarations, language);
  const markers = [...commentMarkers(tokens, places, language), ...traits(tokens, places)];
  return tokens.isBalanced ? markers : markers.map((marker) => ({ ...marker, on: UNBALANCED }));
}

function* commentMarkers({ comments }: Tokens, places: Places, language: Language): Generator<SourceMarker> {
  for (const block of blocksOf(comments)) {
    const isCode = block.some(({ text }) => language.testStart.test(text) || SECOND_OPENER.test(text));
    for (const comment of block) {
      for (const [offset, text] of comment.text.split("\n").entries()) {
        for (const id of markersIn([text]).claims) {
          const on = isCode
            ? COMMENTED_OUT
            : (places.ofComment(comment, block.at(-1) ?? comment) ?? ON_NO_TEST);
          yield { id, line: comment.line + offset, isTrait: false, on };
        }
      }
    }
  }
}

/** Comments that follow each other with no blank line. One that trails code stands alone. */
function blocksOf(comments: Comment[]): Iterable<Comment[]> {
  let [previous, block]: [Comment | undefined, number] = [undefined, 0];
  return groupBy(comments, (comment) => {
    const goesOn =
      previous?.opensLine && previous.next === comment.next && comment.line <= previous.endLine + 1;
    previous = comment;
    return goesOn ? block : ++block;
  }).values();
}

function* traits({ code }: Tokens, places: Places): Generator<SourceMarker> {
  for (const [index, { text, line }] of code.entries()) {
    if ((text !== "Trait" && text !== "TraitAttribute") || code[index + 1]?.text !== "(") continue;
    if (stringIn(code[index + 2])?.toLowerCase() !== "spot" || code[index + 5]?.text !== ")") continue;
    const declaration = places.around(index);
    const on =
      declaration && index < declaration.head ? declaration : "It is no attribute of a test or a class.";
    for (const id of stringIn(code[index + 4])?.match(/[^\s,]+/g) ?? [])
      yield { id, line, isTrait: true, on };
  }
}

class Places {
  readonly #code: Token[];
  readonly #endsByIndentation: boolean;
  /** By token, the innermost declaration that holds it. */
  readonly #holders: (Declaration | undefined)[];

  constructor({ code }: Tokens, declarations: Declaration[], { endsByIndentation = false }: Language) {
    [this.#code, this.#endsByIndentation] = [code, endsByIndentation];
    this.#holders = new Array(code.length).fill(undefined);
    for (const each of declarations) this.#holders.fill(each, Math.max(0, each.first), each.last + 1);
  }

  around(index: number): Declaration | undefined {
    return this.#holders[index];
  }

  ofComment(comment: Comment, endOfBlock: Comment): Declaration | undefined {
    const { next, opensLine } = comment;
    const below = this.around(next);
    const isAbove =
      (opensLine || this.#code[next]?.line === comment.endLine) &&
      below?.first === next &&
      (this.#code[next]?.line ?? 0) <= endOfBlock.endLine + 1 &&
      !(this.#endsByIndentation && this.#isIndentedUnder(below, comment));
    if (isAbove) return below;
    let holder = this.around(next - 1);
    while (holder && opensLine && holder.last < next && !this.#goesOnWith(holder, comment))
      holder = holder.parent;
    // Somewhere in a class or a suite, a marker was meant for one test, and there is no telling which.
    const isOnHead = holder && comment.line <= (this.#code[holder.head]?.line ?? 0);
    return holder?.isGroup && !isOnHead ? undefined : holder;
  }

  #goesOnWith(declaration: Declaration, comment: Comment): boolean {
    return this.#endsByIndentation && this.#isIndentedUnder(declaration, comment);
  }

  #isIndentedUnder({ first }: Declaration, { column }: Comment): boolean {
    return column > (this.#code[first]?.column ?? 0);
  }
}
