// Changes to a text, by the indices of the original. No edit adds or drops a line, unless its own text does.

interface Range {
  startIndex: number;
  endIndex: number;
}

interface Edit {
  start: number;
  end: number;
  text: string;
  /** Among the edits that start at one index. */
  order: number;
}

export class Edits {
  readonly #edits: Edit[] = [];

  /** Texts at one index stand in the order of the calls. */
  insert(at: number, text: string): void {
    this.replace({ startIndex: at, endIndex: at }, text);
  }

  /** The range may hold no other edit. */
  replace({ startIndex: start, endIndex: end }: Range, text: string): void {
    this.#edits.push({ start, end, text, order: this.#edits.length + 1 });
  }

  /** Wrap what is outside first: the later of two wraps is the inner one. */
  wrap({ startIndex, endIndex }: Range, before: string, after: string): void {
    if (startIndex === endIndex) {
      this.insert(startIndex, before + after);
      return;
    }
    this.insert(startIndex, before);
    this.#edits.push({ start: endIndex, end: endIndex, text: after, order: -this.#edits.length });
  }

  applyTo(text: string): string {
    const sorted = this.#edits.toSorted((a, b) => a.start - b.start || a.end - b.end || a.order - b.order);
    let result = "";
    let done = 0;
    for (const edit of sorted) {
      result += text.slice(done, edit.start) + edit.text;
      done = edit.end;
    }
    return result + text.slice(done);
  }
}
