// A text editor over a gap buffer. Its twin has no ids, ten operations, and arguments that depend on the model.

import { fc, throws, twin } from "lackmus";
import { type AnyTwin, type Domain, inMemory, step, times } from "../domain.ts";

const MAX_LENGTH = 2000;

interface Selection {
  from: number;
  to: number;
}

interface Edit {
  at: number;
  removed: string;
  inserted: string;
  /** Where the selection goes when this edit is taken back. */
  selection: Selection;
}

function encode(text: string): Uint16Array {
  return Uint16Array.from({ length: text.length }, (_, index) => text.charCodeAt(index));
}

class GapBuffer {
  readonly #fault: string | undefined;
  #cells = new Uint16Array(32);
  #gapStart = 0;
  #gapEnd = 32;

  constructor(fault: string | undefined) {
    this.#fault = fault;
  }

  get text(): string {
    return String.fromCharCode(
      ...this.#cells.subarray(0, this.#gapStart),
      ...this.#cells.subarray(this.#gapEnd),
    );
  }

  splice(at: number, removing: number, inserted: string): void {
    this.#moveGap(at);
    this.#gapEnd += removing;
    // Takes the gap's end to be inclusive, so it counts one free cell too many.
    const slack = this.#fault === "gapOffByOne" ? 1 : 0;
    if (inserted.length > this.#gapEnd - this.#gapStart + slack) this.#grow(inserted.length);
    this.#cells.set(encode(inserted), this.#gapStart);
    this.#gapStart += inserted.length;
  }

  #moveGap(at: number): void {
    const end = at + this.#gapEnd - this.#gapStart;
    if (at < this.#gapStart) this.#cells.copyWithin(end, at, this.#gapStart);
    else this.#cells.copyWithin(this.#gapStart, this.#gapEnd, end);
    this.#gapStart = at;
    this.#gapEnd = end;
  }

  #grow(needed: number): void {
    const cells = new Uint16Array(2 * this.#cells.length + needed);
    const tail = this.#cells.subarray(this.#gapEnd);
    cells.set(this.#cells);
    this.#gapEnd = cells.length - tail.length;
    // Growing leaves the text after the gap where it was.
    if (this.#fault !== "growthLosesTail") cells.set(tail, this.#gapEnd);
    this.#cells = cells;
  }
}

class Editor {
  readonly #fault: string | undefined;
  readonly #buffer: GapBuffer;
  readonly #done: Edit[] = [];
  readonly #undone: Edit[] = [];
  #selection: Selection = { from: 0, to: 0 };
  #clipboard: Uint8Array | Uint16Array = new Uint16Array();

  constructor(fault: string | undefined) {
    this.#fault = fault;
    this.#buffer = new GapBuffer(fault);
  }

  view(): Selection & { text: string; canUndo: boolean; canRedo: boolean } {
    return {
      ...this.#selection,
      text: this.#buffer.text,
      canUndo: this.#done.length > 0,
      canRedo: this.#undone.length > 0,
    };
  }

  select(anchor: number, head: number): void {
    this.#selection = { from: Math.min(anchor, head), to: Math.max(anchor, head) };
  }

  type(text: string): void {
    this.#edit(this.#selection, text);
  }

  backspace(): void {
    const { from, to } = this.#selection;
    if (to > 0) this.#edit({ from: from === to ? from - 1 : from, to }, "");
  }

  copy(): void {
    const units = encode(this.#buffer.text.slice(this.#selection.from, this.#selection.to));
    // The clipboard has one byte for each character.
    this.#clipboard = this.#fault === "narrowClipboard" ? Uint8Array.from(units) : units;
  }

  cut(): void {
    this.copy();
    this.#edit(this.#selection, "");
  }

  paste(): void {
    // Pasting does not discard what could be redone.
    const keepsRedo = this.#fault === "pasteKeepsRedo";
    this.#edit(this.#selection, String.fromCharCode(...this.#clipboard), keepsRedo);
  }

  replaceAll(search: string, replacement: string): number {
    const { text } = this.#buffer;
    // The search goes on inside the match that it just found.
    const stride = this.#fault === "overlappingMatches" ? 1 : search.length;
    let [result, copied, count] = ["", 0, 0];
    for (let at = text.indexOf(search); at >= 0; at = text.indexOf(search, at + stride)) {
      result += text.slice(copied, at) + replacement;
      copied = at + search.length;
      count++;
    }
    if (count === 0) return 0;
    this.#edit({ from: 0, to: text.length }, result + text.slice(copied));
    this.select(0, 0);
    return count;
  }

  undo(): void {
    const edit = this.#done.pop();
    if (!edit) throw new Error("nothing to undo");
    this.#undone.push(this.#revert(edit));
  }

  redo(): void {
    const edit = this.#undone.pop();
    if (!edit) throw new Error("nothing to redo");
    this.#done.push(this.#revert(edit));
  }

  #edit({ from, to }: Selection, inserted: string, keepsRedo = false): void {
    const { text } = this.#buffer;
    if (text.length - (to - from) + inserted.length > MAX_LENGTH) throw new RangeError("too long");
    this.#buffer.splice(from, to - from, inserted);
    this.#done.push({ at: from, removed: text.slice(from, to), inserted, selection: this.#selection });
    // The history keeps only the last eight edits.
    if (this.#fault === "shortHistory" && this.#done.length > 8) this.#done.shift();
    if (!keepsRedo) this.#undone.length = 0;
    this.select(from + inserted.length, from + inserted.length);
  }

  /** Takes an edit back, and gives the edit that this was. */
  #revert({ at, removed, inserted, selection }: Edit): Edit {
    const inverse = { at, removed: inserted, inserted: removed, selection: this.#selection };
    this.#buffer.splice(at, inserted.length, removed);
    this.#selection = selection;
    return inverse;
  }
}

interface Page {
  text: string;
  from: number;
  to: number;
}

interface Model {
  page: Page;
  clipboard: string;
  past: Page[];
  future: Page[];
}

function change(model: Model, text: string, cursor: number): unknown {
  if (text.length > MAX_LENGTH) return throws(RangeError);
  model.past.push(model.page);
  model.future = [];
  model.page = { text, from: cursor, to: cursor };
  return undefined;
}

function insert(model: Model, inserted: string): unknown {
  const { text, from, to } = model.page;
  return change(model, text.slice(0, from) + inserted + text.slice(to), from + inserted.length);
}

function travel(model: Model, source: Page[], target: Page[]): unknown {
  const page = source.pop();
  if (!page) return throws("nothing to");
  target.push(model.page);
  model.page = page;
  return undefined;
}

const selected = ({ page }: Model): string => page.text.slice(page.from, page.to);

const words = (minLength: number, maxLength: number): fc.Arbitrary<string> =>
  fc.oneof(fc.string({ minLength, maxLength }), fc.string({ minLength, maxLength, unit: "binary" }));

/** A random string would hardly ever be found. */
const snippetOf = (text: string): fc.Arbitrary<string> =>
  fc.constantFrom(" ", ...new Set([...text.split(""), ...(text.match(/..?/gs) ?? [])]));

function editorTwin(fault?: string): AnyTwin {
  return twin("editor", {
    model: (): Model => ({ page: { text: "", from: 0, to: 0 }, clipboard: "", past: [], future: [] }),
    system: inMemory(() => new Editor(fault)),
  })
    .operation("type", {
      args: { text: words(1, 10) },
      model: (model, { text }) => insert(model, text),
      real: ({ service }, { text }) => service.type(text),
    })
    .operation("moveTo", {
      args: ({ page }) => ({ position: fc.nat(page.text.length) }),
      model: ({ page }, { position }) => {
        page.from = position;
        page.to = position;
      },
      real: ({ service }, { position }) => service.select(position, position),
    })
    .operation("select", {
      args: ({ page }) => ({ anchor: fc.nat(page.text.length), head: fc.nat(page.text.length) }),
      model: ({ page }, { anchor, head }) => {
        [page.from, page.to] = anchor < head ? [anchor, head] : [head, anchor];
      },
      real: ({ service }, { anchor, head }) => service.select(anchor, head),
    })
    .operation("backspace", {
      model: (model) => {
        const { text, from, to } = model.page;
        if (from < to) return insert(model, "");
        return from === 0 ? undefined : change(model, text.slice(0, from - 1) + text.slice(from), from - 1);
      },
      real: ({ service }) => service.backspace(),
    })
    .operation("copy", {
      when: (model) => selected(model) !== "",
      model: (model) => {
        model.clipboard = selected(model);
      },
      real: ({ service }) => service.copy(),
    })
    .operation("cut", {
      when: (model) => selected(model) !== "",
      model: (model) => {
        model.clipboard = selected(model);
        return insert(model, "");
      },
      real: ({ service }) => service.cut(),
    })
    .operation("paste", {
      when: ({ clipboard }) => clipboard !== "",
      model: (model) => insert(model, model.clipboard),
      real: ({ service }) => service.paste(),
    })
    .operation("replaceAll", {
      args: ({ page }) => ({ search: snippetOf(page.text), replacement: words(0, 3) }),
      model: (model, { search, replacement }) => {
        const parts = model.page.text.split(search);
        if (parts.length === 1) return 0;
        return change(model, parts.join(replacement), 0) ?? parts.length - 1;
      },
      real: ({ service }, { search, replacement }) => service.replaceAll(search, replacement),
    })
    .operation("undo", {
      model: (model) => travel(model, model.past, model.future),
      real: ({ service }) => service.undo(),
    })
    .operation("redo", {
      model: (model) => travel(model, model.future, model.past),
      real: ({ service }) => service.redo(),
    })
    .observe("view", {
      model: ({ page, past, future }) => ({ ...page, canUndo: past.length > 0, canRedo: future.length > 0 }),
      real: ({ service }) => service.view(),
    });
}

export default {
  name: "editor",
  twin: editorTwin,
  faults: {
    gapOffByOne: {
      class: "boundary",
      // Each of these takes two cells, which makes 33 in all.
      shortest: [step("type", { text: "😀".repeat(10) }), step("type", { text: `${"😀".repeat(6)}a` })],
    },
    overlappingMatches: {
      class: "repeated value",
      shortest: [step("type", { text: "aaa" }), step("replaceAll", { search: "aa", replacement: "" })],
    },
    growthLosesTail: {
      class: "size threshold",
      shortest: [
        step("type", { text: "a".repeat(10) }),
        step("replaceAll", { search: "a", replacement: "aaa" }),
        step("type", { text: "aaa" }),
      ],
    },
    narrowClipboard: {
      class: "overflow",
      shortest: [
        step("type", { text: "Ā" }),
        step("select", { anchor: 0, head: 1 }),
        step("copy"),
        step("paste"),
      ],
    },
    pasteKeepsRedo: {
      class: "deep state",
      shortest: [
        step("type", { text: "a" }),
        step("select", { anchor: 0, head: 1 }),
        step("copy"),
        step("undo"),
        step("paste"),
      ],
    },
    shortHistory: {
      class: "size threshold",
      shortest: [...times(9, () => step("type", { text: "a" })), ...times(8, () => step("undo"))],
    },
  },
} satisfies Domain;
