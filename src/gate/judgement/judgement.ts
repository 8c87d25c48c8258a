// Asks the judge, and puts its decision into words. Nothing here changes a verdict or a convergence.

import type { Measure } from "../../core/judge/convergence.js";
import { type Demands, judge, judgeComponents, type MeasuredNode } from "../../core/judge/judge.js";
import type { Unproven } from "../../core/judge/sabotage.js";
import { type JudgedCheck, judgeCheck } from "../../core/policy/check.js";
import type { CheckResult } from "../../core/results/check.js";
import type { CheckedEvidence } from "../../core/results/evidence.js";
import type { Verdict } from "../../core/results/verdict.js";
import { withDerivedTests } from "../../spec/derive.js";
import { allCriteria, type Finding, type Graph, nodesOf, placesIn, sentenceOf } from "../../spec/graph.js";
import { type NodeKind, titleOf } from "../../spec/nodes.js";
import { hasErrors, outlineOf } from "../../spec/outline.js";
import { validate } from "../../spec/validate.js";
import { count, quote } from "../../support/text.js";
import { orphanedPackages } from "./components.js";
import { explainer } from "./explain.js";
import { type Grade, gradesOf } from "./grades.js";
import type { Explanation } from "./reasons.js";
import { markerWarnings } from "./source-markers.js";

/** It has `reason` and `next` if it has a `cause`. */
export interface JudgedNode extends Measure, Partial<Explanation> {
  id: string;
  kind: NodeKind;
  title: string;
  /** Where it is written, relative to the project. Only documents give a line. */
  file?: string;
  line?: number;
  /** Whether green needs it Aligned: true for criteria and domain invariants, unless narrowed away. */
  required: boolean;
  evidence: Pick<CheckedEvidence, "check" | "source" | "name" | "outcome" | "file" | "line">[];
  /** Present if it has evidence. */
  grades?: Grade[];
}

export interface Judgement {
  verdict: Verdict;
  /** The verdict's reason, in one line. */
  summary: string;
  nodes: JudgedNode[];
  checks: JudgedCheck[];
  findings: Finding[];
}

/** What the guard holds against a run, and the criteria whose tests it has seen notice sabotage. */
export interface Objections extends Pick<Demands, "alarms" | "reworded"> {
  unproven?: ReadonlyMap<string, Unproven>;
  noticed?: ReadonlySet<string>;
  /** The names of the criteria in specs that await approval. */
  proposed?: ReadonlySet<string>;
}

const GRAPH_HAS_ERRORS = "the graph has errors";

export function judgeGraph(
  stored: Graph,
  results: CheckResult[],
  required?: ReadonlySet<string>,
  objections: Objections = {},
): Judgement {
  const graph = withDerivedTests(stored);
  const findings = [...validate(graph), ...markerWarnings(graph, results)];
  const { verdict, nodes: measured } = judge(outlineOf(graph, findings), results, {
    ...objections,
    required,
  });
  const checks = results.map(judgeCheck);
  const runFault = whyNotGreen(checks, findings);
  const { unproven, proposed } = objections;
  const explain = explainer({ graph, checks, findings, measured, runFault, unproven, proposed });
  const nodes = [
    ...described(graph, measured, explain, objections.noticed),
    ...packagesWithoutNode(graph, results),
  ];
  return { verdict, summary: summaryOf(nodes, runFault, objections), nodes, checks, findings };
}

/** The components alone, for `sync-code`. */
export function judgeCode(whole: Graph, result: CheckResult): Judgement {
  const graph = { ...whole, nodes: nodesOf(whole, "component") };
  const ids = new Set(graph.nodes.map(({ id }) => id));
  const findings = validate(whole).filter(({ id }) => ids.has(id));
  const { verdict, nodes: measured } = judgeComponents(outlineOf(graph, findings), result);
  const check = judgeCheck(result);
  const runFault = hasErrors(findings) ? GRAPH_HAS_ERRORS : undefined;
  const explain = explainer({ graph, checks: [check], findings, measured, runFault });
  const compared = described(graph, measured, explain).filter(({ convergence }) => convergence !== null);
  const lack = verdict === "red" ? "none is Aligned" : "there is no component and no package";
  const summary = [check.summary, runFault ?? (verdict !== check.verdict && lack)].filter(Boolean).join("; ");
  const nodes = [...compared.map(({ file: _, ...node }) => node), ...packagesWithoutNode(whole, [result])];
  return { verdict, summary, nodes, checks: [check], findings };
}

function described(
  graph: Graph,
  measured: MeasuredNode[],
  explain: ReturnType<typeof explainer>,
  noticed?: ReadonlySet<string>,
): JudgedNode[] {
  const sentences = new Map(allCriteria(graph).map((criterion) => [criterion.id, sentenceOf(criterion)]));
  const places = placesIn(graph);
  return measured.map((each, index) => {
    const { id, convergence, cause, required, evidence } = each;
    const node = graph.nodes[index];
    const sentence = node?.kind === "test" ? sentences.get(id) : undefined;
    return {
      id,
      kind: node?.kind ?? "test",
      convergence,
      ...(cause && { cause, ...explain(cause, each, node) }),
      title: sentence ?? (node ? titleOf(node) : ""),
      ...places.get(id),
      required,
      evidence: evidence.map(shownEvidence),
      ...(evidence.length > 0 && { grades: gradesOf(evidence, noticed?.has(id)) }),
    };
  });
}

function shownEvidence(item: CheckedEvidence): JudgedNode["evidence"][number] {
  const { check, source, name, outcome } = item;
  const { file, line } = item.declaredAt ?? item;
  return { check, source, name, outcome, file, line };
}

/** They have made the check of the components red. */
function packagesWithoutNode(graph: Graph, checks: CheckResult[]): JudgedNode[] {
  return orphanedPackages(graph, checks).map(({ id, ...rest }) => ({
    id,
    kind: "component",
    ...rest,
    required: false,
    evidence: [],
  }));
}

/** Of the run, as a clause. */
function whyNotGreen(checks: JudgedCheck[], findings: Finding[]): string | undefined {
  const faults = checks.flatMap(({ name, verdict }) =>
    verdict === "green" ? [] : `the check ${quote(name)} is ${verdict}`,
  );
  if (hasErrors(findings)) faults.push(GRAPH_HAS_ERRORS);
  if (faults.length > 0) return faults.join(", and ");
  if (checks.some(({ evidence }) => evidence.some(({ outcome }) => outcome === "passed"))) return undefined;
  const hasChecks = checks.some(({ observed }) => observed.kind !== "components");
  return hasChecks ? "no test, twin, replay or proof ran" : "lackmus.json has no checks";
}

function summaryOf(nodes: JudgedNode[], runFault: string | undefined, { alarms = 0 }: Objections): string {
  const needed = nodes.filter(({ required }) => required);
  const aligned = needed.filter(({ convergence }) => convergence === "Aligned").length;
  const unproven = needed.filter(({ cause }) => cause === "not-proven").length;
  const orphans = nodes.filter(({ convergence }) => convergence === "Orphaned").length;
  return [
    alarms > 0 && `${count(alarms, "alarm")} in the protected set`,
    needed.length > 0
      ? `${aligned} of ${count(needed.length, "criterion", "criteria")} Aligned`
      : "no criteria",
    orphans > 0 && `${orphans} Orphaned`,
    unproven > 0 && `${unproven} not proven`,
    runFault ?? (needed.length === 0 && "every check passed"),
  ]
    .filter(Boolean)
    .join("; ");
}
