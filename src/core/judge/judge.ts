// The judge: one pure function from the graph and the results of its checks to a verdict.

import { verdictOf } from "../policy/check.js";
import { type CheckResult, observedAs } from "../results/check.js";
import type { CheckedEvidence } from "../results/evidence.js";
import { type Verdict, worstOf } from "../results/verdict.js";
import { evidenceById, skippedMarkersById } from "./claims.js";
import {
  isDivergedOrOrphaned,
  type Measure,
  measureComponent,
  measureCriterion,
  measureRule,
  measureSpec,
  ORPHANED,
} from "./convergence.js";
import type { Outline, OutlineNode } from "./outline.js";

export interface Demands {
  /** Narrows which criteria must be Aligned. It excuses no failure. */
  required?: ReadonlySet<string>;
  /** Under guard: how many protected files are not as at the base. */
  alarms?: number;
  /** Under guard: the criteria whose text has changed since the base, while their evidence has not. */
  reworded?: ReadonlySet<string>;
  /** Under guard: the criteria that rest on tests which notice no sabotage. */
  unproven?: Pick<ReadonlySet<string>, "has">;
}

export interface MeasuredNode extends Measure {
  id: string;
  /** Whether green needs it Aligned. */
  required: boolean;
  evidence: CheckedEvidence[];
}

export interface Decision {
  verdict: Verdict;
  /** One for each node of the outline, in its order. Then one for each claimed id that the graph lacks. */
  nodes: MeasuredNode[];
}

/** Green: the run is green, each required criterion is Aligned, no node is Diverged or Orphaned, and there is no alarm. */
export function judge(outline: Outline, checks: CheckResult[], demands: Demands = {}): Decision {
  const run = verdictOfRun(outline, checks);
  const nodes = measureNodes(outline, checks, demands, run === "green");
  const open = nodes.filter(({ required, convergence }) => required && convergence !== "Aligned");
  const verdicts = [run];
  if (nodes.some(isDivergedOrOrphaned)) verdicts.push("red");
  // Evidence that is missing because a check could not run says nothing about the code.
  if (open.length > 0 && run !== "unknown") verdicts.push("red");
  if (demands.alarms || open.some(({ cause }) => cause === "not-proven")) verdicts.push("needs-person");
  return { verdict: worstOf(verdicts), nodes };
}

/** The components alone, for `sync-code`. Green needs one that is Aligned, as a run needs evidence that passed. */
export function judgeComponents(outline: Outline, check: CheckResult): Decision {
  const nodes = measureNodes(outline, [check], {}, !outline.hasErrors);
  const verdict = worstOf([verdictOf(check), outline.hasErrors ? "red" : "green"]);
  if (verdict !== "green" || nodes.some(({ convergence }) => convergence === "Aligned"))
    return { verdict, nodes };
  return { verdict: nodes.some(({ convergence }) => convergence !== null) ? "red" : "unknown", nodes };
}

/** A run is green when every check is, the graph has no error, and some evidence passed. */
function verdictOfRun({ hasErrors }: Outline, checks: CheckResult[]): Verdict {
  const verdict = worstOf([...checks.map(verdictOf), hasErrors ? "red" : "green"]);
  const hasPassed = checks.some(({ evidence }) => evidence.some(({ outcome }) => outcome === "passed"));
  return verdict === "green" && !hasPassed ? "red" : verdict;
}

function measureNodes(
  outline: Outline,
  checks: CheckResult[],
  demands: Demands,
  isRunGreen: boolean,
): MeasuredNode[] {
  const evidence = evidenceById(outline, checks);
  const skippedMarkers = skippedMarkersById(outline, checks);
  const components = checks.flatMap((check) => observedAs("components", check)?.comparison.components ?? []);
  const componentsById = new Map(components.map((compared) => [compared.id, compared]));

  const byEvidence = (id: string): Measure => {
    const support = {
      evidence: evidence.get(id) ?? [],
      hasSkippedMarker: skippedMarkers.has(id),
      isReworded: demands.reworded?.has(id) === true,
      isUnproven: demands.unproven?.has(id) === true,
    };
    return measureCriterion(support, isRunGreen);
  };
  const measure = ({ id, measuredBy }: OutlineNode): Measure => {
    if (measuredBy.what === "evidence") return byEvidence(id);
    if (measuredBy.what === "its-criteria") return measureSpec(measuredBy.ids.map(byEvidence));
    if (measuredBy.what === "graph-rule") return measureRule(measuredBy.isBroken, isRunGreen);
    if (measuredBy.what === "lost-criterion") return ORPHANED;
    const compared = measuredBy.what === "code" && componentsById.get(id);
    return compared ? measureComponent(compared, isRunGreen) : { convergence: null };
  };

  const nodes: MeasuredNode[] = outline.nodes.map((node) => ({
    id: node.id,
    required: node.isCriterion && (demands.required?.has(node.id) ?? true),
    evidence: evidence.get(node.id) ?? [],
    ...measure(node),
  }));
  const known = new Set(nodes.map(({ id }) => id));
  for (const [id, claimants] of evidence)
    if (!known.has(id)) nodes.push({ id, required: false, evidence: claimants, ...ORPHANED });
  return nodes;
}
