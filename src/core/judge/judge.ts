// The judge: one pure function from the graph and the evidence to a verdict. Nothing else decides green.

import { idNamedBy, listRivals, rivalsFor } from "../../spec/aliases.js";
import { withDerivedTests } from "../../spec/derive.js";
import {
  allCriteria,
  criteriaOf,
  domainInvariants,
  type Graph,
  nodesOf,
  placesIn,
  sentenceOf,
} from "../../spec/graph.js";
import { type GraphNode, type NodeKind, titleOf } from "../../spec/nodes.js";
import { type Finding, validate } from "../../spec/validate.js";
import { addTo } from "../../support/lists.js";
import { count, didYouMean, quote } from "../../support/text.js";
import { type JudgedCheck, judgeCheck } from "../policy/check.js";
import type { CheckResult } from "../results/check.js";
import { type Verdict, worstOf } from "../results/verdict.js";
import { type MeasuredComponent, measureComponents } from "./components.js";
import {
  type CheckedEvidence,
  type Measure,
  measureEvidence,
  measurePassed,
  measureSpec,
  naming,
  needsScope,
  notProven,
  REWORDED,
  type RunFault,
} from "./convergence.js";
import type { Unproven } from "./sabotage.js";
import { markerWarnings, untiedExplainer } from "./source-markers.js";

export interface JudgedNode extends Measure {
  id: string;
  kind: NodeKind;
  title: string;
  /** Where it is written, relative to the project. Only documents give a line. */
  file?: string;
  line?: number;
  /** Whether green needs it Aligned: true for criteria and domain invariants, unless narrowed away. */
  required: boolean;
  evidence: Pick<CheckedEvidence, "check" | "source" | "name" | "outcome">[];
}

export interface Judgement {
  verdict: Verdict;
  /** The verdict's reason, in one line. */
  summary: string;
  nodes: JudgedNode[];
  checks: JudgedCheck[];
  findings: Finding[];
}

/** What the guard holds against a run. */
export interface Objections {
  /** How many protected files are not as at the base. */
  alarms?: number;
  /** Criteria whose text has changed since the base, while their evidence has not. */
  reworded?: ReadonlySet<string>;
  /** Criteria that rest on tests which notice no sabotage. */
  unproven?: ReadonlyMap<string, Unproven>;
}

/** `required` narrows which criteria must be Aligned. It excuses no failure. */
export function judge(
  stored: Graph,
  results: CheckResult[],
  required?: ReadonlySet<string>,
  objections: Objections = {},
): Judgement {
  const graph = withDerivedTests(stored);
  const checks = results.map(judgeCheck);
  const findings = [...validate(graph), ...markerWarnings(graph, checks)];
  const run = judgeRun(checks, findings);
  const nodes = withComponents(
    judgeNodes(graph, checks, findings, run.fault, required, objections),
    checks.flatMap((check) => measureComponents(graph, check, run.fault)),
  );

  const astray = nodes.filter(isAstray);
  const needed = nodes.filter((node) => node.required);
  const aligned = needed.filter(({ convergence }) => convergence === "Aligned");
  const verdicts = [run.verdict];
  if (astray.length > 0) verdicts.push("red");
  // Evidence that is missing because a check could not run says nothing about the code.
  if (aligned.length < needed.length && run.verdict !== "unknown") verdicts.push("red");

  const { alarms = 0 } = objections;
  const unproven = needed.filter(({ cause }) => cause === "not-proven").length;
  if (alarms > 0 || unproven > 0) verdicts.push("needs-person");

  const orphans = astray.filter(({ convergence }) => convergence === "Orphaned").length;
  const summary = [
    alarms > 0 ? `${count(alarms, "alarm")} in the protected set` : undefined,
    needed.length > 0
      ? `${aligned.length} of ${count(needed.length, "criterion", "criteria")} Aligned`
      : "no criteria",
    orphans > 0 ? `${orphans} Orphaned` : undefined,
    unproven > 0 ? `${unproven} not proven` : undefined,
    run.fault ?? (needed.length > 0 ? undefined : "every check passed"),
  ];
  return { verdict: worstOf(verdicts), summary: summary.filter(Boolean).join("; "), nodes, checks, findings };
}

