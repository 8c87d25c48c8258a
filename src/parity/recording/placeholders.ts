// What stands in a recording in place of a credential: {{LACKMUS_SECRET_NAME}}. One name is one value.
// It may stand in any string of a message, a JSON key too, and as ASCII among the bytes of a base64 body.

import type { EscapeLayer } from "../../secrets/escapes.js";

export const SECRET_PREFIX = "LACKMUS_SECRET_";
export const OPENING = `{{${SECRET_PREFIX}`;

/**
 * How the value is written in this place: under a layer of escapes, as a JSON number in place of the whole string,
 * or raw, which leaves out the escapes that a body of JSON adds by itself.
 */
export type Form = EscapeLayer | "number" | "raw";

const PLACEHOLDER =
  /\{\{(LACKMUS_SECRET_[A-Z0-9_]*)((?::(?:url|json|xml|quote|csv|indent\d\d?|utf16[lb]e|number|raw)){0,50})\}\}/;
export const PLACEHOLDERS = new RegExp(PLACEHOLDER, "g");

export interface Secret {
  /** The environment variable that can fill it. */
  variable: string;
  /** The innermost first. */
  forms: Form[];
}

/** `name` consists of A-Z, 0-9 and "_". */
export function placeholder(name: string, forms: Form[] = []): string {
  return `${OPENING}${[name, ...forms].join(":")}}}`;
}

/** Traffic that looks like a placeholder must not be filled from the environment. The one with no name undoes this. */
export function escapePlaceholders(text: string): string {
  return text.replaceAll(OPENING, placeholder(""));
}

export function fillPlaceholders(text: string, fill: (secret: Secret) => string): string {
  return text.replace(PLACEHOLDERS, (_, variable: string, forms: string) =>
    variable === SECRET_PREFIX ? OPENING : fill(secretOf(variable, forms)),
  );
}

/** Literal text and secrets in turn, with text first and last. */
export function splitAtPlaceholders(text: string): (string | Secret)[] {
  const [first = "", ...rest] = text.split(PLACEHOLDER);
  const parts: (string | Secret)[] = [first];
  for (let at = 0; at < rest.length; at += 3) {
    const [variable = "", forms = "", after = ""] = rest.slice(at, at + 3);
    if (variable === SECRET_PREFIX) parts.push(`${parts.pop()}${OPENING}${after}`);
    else parts.push(secretOf(variable, forms), after);
  }
  return parts;
}

export function layersOf({ forms }: Secret): EscapeLayer[] {
  return forms.filter((form) => form !== "number" && form !== "raw");
}

function secretOf(variable: string, forms: string): Secret {
  return { variable, forms: forms.split(":").slice(1) as Form[] };
}
