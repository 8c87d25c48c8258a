// Reads the text of a CODEOWNERS file, and says which line decides a path.

import { quote, shorten } from "../../support/text.js";
import { faultOf, matcherOf } from "./pattern.js";

const OWNER = /^(@[a-z\d][\w-]*(\/[\w.-]+)?|[\w.%+'-]+@[a-z\d-]+(\.[a-z\d-]+)+)$/i;
const WORD = /(?:\\.?|[^ \t\\])+/gs;

export interface OwnerRule {
  line: number;
  pattern: string;
  /** With none, the line takes away the owners that earlier lines gave. */
  owners: string[];
}

export function isOwner(word: string): boolean {
  return OWNER.test(word);
}

export class Codeowners {
  readonly rules: OwnerRule[] = [];
  /** Invalid lines, which GitHub passes over. */
  readonly skipped: { line: number; why: string }[] = [];
  readonly #matchers: ((names: string[]) => boolean)[];

  constructor(text: string) {
    for (const [index, content] of text.split(/\r?\n/).entries()) {
      const words = content.match(WORD) ?? [];
      const comment = words.findIndex((word) => word.startsWith("#"));
      const [pattern, ...owners] = comment < 0 ? words : words.slice(0, comment);
      if (pattern === undefined) continue;
      const invalid = owners.find((word) => !isOwner(word));
      const why = faultOf(pattern) ?? (invalid && `${quote(shorten(invalid, 60))} is no owner`);
      if (why) this.skipped.push({ line: index + 1, why });
      else this.rules.push({ line: index + 1, pattern, owners });
    }
    this.#matchers = this.rules.map(({ pattern }) => matcherOf(pattern));
  }

  ruleFor(path: string): OwnerRule | undefined {
    const names = path.split("/");
    return this.rules[this.#matchers.findLastIndex((matches) => matches(names))];
  }
}
