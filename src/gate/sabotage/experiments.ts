// Makes the runs that the rules of sabotage ask for, each in a copy of the project.

import { extname } from "node:path";
import type { Experiments, ForeignCode } from "../../core/guard/experiments.js";
import { refusalsAmong } from "../../core/guard/sabotage.js";
import { weakerCheckOf } from "../../core/guard/weaker-checks.js";
import { overlaid, pathsOf, type Tree, textsOf } from "../../guard/trees/tree.js";
import { saboteurFor } from "../../source/sabotage/saboteurs.js";
import type { TextOf } from "../../support/imports.js";
import { unique } from "../../support/lists.js";
import { isWithin, under } from "../../support/paths.js";
import { withOldTests } from "../base-tests/inline-tests.js";
import type { GuardedRun } from "../guarded-verdict.js";
import { changeIn } from "./change.js";
import { JudgedCode, namedIn } from "./code.js";
import {
  type ChangedTree,
  type DoubtedCriterion,
  type DoubtedTest,
  testEvidenceOf,
  testKeyOf,
} from "./doubted-tests.js";
import { duplicateFinder } from "./duplicate-tests.js";
import { SabotageRuns } from "./runs.js";
import { SabotageSearch } from "./search.js";
import { noteOnRuns, noteOnWeaker, type SabotageResult, unprovenBy } from "./wording.js";

/** Not a method or a callback, which are often empty on purpose. */
const OWN_NAME = /^(?!_*(no_?op|default|lambda|func)$)\w+$/i;
/** Nearly every project has some, so a test could choose them to escape sabotage. */
const INCIDENTAL = /\.(sh|sql)$/;

const FOR_A_BROWSER = /\.([cm]?[jt]sx?|html)$/;

const isRust = (path: string): boolean => path.endsWith(".rs");

export async function runExperiments(
  criteria: DoubtedCriterion[],
  { context, checks }: GuardedRun,
  { base, now, changes }: ChangedTree & { base?: Tree },
  isLoop: boolean,
): Promise<SabotageResult> {
  const { prefix } = context.guard.base;
  const tests = testEvidenceOf(checks);
  const doubted = criteria.flatMap((criterion) => criterion.tests);
  const doubtedKeys = new Set(doubted.map(testKeyOf));
  const reported = [
    ...tests.flatMap(({ file }) => (file ? under(prefix, file) : [])),
    ...doubted.flatMap(({ paths }) => paths),
  ];
  const code = new JudgedCode(context.guard, now, new Set(reported), new Set(pathsOf(changes)));
  const change = base && changeIn(code, base, changes);
  const runs = new SabotageRuns(context, code);
  const search = new SabotageSearch(runs, code);

  const drivesBrowser = ({ check, text }: DoubtedTest): boolean => {
    const config = context.guard.project.config.checks[check];
    return config?.kind === "tests" && /\bplaywright\b/.test(config.run) && /\b(page|browser)\b/.test(text);
  };
  /** No sabotage reaches a browser. Its code is that of which no function has run in Node. */
  const inBrowser = (paths: string[]): string[] => {
    const inNode = new Set(code.units.flatMap(({ id, path }) => (runs.ran.has(id) ? path : [])));
    return paths.filter(
      (path) =>
        FOR_A_BROWSER.test(path) && isWithin(prefix, path) && code.isJudged(path) && !inNode.has(path),
    );
  };

  const experiments: Experiments<DoubtedTest> = {
    units: code.units,
    change,
    isLoop,
    hasOtherNewTests: tests.some(
      (test) => (test.before?.edit ?? "body") === "body" && !doubtedKeys.has(testKeyOf(test)),
    ),
    openStubs: code.units.filter(({ kinds, name }) => kinds.length === 0 && OWN_NAME.test(name)),
    isDuplicate: duplicateFinder(base ?? now, (path) => code.isTest(path)),
    mentions: (test, units) => !drivesBrowser(test) && namedIn(test.text, units).length > 0,
    search: (some, units) => search.among(some, units),
    notRun: (units) => units.filter(({ id }) => !runs.ran.has(id)),
    async notRunBySuite(units) {
      const ran = await runs.ranBySuite(unique(tests.map(({ check }) => check)));
      return units.filter(({ id }) => !ran.has(id));
    },
    async passingInCopy(some) {
      const { passed } = await runs.control(some);
      return some.filter((test) => passed.has(testKeyOf(test)));
    },
    atBase(some) {
      // Wherever a test was declared, that file comes along: the judged code may declare tests of its own.
      const homes = new Set(some.flatMap(({ paths }) => paths));
      const taken = pathsOf(changes).filter(
        (path) => (homes.has(path) && !isRust(path)) || !code.isJudged(path),
      );
      const tree = overlaid(base ?? now, now, taken);
      const rust = changes.filter(
        ({ path, change }) => isRust(path) && change === "changed" && !taken.includes(path),
      );
      return runs.unsabotaged(some, tree, withInlineTests(code, pathsOf(rust), textsOf(tree)));
    },
    withEmptied: (paths, some) =>
      runs.unsabotaged(
        some,
        now,
        withInlineTests(code, paths, () => ""),
      ),
    foreignCode(some) {
      const foreign = foreignCodeFor(some, code, base ?? now, change?.foreign ?? []);
      if (!some.every(drivesBrowser)) return foreign;
      return {
        ...foreign,
        all: [...foreign.all, ...inBrowser([...now.entries.keys()])],
        edited: [...foreign.edited, ...inBrowser(pathsOf(changes).filter((path) => now.entries.has(path)))],
      };
    },
  };

  const result: SabotageResult = { unproven: new Map(), noticed: new Set(), notes: [] };
  try {
    const refusals = await refusalsAmong(criteria, experiments);
    for (const criterion of criteria) {
      const refusal = refusals.get(criterion.id);
      if (!refusal) {
        result.noticed.add(criterion.id);
        continue;
      }
      const weaker = await weakerCheckOf(criterion, refusal, experiments);
      if (weaker?.isPassed) result.notes.push(noteOnWeaker(criterion, weaker));
      else
        result.unproven.set(
          criterion.id,
          unprovenBy(refusal, weaker, criterion, change?.changed ?? [], prefix),
        );
    }
    if (code.units.length > 0) result.notes.unshift(noteOnRuns(criteria.length, refusals.size, runs.count));
    return result;
  } finally {
    runs.close();
  }
}

/** The new text of each file. Rust's tests stand in the file of their code, and would be missed for that alone. */
function withInlineTests(code: JudgedCode, paths: string[], textOf: TextOf): Map<string, string> {
  const withTests = (path: string, text = ""): string =>
    isRust(path) ? withOldTests(path, code.textOf(path) ?? "", text) : text;
  return new Map(paths.map((path) => [path, withTests(path, textOf(path))]));
}

/** For a test in a language that can be sabotaged, only a kind of file counts that the base had already. */
function foreignCodeFor(tests: DoubtedTest[], code: JudgedCode, base: Tree, edited: string[]): ForeignCode {
  const areTestsForeign = !tests.some(({ paths }) =>
    paths.length > 0 ? paths.some(saboteurFor) : code.units.length > 0,
  );
  const extensions = new Set([...base.entries.keys()].filter((path) => code.isJudged(path)).map(extname));
  const counts = (path: string): boolean =>
    areTestsForeign || (extensions.has(extname(path)) && (code.units.length === 0 || !INCIDENTAL.test(path)));
  return { all: code.foreign.filter(counts), edited: edited.filter(counts), areTestsForeign };
}
