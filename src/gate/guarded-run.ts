// Runs the checks under guard: with the base's oracles, in the sandbox, and with a look at the protected set after each.

import { componentChecks } from "../checks/components/components.js";
import type { NamedCheck } from "../config/needs.js";
import { checksOf, loadGraph } from "../config/project.js";
import { hasOnlyFaults, isGreen, verdictOf } from "../core/policy/check.js";
import type { CheckResult } from "../core/results/check.js";
import { noResult } from "../core/results/check.js";
import type { Fault } from "../core/results/faults.js";
import { type Approval, Approvals } from "../guard/approvals.js";
import { hashOfProject } from "../guard/content-hash.js";
import { type Alarm, type Guard, withoutRepeats } from "../guard/guard.js";
import { type Layer, whole } from "../guard/project-copy.js";
import { CODE_FILE } from "../guard/protected/naming.js";
import { reported } from "../guard/report.js";
import type { SandboxFactory } from "../guard/sandbox-factory.js";
import { changesBetween, type Entries, only } from "../guard/trees/tree.js";
import { allCriteria, type Graph } from "../spec/graph.js";
import { isLackmusError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { quote, shorten } from "../support/text.js";
import { type Checkout, currentCode, type GuardContext, inCopy, inPlace } from "./checkout.js";
import { type GateOptions, type GateResult, selectCriteria } from "./gate.js";
import type { HoldoutCheck } from "./holdout-check.js";
import { type JudgedFiles, watchJudged } from "./judged-files.js";
import { judgeGraph, type Objections } from "./judgement/judgement.js";
import { graphOrNone, rewordedSince } from "./reworded.js";
import { runSabotage, type SabotageOptions } from "./sabotage/sabotage.js";
import { hasFindings, leftOut, stopped } from "./schedule/not-run.js";
import { isLeftOut, refuseUnknownNames, wordedIfPartial } from "./schedule/partial.js";
import type { ScheduleOptions } from "./schedule/scheduler.js";
import { withSeed } from "./seeds.js";
import { withStatementsHeld } from "./statements.js";
import { runWatched } from "./watched.js";

/** What the base leads one to expect of the checks' results. */
export interface Baseline {
  /** Is read after the checks, which may add to it. */
  notes?: string[];
  /** `startedAt` is when the checks began, in ms since 1970. */
  applyTo(checks: CheckResult[], context: GuardContext, startedAt: number): Promise<CheckResult[]>;
}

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

/** All that a run under guard has found, before it is judged. */
export interface GuardedRun {
  context: GuardContext;
  /** The working tree as it was judged. */
  entries: Entries;
  graph: Graph;
  required: Set<string> | undefined;
  checks: CheckResult[];
  alarms: Alarm[];
  objections: Omit<Objections, "alarms">;
  notes: string[];
  /** A judged file changed while checks overlapped. */
  isDisturbed?: boolean;
  files?: JudgedFiles;
}

export async function measureUnderGuard(options: GuardedOptions): Promise<GuardedRun> {
  const first = await measureOnce(options);
  // What has failed gets no second chance. But a pass may be that of other code than the hash names.
  const hasPassed = first.checks.every(
    (check) => isLeftOut(check) || hasOnlyFaults(check, "code-changed-meanwhile"),
  );
  if (!hasPassed || !(first.isDisturbed || sourcesChangedBy(first).length > 0)) return first;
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

export function verdictOn({
  context,
  entries,
  graph,
  required,
  checks,
  alarms,
  objections,
  notes,
  files = { entries, edited: [], outputs: [] },
}: GuardedRun): GateResult {
  const { guard, sandboxes } = context;
  const approval = context.approvals.report();
  const unconfined =
    sandboxes.whyNoSandbox && `No sandbox, since ${sandboxes.whyNoSandbox}. Only the content checks hold.`;
  const unwatched = checks
    .filter((check) => check.canaries === 0 && isGreen(check))
    .map(({ name }) => `No canary ran in ${quote(name)}, so neutered assertions would not show there.`);
  return {
    graph,
    files,
    judgement: wordedIfPartial(
      judgeGraph(graph, checks, required, { ...objections, alarms: alarms.length }),
      alarms.length,
    ),
    guard: {
      level: sandboxes.level,
      hash: hashOfProject(
        only(entries, (path) => !guard.isLocal(path)),
        guard.base.prefix,
      ),
      base: guard.base.id,
      alarms: alarms.map(reported),
      ...(guard.approved.length > 0 && { approved: guard.approved.map(reported) }),
      ...(approval && { approval }),
      notes: [...(unconfined ? [unconfined] : []), ...unwatched, ...notes],
    },
  };
}

/** A finding of the guard's own, which the judge weighs as it does any check. */
export function guardCheck(why: Fault, summary: string, more: Partial<CheckResult>): CheckResult {
  return { name: "guard", kind: "guard", durationMs: 0, ...noResult(why, summary, more) };
}

async function measureOnce(options: GuardedOptions): Promise<GuardedRun> {
  const { guard, sandboxes, cwd, criteria } = options;
  const scan = guard.scan();
  const approvals = new Approvals(options.approval, guard.base.prefix);
  for (const { path } of [...guard.approved, ...scan.alarms]) approvals.ask({ kind: "file", name: path });
  const context = { guard, sandboxes, scan, approvals, cwd };
  const entries = guard.entriesIn(scan);
  const code: Layer[] = [whole(guard.base.disk.treeOf(entries))];
  const isAlarmed = scan.alarms.length > 0;
  // The judged tree is the working tree with the base's protected set. Without an alarm, that is the working tree.
  if (isAlarmed) code.push({ tree: guard.base.tree, paths: scan.alarms.map(({ path }) => path) });
  const locked = [...scan.guarded.keys(), ...scan.alarms.map(({ path }) => path)];
  const checkout = isAlarmed ? inCopy(context, code, { locked, withBuild: true }) : inPlace(context);
  const found: GuardedRun = {
    context,
    entries,
    graph: { nodes: [], files: new Map() },
    required: undefined,
    checks: [],
    alarms: scan.alarms,
    objections: {},
    notes: [...checkout.notes],
  };
  const endWatch = watchJudged(guard.base.disk, entries, guard.project);
  try {
    found.graph = loadGraph(checkout.project);
    found.required = criteria && selectCriteria(found.graph, criteria);
    found.checks.push(...(await componentChecks(checkout.project, found.graph, context)));
    await runChecks(checkout, code, found, options);
    found.objections.reworded = await rewordedSince(found.graph, found.checks, context);
    if (options.sabotage) await prove(found, options.sabotage, code.slice(1), options);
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

/** By the specs that await approval, so that the verdict's flag is enough once they have it. */
async function prove(
  found: GuardedRun,
  sabotage: SabotageOptions,
  layers: Layer[],
  { onCheck }: GuardedOptions,
): Promise<void> {
  const { guard, scan } = found.context;
  const graph = scan.alarms.some(({ reason }) => reason === "spec")
    ? graphOrNone(guard.project)
    : found.graph;
  const { unproven, notes } = await runSabotage({ ...found, graph }, sabotage, layers, onCheck);
  const judged = new Set(allCriteria(found.graph).map(({ id }) => id));
  const proposed = graph === found.graph ? [] : [...unproven].filter(([id]) => !judged.has(id));
  found.objections.unproven = unproven;
  found.notes.push(...notes, ...proposed.map(([id, { reason }]) => `The new ${id} is not proven. ${reason}`));
}

async function runChecks(
  checkout: Checkout,
  code: Layer[],
  found: GuardedRun,
  options: GuardedOptions,
): Promise<void> {
  const { context, checks } = found;
  const all = checksOf(checkout.project);
  refuseUnknownNames(options.only, [...checks.map(({ name }) => name), ...all.map(([name]) => name)]);
  const baseline = await options.baseline?.(context, found.entries);
  let tampered: Alarm[] = [];
  const run = async (some: NamedCheck[], pace: ScheduleOptions): Promise<CheckResult[]> => {
    const watched = await runWatched(checkout, found, some, pace);
    tampered = watched.alarms;
    found.isDisturbed ||= watched.isDisturbed;
    const results: CheckResult[] = [];
    // Only now, since these take copies of the tree, which no check may be writing.
    for (const [index, [, check]] of some.entries()) {
      const ended = watched.results[index] as CheckResult;
      if (!hasFindings(ended)) {
        results.push(ended);
        continue;
      }
      const { result, alarms } = await withStatementsHeld(ended, check, context);
      found.alarms = [...found.alarms, ...alarms];
      results.push(result);
    }
    return results;
  };
  const isAllGreen = (): boolean => judgeGraph(found.graph, checks, found.required).verdict === "green";

  const startedAt = Date.now();
  const ran = await run(all, { ...options, jobs: options.jobs ?? checkout.project.config.jobs });
  checks.push(...((await baseline?.applyTo(ran, context, startedAt)) ?? ran));
  const red = options.failFast ? checks.find((check) => verdictOf(check) === "red") : undefined;
  if (options.holdout) {
    const holdout = { name: "holdout", kind: "holdout" };
    if (tampered.length > 0 || sourcesChangedBy(found).length > 0)
      checks.push(guardCheck("code-changed-meanwhile", "not run", holdout));
    else if (red) checks.push(stopped(holdout, red.name));
    else if (checks.some(isLeftOut)) checks.push(leftOut(holdout));
    else {
      options.onCheck?.("holdout");
      checks.push(
        await options.holdout.run(context, [currentCode(context), ...code.slice(1)], found.graph, checks),
      );
      tampered = checkout.alarms();
    }
  }
  // All is green by then, so what these twins need is met.
  for (const seed of options.seeds ?? []) {
    for (const [name, check] of all) {
      if (check.kind !== "twin" || check.seed === seed || tampered.length > 0 || !isAllGreen()) continue;
      const shownAs = `${name}, seed ${seed}`;
      options.onCheck?.(shownAs);
      const results = await run([[name, withSeed(check, seed)]], {});
      checks.push(...results.map((result) => ({ ...result, name: shownAs })));
    }
  }
  found.notes.push(...unique(baseline?.notes ?? []));
  found.alarms = withoutRepeats([...found.alarms, ...tampered]);
}

function sourcesChangedBy({ context: { guard }, entries, alarms }: GuardedRun): string[] {
  if (alarms.length > 0) return [];
  const isSource = (path: string): boolean => CODE_FILE.test(path) || guard.set.holdsProofs(path);
  const sources = [...entries].filter(([path]) => isSource(path) && !guard.set.isFreed(path));
  const before = new Map(sources);
  return changesBetween(before, guard.base.disk.entriesOf(before.keys())).map(({ path }) => path);
}
