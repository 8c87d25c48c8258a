// The credentials in an answer of the new system, found as the recorder finds them: by their names.

import { learnSecret } from "../../../output/conceal.js";
import { findCredentials, type SearchedText } from "../../../secrets/find.js";
import { Names, placeholderNameOf } from "../../../secrets/names.js";
import { isObject, type Json, stringifyExact } from "../../../support/exact-json.js";
import { SECRET_PREFIX } from "../../recording/placeholders.js";
import type { AnswerJson } from "../answer-json.js";

const NAMES = new Names({});

/** For each value, its variable without the number that tells several of one name apart. */
export function credentialsIn({ headers, body, events }: AnswerJson): Map<string, string> {
  const sources: SearchedText[] = [];
  for (const [header, values] of Object.entries(isObject(headers) ? headers : {}))
    for (const text of [values].flat())
      sources.push({ text: String(text), syntax: "text", side: "answer", header });
  for (const part of [body, events]) if (part !== undefined) sources.push(sourceOf(part));
  const spans = sources.flatMap((source) => findCredentials(source, NAMES));
  return new Map(spans.map(({ value, name }) => [value, SECRET_PREFIX + placeholderNameOf(name)]));
}

/** Keeps them out of all output, but for those that the recorded answer has in clear, which were kept on purpose. */
export function learnSecretsOf(recorded: string, found: Iterable<[value: string, name: string]>): void {
  for (const [value, name] of found) if (!recorded.includes(value)) learnSecret(name, value);
}

function sourceOf(part: Json): SearchedText {
  return typeof part === "string"
    ? { text: part, syntax: "text", side: "answer" }
    : { text: stringifyExact(part), syntax: "json", side: "answer" };
}
