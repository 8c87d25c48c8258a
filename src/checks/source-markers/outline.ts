// The tests that a source file declares, and what a language must say for them to be found in a report.

import { mistake } from "../../support/errors.js";
import type { TestCase } from "../reports/report.js";
import type { Lexicon, Tokens } from "./tokens.js";

const MAX_DEPTH = 64;

export interface Declaration {
  /** The names that lead to it, its own last. */
  path: string[];
  /** A class or a suite, which is not reported as a case itself. */
  isGroup: boolean;
  /** Indices into the code: its first attribute or keyword, its name, and its end. */
  first: number;
  head: number;
  last: number;
  parent?: Declaration;
}

export interface Language {
  files: RegExp;
  lexicon: Lexicon;
  /** Finds the start of a test in text that has not been parsed, such as a comment. */
  testStart: RegExp;
  endsByIndentation?: boolean;
  /** In the order of the text. `file` is absolute. */
  declarationsIn(tokens: Tokens, file: string): Declaration[];
  naming: Naming;
}

/** Brings a declaration and a reported case to one spelling. Languages that run together share one. */
export interface Naming {
  keysOfPath(path: string[], file: string): string[];
  /** The likeliest first. */
  keysOfCase(testCase: TestCase): string[];
  /** The path of a file that holds tests though it declares none, since it may import them. */
  pathOfFile?(file: string): string[];
  /** Reports give the title alone, with no class or package to tell where it was declared. */
  isByTitle?: boolean;
  /** A test at the top cannot come from elsewhere, so its own declaration is always there to be found. */
  hasNoInheritance?: boolean;
}

/** Collects declarations in the order of the text, each inside the last one that is still open. */
export class Outline {
  readonly declarations: Declaration[] = [];
  /** The namespace or module of what is declared at the top. */
  prefix: string[] = [];

  around(index: number): Declaration | undefined {
    let open = this.declarations.at(-1);
    while (open && open.last < index) open = open.parent;
    return open;
  }

  add(name: string, place: Omit<Declaration, "path" | "parent">): void {
    const parent = this.around(place.first);
    const path = [...(parent?.path ?? this.prefix), name];
    if (path.length > MAX_DEPTH)
      throw mistake(`Its file nests deeper than ${MAX_DEPTH} levels.`, "Flatten it.");
    this.declarations.push({ ...place, path, parent });
  }
}

/** The last token of the block that `head` opens, in a language of indentation. */
export function endOfIndented({ code, endOf }: Tokens, head: number, column: number): number {
  let last = head;
  for (let next = code[last + 1]; next && !(next.opensLine && next.column <= column); next = code[last + 1])
    last = endOf(last + 1);
  return last;
}

/** Reads `a.b.c`, and gives the index after it. */
export function dottedNameAt({ code }: Tokens, start: number): [names: string[], next: number] {
  let last = start;
  while (code[last + 1]?.text === "." && code[last + 2]?.type === "word") last += 2;
  const words = code.slice(start, last + 1).filter(({ type }) => type === "word");
  return [words.map(({ text }) => text.replace(/^``|``$/g, "")), last + 1];
}
