// Puts the cause of a difference into words.

import { count, quote } from "../../support/text.js";
import { type Location, POSITION } from "../rules/document-keys.js";
import type { AnswerDifference, DifferenceCause, LeafMismatch } from "./difference.js";
import { SECOND_MS } from "./time/timestamps.js";

/** How to speak of what gave the expected value. */
export interface Terms {
  /** As in "the recorded id". */
  old: string;
  /** As in "It followed the clock when it was recorded". */
  before: string;
}

export const RECORDING: Terms = { old: "recorded", before: "when it was recorded" };
export const OLD_SYSTEM: Terms = { old: "old", before: "in the old system" };

const GIVE_KIND = ` If this is an id of something else, give its mask a "kind".`;

export function noteOn(cause: DifferenceCause, terms: Terms): string | undefined {
  const { old, before } = terms;
  const giveKind = "isGuess" in cause && cause.isGuess ? GIVE_KIND : "";
  switch (cause.kind) {
    case "value":
      return undefined;
    case "type":
      return `It was ${withArticle(cause.was)}, and is ${withArticle(String(cause.now))}.`;
    case "line": {
      const [had, has] = cause.lines;
      const lengths = had === has ? "" : ` It had ${had} lines, and has ${has}.`;
      return `Line ${cause.line} differs${cause.more > 0 ? `, and ${cause.more} more` : ""}.${lengths} ${noteOn(cause.inLine, terms) ?? ""}`.trim();
    }
    case "pattern-in-one":
      return "A mask's pattern matches in one only.";

    case "empty-id":
      return "An id cannot be empty.";
    case "no-id":
      return `${quote(cause.id)} is no id.`;
    case "other-url":
      return "The URL differs in more than its ids.";
    case "old-id": {
      const fix = ` If this is no such id, name the field in "except" of their mask, or mask it with its own "kind".`;
      return `With the new system's ids, ${quote(cause.carried)} was expected.${cause.isGuess ? fix : ""}`;
    }
    case "unnamed-id":
      return `These are the old and the new id of one ${cause.idKind}. If such ids belong here, name this field in "fields" of their mask, or mask it with that "kind".`;
    case "sent-id":
      return `The request named the ${cause.idKind} ${quote(cause.id)}.${GIVE_KIND}`;
    case "id-bound":
      return `The ${old} id ${quote(cause.id)} stands for ${quote(cause.other)}.${giveKind}`;
    case "id-taken":
      return `The id ${quote(cause.id)} stands for the ${old} ${quote(cause.other)} already.${giveKind}`;
    case "id-mixed-up":
      return `${quote(cause.id)} is the id of another ${cause.other} than the ${old} one.${giveKind}`;

    case "no-timestamp":
      return `The ${old} value is in no known format of a timestamp, so its mask does not apply.`;
    case "format":
      return `It was ${cause.was}, and is ${cause.now ?? "no timestamp"}.`;
    case "stood-still":
      return `It followed the clock ${before}, and has stood still since.`;
    case "stopped-following":
      return `It followed the clock ${before}, and does not now.`;
    case "frozen":
      return `It followed the clock ${before}, and is now the same as in an earlier answer.`;
    case "fixed-time":
      return `It did not follow the clock ${before}, so it has to stay.`;
    case "sent-time":
      return `A request sent the ${old} moment, so it has to stay.`;
    case "no-clock":
      return "It is neither as recorded, nor does it follow the clock.";
    case "two-presents":
      return `Both it and ${new Date(cause.ms).toISOString()} have turned into the present, and only one can have been it.`;
    case "other-time":
      return `The old system gave this moment before, and the new one gave ${new Date(cause.ms).toISOString()} then.`;
    case "other-lifetime":
      return `It lay ${cause.ms / SECOND_MS} seconds after the moment before it, and does not now.`;

    case "credential-changed":
      return `The old system gave the same ${cause.variable} as before.`;
    case "credential-reused":
      return `The old system gave a new value, and this one is ${cause.variable} again.`;
    case "credential":
      if (cause.isOfOtherBytes) return "It takes the key to verify it.";
      return cause.isKnown
        ? `${cause.variable} has another value than was recorded.`
        : `The recording does not say what ${cause.variable} has to be.`;
    case "unverifiable":
      return "A signature can only be verified in a header, and in a replay.";
    case "signature": {
      const hint = cause.verifiedAs ? ` It is one of the form ${quote(cause.verifiedAs)}.` : "";
      return `It is no valid signature of the form ${quote(cause.scheme)} under the key in ${cause.key}.${hint}`;
    }
  }
}

/** For a mismatch that a mask would allow. `line` is that mask, as it is written in the rules. */
export function fixFor(mismatch: LeafMismatch, line: string): string {
  if (mismatch.kind !== "credential") return `If that is right, use the mask ${line}.`;
  const { isKnown, isOfOtherBytes, mask } = mismatch;
  const first = isKnown || isOfOtherBytes ? "" : "Record again, or set that variable to the value. ";
  if (mask?.as === "id") return `${first}If the system chooses it, add the mask ${line}.`;
  return mask?.as === "signature"
    ? `${first}If what is signed varies, put the key in ${mask.key}, and add the mask ${line}.`
    : `${first}It has no form that can be verified. To leave it unchecked, add the mask ${line}.`;
}

/** For a whole call or row that only one side has, and for a credential in clear. */
export function noteOnEffect(
  [part, , , at, inner]: Location,
  isAdded: boolean,
  isMissing: boolean,
): string | undefined {
  if (part === "inClear")
    return "This column holds a credential of the request in clear, and the old system stored none so.";
  const what =
    part === "rows" ? "change of a row" : part === "calls" || part === "startup" ? "call" : undefined;
  if (!what || at === undefined || inner !== undefined || isAdded === isMissing) return undefined;
  return `This ${what} is ${isAdded ? "new" : "missing"}.`;
}

export function noteOnLengths([had, has]: [number, number]): string {
  return `It had ${count(had, "element")}, and has ${has}.`;
}

export function noteInDocument(location: Location): string | undefined {
  return location.at(-1) === POSITION ? "It has moved among its siblings." : undefined;
}

export function noteWithFix({ note, fix }: AnswerDifference): string | undefined {
  return fix === undefined ? note : `${note} ${fix}`;
}

function withArticle(type: string): string {
  return type === "null" ? type : `${/^[ao]/.test(type) ? "an" : "a"} ${type}`;
}
