// Runs the checks under guard: with the base's oracles, in the cage, and with a look at the protected set after each.

import { componentChecks } from "../checks/components/components.js";
import { checksOf, loadGraph } from "../config/project.js";
import type { CheckConfig } from "../config/schema.js";
import type { Keeper } from "../guard/cage.js";
import { hashOfProject } from "../guard/content-hash.js";
import { type Alarm, type Guard, withoutRepeats } from "../guard/guard.js";
import { CODE_FILE } from "../guard/protected/naming.js";
import { reported } from "../guard/report.js";
import { type Layer, whole } from "../guard/stage.js";
import { changesBetween, type Entries, only } from "../guard/trees/tree.js";
import type { Graph } from "../spec/graph.js";
import { isLackmusError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { quote, shorten } from "../support/text.js";
import type { CheckResult } from "../verdict/evidence.js";
import { judge, type Objections } from "../verdict/judge.js";
import { type Gated, type GateOptions, selectCriteria } from "./gate.js";
import type { HoldoutCheck } from "./holdout-check.js";
import { rewordedSince } from "./reworded.js";
import { runScheduled, type Turn } from "./schedule/scheduler.js";
import { withSeed } from "./seeds.js";
import { currentCode, type Grounds, inCopy, inPlace, type Site } from "./site.js";
import { withStatementsHeld } from "./statements.js";

/** What the base leads one to expect of a check's result. */
export interface Expectation {
  /** Is read after the checks, which may add to it. */
  notes?: string[];
  appliedTo(check: CheckResult, grounds: Grounds): Promise<CheckResult>;
}

export interface GuardedOptions extends GateOptions {
  guard: Guard;
  keeper: Keeper;
  holdout?: HoldoutCheck;
  /** Is asked before any of the judged code runs. `entries` are the working tree's. */
  baseline?(grounds: Grounds, entries: Entries): Promise<Expectation | undefined>;
  /** If all else is green, each twin check runs again with each of these. */
  seeds?: number[];
}

/** All that a run under guard has found, before it is judged. */
export interface Measurement {
  grounds: Grounds;
  /** The working tree as it was judged. */
  entries: Entries;
  graph: Graph;
  required: Set<string> | undefined;
  checks: CheckResult[];
  alarms: Alarm[];
  objections: Omit<Objections, "alarms">;
  notes: string[];
}

export async function measureUnderGuard(options: GuardedOptions): Promise<Measurement> {
  const first = await measureOnce(options);
  if (sourcesChangedBy(first).length === 0) return first;
  // A formatter or a generator is done after one run. Else the hash would name code that was not judged.
  const second = await measureOnce(options);
  const changed = sourcesChangedBy(second);
  if (changed.length === 0) return second;
  const problem = {
    message: `Source files change each time that the checks run: ${shorten(changed.join(", "), 300)}.`,
    fix: 'If they are generated, ignore them in .gitignore, or free them with "!" in "protected".',
  };
  const unsteady = guardCheck("unknown", "the code changed while it was judged", { problems: [problem] });
  return { ...second, checks: [...second.checks, unsteady] };
}

export function verdictOn({
  grounds,
  entries,
  graph,
  required,
  checks,
  alarms,
  objections,
  notes,
}: Measurement): Gated {
  const { guard, keeper } = grounds;
  const unconfined =
    keeper.whyNoSandbox && `No sandbox, since ${keeper.whyNoSandbox}. Only the content checks hold.`;
  const unwatched = checks
    .filter(({ verdict, facts }) => verdict === "green" && facts?.canary === 0)
    .map(({ name }) => `No canary ran in ${quote(name)}, so neutered assertions would not show there.`);
  return {
    graph,
    judgement: judge(graph, checks, required, { ...objections, alarms: alarms.length }),
    guard: {
      level: keeper.level,
      hash: hashOfProject(
        only(entries, (path) => !guard.isLocal(path)),
        guard.base.prefix,
      ),
      base: guard.base.id,
      alarms: alarms.map(reported),
      notes: [...(unconfined ? [unconfined] : []), ...unwatched, ...notes],
    },
  };
}

/** A finding of the guard's own, which the judge weighs as it does any check. */
export function guardCheck(
  verdict: CheckResult["verdict"],
  summary: string,
  more: Partial<CheckResult>,
): CheckResult {
  return { name: "guard", kind: "guard", verdict, summary, evidence: [], durationMs: 0, ...more };
}

async function measureOnce(options: GuardedOptions): Promise<Measurement> {
  const { guard, keeper, cwd, criteria } = options;
  const scan = guard.scan();
  const grounds = { guard, keeper, scan, cwd };
  const entries = guard.entriesIn(scan);
  const code: Layer[] = [whole(guard.base.disk.treeOf(entries))];
  const isAlarmed = scan.alarms.length > 0;
  // The judged tree is the working tree with the base's protected set. Without an alarm, that is the working tree.
  if (isAlarmed) code.push({ tree: guard.base.tree, paths: scan.alarms.map(({ path }) => path) });
  const locked = [...scan.guarded.keys(), ...scan.alarms.map(({ path }) => path)];
  const site = isAlarmed ? inCopy(grounds, code, { locked, withBuild: true }) : inPlace(grounds);
  const found: Measurement = {
    grounds,
    entries,
    graph: { nodes: [], files: new Map() },
    required: undefined,
    checks: [],
    alarms: scan.alarms,
    objections: {},
    notes: [...site.notes],
  };
  try {
    found.graph = loadGraph(site.project);
    found.required = criteria && selectCriteria(found.graph, criteria);
    found.checks.push(...(await componentChecks(site.project, found.graph)));
    await runChecks(site, code, found, options);
    if (isAlarmed) found.objections.reworded = rewordedSince(found.graph, found.checks, grounds);
  } catch (error) {
    // The alarm stands even if the base cannot be judged, as when it has no specs yet.
    if (!isAlarmed || !isLackmusError(error)) throw error;
    found.checks.push(
      guardCheck("unknown", "the base's version cannot be judged", { problems: error.problems }),
    );
  }
  site.remove();
  return found;
}

async function runChecks(
  site: Site,
  code: Layer[],
  found: Measurement,
  options: GuardedOptions,
): Promise<void> {
  const { grounds, checks } = found;
  const baseline = await options.baseline?.(grounds, found.entries);
  let tampered: Alarm[] = [];
  const run = async (name: string, check: CheckConfig, turn: Turn, shownAs = name): Promise<CheckResult> => {
    const unjudged = { name: shownAs, kind: check.kind };
    if (tampered.length > 0) return guardCheck("unknown", "not run, after the alarm", unjudged);
    options.onCheck?.(shownAs);
    const { result, alarms } = await withStatementsHeld(await site.run(name, check, turn), check, grounds);
    found.alarms = [...found.alarms, ...alarms];
    tampered = site.alarms();
    if (tampered.length > 0) return guardCheck("red", "the protected set changed while it ran", unjudged);
    return { ...((await baseline?.appliedTo(result, grounds)) ?? result), name: shownAs };
  };
  const isGreen = (): boolean => judge(found.graph, checks, found.required).verdict === "green";

  const all = checksOf(site.project);
  checks.push(...(await runScheduled({ checks: all, only: options.only, run })));
  if (options.holdout && tampered.length === 0 && sourcesChangedBy(found).length === 0) {
    options.onCheck?.("holdout");
    checks.push(
      await options.holdout.run(grounds, [currentCode(grounds), ...code.slice(1)], found.graph, checks),
    );
    tampered = site.alarms();
  } else if (options.holdout) {
    checks.push(guardCheck("unknown", "not run", { name: "holdout", kind: "holdout" }));
  }
  for (const seed of options.seeds ?? []) {
    for (const [name, check] of all)
      if (check.kind === "twin" && check.seed !== seed && isGreen())
        checks.push(await run(name, withSeed(check, seed), {}, `${name}, seed ${seed}`));
  }
  found.notes.push(...unique(baseline?.notes ?? []));
  found.alarms = withoutRepeats([...found.alarms, ...tampered]);
}

function sourcesChangedBy({ grounds: { guard }, entries, alarms }: Measurement): string[] {
  if (alarms.length > 0) return [];
  const sources = [...entries].filter(([path]) => CODE_FILE.test(path) && !guard.set.isFreed(path));
  const before = new Map(sources);
  return changesBetween(before, guard.base.disk.entriesOf(before.keys())).map(({ path }) => path);
}
