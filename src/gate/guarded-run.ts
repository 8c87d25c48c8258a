// Runs the checks under guard: with the base's protected files, in the sandbox, and with a search for alarms after each.

import { componentChecks } from "../checks/components/components.js";
import { checksOf, loadGraph } from "../config/project.js";
import { type Alarm, alarmsAmong, isPassInDoubt } from "../core/guard/alarms.js";
import type { Approval, ApprovalItem } from "../core/guard/approvals.js";
import { verdictOf } from "../core/policy/check.js";
import type { CheckResult } from "../core/results/check.js";
import { Approvals } from "../guard/approvals.js";
import type { Guard } from "../guard/guard.js";
import { CODE_FILE } from "../guard/protected/naming.js";
import type { SandboxFactory } from "../guard/sandbox-factory.js";
import { changesBetween, type Entries, only, pathsOf } from "../guard/trees/tree.js";
import { spellingsIn } from "../spec/aliases.js";
import { allCriteria } from "../spec/graph.js";
import { isLackmusError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { shorten } from "../support/text.js";
import type { Baseline } from "./base-tests/runs.js";
import { type Checkout, type GuardContext, inCopy, inPlace, judgedTree } from "./checkout.js";
import { type GateOptions, selectCriteria } from "./gate.js";
import { type GuardedRun, guardCheck, nothingFoundYet } from "./guarded-verdict.js";
import { HOLDOUT, type HoldoutCheck } from "./holdout-check.js";
import { watchJudged } from "./judged-files.js";
import { judgeGraph } from "./judgement/judgement.js";
import { graphOrNone, rewordedSince } from "./reworded.js";
import type { RunChecksOptions } from "./run-checks.js";
import { runSabotage, type SabotageOptions } from "./sabotage/sabotage.js";
import { leftOut, stopped } from "./schedule/not-run.js";
import { isCutFromRun, refuseUnknownNames } from "./schedule/partial.js";
import { withStatementsCompared } from "./statements.js";
import { runWatched } from "./watched.js";

export interface GuardedOptions extends GateOptions {
  guard: Guard;
  sandboxes: SandboxFactory;
  holdout?: HoldoutCheck;
  approval?: Approval;
  /** Is asked before any of the judged code runs. `entries` are the working tree's. */
  baseline?(context: GuardContext, entries: Entries): Promise<Baseline | undefined>;
  /** If all else is green, each twin check runs again with each of these. */
  seeds?: number[];
  /** If all else is green, new and changed tests must notice sabotage. */
  sabotage?: SabotageOptions;
}

export async function measureUnderGuard(options: GuardedOptions): Promise<GuardedRun> {
  const first = await measureOnce(options);
  if (!isPassInDoubt(first.checks, () => first.isDisturbed || sourcesChangedBy(first).length > 0))
    return first;
  // A formatter or a generator is done after one run.
  const second = await measureOnce(first.isDisturbed ? { ...options, jobs: 1 } : options);
  const changed = sourcesChangedBy(second);
  if (changed.length === 0) return second;
  const problem = {
    message: `Source files change each time that the checks run: ${shorten(changed.join(", "), 300)}.`,
    fix: 'If they are generated, ignore them in .gitignore, or free them with "!" in "protected".',
  };
  const unsteady = guardCheck("code-changed-meanwhile", "the code changed while it was judged", {
    problems: [problem],
  });
  return { ...second, checks: [...second.checks, unsteady] };
}

async function measureOnce(options: GuardedOptions): Promise<GuardedRun> {
  const { guard, sandboxes, cwd, criteria } = options;
  const scan = guard.scan();
  const approvals = new Approvals(options.approval, guard.base.prefix);
  for (const name of pathsOf([...guard.approved, ...scan.alarms])) approvals.ask({ kind: "file", name });
  const context = { guard, sandboxes, scan, approvals, cwd };
  const found = nothingFoundYet(context);
  const isAlarmed = scan.alarms.length > 0;
  const locked = [...scan.protectedFiles.keys(), ...pathsOf(scan.alarms)];
  const checkout = isAlarmed
    ? inCopy(context, judgedTree(context, guard.base.disk.treeOf(found.entries)), { locked, withBuild: true })
    : inPlace(context);
  found.notes.push(...checkout.notes);
  const endWatch = watchJudged(guard.base.disk, found.entries, guard.project);
  try {
    found.graph = loadGraph(checkout.project);
    found.required = criteria && selectCriteria(found.graph, criteria);
    found.checks.push(...(await componentChecks(checkout.project, found.graph, context)));
    refuseUnknownNames(options.only, found.checks, checkout.project);
    await addChecks(found, checkout, options);
    found.objections.reworded = await rewordedSince(found.graph, found.checks, context);
    if (options.sabotage) await addSabotage(found, { ...options.sabotage, onCheck: options.onCheck });
  } catch (error) {
    // The alarm stands even if the base cannot be judged, as when it has no specs yet.
    if (!isAlarmed || !isLackmusError(error)) throw error;
    found.checks.push(
      guardCheck("base-unusable", "the base's version cannot be judged", { problems: error.problems }),
    );
  } finally {
    found.files = endWatch();
  }
  checkout.remove();
  return found;
}

/** The project's checks with the base's tests, then the holdout, then the twins with further seeds. */
async function addChecks(found: GuardedRun, checkout: Checkout, options: GuardedOptions): Promise<void> {
  const { context, checks } = found;
  const baseline = await options.baseline?.(context, found.entries);
  let tampered: Alarm[] = [];
  const run = async (chosen: RunChecksOptions): Promise<CheckResult[]> => {
    const watched = await runWatched(checkout, found, chosen);
    tampered = watched.alarms;
    found.isDisturbed ||= watched.isDisturbed;
    return watched.results;
  };

  const startedAt = Date.now();
  const ran: CheckResult[] = [];
  // Only once all have ended, since this takes a copy of the tree, which no check may be writing.
  for (const ended of await run(options)) {
    const { result, alarms } = await withStatementsCompared(ended, context);
    found.alarms = [...found.alarms, ...alarms];
    ran.push(result);
  }
  checks.push(...((await baseline?.applyTo(ran, context, startedAt)) ?? ran));
  if (options.holdout) {
    const notRun = whyHoldoutWaits(found, tampered, options);
    if (!notRun) options.onCheck?.(HOLDOUT.name);
    checks.push(notRun ?? (await options.holdout.run(context, found.graph, checks)));
    options.onCheckEnd?.(HOLDOUT.name);
    if (!notRun) tampered = checkout.alarms();
  }
  const isGreen = (): boolean => judgeGraph(found.graph, checks, found.required).verdict === "green";
  // All is green by then, so what these twins need is met.
  for (const seed of options.seeds ?? []) {
    for (const [name, check] of checksOf(checkout.project)) {
      if (check.kind !== "twin" || check.seed === seed || tampered.length > 0 || !isGreen()) continue;
      const shownAs = `${name}, seed ${seed}`;
      options.onCheck?.(shownAs);
      const results = await run({ checks: [[name, { ...check, seed }]] });
      options.onCheckEnd?.(shownAs);
      checks.push(...results.map((result) => ({ ...result, name: shownAs })));
    }
  }
  found.notes.push(...unique(baseline?.notes ?? []));
  found.alarms = alarmsAmong([...found.alarms, ...tampered]);
}

function whyHoldoutWaits(
  found: GuardedRun,
  tampered: Alarm[],
  { failFast }: GateOptions,
): CheckResult | undefined {
  if (tampered.length > 0 || sourcesChangedBy(found).length > 0)
    return guardCheck("code-changed-meanwhile", "not run", HOLDOUT);
  const red = failFast && found.checks.find((check) => verdictOf(check) === "red");
  if (red) return stopped(HOLDOUT, red.name);
  return found.checks.some(isCutFromRun) ? leftOut(HOLDOUT) : undefined;
}

/** By the specs that await approval, so that the verdict's flag is enough once they have it. */
async function addSabotage(found: GuardedRun, options: SabotageOptions): Promise<void> {
  const { guard, scan, approvals } = found.context;
  const graph = scan.alarms.some(({ reason }) => reason === "spec")
    ? graphOrNone(guard.project)
    : found.graph;
  const spellingsOf = spellingsIn(graph);
  const itemOf = (id: string): ApprovalItem => ({ kind: "criterion", name: id, aliases: spellingsOf(id) });
  const isExempt = (id: string): boolean => approvals.has(itemOf(id)) && approvals.ask(itemOf(id));
  const { unproven, noticed, notes } = await runSabotage({ ...found, graph }, options, isExempt);
  for (const id of unproven.keys()) approvals.ask(itemOf(id));
  const judged = new Set(allCriteria(found.graph).map(({ id }) => id));
  const added = allCriteria(graph).flatMap(({ id }) => (judged.has(id) ? [] : id));
  const proposed = new Set(added.flatMap((id) => [id, ...spellingsOf(id)]));
  found.objections = { ...found.objections, unproven, noticed, proposed };
  found.notes.push(...notes);
  for (const [id, { reason }] of unproven)
    if (proposed.has(id)) found.notes.push(`The new ${id} is not proven. ${reason}`);
}

function sourcesChangedBy({ context: { guard }, entries, alarms }: GuardedRun): string[] {
  if (alarms.length > 0) return [];
  const isSource = (path: string): boolean => CODE_FILE.test(path) || guard.set.holdsProofs(path);
  const before = only(entries, (path) => isSource(path) && !guard.set.isFreed(path));
  return pathsOf(changesBetween(before, guard.base.disk.entriesOf(before.keys())));
}
