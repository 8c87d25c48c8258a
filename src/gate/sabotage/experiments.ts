// Gives the policy its experiments, and words what it has ruled.

import { under } from "../../support/paths.js";
import { count } from "../../support/text.js";
import type { GuardedRun } from "../guarded-run.js";
import { changeIn } from "./change.js";
import { JudgedCode } from "./code.js";
import { type DoubtedCriterion, type DoubtedTest, type Trees, testKeyOf } from "./doubted-tests.js";
import { copyFinder } from "./duplicate-tests.js";
import { PlainRuns } from "./plain-runs.js";
import { type Experiments, Policy } from "./policy.js";
import { SabotageRuns } from "./runs.js";
import type { SabotageOptions, SabotageResult } from "./sabotage.js";
import { SabotageSearch } from "./search.js";
import { type Setting, weakerCheckOf } from "./weaker-checks.js";
import { noteOnWeaker, unprovenBy, unprovenByWeaker } from "./wording.js";

export async function putToProof(
  doubts: DoubtedCriterion[],
  { context, checks }: GuardedRun,
  { now, changes }: Trees,
  { base, refusesOldTests = false }: SabotageOptions,
): Promise<SabotageResult> {
  const { prefix } = context.guard.base;
  const tests = checks.flatMap(({ name, kind, evidence }) =>
    kind === "tests" ? evidence.map((item) => ({ ...item, check: name })) : [],
  );
  const doubted = doubts.flatMap((doubt) => doubt.tests);
  const reported = [
    ...tests.flatMap(({ file }) => (file ? under(prefix, file) : [])),
    ...doubted.flatMap(({ paths }) => paths),
  ];
  const code = new JudgedCode(
    context.guard,
    now,
    new Set(reported),
    new Set(changes.map(({ path }) => path)),
  );
  const change = base && changeIn(code, base, changes);
  const runs = new SabotageRuns(context, code);
  const [search, plain] = [new SabotageSearch(runs, code), new PlainRuns(context, code, runs)];

  const ofEachCheck = [...new Map(tests.map((test) => [test.check, test])).values()];
  const experiments: Experiments = {
    search: (some, units) => search.among(some, units),
    atBase: (some) => plain.atBase(base ?? now, changes, some),
    notRun: (units) => units.filter(({ id }) => !runs.ran.has(id)),
    async notRunBySuite(units) {
      const ran = await runs.ranBySuite(
        ofEachCheck.map((test) => ({ ...test, declared: [], paths: [], text: "", wasMarked: false })),
      );
      return units.filter(({ id }) => !ran.has(id));
    },
  };
  const setting: Setting = {
    ...{ code, base, change, refusesOldTests, atBase: experiments.atBase },
    withEmptied: (paths, some) => plain.withEmptied(paths, some),
    async passesInCopy(some): Promise<DoubtedTest[]> {
      const { passed } = await runs.control(some);
      return some.filter((test) => passed.has(testKeyOf(test)));
    },
  };
  const keys = new Set(doubted.map(testKeyOf));
  const policy = new Policy(
    {
      ...{ units: code.units, change, refusesOldTests },
      isCopy: base ? copyFinder(base, (path) => code.isTest(path)) : () => false,
      hasOtherNewTests: tests.some(
        (test) => (test.before?.edit ?? "body") === "body" && !keys.has(testKeyOf(test)),
      ),
    },
    experiments,
  );

  const proof: SabotageResult = { unproven: new Map(), notes: [] };
  try {
    const rulings = await policy.rule(doubts);
    for (const doubt of doubts) {
      const ruling = rulings.get(doubt.id);
      if (!ruling) throw new Error(`No ruling on ${doubt.id}`);
      if (ruling.is === "proven") continue;
      const weaker = await weakerCheckOf(doubt, ruling, setting);
      const unproven = unprovenBy(ruling, doubt, change?.changed ?? [], prefix);
      if (weaker?.isPassed) proof.notes.push(noteOnWeaker(doubt, weaker));
      else
        proof.unproven.set(
          doubt.id,
          weaker?.isAll ? { ...unproven, ...unprovenByWeaker(doubt, weaker) } : unproven,
        );
    }
    const proven = [...rulings.values()].filter(({ is }) => is === "proven").length;
    const among = count(doubts.length, "doubted criterion", "doubted criteria");
    if (code.units.length > 0)
      proof.notes.unshift(`Sabotage was noticed for ${proven} of ${among}, in ${count(runs.count, "run")}.`);
    return proof;
  } finally {
    runs.close();
  }
}
