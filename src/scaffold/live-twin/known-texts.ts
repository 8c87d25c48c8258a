// Texts with what is known of each, and where they stand as whole words within a longer one.

const MIN_PART_LENGTH = 3;
const MAX_LENGTH = { known: 200, searched: 20_000 };
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

export interface Occurrence<Fact> {
  start: number;
  text: string;
  fact: Fact;
}

export class KnownTexts<Fact> {
  readonly #facts = new Map<string, Fact>();
  /** The longest first. */
  #lengths: number[] = [];

  get(text: string): Fact | undefined {
    return this.#facts.get(text);
  }

  set(text: string, fact: Fact): void {
    const { length } = text;
    this.#facts.set(text, fact);
    if (length >= MIN_PART_LENGTH && length <= MAX_LENGTH.known && !this.#lengths.includes(length))
      this.#lengths = [...this.#lengths, length].sort((a, b) => b - a);
  }

  /** In order, and none within another. */
  findIn(whole: string): Occurrence<Fact>[] {
    const fact = this.#facts.get(whole);
    if (fact !== undefined) return [{ start: 0, text: whole, fact }];
    const found: Occurrence<Fact>[] = [];
    const isEdge = (at: number): boolean => !WORD_CHARACTER.test(whole.charAt(at));
    for (let start = 0; start < Math.min(whole.length, MAX_LENGTH.searched); start++) {
      if (!isEdge(start - 1)) continue;
      const text = this.#lengths
        .filter((length) => start + length <= whole.length && isEdge(start + length))
        .map((length) => whole.slice(start, start + length))
        .find((each) => this.#facts.has(each));
      if (text === undefined) continue;
      found.push({ start, text, fact: this.#facts.get(text) as Fact });
      start += text.length;
    }
    return found;
  }
}
