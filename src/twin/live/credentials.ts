// Finds the tokens and cookies that two answers give out in the same places. A recording has placeholders there,
// so rules that were written for replay have no masks for them.

import type { AnswerJson } from "../../parity/comparison/answer-json.js";
import { isDistinctive } from "../../parity/comparison/ids/recorded-ids.js";
import { isIssued } from "../../parity/recording/issued.js";
import { findCredentials, type SearchedText } from "../../secrets/find.js";
import { Names, placeholderNameOf } from "../../secrets/names.js";
import { stringifyExact } from "../../support/exact-json.js";
import { groupBy } from "../../support/lists.js";

const NAMES = new Names({});

interface Credential {
  place: string;
  name: string;
  /** As it is written, and with its escapes undone. */
  spellings: string[];
}

/** Only those that each system issues anew. Any other has to be the same in both. */
export function credentialPairs(
  old: AnswerJson,
  now: AnswerJson,
  isWrite: boolean,
): [old: string, now: string][] {
  const giver = { isWrite, isPage: /^text\/html/.test(Object(old.headers)["content-type"]) };
  const isChosen = ({ name, spellings }: Credential): boolean =>
    isIssued(name, spellings[1] as string, giver);
  const found = credentialsIn(old);
  const others = groupBy(found.length > 0 ? credentialsIn(now) : [], ({ place }) => place);
  return found
    .flatMap((own) => {
      const other = others.get(own.place)?.shift();
      return other && isChosen(own) && isChosen(other)
        ? own.spellings.map((text, at): [string, string] => [text, other.spellings[at] as string])
        : [];
    })
    .filter((pair) => pair.every(isDistinctive));
}

function credentialsIn({ status, headers = {}, body }: AnswerJson): Credential[] {
  const side = Number(status) >= 400 ? "refusal" : "answer";
  const sources = Object.entries(Object(headers)).flatMap(([header, value]) =>
    [value].flat().map((text): SearchedText => {
      const syntax = header.endsWith("location") ? "url" : "text";
      return { text: String(text), syntax, side, header };
    }),
  );
  if (typeof body === "string") sources.push({ text: body, syntax: "text", side });
  else if (body !== undefined) sources.push({ text: stringifyExact(body), syntax: "json", side });
  return sources.flatMap((source) =>
    findCredentials(source, NAMES).map(({ start, end, name, value }) => ({
      place: `${source.header} ${name}`,
      name: placeholderNameOf(name),
      spellings: [source.text.slice(start, end), value],
    })),
  );
}