/** The components alone, for `sync-code`. Green needs one that is Aligned, as a run needs a test that passed. */
export function judgeCode(graph: Graph, result: CheckResult): Judgement {
  const check = judgeCheck(result);
  const ids = new Set(nodesOf(graph, "component").map(({ id }) => id));
  const findings = validate(graph).filter(({ id }) => ids.has(id));
  const fault = findings.some(({ severity }) => severity === "error") ? "the graph has errors" : undefined;
  const nodes = withComponents([], measureComponents(graph, check, fault));
  const verdicts = [check.verdict];
  if (fault || nodes.some(isAstray)) verdicts.push("red");
  const isUntested =
    check.verdict === "green" && !fault && nodes.every(({ convergence }) => convergence !== "Aligned");
  if (isUntested) verdicts.push(nodes.length > 0 ? "red" : "unknown");
  const lack = nodes.length > 0 ? "none is Aligned" : "there is no component and no package";
  const summary = [check.summary, fault, isUntested && lack].filter(Boolean).join("; ");
  return { verdict: worstOf(verdicts), summary, nodes, checks: [check], findings };
}

export function isAstray({ convergence }: Measure): boolean {
  return convergence === "Diverged" || convergence === "Orphaned";
}

/** Puts each component's measure into its node, and adds the packages that have none. */
function withComponents(nodes: JudgedNode[], components: MeasuredComponent[]): JudgedNode[] {
  const open = new Map(components.map((component) => [component.id, component]));
  const known = nodes.map((node) => {
    const measured = node.kind === "component" ? open.get(node.id) : undefined;
    if (measured) open.delete(node.id);
    return { ...node, ...measured };
  });
  const added = [...open.values()].map(
    ({ id, ...rest }): JudgedNode => ({ id, kind: "component", ...rest, required: false, evidence: [] }),
  );
  return [...known, ...added];
}

/** A run is green when some evidence passed, nothing failed, every check ended well and the graph has no error. */
function judgeRun(checks: JudgedCheck[], findings: Finding[]): { verdict: Verdict; fault: RunFault } {
  const faults = checks.flatMap(({ name, verdict }) =>
    verdict === "green" ? [] : [{ verdict, fault: `the check ${quote(name)} is ${verdict}` }],
  );
  if (findings.some(({ severity }) => severity === "error"))
    faults.push({ verdict: "red", fault: "the graph has errors" });
  if (faults.length > 0) {
    return {
      verdict: worstOf(faults.map(({ verdict }) => verdict)),
      fault: faults.map(({ fault }) => fault).join(", and "),
    };
  }
  if (checks.some(({ evidence }) => evidence.some(({ outcome }) => outcome === "passed")))
    return { verdict: "green", fault: undefined };
  return {
    verdict: "red",
    fault: checks.every(({ observed }) => observed.kind === "components")
      ? "lackmus.json has no checks"
      : "no test, twin, replay or proof ran",
  };
}

