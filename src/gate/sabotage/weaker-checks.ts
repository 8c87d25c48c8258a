// The weaker checks, for code in a language that Lackmus cannot sabotage.

import { extname } from "node:path";
import type { Tree } from "../../guard/trees/tree.js";
import { languageOf } from "../../source/languages.js";
import { unique } from "../../support/lists.js";
import type { CodeChange } from "./change.js";
import { type JudgedCode, namedIn } from "./code.js";
import type { DoubtedCriterion, DoubtedTest } from "./doubted-tests.js";
import type { Ruling, TestEnding } from "./policy.js";

/** Nearly every project has some, so a test could choose them to escape sabotage. */
const INCIDENTAL = /\.(sh|sql)$/;

export interface Setting {
  code: JudgedCode;
  base?: Tree;
  change?: CodeChange;
  refusesOldTests: boolean;
  passesInCopy(tests: DoubtedTest[]): Promise<DoubtedTest[]>;
  atBase(tests: DoubtedTest[]): Promise<(test: DoubtedTest) => TestEnding>;
  withEmptied(paths: string[], tests: DoubtedTest[]): Promise<(test: DoubtedTest) => TestEnding>;
}

export interface WeakerCheck {
  /** Where the tests must fail: on the base's code, or with the code's files emptied. */
  check: "base" | "emptied";
  isPassed: boolean;
  /** Of the code's files. */
  endings: string[];
  /** Sabotage had nothing to say about these tests. */
  isAll: boolean;
}

/** Nothing if none applies. */
export async function weakerCheckOf(
  doubt: DoubtedCriterion,
  ruling: Ruling,
  setting: Setting,
): Promise<WeakerCheck | undefined> {
  const { code, base, change, refusesOldTests } = setting;
  if (ruling.is === "proven" || (ruling.is === "unnoticed" && ruling.finding.fault)) return undefined;
  // Where sabotage could be made, it has the last word.
  const changed = change?.changed ?? [];
  const ran = ruling.is === "unnoticed" ? ruling.finding.ran : [];
  if (doubt.tests.some(({ text }) => namedIn(text, [...changed, ...ran]).length > 0)) return undefined;
  if (ran.some((unit) => changed.includes(unit))) return undefined;

  const isReadable = doubt.tests.some(({ paths }) =>
    paths.length > 0
      ? paths.some((path) => languageOf(path) && languageOf(path) !== "fsharp")
      : code.units.length > 0,
  );
  const oldEndings = new Set(
    [...(base ?? code.tree).entries.keys()].filter((path) => code.isJudged(path)).map(extname),
  );
  const counts = (path: string): boolean =>
    !isReadable || (oldEndings.has(extname(path)) && (code.units.length === 0 || !INCIDENTAL.test(path)));
  const [foreign, edited] = [code.foreign.filter(counts), change?.foreign.filter(counts) ?? []];
  if (foreign.length === 0 || (edited.length === 0 && change?.hasCode && doubt.isNewClaim)) return undefined;

  const endings = unique((edited.length > 0 ? edited : foreign).map(extname));
  let tests = await setting.passesInCopy(doubt.tests);
  const keepFailing = async (measured: Promise<(test: DoubtedTest) => TestEnding>): Promise<boolean> => {
    const standingOf = await measured;
    tests = tests.filter((test) => standingOf(test) !== "passes");
    return tests.length > 0;
  };
  if (tests.length === 0) return undefined;
  if (change && doubt.isNewClaim && (edited.length > 0 || refusesOldTests)) {
    // In a language that it could have been sabotaged in, a test must not just look for the file.
    const isPassed =
      (await keepFailing(setting.atBase(tests))) &&
      (!isReadable || (await keepFailing(setting.withEmptied(edited, tests))));
    return { isPassed, endings, isAll: !isReadable, check: "base" };
  }
  return {
    isPassed: await keepFailing(setting.withEmptied(foreign, tests)),
    endings,
    isAll: !isReadable,
    check: "emptied",
  };
}
