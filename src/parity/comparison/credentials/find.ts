// The credentials in an answer, found as the recorder finds them: by their names.

import { learnSecret } from "../../../output/conceal.js";
import { findCredentials, type SearchedText } from "../../../secrets/find.js";
import { Names, placeholderNameOf } from "../../../secrets/names.js";
import { isObject, stringifyExact } from "../../../support/exact-json.js";
import { SECRET_PREFIX } from "../../recording/placeholders.js";
import type { AnswerJson } from "../answer-json.js";

const NAMES = new Names({});

export interface Credential {
  /** The header, if any, and the name. */
  place: string;
  /** As in a placeholder, without the number that tells several of one name apart. */
  name: string;
  written: string;
  /** With its escapes undone. */
  value: string;
}

export function credentialsIn(
  { headers, body, events, calls, startup, rows }: AnswerJson,
  side: SearchedText["side"] = "answer",
): Credential[] {
  const sources: SearchedText[] = [];
  for (const [header, values] of Object.entries(isObject(headers) ? headers : {})) {
    const syntax = header.endsWith("location") ? "url" : "text";
    for (const text of [values].flat()) sources.push({ text: String(text), syntax, side, header });
  }
  for (const part of [body, events, calls, startup, rows]) {
    if (typeof part === "string") sources.push({ text: part, syntax: "text", side });
    else if (part !== undefined) sources.push({ text: stringifyExact(part), syntax: "json", side });
  }
  return sources.flatMap((source) =>
    findCredentials(source, NAMES).map(({ start, end, name, value }) => ({
      place: `${source.header} ${name}`,
      name: placeholderNameOf(name),
      written: source.text.slice(start, end),
      value,
    })),
  );
}

/** Keeps them out of all output, but for those that the recorded answer has in clear, which were kept on purpose. */
export function learnSecretsOf(recorded: string, found: Credential[]): void {
  for (const { name, value } of found)
    if (!recorded.includes(value)) learnSecret(SECRET_PREFIX + name, value);
}
