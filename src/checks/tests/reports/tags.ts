// Turns a report's properties and tags into the markers that a test's name would hold.

import { type Markers, markersIn } from "../../../core/judge/markers.js";
import { ownCopy, type TestCase } from "./report.js";

/** Properties whose values are tags. */
const HOLDS_TAGS = /^(tags?|labels?|markers?|(test)?categor(y|ies)|req|requirements?|covers)$/i;
const GO_SUBTEST = /^(Test|Fuzz)[^\s/]*\/\S*$/;
const CLAIM = /^\s*@?spot\s*[:=](.*)$/is;

export function markersOfTag(tag: string): string[] {
  if (tag.includes("[")) return [ownCopy(tag)];
  const claimed = CLAIM.exec(tag)?.[1];
  if (claimed !== undefined) return [ownCopy(`[spot: ${claimed}]`)];
  return (tag.match(/[^\s,@]+/g) ?? []).map((word) => ownCopy(`[${word.replace(/^spot=/i, "spot:")}]`));
}

export function markersOfProperty(name: string, value: string): string[] {
  // Python writes a list as ['A', 'B'].
  const plain = /^\s*[[(]\s*['"]/.test(value) ? value.replace(/[[\]()'"]/g, "") : value;
  if (/^\s*spot\s*$/i.test(name)) return [ownCopy(`[spot: ${plain.replace(/\[\s*spot\s*:|[[\]]/gi, " ")}]`)];
  if (HOLDS_TAGS.test(name)) return markersOfTag(plain);
  return value.includes("[") || CLAIM.test(value) ? markersOfTag(value) : [];
}

/** In place, so not for a list that is shared already. */
export function addTags(owner: Pick<TestCase, "tags">, tags: string[]): void {
  for (const tag of tags) {
    owner.tags ??= [];
    owner.tags.push(tag);
  }
}

export function markersOfCase({ name, suites, tags = [] }: TestCase): Markers {
  return markersIn([withSpaces(name), ...suites, ...tags]);
}

/** Go writes each space in a subtest's name as an underscore, which an id may hold too. */
function withSpaces(name: string): string {
  if (!GO_SUBTEST.test(name)) return name;
  return name.replace(/\[spot:[^[\]]*\]/gi, (marker) => marker.replace(/(?<=[:,])_/g, " "));
}
