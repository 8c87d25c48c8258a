// For `gate --base`: finds out how the tests end at the base commit, by running them in a copy of it.

import { isGreen } from "../../core/policy/check.js";
import { type CheckResult, openReportsOf, withObjection } from "../../core/results/check.js";
import { belongsToTests } from "../../guard/protected/naming.js";
import { changesBetween, type Entries, overlaid, pathsOf } from "../../guard/trees/tree.js";
import { seenFrom } from "../../support/paths.js";
import { count, quote } from "../../support/text.js";
import type { GuardContext } from "../checkout.js";
import { testsChecksOf } from "../run-checks.js";
import { testsAtBase } from "./base-run.js";
import { resultsIn } from "./results.js";
import type { Baseline } from "./runs.js";

/** With nothing changed, each test is its own predecessor. */
const UNCHANGED: Baseline = {
  applyTo: async (checks) =>
    checks.map((check) => ({
      ...check,
      evidence: check.evidence.map((item) => {
        const { name, outcome, claims, mentions } = item;
        return check.kind === "tests"
          ? { ...item, before: { name, outcome, claims, mentions, edit: "none" } }
          : item;
      }),
    })),
};

/** The base is measured once, and only if the working tree differs from it. */
export function measuredAtBase(): (context: GuardContext, entries: Entries) => Promise<Baseline> {
  let measured: Promise<Baseline> | undefined;
  return (context, entries) => {
    measured ??= measure(context, entries);
    return measured;
  };
}

async function measure(context: GuardContext, entries: Entries): Promise<Baseline> {
  const { base, project, projectAtBase } = context.guard;
  if (changesBetween(base.tree.entries, entries).length === 0) return UNCHANGED;
  if (![project, projectAtBase].some((each) => each && testsChecksOf(each).length > 0)) return UNCHANGED;
  // The parser loads while the tests run.
  const [atBase, { BaseTests }] = await Promise.all([runAtBase(context), import("./base-tests.js")]);
  const reports = atBase.flatMap((check) => {
    const open = openReportsOf(check);
    return open !== undefined && isGreen(check) ? [[check.name, open] as const] : [];
  });
  const tests = new BaseTests(resultsIn(atBase), { reports: new Map(reports), runAgain: runAtBase });
  const hadTests = [...base.tree.entries.keys()].some((path) => belongsToTests(seenFrom(base.prefix, path)));
  const isInDoubt = (now: CheckResult): boolean =>
    hadTests && isGreen(now) && atBase.some((check) => check.name === now.name && passedIn(check) === 0);
  return {
    notes: atBase.map(
      (check) => `${count(passedIn(check), "test")} of ${quote(check.name)} passed at the base.`,
    ),
    async applyTo(checks, current, startedAt) {
      // If the working tree's tests do not pass in a copy either, that of the base has shown nothing.
      const controls = checks.some(isInDoubt)
        ? await testsAtBase(current, overlaid(base.tree, current.guard.workingTree()))
        : [];
      const comparable = checks.map((check) => {
        const control = isInDoubt(check) ? controls.find(({ name }) => name === check.name) : undefined;
        return control && passedIn(control) === 0 ? cannotBeCompared(check, control) : check;
      });
      return tests.applyTo(comparable, current, startedAt);
    },
  };
}

/** By the base's own config, so that an approved one hides no test. But the approved change may be what mends it. */
async function runAtBase(context: GuardContext): Promise<CheckResult[]> {
  const { guard } = context;
  const { base, projectAtBase: project, approved } = guard;
  const own = project ? await testsAtBase(context, base.tree, { project }) : [];
  if (approved.length === 0 || own.some((check) => passedIn(check) > 0)) return own;
  return testsAtBase(context, overlaid(base.tree, guard.workingTree(), pathsOf(approved)));
}

function passedIn({ evidence }: CheckResult): number {
  return evidence.filter(({ outcome }) => outcome === "passed").length;
}

function cannotBeCompared(check: CheckResult, { summary, output }: CheckResult): CheckResult {
  const problem = {
    message: `These tests pass here, but not in a copy of the project (${summary}), so nothing shows which of them passed at the base.`,
    fix: "A copy has no ignored folders. Make what the tests need in a command check before them.",
  };
  return { ...withObjection(check, "base-unusable"), problems: [problem], output };
}
