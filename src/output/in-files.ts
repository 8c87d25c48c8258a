// Conceals the secrets that the versions of a file give away by their names or shapes.

import { findSecrets } from "../secrets/find.js";
import { placeholderNameOf } from "../secrets/names.js";
import { replaceHits } from "./conceal.js";
import { KnownSecrets } from "./known-secrets.js";

/**
 * Each text keeps its number of lines. What is found counts in these texts alone: a file that the judged author
 * has written must not be able to hide words of the verdict.
 */
export function withoutSecrets(texts: string[]): string[] {
  const found = texts.map((text) =>
    findSecrets(text).map((span) => ({ ...span, name: placeholderNameOf(span.name) })),
  );
  if (found.flat().length === 0) return texts;
  const known = new KnownSecrets();
  for (const { name, value } of found.flat()) known.add({ name, value, isSure: false, isLasting: false });
  return texts.map((text, at) => replaceHits(text, [...(found[at] ?? []), ...known.hitsIn(text)], true));
}
