// Finds the tokens and cookies that two answers give out in the same places. A recording has placeholders there,
// so rules that were written for replay have no masks for them.

import type { AnswerJson } from "../../parity/comparison/answer-json.js";
import { type Credential, credentialsIn } from "../../parity/comparison/credentials/find.js";
import { isDistinctive } from "../../parity/comparison/ids/recorded-ids.js";
import { isIssued } from "../../parity/recording/issued.js";
import { groupBy } from "../../support/lists.js";

/** Only those that each system issues anew. Any other has to be the same in both. */
export function credentialPairs(
  old: AnswerJson,
  now: AnswerJson,
  isWrite: boolean,
): [old: string, now: string][] {
  const giver = { isWrite, isPage: /^text\/html/.test(Object(old.headers)["content-type"]) };
  const isChosen = ({ name, value }: Credential): boolean => isIssued(name, value, giver);
  const givenIn = (answer: AnswerJson): Credential[] =>
    credentialsIn(answer, Number(answer.status) >= 400 ? "refusal" : "answer");
  const found = givenIn(old);
  const others = groupBy(found.length > 0 ? givenIn(now) : [], ({ place }) => place);
  const pairs: [string, string][] = [];
  for (const own of found) {
    const other = others.get(own.place)?.shift();
    if (other && isChosen(own) && isChosen(other))
      pairs.push([own.written, other.written], [own.value, other.value]);
  }
  return pairs.filter((pair) => pair.every(isDistinctive));
}
