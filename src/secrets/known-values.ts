// The credentials seen so far, and a search for them that takes no longer the more there are.

import { withoutEntities, withoutFormEscapes, withoutJsonEscapes, withoutPercentEscapes } from "./escapes.js";

import { ownCopyOf } from "./names.js";
import { inSource, type SecretSpan } from "./spans.js";

export interface KnownValue {
  value: string;
  /** The name under which it was first seen. */
  field: string;
  /** That of its placeholder, once one was written. */
  name?: string;
  lastUse: number;
}

/** Escapes within escapes, such as a URL in a form in JSON. */
export const MAX_LAYERS = 3;
/** A shorter value turns up by chance. The hash below covers just this many characters. */
const MIN_LENGTH = 6;
export const MAX_KNOWN_VALUES = 50_000;
const MAX_KNOWN_CHARACTERS = 32 * 1024 * 1024;
/** Such a value is none to hide, and would take the names of fields and the words of a refusal with it. */
const COMMON_WORD =
  /^(?:(?:password|secret|token|key|invalid|expired|revoked|incorrect|wrong|bad|unknown|missing|malformed)[-_ ]?){1,3}$/i;

const roll = (hash: number, code: number): number => ((hash << 5) ^ code) & 0x3fffffff;
const slotOf = (hash: number): number => Math.imul(hash, 0x9e3779b1) >>> 12;

export class KnownValues {
  /** Rises whenever a text may have to be written differently than before. */
  version = 0;
  hasForgotten = false;
  #uses = 0;
  #characters = 0;
  #hasSpace = false;
  readonly #bySpelling = new Map<string, KnownValue>();
  /** By the hash of their first characters, longest first. */
  readonly #lengths = new Map<number, number[]>();
  readonly #hashBits = new Int32Array(2 ** 15);

  has(value: string): boolean {
    return this.#bySpelling.has(value);
  }

  learn(value: string, field: string): KnownValue {
    let known = this.#bySpelling.get(value);
    if (!known) {
      known = { value: ownCopyOf(value), field: ownCopyOf(field), lastUse: 0 };
      this.#add(known);
      this.version++;
    }
    known.lastUse = ++this.#uses;
    return known;
  }

  /** Memory is bounded: past the limit, the half that was used longest ago goes. */
  trim(): void {
    if (this.#bySpelling.size <= MAX_KNOWN_VALUES && this.#characters <= MAX_KNOWN_CHARACTERS) return;
    const all = [...new Set(this.#bySpelling.values())].sort((a, b) => a.lastUse - b.lastUse);
    this.#bySpelling.clear();
    this.#lengths.clear();
    this.#hashBits.fill(0);
    this.#characters = 0;
    for (const known of all.slice(all.length >> 1)) this.#add(known);
    this.hasForgotten = true;
    this.version++;
  }

  /** Also under escapes. The spans may overlap. */
  findIn(text: string, isJson = false, layers = MAX_LAYERS): SecretSpan[] {
    if (this.#lengths.size === 0 || text.length < MIN_LENGTH) return [];
    const hasBackslash = text.includes("\\");
    // In JSON, a match in the escaped text could begin in the middle of an escape.
    const mustUnescape = isJson && hasBackslash;
    const spans = mustUnescape ? [] : this.#findPlain(text);
    if (layers === 0) return spans;
    const hasPercent = !mustUnescape && text.includes("%");
    const views = [
      hasBackslash && withoutJsonEscapes(text),
      hasPercent && withoutPercentEscapes(text),
      !mustUnescape && this.#hasSpace && text.includes("+") && withoutFormEscapes(text),
      !mustUnescape && text.includes("&") && withoutEntities(text),
    ];
    for (const view of views)
      if (view && view.text !== text)
        for (const span of this.findIn(view.text, false, layers - 1)) spans.push(inSource(span, view));
    return spans;
  }

  #findPlain(text: string): SecretSpan[] {
    const spans: SecretSpan[] = [];
    const bits = this.#hashBits;
    for (let at = 0, hash = 0, from = 0; at < text.length; at++) {
      hash = roll(hash, text.charCodeAt(at));
      const slot = slotOf(hash);
      if (((bits[slot >>> 5] as number) & (1 << slot)) === 0 || at + 1 - MIN_LENGTH < from) continue;
      const span = this.#spanAt(text, at + 1 - MIN_LENGTH, hash);
      if (!span) continue;
      spans.push(span);
      from = span.end;
    }
    return spans;
  }

  #spanAt(text: string, start: number, hash: number): SecretSpan | undefined {
    for (const length of this.#lengths.get(hash) ?? []) {
      const end = start + length;
      const known = end <= text.length ? this.#bySpelling.get(text.slice(start, end)) : undefined;
      if (known && !isPartOfNumber(text, start, end))
        return { start, end, name: known.field, value: known.value };
    }
    return undefined;
  }

  #add(known: KnownValue): void {
    const { value } = known;
    this.#hasSpace ||= value.includes(" ");
    // Headers and binary bodies are searched byte by byte.
    const bytes = /[\x80-\uffff]/.test(value) ? [Buffer.from(value).toString("latin1")] : [];
    for (const spelling of [value, ...bytes]) {
      this.#bySpelling.set(spelling, known);
      this.#characters += spelling.length;
      if (value.length >= MIN_LENGTH && !COMMON_WORD.test(value)) this.#index(spelling);
    }
  }

  #index(spelling: string): void {
    let hash = 0;
    for (let at = 0; at < MIN_LENGTH; at++) hash = roll(hash, spelling.charCodeAt(at));
    const slot = slotOf(hash);
    this.#hashBits[slot >>> 5] = (this.#hashBits[slot >>> 5] as number) | (1 << slot);
    const lengths = this.#lengths.get(hash) ?? [];
    if (lengths.includes(spelling.length)) return;
    this.#lengths.set(
      hash,
      [...lengths, spelling.length].sort((a, b) => b - a),
    );
  }
}

/** The digits of a one-time code turn up in timestamps. */
function isPartOfNumber(text: string, start: number, end: number): boolean {
  return /^\d+$/.test(text.slice(start, end)) && /\d/.test(text.charAt(start - 1) + text.charAt(end));
}
