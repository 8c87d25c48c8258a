// A set of secret values, and where they stand in a text: escaped, in base64, or cut short.

import { KnownValues } from "../secrets/known-values.js";
import { holdsCredential } from "../secrets/names.js";
import { escapeRegExp, jsonEscaped, urlEncoded } from "../support/text.js";

export interface Hit {
  start: number;
  end: number;
  name: string;
}

export interface KnownSecret {
  name: string;
  value: string;
  /** It is known to be a secret, and not only named like one. */
  isSure: boolean;
  /** It is never forgotten. A replay may bind millions, of which the latest are kept. */
  isLasting: boolean;
}

/** A shorter value turns up by chance. */
const MIN_LENGTH = { sure: 6, named: 8 };
const MIN_PHRASE_LENGTH = 16;
const MIN_PIECE_LENGTH = 4;
const MAX_WORDS = 500;
const MAX_RECENT_VARIANTS = 1000;

const WORDS = /^(?:[A-Z]?[a-z]+|[A-Z]+)(?:[-_. ](?:[A-Z]?[a-z]+|[A-Z]+)){0,8}$/;
const VERDICT_WORD =
  /^(green|red|unknown|needs-person|aligned|pending|diverged|orphaned|passed|failed|skipped|unreached)$/i;
const COMMON_WORD =
  /^(postgres(ql)?|passwords?|secrets?|default|example|testing|localhost|database|development|production|required|disabled|invalid|expired|lackmus|node_modules|criteri(a|on)|evidence|verdict)$/i;
