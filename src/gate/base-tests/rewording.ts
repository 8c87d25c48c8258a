// Tells whether an assertion lives on in other words.

import type { Assertion } from "../../source/tests/assertions.js";
import { likeness, sharedPart, squeezed, wordsIn } from "./words.js";

const EXISTENCE_OR_TYPE =
  /toBe(Defined|Truthy|TypeOf)|not\.to(Throw|BeNull|BeUndefined)|not_?throw|not(null|nil|none)|!==?(null|undefined|none)|isinstance|instanceof|typeof|callable|hasattr|\.exist|\.any(thing)?\(/i;
const BOUND = /greater|less(than|\()|above|below|\s[<>]=?\s/i;
const TRUTH = /^(assert(\.ok)?[ (](?!not\b)|(\w+\.)?(assert_?)?(is)?true\()/i;
const COMPARISON = /[=<>]|\s(in|is)\s/;
const ALWAYS_TRUE = /(\|\||\sor)\s*true\b/i;
const CONSTANT = /\b(true|false)\b/i;
const VARIABLE = /(?<![\w."'`])[a-z_]\w*(?![\w("'`])/gi;
const MOSTLY_KEPT = 0.75;

/** Each is compared with many others. */
const wordsByAssertion = new WeakMap<Assertion, Set<string>>();

export function assertionKey({ condition }: Assertion): string {
  return squeezed(condition);
}

/** What is new where assertions were removed. */
export interface Additions {
  /** In the same test or helper. */
  gained: Assertion[];
  /** The words of its new lines. */
  written: Set<string>;
  /** In any file. */
  appeared: Assertion[];
}

export function withoutReworded(removed: Assertion[], { gained, written, appeared }: Additions): Assertion[] {
  // Several may have become one, or the rows of a table.
  const isMerged = (lost: Assertion): boolean =>
    (isWeak(lost) ? gained.length > 0 : gained.some((each) => !isWeak(each))) &&
    sharedPart(wordsOf(lost), written) >= MOSTLY_KEPT;
  const hasMoved = (lost: Assertion): boolean =>
    wordsOf(lost).size > 2 && appeared.some((each) => keptOf(lost, each) === 1);
  return notRewritten(removed, gained).filter((lost) => !isMerged(lost) && !hasMoved(lost));
}

/** Each new assertion stands in for one lost one, the likest first. */
function notRewritten(lost: Assertion[], gained: Assertion[]): Assertion[] {
  const pairs = lost
    .flatMap((from) => gained.map((to) => ({ from, to, alike: likeness(wordsOf(from), wordsOf(to)) })))
    .sort((a, b) => b.alike - a.alike);
  const paired = new Set<Assertion>();
  for (const { from, to } of pairs)
    if (!paired.has(from) && !paired.has(to) && mayStandFor(from, to)) paired.add(from).add(to);
  return lost.filter((assertion) => !paired.has(assertion));
}

function mayStandFor(lost: Assertion, gained: Assertion): boolean {
  const kept = keptOf(lost, gained);
  if (isRenamed(lost, gained)) return true;
  return kept === 1 || (kept > 0 && (isWeak(lost) || !isWeak(gained)));
}

/** It compares variables, and differs only in their names. */
function isRenamed(lost: Assertion, gained: Assertion): boolean {
  const shapeOf = (assertion: Assertion): string =>
    squeezed(assertion.condition.replace(VARIABLE, (word) => (wordsOf(assertion).has(word) ? "_" : word)));
  return shapeOf(lost) === shapeOf(gained) && isWeak(lost) === isWeak(gained);
}

/** The share of its words, from 0 to 1. */
function keptOf(lost: Assertion, gained: Assertion): number {
  if (ALWAYS_TRUE.test(gained.condition)) return 0;
  return wordsOf(lost).size === 0 ? 1 : sharedPart(wordsOf(lost), wordsOf(gained));
}

/** It asks for existence, type, truth or a bound alone, or compares a value with itself, or constants. */
function isWeak(assertion: Assertion): boolean {
  const { text, condition } = assertion;
  const words = [...wordsOf(assertion)];
  const all = condition.split(/[^\p{L}\p{N}_$]+/u);
  const isPaired = (word: string): boolean => all.filter((each) => each === word).length % 2 === 0;
  const isNumber = (word: string): boolean => !Number.isNaN(Number(word));
  return (
    EXISTENCE_OR_TYPE.test(squeezed(text)) ||
    BOUND.test(condition) ||
    ALWAYS_TRUE.test(condition) ||
    (TRUTH.test(text) && !COMPARISON.test(condition)) ||
    (words.length === 0 ? CONSTANT.test(condition) : words.every(isPaired) || words.every(isNumber))
  );
}

function wordsOf(assertion: Assertion): Set<string> {
  if (!wordsByAssertion.has(assertion)) wordsByAssertion.set(assertion, wordsIn(assertion.condition));
  return wordsByAssertion.get(assertion) as Set<string>;
}
