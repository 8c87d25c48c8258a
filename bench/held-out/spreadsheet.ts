// A sheet of numbers and sums that recalculates only what an edit touches, with a short undo history.

import { fc, twin } from "lackmus";
import { domain, type Fault, inMemory, type Reply, request, step, times } from "../domain.ts";

const set = (cell: string, value: number) => step("set", { cell, value });
const sum = (cell: string, ...terms: string[]) => step("sum", { cell, terms });

const faults = {
  // A sum is computed from its set of dependencies, so a cell named twice counts once.
  termsAsSet: { class: "same entity twice", shortest: [set("A1", 1), sum("A2", "A1", "A1")] },
  // Computed values are cached in 32 bits.
  narrowCache: { class: "overflow", shortest: [set("A1", 1_000_000_000), sum("A2", "A1", "A1", "A1")] },
  // Typing the number that a formula shows is taken for no change, so the formula stays.
  sameValueKeepsFormula: { class: "repeated value", shortest: [sum("A2", "A1"), set("A2", 0), set("A1", 1)] },
  // Recalculation visits each cell once, even if one of its terms changes later.
  visitedOnce: { class: "deep state", shortest: [sum("A3", "A1", "A2"), sum("A2", "A1"), set("A1", 1)] },
  // Undo brings a formula back without subscribing it to its terms.
  undoLeavesUnlinked: {
    class: "deep state",
    shortest: [sum("A2", "A1"), step("clear", { cell: "A2" }), step("undo"), set("A1", 1)],
  },
  // A full history drops its newest entry, not its oldest.
  fullHistoryDropsNewest: {
    class: "size threshold",
    shortest: [...times(21, (value) => set("A1", value)), step("undo")],
  },
} satisfies Record<string, Fault>;

type Name = keyof typeof faults;
type Entry = { number: number } | { terms: string[] };

class Sheet {
  static readonly HISTORY = 20;
  readonly #fault?: Name;
  readonly #entries = new Map<string, Entry>();
  readonly #cache = new Map<string, number>();
  readonly #readers = new Map<string, Set<string>>();
  readonly #history: { cell: string; was?: Entry }[] = [];

  constructor(fault?: Name) {
    this.#fault = fault;
  }

  edit(cell: string, entry?: Entry): Reply<{ value: number }> {
    if (entry && "terms" in entry) {
      const downstream = this.#downstream(cell);
      if (entry.terms.some((term) => downstream.has(term))) return { refused: "circular" };
    }
    this.#history.push({ cell, was: this.#entries.get(cell) });
    if (this.#history.length > Sheet.HISTORY) {
      if (this.#fault === "fullHistoryDropsNewest") this.#history.pop();
      else this.#history.shift();
    }
    const looksSame = entry && "number" in entry && this.#cache.get(cell) === entry.number;
    if (!(looksSame && this.#fault === "sameValueKeepsFormula")) this.#write(cell, entry, true);
    return { value: this.#cache.get(cell) ?? 0 };
  }

  undo(): Reply<{ cell: string }> {
    const last = this.#history.pop();
    if (!last) return { refused: "nothing to undo" };
    this.#write(last.cell, last.was, this.#fault !== "undoLeavesUnlinked");
    return { cell: last.cell };
  }

  values(): Record<string, number> {
    return Object.fromEntries(this.#cache);
  }

  #downstream(cell: string): Set<string> {
    const found = new Set([cell]);
    for (const each of found) for (const reader of this.#readers.get(each) ?? []) found.add(reader);
    return found;
  }

  #write(cell: string, entry: Entry | undefined, links: boolean): void {
    for (const readers of this.#readers.values()) readers.delete(cell);
    if (entry) this.#entries.set(cell, entry);
    else this.#entries.delete(cell);
    if (links && entry && "terms" in entry) {
      for (const term of entry.terms)
        this.#readers.set(term, (this.#readers.get(term) ?? new Set()).add(cell));
    }
    // A cell that was computed already goes to the back of the queue when a term changes.
    const queue = new Set([cell]);
    for (const next of queue) {
      if (this.#fault !== "visitedOnce") queue.delete(next);
      this.#compute(next);
      for (const reader of this.#readers.get(next) ?? []) queue.add(reader);
    }
  }

  #compute(cell: string): void {
    const entry = this.#entries.get(cell);
    if (!entry) this.#cache.delete(cell);
    else if ("number" in entry) this.#cache.set(cell, entry.number);
    else {
      let total = 0;
      for (const term of this.#fault === "termsAsSet" ? new Set(entry.terms) : entry.terms) {
        total += this.#cache.get(term) ?? 0;
      }
      this.#cache.set(cell, this.#fault === "narrowCache" ? total | 0 : total);
    }
  }
}

type Cells = Record<string, number | string[]>;

interface Model {
  cells: Cells;
  earlier: { cell: string; cells: Cells }[];
}

function shown(cells: Cells, cell: string): number {
  const content = cells[cell] ?? 0;
  return typeof content === "number"
    ? content
    : content.reduce((total, term) => total + shown(cells, term), 0);
}

function needs(cells: Cells, cell: string, other: string): boolean {
  const content = cells[cell];
  return cell === other || (Array.isArray(content) && content.some((term) => needs(cells, term, other)));
}

function change(model: Model, cell: string, content?: number | string[]): { value: number } {
  model.earlier = [...model.earlier, { cell, cells: { ...model.cells } }].slice(-20);
  if (content === undefined) delete model.cells[cell];
  else model.cells[cell] = content;
  return { value: shown(model.cells, cell) };
}

const cell = fc.constantFrom(
  ...["A", "B", "C", "D"].flatMap((column) => times(5, (row) => `${column}${row}`)),
);

export default domain("spreadsheet", faults, (fault) =>
  twin("spreadsheet", {
    model: (): Model => ({ cells: {}, earlier: [] }),
    system: inMemory(() => new Sheet(fault)),
  })
    .operation("set", {
      args: { cell, value: fc.integer({ min: -1_000_000_000, max: 1_000_000_000 }) },
      model: (model, { cell, value }) => change(model, cell, value),
      real: ({ service }, { cell, value }) => request(() => service.edit(cell, { number: value })),
    })
    .operation("sum", {
      args: { cell, terms: fc.array(cell, { minLength: 1, maxLength: 4 }) },
      model: (model, { cell, terms }) =>
        terms.some((term) => needs(model.cells, term, cell))
          ? { refused: "circular" }
          : change(model, cell, [...terms]),
      real: ({ service }, { cell, terms }) => request(() => service.edit(cell, { terms })),
    })
    .operation("clear", {
      args: { cell },
      model: (model, { cell }) => change(model, cell),
      real: ({ service }, { cell }) => request(() => service.edit(cell)),
    })
    .operation("undo", {
      model: (model) => {
        const last = model.earlier.pop();
        if (!last) return { refused: "nothing to undo" };
        model.cells = last.cells;
        return { cell: last.cell };
      },
      real: ({ service }) => request(() => service.undo()),
    })
    .observe("values", {
      model: ({ cells }) => Object.fromEntries(Object.keys(cells).map((each) => [each, shown(cells, each)])),
      real: ({ service }) => service.values(),
    }),
);