function judgeNodes(
  graph: Graph,
  checks: CheckResult[],
  findings: Finding[],
  runFault: RunFault,
  required: ReadonlySet<string> | undefined,
  { reworded, unproven }: Objections,
): JudgedNode[] {
  const kinds = new Map(graph.nodes.map(({ id, kind }) => [id, kind]));
  const evidence = evidenceById(graph, checks, kinds);
  const vague = vagueMarkers(graph, checks);
  const criteria = new Map(allCriteria(graph).map((criterion) => [criterion.id, criterion]));
  const provable = new Set([...criteria.keys(), ...domainInvariants(graph).map(({ id }) => id)]);
  const explained = untiedExplainer(graph, checks);
  const byEvidence = (id: string): Measure => {
    if (reworded?.has(id)) return REWORDED;
    const marker = evidence.has(id) ? undefined : vague.get(id);
    const measured = marker
      ? needsScope(id, marker)
      : explained(id, measureEvidence(id, evidence.get(id) ?? [], runFault), evidence.get(id));
    const why = unproven?.get(id);
    return why && measured.convergence !== "Diverged" ? notProven(why) : measured;
  };

  const measure = (node: GraphNode): Measure => {
    if (node.kind === "spec") {
      return measureSpec(
        criteriaOf(node).map(({ id }) => ({ id, ...byEvidence(id) })),
        runFault,
      );
    }
    if (node.kind === "test") {
      const accountedFor = criteria.has(node.id) || (!node.derived && kinds.get(node.specRef) === "spec");
      if (accountedFor) return byEvidence(node.id);
      return orphaned(
        "No criterion accounts for this test node.",
        `Delete ${graph.files.get(node)}, or restore its criterion.`,
      );
    }
    if (node.kind !== "invariant") return { convergence: null };
    if (!node.rule) return byEvidence(node.id);
    const breach = findings.find(({ invariant }) => invariant === node.id);
    if (!breach) return measurePassed(runFault);
    return { convergence: "Diverged", cause: "rule-broken", reason: breach.message, next: breach.fix };
  };

  const places = placesIn(graph);
  const judged = (id: string, kind: NodeKind, title: string, result: Measure): JudgedNode => ({
    id,
    kind,
    ...result,
    title,
    ...places.get(id),
    required: provable.has(id) && (required?.has(id) ?? true),
    evidence: (evidence.get(id) ?? []).map(({ check, source, name, outcome }) => ({
      check,
      source,
      name,
      outcome,
    })),
  });

  const nodes = graph.nodes.map((node) => {
    const criterion = node.kind === "test" ? criteria.get(node.id) : undefined;
    return judged(node.id, node.kind, criterion ? sentenceOf(criterion) : titleOf(node), measure(node));
  });
  for (const [id, claimants] of evidence) {
    if (kinds.has(id)) continue;
    const rivals = rivalsFor(graph, id);
    const [fault, next] =
      rivals.length > 0
        ? [
            `that ${rivals.length} nodes share, so it counts for none`,
            `Write one of these there: ${listRivals(rivals)}.`,
          ]
        : [
            "that the graph lacks",
            `${didYouMean(id, provable)}Correct the id there, or add the criterion to a spec.`,
          ];
    nodes.push(judged(id, "test", "", orphaned(`${naming(claimants)} names an id ${fault}.`, next)));
  }
  return nodes;
}

/** For each id, a marker that may have meant it, or another. */
function vagueMarkers(graph: Graph, checks: CheckResult[]): Map<string, string> {
  if (!graph.aliases) return new Map();
  const names = new Set(
    checks.flatMap(({ evidence }) => evidence.flatMap(({ claims, mentions }) => [...claims, ...mentions])),
  );
  return new Map([...names].flatMap((name) => rivalsFor(graph, name).map((id) => [id, name])));
}

function evidenceById(
  graph: Graph,
  checks: CheckResult[],
  known: Map<string, NodeKind>,
): Map<string, CheckedEvidence[]> {
  const idOf = (name: string): string => (known.has(name) ? name : idNamedBy(graph, name));
  const byId = new Map<string, CheckedEvidence[]>();
  for (const check of checks) {
    for (const item of check.evidence) {
      // A twin, a replay or a proof may stand alone, in a project without specs, and keep the ids that it was written with.
      const claims = item.source !== "test" && known.size === 0 ? [] : item.claims;
      const ids = new Set([...claims.map(idOf), ...item.mentions.map(idOf).filter((id) => known.has(id))]);
      for (const id of ids) addTo(byId, id, { ...item, check: check.name });
    }
  }
  return byId;
}

function orphaned(reason: string, next: string): Measure {
  return { convergence: "Orphaned", cause: "not-in-graph", reason, next };
}
