// Which differences are told as one.

import { createHash } from "node:crypto";
import { stringifyExact } from "../../support/exact-json.js";
import type { AnswerDifference } from "../comparison/difference.js";
import { isDocumentKey, isMarkupKey } from "../rules/document-keys.js";
import { pathText } from "../rules/paths.js";
import type { Played } from "./played.js";

/** So many changes at one path get a group each. The rest share one, or a table's cells would crowd out all else. */
const MAX_CHANGES = 20;
const MAX_PATHS = 10_000;
const WORD_EDGE = /\b/;

/** The differences that share the group of the rest. */
const SURPLUS = new WeakSet<AnswerDifference>();

/**
 * In JSON a field of a route is one thing, whatever its values. Pages share their templates across routes, and one path
 * may stand for unlike elements or lines, so there it is the change that counts.
 */
export function groupKeyOf({ context }: Pick<Played, "context">, difference: AnswerDifference): string {
  const path = pathText(difference.location);
  if (!isByChange(difference)) return `${context.route}\n${path}`;
  return `${SURPLUS.has(difference) ? "" : changeIn(difference)}\n${path}`;
}

export function isSurplus(difference: AnswerDifference): boolean {
  return SURPLUS.has(difference);
}

function isByChange({ location }: AnswerDifference): boolean {
  return isDocumentKey(location.at(-1)) || location.some(isMarkupKey);
}

/** Without the words that both have at their start and their end, such as the title of each page. */
function changeIn({ expected, actual }: AnswerDifference): string {
  const [old = [], now = []] = [expected, actual].map((value) =>
    value === undefined ? [] : stringifyExact(value).split(WORD_EDGE),
  );
  while (old.length > 0 && old.at(-1) === now.at(-1)) for (const words of [old, now]) words.pop();
  const parting = old.findIndex((word, at) => word !== now[at]);
  const changed = [old, now].map((words) => words.slice(parting < 0 ? old.length : parting).join(""));
  return createHash("sha256").update(JSON.stringify(changed)).digest("base64");
}

/** The changes of one replay, by path. */
export class Changes {
  readonly #byPath = new Map<string, Set<string>>();

  /** Before a difference's group is asked for. */
  admit(difference: AnswerDifference): void {
    if (!isByChange(difference)) return;
    const [path, change] = [pathText(difference.location), changeIn(difference)];
    const changes = this.#byPath.get(path) ?? new Set();
    if (this.#byPath.size < MAX_PATHS) this.#byPath.set(path, changes);
    if (changes.size < MAX_CHANGES) changes.add(change);
    if (!changes.has(change)) SURPLUS.add(difference);
  }
}
