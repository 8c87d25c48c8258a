// Finds the names that clients give to things, such as a package's: what a body sends, and a path then holds.

import { OPENING } from "../../parity/recording/placeholders.js";
import { fieldAt, leavesUnder } from "../../parity/rules/paths.js";
import { isObject } from "../../support/exact-json.js";
import { addTo } from "../../support/lists.js";
import { type Domain, type Domains, isIdentifying } from "./domains.js";
import { KnownTexts } from "./known-texts.js";
import type { Sample } from "./samples.js";

export function namesIn(samples: Sample[], domains: Domains): KnownTexts<Domain> {
  const fields = namingFieldsOf(samples);
  const sent = new KnownTexts<true>();
  for (const values of fields.values()) for (const value of values) sent.set(value, true);
  const nouns = new Map<string, string>();
  for (const { segments } of samples)
    for (const [at, segment] of segments.entries())
      for (const { text } of sent.findIn(segment)) {
        const before = segments[at - 1] ?? "";
        if (!nouns.has(text)) nouns.set(text, sent.get(before) || !/^[a-z]+$/i.test(before) ? "" : before);
      }
  const names = new KnownTexts<Domain>();
  for (const [key, values] of fields) {
    const example = values.find((value) => nouns.has(value));
    if (example === undefined) continue;
    const [field, noun] = [key.slice(key.lastIndexOf("\n") + 1), nouns.get(example)?.replace(/s$/, "") ?? ""];
    const name = field.toLowerCase().startsWith(noun) ? field : `${noun} ${field}`;
    const domain =
      values.map((value) => names.get(value)).find(Boolean) ?? domains.of(key, { name, example });
    for (const value of values) if (!names.get(value)) names.set(value, domain);
  }
  return names;
}

/** By the shape of the body and the field: `name` is a user's in one body, and a package's in another. */
function namingFieldsOf(samples: Sample[]): Map<string, string[]> {
  const fields = new Map<string, string[]>();
  for (const { parts, isWrite, operation, isInvented } of samples) {
    const body = parts.form ?? parts.body;
    if (!isWrite || operation || isInvented || !isObject(body)) continue;
    for (const [location, value] of leavesUnder(body)) {
      const field = fieldAt(location);
      if (typeof value === "string" && /\D/.test(value) && !value.includes(OPENING) && isIdentifying(field))
        addTo(fields, `${Object.keys(body).sort().join()}\n${field}`, value);
    }
  }
  return fields;
}
