// Pairs the tests that have lost their names with the new ones that their text shows them to have become.

import { CODE_FILE } from "../../guard/protected/naming.js";
import { groupBy } from "../../support/lists.js";
import { ANYWHERE, type TestPairing, type TestResult } from "./results.js";
import { assertionKey } from "./rewording.js";
import type { TestText, TreeSources } from "./sources.js";
import { likeness, sharedPart, squeezed, wordsIn } from "./words.js";

/** How strongly two texts are shown to be one test. Likeness lies between 0 and 1. */
const SAME_TABLE = 4;
const SAME_BODY = 3;
const SAME_TITLE = 2;
const ALIKE = 0.6;
/** Enough where the titles are alike too. */
const SOMEWHAT_ALIKE = 0.35;
const MOSTLY_KEPT = 0.75;

interface SameSource {
  written: TestText;
  results: TestResult[];
  words: Set<string>;
}

interface Clues {
  /** False for a test whose name only the code can have changed. */
  mayBeRenamed(result: TestResult): boolean;
  /** Its old version does not pass on the new code, so a person will compare it with its successor. */
  isReviewed(result: TestResult): boolean;
}

export function pairRenamed(
  pairing: TestPairing,
  [base, now]: [TreeSources, TreeSources],
  { mayBeRenamed, isReviewed }: Clues,
): void {
  const earlier = pairing.earlierLeft.filter(mayBeRenamed);
  const later = earlier.length > 0 ? pairing.laterLeft : [];
  now.locate(later);
  const [olds, news] = [groupsOf(earlier, base), groupsOf(later, now)];
  const tables = new Map([...pairing.pairs].map(([a, b]) => [base.originsOf(a)[0], now.originsOf(b)[0]]));
  const isStillNamed = nameFinder(now);
  const candidates = olds
    .flatMap((from) => {
      const continues = continuationTest(from, base, isStillNamed);
      const mayFollow = from.results.some(isReviewed)
        ? (to: SameSource): boolean => continues(to) || resembles(from, to)
        : continues;
      return news.map((to) => {
        const strength =
          tables.get(from.written) === to.written ? SAME_TABLE : strengthOf(from, to, mayFollow);
        return { from, to, strength, isInPlace: from.written.path === to.written.path };
      });
    })
    .filter(({ strength }) => strength > 0)
    .sort((a, b) => b.strength - a.strength || Number(b.isInPlace) - Number(a.isInPlace));
  const join = (some: typeof candidates): void => {
    for (const { from, to } of some) pairing.join(from.results, to.results);
  };
  join(candidates.filter(({ strength }) => strength >= SAME_BODY));
  pairing.by(ANYWHERE);
  join(candidates);

  // Names that are computed, as from the files in a folder, stand nowhere. They can only be counted.
  const computed = (results: TestResult[], version: TreeSources): Map<string | undefined, TestResult[]> =>
    groupBy(
      results.filter((result) => version.originsOf(result).length === 0),
      ({ file }) => file,
    );
  const added = computed(later, now);
  for (const [file, results] of computed(earlier, base))
    if (file) pairing.join(results, added.get(file) ?? []);
}

/** A test with several possible origins is in the group of each. */
function groupsOf(results: TestResult[], version: TreeSources): SameSource[] {
  const origins = results.flatMap((result) =>
    version.originsOf(result).map((written) => ({ result, written })),
  );
  return [...groupBy(origins, ({ written }) => written)].map(([written, own]) => ({
    written,
    results: own.map(({ result }) => result),
    words: codeWordsOf(written, version),
  }));
}

/** Without those of its title and its comments. */
function codeWordsOf(written: TestText, version: TreeSources): Set<string> {
  const code = wordsIn(version.codeAt(written));
  return new Set([...wordsIn(written.rest)].filter((word) => code.has(word)));
}

function strengthOf(from: SameSource, to: SameSource, mayFollow: (to: SameSource) => boolean): number {
  const [old, now] = [from.written, to.written];
  const alike = likeness(from.words, to.words);
  const bodyOf = ({ declaration, rest }: TestText): string => declaration?.fingerprint ?? squeezed(rest);
  if (bodyOf(old) === bodyOf(now)) return SAME_BODY + alike / 2;
  if (now.declaration?.isEmpty) return 0;
  if (old.title === now.title && /\w/.test(old.title) && (old.path === now.path || alike > 0))
    return SAME_TITLE + alike / 2;
  return mayFollow(to) ? alike : 0;
}

/**
 * Tests of one file share their set-up, so likeness alone would take a new test for a deleted neighbour.
 * A successor has to keep what sets the old test apart: its title, its rarer words, or an assertion of its own.
 */
function continuationTest(
  from: SameSource,
  base: TreeSources,
  isStillNamed: (name: string) => boolean,
): (to: SameSource) => boolean {
  const { path, declaration } = from.written;
  const text = base.textOf(path);
  const tests = base.declarationsIn(path).filter(({ kind }) => kind === "test");
  const neighbours = tests
    .filter(({ start, end }) => !declaration || end <= declaration.start || start >= declaration.end)
    .map(({ start, end }) => wordsIn(text.slice(start, end)));
  // A function that the project no longer names has been renamed too.
  const words = [...from.words].filter(
    (word) => !from.written.rest.includes(`${word}(`) || isStillNamed(word),
  );
  const weights = words.map(
    (word) => [word, 1 / (1 + neighbours.filter((each) => each.has(word)).length)] as const,
  );
  const weightIn = (kept: Set<string>): number =>
    weights.reduce((sum, [word, weight]) => sum + (kept.has(word) ? weight : 0), 0);
  const own = (declaration?.assertions ?? [])
    .filter(({ condition }) => wordsIn(condition).size > 1 && text.split(condition).length === 2)
    .map(assertionKey);
  const title = titleWordsOf(from.written);
  return (to) =>
    (likeness(from.words, to.words) >= SOMEWHAT_ALIKE &&
      sharedPart(title, titleWordsOf(to.written)) >= MOSTLY_KEPT) ||
    // It has grown, or has become a row of a table.
    (words.length > 1 && weightIn(withNames(to)) >= MOSTLY_KEPT * weightIn(from.words)) ||
    // As when a test is split.
    (to.written.declaration?.assertions ?? []).some((assertion) => own.includes(assertionKey(assertion)));
}

function nameFinder(version: TreeSources): (name: string) => boolean {
  const paths = [...version.tree.entries.keys()].filter((path) => CODE_FILE.test(path));
  const known = new Map<string, boolean>();
  return (name) => {
    if (!known.has(name))
      known.set(
        name,
        paths.some((path) => version.textOf(path).includes(name)),
      );
    return known.get(name) === true;
  };
}

function resembles(from: SameSource, to: SameSource): boolean {
  const areTitlesAlike = likeness(titleWordsOf(from.written), titleWordsOf(to.written)) >= 0.5;
  return likeness(from.words, to.words) >= (areTitlesAlike ? SOMEWHAT_ALIKE : ALIKE);
}

function titleWordsOf({ title }: TestText): Set<string> {
  return wordsIn(title.replace(/_|(?<=\p{Ll})(?=\p{Lu})/gu, " ").toLowerCase());
}

/** A row's values may stand outside the declaration, and show in its name. */
function withNames({ words, results }: SameSource): Set<string> {
  return results.length > 1
    ? new Set([...words, ...wordsIn(results.map(({ name }) => name).join(" "))])
    : words;
}