const AFTER_A_NAME =
  /(?:(?:pass(?:word|wd)?|pwd|secret|token|key|pin|otp|cvv)\\?["']?[ \t]*[:=][ \t]*\\?["']?|(?:bearer|--password|--token) )$/i;
const AFTER_A_USER = /:\/\/(?:[^\s:/@]*:)?$/;
const IN_A_PATH = { before: /[/_-]$|\w\.$/, after: /^(?:[/_-]|\.\w)/ };
const ELLIPSIS = /…|\.{3}/g;
const PEM_FRAME = /^-----.*-----$/;

export class KnownSecrets {
  readonly #lasting = new KnownValues();
  readonly #passing = new KnownValues();
  /** Values that ordinary text may hold too. The most ordinary count only where they are used as a credential. */
  readonly #words = new Map<string, { name: string; needsName: boolean }>();
  #wordPattern: RegExp | undefined;
  /** Each way to write a secret, with its name, to recognise one that was truncated. */
  readonly #truncatable = { lasting: new Map<string, string>(), recent: new Map<string, string>() };
  /** All of those in one text, since most pieces are in none. */
  #allTruncatable: string | undefined;

  get isEmpty(): boolean {
    return this.#words.size + this.#truncatable.lasting.size + this.#truncatable.recent.size === 0;
  }

  add(secret: KnownSecret): void {
    const value = secret.value.trim();
    if (!holdsCredential("sure", value, "request") || VERDICT_WORD.test(value)) return;
    // Output is indented, cut and passed on by lines.
    for (const line of value.includes("\n") ? value.split("\n") : [])
      if (!PEM_FRAME.test(line.trim())) this.add({ ...secret, value: line, isSure: false });
    const isWordy = WORDS.test(value);
    const isNumber = /^\d+$/.test(value);
    const needsName =
      value.length < (secret.isSure || !(isWordy || isNumber) ? MIN_LENGTH.sure : MIN_LENGTH.named) ||
      COMMON_WORD.test(value);
    const isWord = (needsName || isWordy) && this.#words.size < MAX_WORDS;
    if (isWord) {
      this.#words.set(value, { name: secret.name, needsName });
      this.#wordPattern = undefined;
    }
    if (needsName) return;
    const isWhole = !isWord || value.length >= MIN_PHRASE_LENGTH || value.includes(" ");
    const encoded = base64VariantsOf(value);
    const values = secret.isLasting ? this.#lasting : this.#passing;
    for (const variant of isWhole ? [value, ...quotedVariantsOf(value), ...encoded] : encoded)
      values.learn(variant, secret.name).field = secret.name;
    this.#passing.trim();
    const { lasting, recent } = this.#truncatable;
    this.#allTruncatable = undefined;
    for (const variant of [value, jsonEscaped(value), urlEncoded(value), ...encoded])
      (secret.isLasting ? lasting : recent).set(variant, secret.name);
    for (const oldest of recent.keys()) {
      if (recent.size <= MAX_RECENT_VARIANTS) break;
      recent.delete(oldest);
    }
  }

  /** They may overlap. In an id or a path, only a value that no one would choose for those counts. */
  hitsIn(text: string, isIdentifier = false): Hit[] {
    const hits: Hit[] = this.#lasting.findIn(text);
    if (this.#truncatable.recent.size > 0) for (const hit of this.#passing.findIn(text)) hits.push(hit);
    if (isIdentifier)
      return hits.length === 0
        ? hits
        : hits.filter(({ start, end }) => !/^\d+$/.test(text.slice(start, end)));
    if (this.#words.size > 0) this.#findWords(text, hits);
    if (text.includes("…") || text.includes("...")) this.#findPieces(text, hits);
    return hits;
  }

  #findWords(text: string, hits: Hit[]): void {
    this.#wordPattern ??= patternFor([...this.#words.keys()]);
    for (let match = this.#wordPattern.exec(text); match; match = this.#wordPattern.exec(text)) {
      const [start, end] = [match.index, match.index + match[0].length];
      const [before, after] = [text.slice(Math.max(0, start - 100), start), text.slice(end, end + 2)];
      const { name = "", needsName } = this.#words.get(match[0]) ?? {};
      const isNamed = AFTER_A_NAME.test(before) || (after[0] === "@" && AFTER_A_USER.test(before));
      if (isNamed || !(needsName || IN_A_PATH.before.test(before) || IN_A_PATH.after.test(after)))
        hits.push({ start, end, name });
    }
  }

  /** Test runners shorten what they show, and so do we. */
  #findPieces(text: string, hits: Hit[]): void {
    const { lasting, recent } = this.#truncatable;
    this.#allTruncatable ??= [...lasting.keys(), ...recent.keys()].join("\0");
    const all = this.#allTruncatable;
    for (const { 0: mark, index } of text.matchAll(ELLIPSIS)) {
      const next = index + mark.length;
      const [before, after] = [
        text.slice(Math.max(0, index - MIN_PIECE_LENGTH), index),
        text.slice(next, next + MIN_PIECE_LENGTH),
      ];
      if (![before, after].some((piece) => piece.length === MIN_PIECE_LENGTH && all.includes(piece)))
        continue;
      const note = (start: number, end: number, name: string): void => {
        if (end - start >= MIN_LENGTH.named || !WORDS.test(text.slice(start, end)))
          hits.push({ start, end, name });
      };
      for (const variants of [lasting, recent])
        for (const [variant, name] of variants) {
          for (const at of placesOf(before, variant)) {
            const start = index - at - MIN_PIECE_LENGTH;
            if (start >= 0 && text.startsWith(variant.slice(0, at), start)) note(start, index, name);
          }
          for (const at of placesOf(after, variant)) {
            let end = next;
            while (end < text.length && text[end] === variant[at + end - next]) end++;
            if (at + end - next === variant.length || /^(…|\.{3})/.test(text.slice(end, end + 3)))
              note(next, end, name);
          }
        }
    }
  }
}

function placesOf(piece: string, text: string): number[] {
  const places: number[] = [];
  if (piece.length < MIN_PIECE_LENGTH) return places;
  for (let at = text.indexOf(piece); at >= 0; at = text.indexOf(piece, at + 1)) places.push(at);
  return places;
}

/** Whole words, which may follow an escape such as %20. */
function patternFor(words: string[]): RegExp {
  const any = words.sort((a, b) => b.length - a.length).map(escapeRegExp);
  return new RegExp(`(?<=^|[^A-Za-z\\d]|%[\\dA-Fa-f]{2}|\\\\[nrt])(?:${any.join("|")})(?![A-Za-z\\d])`, "g");
}

/** Between single quotes in a shell's trace, in Python or JavaScript, and in SQL or YAML; and between a shell's double quotes. */
function quotedVariantsOf(value: string): string[] {
  return [
    ...["'\\''", `'"'"'`, "''"].map((quote) => value.replaceAll("'", quote)),
    value.replace(/['\\]/g, "\\$&"),
    value.replace(/["\\$`]/g, "\\$&"),
  ];
}

/** By itself, and the characters that it alone decides at each of the three places within longer bytes. */
function base64VariantsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const inner = [0, 1, 2].map((lead) =>
    Buffer.concat([Buffer.alloc(lead), bytes])
      .toString("base64")
      .slice(Math.ceil((4 * lead) / 3), Math.floor((4 * (lead + bytes.length)) / 3)),
  );
  const all = [bytes.toString("base64"), ...inner];
  return [...new Set([...all, ...all.map((text) => text.replaceAll("+", "-").replaceAll("/", "_"))])];
}
