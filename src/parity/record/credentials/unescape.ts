// Works out the value that stands in a span, and the escapes with which replay can write it there again.

import { type EscapeLayer, fromUtf8, withoutJsonEscapes } from "../../../secrets/escapes.js";
import type { SearchedText } from "../../../secrets/find.js";
import { isInConnection } from "../../../secrets/in-connections.js";
import { isInUrl } from "../../../secrets/in-urls.js";
import { outOfLayer } from "../../../secrets/layers.js";
import type { SecretSpan } from "../../../secrets/spans.js";
import { urlEncoded } from "../../../support/text.js";
import type { Form } from "../../recording/placeholders.js";

interface Unescaped {
  value: string;
  forms: Form[];
}

/** Replay escapes what it puts into such a text, unless the placeholder says "raw". */
export function isJson({ syntax }: SearchedText): boolean {
  return syntax === "json" || syntax === "json text";
}

export function unescapedValueOf(span: SecretSpan, source: SearchedText): Unescaped {
  const layers = [...(span.layers ?? [])];
  let text = source.text.slice(span.start, span.end);
  const isRaw = source.syntax === "json text" && layers.at(-1) !== "json" && standsInNoString(span, source);
  if (isJson(source) && !isRaw) {
    if (layers.at(-1) === "json") layers.pop();
    text = withoutJsonEscapes(text).text;
  }
  if (source.isBytes && source.syntax !== "utf-16") text = fromUtf8(text);
  if (!layers.includes("url") && text === span.value && standsInUrl(text, span, source))
    layers.unshift("url");
  const tried = [layers, ["url" as const, ...layers]].flatMap((each) => [
    unescapeLayers(text, each, "+"),
    unescapeLayers(text, each, " "),
  ]);
  // If replay could not write these escapes again, the text counts as a value of its own.
  const { value, forms } = tried.find(({ value }) => value === span.value) ?? (tried[0] as Unescaped);
  return { value, forms: isRaw ? [...forms, "raw"] : forms };
}

/** An INI file begins as JSON does. */
function standsInNoString({ start, end }: SecretSpan, { text }: SearchedText): boolean {
  return (
    /["\\\p{Cc}]/u.test(text.slice(start, end)) ||
    /\n[^"\n]*$/.test(text.slice(Math.max(0, start - 200), start))
  );
}

/** The new system's value may need escapes there, though this one has none. */
function standsInUrl(value: string, { start }: SecretSpan, { syntax, text }: SearchedText): boolean {
  // Encoding these would change what the URL means.
  if (syntax === "url" || syntax === "form") return !/[%+/?&#]/.test(value);
  return urlEncoded(value) === value && isInUrl(text, start) && !isInConnection(text, start);
}

/** Undoes the layers from the outside, as far as they can be redone. `plus` is what a "+" in a URL stands for. */
function unescapeLayers(escaped: string, layers: EscapeLayer[], plus: string): Unescaped {
  let value = escaped;
  let forms: Form[] = [];
  for (const layer of layers.toReversed()) {
    const plain = outOfLayer(layer === "url" ? value.replaceAll("+", plus) : value, layer);
    if (plain === undefined) break;
    if (layer !== "url") forms.unshift(layer);
    // A "+" that was sent as it is stays so. What is percent-encoded needs no further escapes.
    else if (plain !== value || !value.includes("+"))
      forms = ["url", ...forms.filter((form) => form !== "json" && form !== "xml")];
    value = plain;
  }
  return { value, forms };
}
