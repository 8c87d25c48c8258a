// Turns credentials into placeholders. Every text of an exchange is read before any is written,
// so that a value is replaced even where it stands ahead of the field that gives it away.

import { fromUtf8, fromUtf16, withoutJsonEscapes } from "../../../secrets/escapes.js";
import { findCredentials, type SearchedText } from "../../../secrets/find.js";
import { replaceableInJson } from "../../../secrets/in-json.js";

import { KnownValues, MAX_KNOWN_VALUES, MAX_LAYERS } from "../../../secrets/known-values.js";
import { type NameOptions, Names, placeholderNameOf } from "../../../secrets/names.js";
import { inSource, type SecretSpan, withoutOverlaps } from "../../../secrets/spans.js";
import {
  escapePlaceholders,
  OPENING,
  PLACEHOLDERS,
  placeholder,
  SECRET_PREFIX,
} from "../../recording/placeholders.js";

import { isJson, unescapedValueOf } from "./unescape.js";

export interface ScannedText {
  source: SearchedText;
  found: SecretSpan[];
}

/** A credential whose placeholder was first written in an answer or an event. */
export interface FirstSeen {
  name: string;
  value: string;
  source: SearchedText;
}

export class Redactor {
  readonly known = new KnownValues();
  /** Of the placeholders that were first written in a request. */
  readonly variables = new Set<string>();
  /** Since the writer last emptied it. */
  readonly given: FirstSeen[] = [];
  readonly #names: Names;
  readonly #counts = new Map<string, number>();
  /** The names that `rewrite` has brought to an earlier line. */
  readonly #moved = new Set<string>();

  constructor(options: NameOptions) {
    this.#names = new Names(options);
  }

  read(source: SearchedText): ScannedText {
    const found = findCredentials(source, this.#names);
    for (const span of found) {
      if (source.isBytes && source.syntax !== "utf-16") span.value = fromUtf8(span.value);
      const { withPlus } = span;
      if (withPlus !== undefined && this.known.has(withPlus) && !this.known.has(span.value))
        span.value = withPlus;
      this.known.learn(span.value, span.name);
      if (withPlus !== undefined) this.known.learn(withPlus, span.name);
    }
    return { source, found };
  }

  /** A provisional line numbers no credential: the first line that stays gives each its name. */
  write({ source, found }: ScannedText, isProvisional = false): string {
    const known = this.#knownIn(source);
    const escaped = isJson(source) ? escapeInJson : escapePlaceholders;
    if (found.length === 0 && known.length === 0) return escaped(source.text);
    return replaced(source, found.concat(known), escaped, (value, field) =>
      isProvisional ? placeholderNameOf(field) : this.#nameOf(value, field, source),
    );
  }

  /** For a text that was written before, in the order of the file. Takes out what has become known since. */
  rewrite(source: SearchedText): string {
    return replaced(source, this.knownInWritten(source), String, (value, field) => {
      const wasNamed = this.known.learn(value, field).name !== undefined;
      const name = this.#nameOf(value, field, source);
      if (wasNamed && !this.#moved.has(name)) this.#noteFirst(name, value, source);
      this.#moved.add(name);
      return name;
    });
  }

  /** Outside its placeholders. `moreLayers` are escapes that the file has added. */
  knownInWritten(source: SearchedText, moreLayers = 0): SecretSpan[] {
    const text = source.text.replace(PLACEHOLDERS, (found) => " ".repeat(found.length));
    return this.#knownIn({ ...source, text }, MAX_LAYERS + moreLayers).filter(({ start, end }) =>
      source.text.startsWith(text.slice(start, end), start),
    );
  }

  #knownIn({ text, syntax }: SearchedText, layers = MAX_LAYERS): SecretSpan[] {
    if (syntax === "json") return replaceableInJson(text, this.known.findIn(text, true, layers));
    if (syntax !== "utf-16") return this.known.findIn(text, false, layers);
    const view = fromUtf16(text);
    return this.known.findIn(view.text).map((span) => inSource(span, view));
  }

  #nameOf(value: string, field: string, source: SearchedText): string {
    const known = this.known.learn(value, field);
    if (known.name !== undefined) return known.name;
    const wanted = placeholderNameOf(known.field);
    const stem = this.#counts.size < MAX_KNOWN_VALUES || this.#counts.has(wanted) ? wanted : "VALUE";
    const count = (this.#counts.get(stem) ?? 0) + 1;
    this.#counts.set(stem, count);
    known.name = count === 1 ? stem : `${stem}_${count}`;
    this.#noteFirst(known.name, value, source);
    return known.name;
  }

  #noteFirst(name: string, value: string, source: SearchedText): void {
    this.variables.delete(SECRET_PREFIX + name);
    if (source.side !== "request") this.given.push({ name, value, source });
    else if (this.variables.size < MAX_KNOWN_VALUES) this.variables.add(SECRET_PREFIX + name);
  }
}

/** `escaped` writes the text between the spans. */
function replaced(
  source: SearchedText,
  spans: SecretSpan[],
  escaped: (text: string) => string,
  nameOf: (value: string, field: string) => string,
): string {
  let written = "";
  let at = 0;
  for (const span of withoutOverlaps(spans)) {
    if (span.start === span.end) continue;
    written += escaped(source.text.slice(at, span.start));
    if (span.isNumber && source.syntax === "json")
      written += `"${placeholder(nameOf(span.value, span.name), ["number"])}"`;
    else {
      const { value, forms } = unescapedValueOf(span, source);
      written += placeholder(nameOf(value, span.name), forms);
    }
    at = span.end;
  }
  return written + escaped(source.text.slice(at));
}

/** Whoever parses the JSON would see a placeholder whose opening is written with \u escapes. */
function escapeInJson(text: string): string {
  if (!text.includes("\\u00")) return escapePlaceholders(text);
  const view = withoutJsonEscapes(text);
  let written = "";
  let end = 0;
  for (let at = view.text.indexOf(OPENING); at >= 0; at = view.text.indexOf(OPENING, at + 1)) {
    written += text.slice(end, view.sourceOf(at)) + escapePlaceholders(OPENING);
    end = view.sourceOf(at + OPENING.length);
  }
  return written + text.slice(end);
}
