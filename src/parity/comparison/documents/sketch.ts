// What is known of a line or an element before it is compared: enough to tell which other one is most like it.

import type { Json } from "../../../support/exact-json.js";
import { PLACEHOLDERS } from "../../recording/placeholders.js";
import type { MaskTree } from "../../rules/mask-tree.js";
import { type Location, leavesUnder } from "../../rules/paths.js";
import { cutOut } from "../../rules/patterns.js";
import type { ExchangeContext } from "../context.js";
import { withoutSerials } from "./source-masks.js";

const WORD = /[\p{L}\p{N}]+/gu;
/** Stands for what may vary. It is no word, and no new value equals it. */
const ANY = "\0";
/** Of two partners that share as much, the one with less beside that is the better. */
const TIE_BREAK = 1e-4;

export class Sketch {
  readonly signature: string;
  readonly #own: string;
  readonly #parts: Sketch[];
  #words: Set<string> | undefined;
  #ownWords: Set<string> | undefined;

  constructor(own: string, parts: Sketch[] = []) {
    [this.#own, this.#parts] = [own, parts];
    this.signature = parts.reduce((text, part) => `${text}\x01${part.signature}\x02`, own);
  }

  get ownWords(): Set<string> {
    this.#ownWords ??= new Set(this.#own.match(WORD));
    return this.#ownWords;
  }

  get words(): Set<string> {
    if (this.#parts.length === 0) return this.ownWords;
    if (!this.#words) {
      this.#words = new Set(this.ownWords);
      for (const part of this.#parts) for (const word of part.words) this.#words.add(word);
    }
    return this.#words;
  }

  /** At least 1. */
  score(now: Sketch): number {
    const common = shared(this.words, now.words);
    const closeness = common / (this.words.size + now.words.size + 1);
    return (
      1 +
      common +
      (this.#parts.length > 0 ? shared(this.ownWords, now.ownWords) : common) +
      TIE_BREAK * closeness
    );
  }

  /** How many of its words the other has, from 0 to 1. */
  shareIn(other: Sketch): number {
    return this.words.size === 0 ? 1 : shared(this.words, other.words) / this.words.size;
  }
}

function shared(a: Set<string>, b: Set<string>): number {
  let count = 0;
  for (const word of a.size < b.size ? a : b) if ((a.size < b.size ? b : a).has(word)) count++;
  return count;
}

/** The text by which a value is sketched. `tree` holds the masks at `location`. */
export type Describe = (value: Json, location: Location, tree: MaskTree | undefined) => string;

function describing(
  leaf: (text: string, location: Location, tree: MaskTree | undefined) => string,
): Describe {
  return (value, location, tree) => {
    if (typeof value === "string") return leaf(withoutSerials(value), location, tree);
    const texts = leavesUnder(value).map(([keys, inner]) => {
      const node = keys.reduce((above, key) => (isIgnored(above) ? above : above?.children?.get(key)), tree);
      return `${keys.at(-1)} ${leaf(withoutSerials(String(inner)), [...location, ...keys], node)}`;
    });
    return texts.sort().join("\n");
  };
}

export function isIgnored(tree: MaskTree | undefined): boolean {
  return tree?.mask?.data.as === "ignored";
}

export function describingNew({ origins }: ExchangeContext): Describe {
  return describing((text) => origins.unified(text));
}

/** Only by what the new value has to have too. An id among `unbound` may by chance be that of a neighbour now. */
export function describingOld({ origins, carrier }: ExchangeContext, unbound: string[]): Describe {
  const loose = new Set(unbound.flatMap((id) => id.match(WORD) ?? []).filter((word) => /\d/.test(word)));
  return describing((text, location, tree) => {
    if (tree?.mask && tree.mask.data.as !== "unordered") return ANY;
    const rest = tree?.patterns ? cutOut(text, tree.patterns, () => ANY).rest : text;
    const firm = loose.size > 0 ? rest.replace(WORD, (word) => (loose.has(word) ? ANY : word)) : rest;
    return origins.unified(carrier.value(firm.replace(PLACEHOLDERS, ANY), location));
  });
}

export interface Describers {
  old: Describe;
  now: Describe;
}
