// How single tests ended in one run, and which tests of two runs go by the same name.

import { hasRun } from "../../core/guard/base-tests.js";
import type { CheckResult } from "../../core/results/check.js";
import type { Evidence } from "../../core/results/evidence.js";
import { groupBy } from "../../support/lists.js";

/** Plain data, which a loop stores. */
export interface TestResult
  extends Pick<Evidence, "name" | "outcome">,
    Partial<Pick<Evidence, "file" | "reported" | "message" | "claims" | "mentions">> {
  check: string;
}

type PairingKey = (result: TestResult) => unknown[];

/** The strictest first, since tests in several files, classes or checks may share a name. */
export const IN_PLACE: PairingKey[] = [
  ({ check, file, reported, name }) => [check, file, reported?.suites, name],
  ({ file, reported, name }) => [file, reported?.className, name],
];

/** Rust names a doctest after its line. */
export const ANYWHERE: PairingKey[] = [({ name }) => [name.replace(/\(line \d+\)/, "")]];

export function resultsIn(checks: CheckResult[]): TestResult[] {
  return checks
    .filter(({ kind }) => kind === "tests")
    .flatMap(({ name, evidence }) => evidence.map((item) => resultOf(name, item)));
}

export function resultOf(check: string, item: Evidence): TestResult {
  const { name, outcome, file, message, claims, mentions } = item;
  const result = { check, name, outcome, file, message, claims, mentions };
  if (!item.reported) return result;
  const { suites, className, method, files } = item.reported;
  return { ...result, reported: { name: item.reported.name, suites, className, method, files } };
}

/** Pairs tests of an earlier run with those of a later one, each once. */
export class TestPairing {
  readonly pairs = new Map<TestResult, TestResult>();
  readonly #earlier: Set<TestResult>;
  readonly #later: Set<TestResult>;

  constructor(earlier: TestResult[], later: TestResult[]) {
    [this.#earlier, this.#later] = [new Set(earlier), new Set(later)];
  }

  get earlierLeft(): TestResult[] {
    return [...this.#earlier];
  }

  get laterLeft(): TestResult[] {
    return [...this.#later];
  }

  by(keys: PairingKey[]): this {
    for (const key of keys) {
      const assertionKey = (result: TestResult): string => JSON.stringify(key(result));
      const later = groupBy(this.#later, assertionKey);
      for (const [shared, earlier] of groupBy(this.#earlier, assertionKey))
        this.join(earlier, later.get(shared) ?? []);
    }
    return this;
  }

  /** As many as are left on both sides. Those that ran go first, so that a skipped namesake takes no place. */
  join(earlier: TestResult[], later: TestResult[]): void {
    const ranFirst = (results: TestResult[], left: Set<TestResult>): TestResult[] =>
      results.filter((each) => left.has(each)).sort((a, b) => Number(hasRun(b)) - Number(hasRun(a)));
    const partners = ranFirst(later, this.#later);
    for (const [index, result] of ranFirst(earlier, this.#earlier).entries()) {
      const partner = partners[index];
      if (!partner) return;
      this.pairs.set(result, partner);
      this.#earlier.delete(result);
      this.#later.delete(partner);
    }
  }
}
