// Where in a text a credential stands.

import type { DecodedText, EscapeLayer } from "./escapes.js";
import { holdsCredential, lettersOf, type Names, type Side } from "./names.js";
import type { NameKind } from "./vocabulary.js";

/** One without a length names a credential that the text gives away without holding it. */
export interface SecretSpan {
  start: number;
  end: number;
  /** Of the field that held it. */
  name: string;
  /** With every escape undone. */
  value: string;
  /** The escapes that the place asks for, the innermost first. */
  layers?: readonly EscapeLayer[];
  /** The value if a "+" is no space. */
  withPlus?: string;
  isParameter?: true;
  isNumber?: true;
  /** The user exempted the field, so that nothing within it is taken for a credential. */
  isKept?: true;
}

/** What a finder of credentials works with. */
export interface SecretSearch {
  names: Names;
  side: Side;
  found: SecretSpan[];
  /** Searches a text that stands within this one, at `offset`. */
  within(view: DecodedText, offset: number): void;
}

export function addIfSecret({ found, side }: SecretSearch, kind: NameKind, span: SecretSpan): void {
  if (kind === "kept") found.push({ ...span, isKept: true });
  else if (holdsCredential(kind, span.value, side)) found.push(span);
}

/** A string of a program that was served, such as ACCESS_TOKEN = "access_token", or a parser's token: "keyword". */
export function isConstant({ side }: SecretSearch, { name, value }: SecretSpan): boolean {
  if (side === "request" || value.length > name.length + 20) return false;
  return (
    lettersOf(name).endsWith(lettersOf(value)) ||
    (/^(?:\w+\.)*token$/.test(name) && /^[a-z]+[.-][a-z.-]+$/.test(value))
  );
}

/** Whether a name and its value may stand within a value. Most are words, sentences and plain links. */
export function mayHoldMore(spelled: string): boolean {
  return /[=<\\&\n]|:(?!\/\/)|\/\/[^/@]*@|password |--| -[pu]/i.test(spelled);
}

/** `isSure` says that the view's layer lies on this span, even if the span holds no escape. */
export function inSource(span: SecretSpan, view: DecodedText, offset = 0, isSure = false): SecretSpan {
  const [start, end] = [offset + view.sourceOf(span.start), offset + view.sourceOf(span.end)];
  const { layer } = view;
  const isEscaped = layer && (isSure || end - start !== span.end - span.start);
  return { ...span, start, end, layers: isEscaped ? [...(span.layers ?? []), layer] : span.layers };
}

/** In the order of the text. Of two that overlap the longer stays, or else a kept one, or the one that was listed first. */
export function withoutOverlaps(spans: SecretSpan[]): SecretSpan[] {
  if (spans.length < 2) return spans;
  const chosen: SecretSpan[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = chosen.at(-1);
    if (!last || span.start >= last.end) chosen.push(span);
    else if (span.end - span.start + (span.isKept ? 1 : 0) > last.end - last.start)
      chosen[chosen.length - 1] = span;
  }
  return chosen;
}
