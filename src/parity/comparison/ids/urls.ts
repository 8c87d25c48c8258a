// Finds the ids in a URL that is under a mask.

import type { Location } from "../../rules/paths.js";
import { decoded, looksChosen } from "../../rules/routes.js";
import type { Carrier } from "./carry.js";
import { isCursorName, isIdName } from "./kinds.js";
import type { ProposedId } from "./recorded-ids.js";

const URL_LIKE = /^<?(https?:\/\/|\/[A-Za-z][a-z\d_-]*[/?])/;
const SEPARATOR = /(^<?https?:\/\/[^/]*|[/?&#>]|=(?<=[?&][^=&]*=))/;
const WORDS = /^[A-Z]?[a-z]+([-_.][a-z]+)*$/;
/** It mixes letters and digits, and is no date. */
const RANDOM = /^(?!\d{4}-\d\d-\d\d)(?=.*\d)(?=.*[a-z]).{8}/i;

export function isUrl(text: string, location: Location): boolean {
  const isRedirect = location[0] === "headers" && location[1] === "location" && text.includes("/");
  return isRedirect || URL_LIKE.test(text);
}

/**
 * Nothing if the two differ in more than their ids: segments that look chosen, else the last unless it is a word;
 * and parameters that are named as ids or cursors, or look random.
 */
export function idsInUrls(recorded: string, actual: string, carrier: Carrier): ProposedId[] | undefined {
  const [old, now] = [recorded.split(SEPARATOR), actual.split(SEPARATOR)];
  if (old.length !== now.length) return undefined;
  const pairs: ProposedId[] = [];
  const hasChosenSegment = old.some((part, at) => old[at - 1] === "/" && looksChosen(part));
  const endsInId = !hasChosenSegment && !recorded.includes("?");
  const isWord = (part: string): boolean => WORDS.test(part) && !looksChosen(part);
  for (const [at, part] of old.entries()) {
    const [name = "", before, after, other = ""] = [old[at - 2], old[at - 1], old[at + 1], now[at]];
    const isLast = endsInId && after !== "/" && !isWord(part);
    const isSegment = before === "/" && name !== "" && (looksChosen(part) || isLast) && !isWord(other);
    const isValue =
      before === "=" &&
      (isIdName(decoded(name)) ||
        isCursorName(decoded(name).replace(/^page\[/, "")) ||
        (RANDOM.test(part) && RANDOM.test(other)) ||
        carrier.kindsOfParameter(name).some((kind) => carrier.hasMoved(kind)));
    if (at % 2 === 0 && (isSegment || isValue) && part !== "" && other !== "") {
      const kinds = isSegment ? carrier.kindsOfSegmentAfter(name) : carrier.kindsOfParameter(name);
      pairs.push({ recorded: decoded(part), actual: decoded(other), kinds });
    } else if (part !== other) return undefined;
  }
  return pairs;
}
