// Finds the declaration that a reported case came from, and so whether it is expected to fail.

import { ANY, isComputed, matchesPieces } from "../../../source/computed-names.js";
import type { DeclaredTest, FailureMark } from "../../../source/expected-failures.js";
import { fullNameOf, isFromJestJunit, spaced } from "../reports/names.js";
import type { TestCase } from "../reports/report.js";

/** Where several fit equally well and differ, the case may be either. */
export function failureMarkOf(test: TestCase, declared: DeclaredTest[]): FailureMark {
  const names = fullNameOf(test);
  const whole = spaced(names);
  // A helper may declare a test inside any suite.
  const titles = names.map((_, index) => spaced(names.slice(index)));
  const hasTitle = ({ title, suites }: DeclaredTest): boolean =>
    isFromJestJunit(test)
      ? !isComputed([title]) && matchesPieces(whole, piecesOf([...suites, title].join(" ")))
      : titles.some((each) => matchesPieces(each, piecesOf(title)));
  if (!declared.some((each) => each.mark && hasTitle(each))) return undefined;
  const { line = 0 } = test;
  const criteria: ((each: DeclaredTest) => number)[] = [
    ({ lines: [first, last] }) => Number(first <= line && line <= last),
    ({ title }) => piecesOf(title).join("").length,
    ({ suites }) =>
      suites.reduce((sum, suite) => sum + (matchesPieces(whole, ["", ...piecesOf(suite), ""]) ? 1 : -1), 0),
  ];
  const best = criteria.reduce((left, score) => {
    const highest = Math.max(...left.map(score));
    return left.filter((each) => score(each) === highest);
  }, declared.filter(hasTitle));
  return best.every(({ mark }) => mark === best[0]?.mark) ? best[0]?.mark : "maybe";
}

function piecesOf(title: string): string[] {
  return spaced([title]).split(ANY);
}
