// The ids of the old system, in the core's table. A long one is known by its value, and a short one by its kind too.

import { IdTable, type Slot } from "../../../core/compare/id-table.js";
import { type Json, typeOf } from "../../../support/exact-json.js";
import { SpillMap } from "../../../support/spill-map.js";
import type { RecordedIdCause } from "../difference.js";
import { ANY_KIND } from "./kinds.js";

const ALWAYS_DISTINCT_LENGTH = 8;
const MAX_KINDS = 200;
/** The kind of all distinctive ids. */
const NO_KIND = "";

export function canBeId(value: Json | undefined): boolean {
  return value !== undefined && /string|number/.test(typeOf(value));
}

/** Unlikely to stand anywhere but for the id, so it needs no kind. */
export function isDistinctive(text: string): boolean {
  if (/^-?[\d.]+$/.test(text)) return text.length > ALWAYS_DISTINCT_LENGTH;
  return text.length >= ALWAYS_DISTINCT_LENGTH || (text.length >= 3 && /\d/.test(text));
}

export interface ProposedId {
  recorded: string;
  actual: string;
  /** The first is the one to bind under, unless another has the id already. */
  kinds: string[];
  /** The mask names the kind, so an id such as "id-1" may occur in several. */
  isKindStated?: boolean;
  /** Its kind is a guess from a name such as "reviewer", and may be another word for a known one. */
  mayBeAlias?: boolean;
}

export class RecordedIds {
  readonly #store = new SpillMap<Slot>();
  readonly table = new IdTable(this.#store);
  /** The lengths of the distinctive ids that the new system chose otherwise. */
  readonly movedLengths = new Set<number>();
  /** The kinds with a short id that the new system chose otherwise. */
  readonly movedKinds = new Set<string>();
  /** No shorter text has a moved id inside it. */
  shortestCarrier = Infinity;
  /** Some moved id is written otherwise in a URL. */
  needsEncoding = false;
  readonly #kinds = new Set<string>();

  get hasMoved(): boolean {
    return this.movedLengths.size > 0 || this.movedKinds.size > 0;
  }

  /** A quick test, before the lookup. */
  mayHaveMoved({ length }: string): boolean {
    return this.movedLengths.has(length) || (length <= ALWAYS_DISTINCT_LENGTH && this.movedKinds.size > 0);
  }

  /** The new system's id, if the recorded one is bound. `kinds` is only asked for a short id. */
  idFor(recorded: string, kinds: () => string[]): string | undefined {
    const id = this.#nameInTable(recorded, kinds);
    return id && (this.table.bindingOf(id)?.real as string | undefined);
  }

  /** The reverse of `idFor`. */
  recordedFor(actual: string, kinds: string[]): string | undefined {
    for (const kind of isDistinctive(actual) ? [...kinds, NO_KIND] : kinds) {
      const owner = this.table.ownerOf(kind, actual);
      if (owner !== undefined) return recordedIn(owner);
    }
    return undefined;
  }

  /** The kind under which the two are bound, if any. */
  kindOf(recorded: string, actual: string): string | undefined {
    return [...this.movedKinds].find((kind) => this.#actualOf(kind, recorded) === actual);
  }

  /** Nothing if they are bound now. `mayReuse` is for a write, which may give out the value of a deleted id. */
  propose(
    { recorded, actual, kinds, isKindStated, mayBeAlias }: ProposedId,
    mayReuse: boolean,
  ): RecordedIdCause | undefined {
    const kindFor = (value: string): string =>
      isDistinctive(value) && !(isKindStated && value.length < ALWAYS_DISTINCT_LENGTH)
        ? NO_KIND
        : (kinds[0] ?? NO_KIND);
    const kind = (isKindStated ? undefined : this.#shortKindOf(recorded, () => kinds)) ?? kindFor(recorded);
    const [id, binding] = [idOf(kind, recorded), { real: actual, textual: false }];
    const isGuess = !isKindStated && !isDistinctive(recorded);
    const isNew = !this.table.has(id);
    const isFree = isNew || (mayReuse && this.table.isRetired(id));
    let cause: RecordedIdCause | undefined;
    this.table.trial(() => {
      const other = mayBeAlias && isNew ? this.#mixedUpKind(recorded, actual) : undefined;
      if (isFree) this.table.add(id, kindFor(actual));
      const conflict = this.table.bind(id, binding);
      if (conflict?.kind === "bound")
        cause = { kind: "id-bound", id: recorded, other: String(conflict.real), isGuess };
      else if (conflict && recordedIn(conflict.owner) !== recorded)
        cause = { kind: "id-taken", id: actual, other: recordedIn(conflict.owner), isGuess };
      else if (other) cause = { kind: "id-mixed-up", id: actual, other, isGuess };
      // The same two values are bound already, under another word for their kind.
      else if (conflict) this.table.assign(id, binding);
      return !cause;
    });
    if (isFree && !cause) this.#note(kind, recorded, actual);
    return cause;
  }

  retire(recorded: string, kinds: string[]): void {
    const id = this.#nameInTable(recorded, () => kinds);
    if (id) this.table.retire(id);
  }

  close(): void {
    this.#store.close();
  }

  /** A kind in which the two are the ids of different things. */
  #mixedUpKind(recorded: string, actual: string): string | undefined {
    if (recorded === actual || this.kindOf(recorded, actual)) return undefined;
    return [...this.movedKinds].find(
      (kind) =>
        this.#actualOf(kind, recorded) !== undefined && this.table.ownerOf(kind, actual) !== undefined,
    );
  }

  #note(kind: string, recorded: string, actual: string): void {
    if (kind !== NO_KIND && this.#kinds.size < MAX_KINDS) this.#kinds.add(kind);
    if (recorded === actual) return;
    this.needsEncoding ||= /[^\w.~-]/.test(recorded + actual);
    this.shortestCarrier = Math.min(this.shortestCarrier, kind === NO_KIND ? recorded.length : "a=1".length);
    if (kind === NO_KIND) this.movedLengths.add(recorded.length);
    else this.movedKinds.add(kind);
  }

  #nameInTable(recorded: string, kinds: () => string[]): string | undefined {
    const kind = this.#shortKindOf(recorded, kinds) ?? (isDistinctive(recorded) ? NO_KIND : undefined);
    return kind === undefined ? undefined : idOf(kind, recorded);
  }

  /** The first of `kinds` that has this id. */
  #shortKindOf(recorded: string, kinds: () => string[]): string | undefined {
    if (recorded.length > ALWAYS_DISTINCT_LENGTH || this.#kinds.size === 0) return undefined;
    const has = (kind: string): boolean => this.table.has(idOf(kind, recorded));
    for (const kind of kinds()) {
      const having = (kind === ANY_KIND ? [...this.#kinds] : [kind]).filter(has);
      if (having.length === 1) return having[0];
    }
    return undefined;
  }

  #actualOf(kind: string, recorded: string): string | undefined {
    return this.table.bindingOf(idOf(kind, recorded))?.real as string | undefined;
  }
}

function idOf(kind: string, recorded: string): string {
  return `>${kind}\n${recorded}`;
}

function recordedIn(id: string): string {
  return id.slice(id.indexOf("\n") + 1);
}
