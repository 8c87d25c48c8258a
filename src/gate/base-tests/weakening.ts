// Tells whether a test or a helper has given up an assertion. No run shows that while the code is right.

import { belongsToTests, isNamedAsTest } from "../../guard/protected/naming.js";
import { languageOf } from "../../source/languages.js";
import type { Assertion, Helpers } from "../../source/tests/assertions.js";
import { startsWithin, type TextRange } from "../../source/tests/tokens.js";
import { folderOf } from "../../support/paths.js";
import { assertionKey, withoutReworded } from "./rewording.js";
import type { FileRange, TreeSources } from "./sources.js";
import { squeezed, subtract, wordsIn } from "./words.js";

export class Weakening {
  readonly #base: TreeSources;
  readonly #now: TreeSources;
  readonly #changed: string[];
  #overall: { vanished: Set<string>; appeared: Assertion[] } | undefined;

  /** `changed` are the files of the tests that have changed, to any of which an assertion may have moved. */
  constructor([base, now]: [TreeSources, TreeSources], changed: string[]) {
    [this.#base, this.#now, this.#changed] = [base, now, changed];
  }

  isBetween(before: FileRange, after: FileRange): boolean {
    const [base, now] = [this.#base, this.#now];
    // A subtest answers for its own.
    const inner = base
      .declarationsIn(before.path)
      .filter((each) => each.start > before.start && startsWithin(before, each));
    const isOwn = (assertion: Assertion): boolean => !inner.some((each) => startsWithin(each, assertion));
    const [oldCalls, newCalls] = [callsAt(before, base), callsAt(after, now)];
    const dropped = subtract(oldCalls, newCalls, assertionKey).filter(({ callee }) =>
      this.#asserts(callee, before, base),
    );
    const added = subtract(newCalls, oldCalls, assertionKey).filter(({ callee }) =>
      this.#asserts(callee, after, now),
    );
    const all = [...assertionsAt(before, base), ...dropped];
    const [old, current] = [all.filter(isOwn), [...assertionsAt(after, now), ...added]];

    const removed = subtract(old, current, assertionKey);
    const binding = subtract(old, removed, assertionKey).filter(isBinding);
    if (subtract(binding, current.filter(isBinding), assertionKey).length > 0) return true;
    if (removed.length === 0) return false;

    const { vanished, appeared } = this.#overallChange();
    const [oldCode, newCode] = [base.codeAt(before), now.codeAt(after)];
    const written = wordsIn(subtract(newCode.split("\n"), oldCode.split("\n"), squeezed).join("\n"));
    const known = new Set(all.map(assertionKey));
    const gained = current.filter((assertion) => !known.has(assertionKey(assertion)));
    const lost = withoutReworded(
      removed.filter((assertion) => vanished.has(assertionKey(assertion))),
      { gained, written, appeared },
    );
    const isNewHelper = (word: string): boolean =>
      newCode.includes(`${word}(`) && !oldCode.includes(word) && this.#asserts(word, after, now);
    return lost.length > 0 && ![...written].some(isNewHelper);
  }

  /** The helpers that have kept their name and lost an assertion, by their path at the base. */
  helpers(): { name: string; path: string }[] {
    const [base, now] = [this.#base, this.#now];
    const before = this.#changed.flatMap((path) => {
      const tests = base.declarationsIn(path).filter(({ kind }) => kind === "test");
      const isOutside = (part: TextRange): boolean => !tests.some((test) => startsWithin(test, part));
      // Most files have none, and are spared a second parse.
      return base.testsIn(path)?.assertions.some(isOutside) ? functionsIn(path, base).filter(isOutside) : [];
    });
    const after = before.length > 0 ? this.#changed.flatMap((path) => functionsIn(path, now)) : [];
    return before.filter((old) => {
      const namesakes = after.filter(({ name }) => name === old.name);
      const inPlace = namesakes.filter(({ path }) => path === old.path);
      const successors = inPlace.length > 0 ? inPlace : namesakes;
      return old.asserts && successors[0] && successors.every((each) => this.isBetween(old, each));
    });
  }

  #overallChange(): { vanished: Set<string>; appeared: Assertion[] } {
    if (this.#overall) return this.#overall;
    const [before = [], after = []] = [this.#base, this.#now].map((version) =>
      this.#changed.flatMap((path) => {
        const whole = { path, start: 0, end: Infinity };
        return [...assertionsAt(whole, version), ...callsAt(whole, version)];
      }),
    );
    const vanished = new Set(subtract(before, after, assertionKey).map(assertionKey));
    this.#overall = {
      vanished,
      appeared: subtract(after, before, assertionKey).filter((each) => !("callee" in each)),
    };
    return this.#overall;
  }

  /** Whether another function of this name holds an assertion: in this file, its Go package, or a file of helpers. */
  #asserts(name: string, { path: own, start }: FileRange, version: TreeSources): boolean {
    const isInReach = (path: string): boolean =>
      isNamedAsTest(version.fileOf(path))
        ? path === own || (path.endsWith(".go") && folderOf(path) === folderOf(own))
        : this.#changed.includes(path) || belongsToTests(version.fileOf(path));
    const paths = [...version.tree.entries.keys()].filter((path) => languageOf(path) && isInReach(path));
    version.load(paths);
    return paths
      .filter((path) => version.textOf(path).includes(name))
      .flatMap((path) => functionsIn(path, version))
      .some((each) => each.name === name && each.asserts && (each.path !== own || each.start !== start));
  }
}

function functionsIn(path: string, version: TreeSources): (Helpers["functions"][number] & FileRange)[] {
  return version.helpersIn(path).functions.map((each) => ({ ...each, path }));
}

function assertionsAt(place: FileRange, version: TreeSources): Assertion[] {
  return version.testsIn(place.path)?.assertions.filter((each) => startsWithin(place, each)) ?? [];
}

function callsAt(place: FileRange, version: TreeSources): Helpers["calls"] {
  return version.helpersIn(place.path).calls.filter((each) => startsWithin(place, each));
}

function isBinding({ isOptional }: Assertion): boolean {
  return !isOptional;
}
