// Binds the values that the old system chose to those that the new one chose, one to one.

import { SpillMap } from "../../../support/spill-map.js";
import { ANY_KIND } from "./kinds.js";

/** The first character of a stored id. A retired id was deleted, so its value may be given out again. */
const LIVE = "+";
const RETIRED = "-";
const ALWAYS_DISTINCT_LENGTH = 8;
const MAX_KINDS = 200;

/** Unlikely to stand anywhere but for the id, so it needs no kind. */
export function isDistinctive(text: string): boolean {
  if (/^-?[\d.]+$/.test(text)) return text.length > ALWAYS_DISTINCT_LENGTH;
  return text.length >= ALWAYS_DISTINCT_LENGTH || (text.length >= 3 && /\d/.test(text));
}

/** Why two values cannot be bound. */
export type Conflict = { boundTo: string } | { takenBy: string } | { otherOf: string };

export interface IdPair {
  recorded: string;
  actual: string;
  /** The first is the one to bind under, unless another has the id already. */
  kinds: string[];
  /** The mask names the kind, so an id such as "id-1" may occur in several. */
  isKindStated: boolean;
  /** Its kind is a guess from a name such as "reviewer", and may be another word for a known one. */
  mayBeAlias?: boolean;
}

export class RecordedIds {
  /** The lengths of the distinctive ids that the new system chose otherwise. */
  readonly movedLengths = new Set<number>();
  /** The kinds with a short id that the new system chose otherwise. */
  readonly movedKinds = new Set<string>();
  /** No shorter text has a moved id inside it. */
  shortestCarrier = Infinity;
  /** Some moved id is written otherwise in a URL. */
  needsEncoding = false;
  readonly #kinds = new Set<string>();
  readonly #table = new SpillMap();
  /** What trials have set, with what it replaced. */
  readonly #draft = new Map<string, string>();
  readonly #undo: [key: string, before: string | undefined][] = [];
  #openTrials = 0;

  get hasMoved(): boolean {
    return this.movedLengths.size > 0 || this.movedKinds.size > 0;
  }

  /** A quick test, before the lookup. */
  mayHaveMoved({ length }: string): boolean {
    return this.movedLengths.has(length) || (length <= ALWAYS_DISTINCT_LENGTH && this.movedKinds.size > 0);
  }

  /** What `work` binds stays only if it returns true. */
  trial(work: () => boolean): boolean {
    const start = this.#undo.length;
    this.#openTrials++;
    const isKept = work();
    for (const [key, before] of isKept ? [] : this.#undo.splice(start).reverse()) {
      if (before === undefined) this.#draft.delete(key);
      else this.#draft.set(key, before);
    }
    if (--this.#openTrials > 0) return isKept;
    for (const [key, value] of this.#draft) this.#table.set(key, value);
    this.#draft.clear();
    this.#undo.length = 0;
    return isKept;
  }

  /** The new system's id, if the recorded one is bound. `kinds` is only asked for a short id. */
  idFor(recorded: string, kinds: () => string[]): string | undefined {
    const key = this.#keyOf(recorded, kinds);
    return key === undefined ? undefined : this.#get(key)?.slice(1);
  }

  /** The reverse of `idFor`. */
  recordedFor(actual: string, kinds: string[]): string | undefined {
    for (const scope of isDistinctive(actual) ? [...kinds, ""] : kinds) {
      const key = this.#get(`<${scope}\n${actual}`);
      if (key !== undefined) return key.slice(key.indexOf("\n") + 1);
    }
    return undefined;
  }

  /** Nothing if they are bound now. `mayReuse` is for a write, which may give out the value of a deleted id. */
  bindId(
    { recorded, actual, kinds, isKindStated, mayBeAlias }: IdPair,
    mayReuse: boolean,
  ): Conflict | undefined {
    const [kind = ""] = kinds;
    const scopeOf = (id: string): string =>
      isDistinctive(id) && !(isKindStated && id.length < ALWAYS_DISTINCT_LENGTH) ? "" : kind;
    const own = `>${scopeOf(recorded)}\n${recorded}`;
    const key = isKindStated ? own : (this.#keyOf(recorded, () => kinds) ?? own);
    const bound = this.#get(key);
    const isFree = bound === undefined || (mayReuse && bound.startsWith(RETIRED));
    if (!isFree) return bound.slice(1) === actual ? undefined : { boundTo: bound.slice(1) };

    const reverse = `<${scopeOf(actual)}\n${actual}`;
    const rivalKey = this.#get(reverse);
    const rival = rivalKey?.slice(rivalKey.indexOf("\n") + 1);
    if (rivalKey && rival !== recorded && this.#get(rivalKey) === LIVE + actual)
      return { takenBy: rival as string };
    const isMixedUp = (other: string): boolean =>
      this.#get(`<${other}\n${actual}`) !== undefined &&
      (this.#get(`>${other}\n${recorded}`)?.slice(1) ?? actual) !== actual;
    const otherOf =
      mayBeAlias &&
      !bound &&
      recorded !== actual &&
      !this.kindOf(recorded, actual) &&
      [...this.movedKinds].find(isMixedUp);
    if (otherOf) return { otherOf };
    this.#set(key, LIVE + actual);
    this.#set(reverse, key);
    this.#note(key.slice(1, key.indexOf("\n")), recorded, actual);
    return undefined;
  }

  retire(recorded: string, kinds: string[]): void {
    const key = this.#keyOf(recorded, () => kinds);
    if (key !== undefined) this.#set(key, RETIRED + this.#get(key)?.slice(1));
  }

  /** The kind under which the two are bound, if any. */
  kindOf(recorded: string, actual: string): string | undefined {
    return [...this.movedKinds].find((kind) => this.#get(`>${kind}\n${recorded}`)?.slice(1) === actual);
  }

  /** Credentials by their variable, and the validators of conditional requests. */
  valueOf(name: string): string | undefined {
    return this.#get(`=${name}`);
  }

  setValue(name: string, value: string): void {
    this.#set(`=${name}`, value);
  }

  close(): void {
    this.#table.close();
  }

  #note(scope: string, recorded: string, actual: string): void {
    if (scope !== "" && this.#kinds.size < MAX_KINDS) this.#kinds.add(scope);
    if (recorded === actual) return;
    this.needsEncoding ||= /[^\w.~-]/.test(recorded + actual);
    this.shortestCarrier = Math.min(this.shortestCarrier, scope === "" ? recorded.length : "a=1".length);
    if (scope === "") this.movedLengths.add(recorded.length);
    else this.movedKinds.add(scope);
  }

  #keyOf(recorded: string, kinds: () => string[]): string | undefined {
    const has = (kind: string): boolean => this.#get(`>${kind}\n${recorded}`) !== undefined;
    const isShort = recorded.length <= ALWAYS_DISTINCT_LENGTH && this.#kinds.size > 0;
    for (const kind of isShort ? kinds() : []) {
      if (kind !== ANY_KIND && has(kind)) return `>${kind}\n${recorded}`;
      const having = kind === ANY_KIND ? [...this.#kinds].filter(has) : [];
      if (having.length === 1) return `>${having[0]}\n${recorded}`;
    }
    return isDistinctive(recorded) && has("") ? `>\n${recorded}` : undefined;
  }

  #get(key: string): string | undefined {
    return (this.#draft.size > 0 ? this.#draft.get(key) : undefined) ?? this.#table.get(key);
  }

  #set(key: string, value: string): void {
    if (this.#openTrials === 0) {
      this.#table.set(key, value);
      return;
    }
    this.#undo.push([key, this.#draft.get(key)]);
    this.#draft.set(key, value);
  }
}
