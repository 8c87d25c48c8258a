// A verdict for a terminal: each check, each criterion with why it is not Aligned, and what to do next.

import type { JudgedCheck } from "../core/policy/check.js";
import type { GateResult } from "../gate/gate.js";
import type { JudgedNode } from "../gate/judgement/judgement.js";
import { whyNotRun } from "../gate/schedule/not-run.js";
import { isCutFromRun } from "../gate/schedule/partial.js";
import { describeProblem } from "../support/errors.js";
import { duration, indent, oneLine, printable, shorten } from "../support/text.js";
import { renderFindings } from "./graph-text.js";
import { renderGuard } from "./guard-text.js";
import { badge, widthOf } from "./style.js";

const BADGE_WIDTH = "Diverged".length;
const DETAIL_INDENT = BADGE_WIDTH + 3;

export interface VerdictView {
  /** Leaves out the checks and nodes that are fine. */
  onlyOpen?: boolean;
  next?: string;
}

export function renderVerdict({ judgement, guard }: GateResult, { onlyOpen, next }: VerdictView): string {
  const { verdict, summary, findings } = judgement;
  const checks = judgement.checks.filter((check) => !onlyOpen || check.verdict !== "green");
  // In a partial run, Pending says only that it is partial.
  const hidden = [onlyOpen && "Aligned", judgement.checks.some(isCutFromRun) && "Pending"];
  const nodes = judgement.nodes.filter(
    (node) => isWorthShowing(node) && !hidden.includes(node.convergence ?? ""),
  );
  // What needs work comes last, next to the verdict, where a terminal leaves it in view.
  nodes.sort((a, b) => urgencyOf(a) - urgencyOf(b));
  const isComponent = ({ kind }: JudgedNode): boolean => kind === "component";
  return [
    renderChecks(checks),
    section("Graph", findings.length > 0 ? [indent(renderFindings(findings), 2)] : []),
    renderNodes("Components", nodes.filter(isComponent)),
    renderNodes(
      "Criteria",
      nodes.filter((node) => !isComponent(node)),
    ),
    renderGuard(guard),
    `${badge(verdict)}: ${printable(summary)}${next ? `\nNext: ${printable(next)}` : ""}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function renderChecks(checks: JudgedCheck[]): string {
  const width = widthOf(checks.map(({ name }) => name));
  return section(
    "Checks",
    checks.map((check) => renderCheck(check, width)),
  );
}

export function renderNodes(title: string, nodes: JudgedNode[]): string {
  const width = widthOf(nodes.map(({ id }) => id));
  return section(
    title,
    nodes.map((node) => renderNode(node, width)),
  );
}

/** A spec only sums up its criteria, and a rule of the graph that holds is no news. */
function isWorthShowing({ kind, convergence, cause, evidence }: JudgedNode): boolean {
  if (kind === "spec" || convergence === null) return false;
  if (kind === "component") return cause !== "run-not-green";
  return kind === "test" || evidence.length > 0 || (cause !== undefined && cause !== "run-not-green");
}

function urgencyOf({ convergence, cause }: JudgedNode): number {
  if (convergence === "Aligned") return 0;
  if (cause === "run-not-green") return 1;
  return convergence === "Pending" ? 2 : 3;
}

function section(title: string, lines: string[]): string {
  return lines.length === 0 ? "" : [title, ...lines].join("\n");
}

function renderCheck(check: JudgedCheck, width: number): string {
  const { name, verdict, summary, durationMs, problems = [], output } = check;
  const time = whyNotRun(check) ? "" : ` [${duration(durationMs)}]`;
  const line = `  ${badge(verdict, BADGE_WIDTH)} ${printable(`${oneLine(name).padEnd(width)}  ${oneLine(summary)}`)}${time}`;
  const details = printable([...problems.map(describeProblem), output].filter(Boolean).join("\n"));
  if (details === "") return line;
  return verdict === "green"
    ? `${line}\n${indent(details, DETAIL_INDENT)}`
    : `${line}\n\n${indent(details, 4)}\n`;
}

function renderNode({ id, convergence, title, reason, next, cause }: JudgedNode, width: number): string {
  const line = `  ${badge(convergence ?? "Pending", BADGE_WIDTH)} ${printable(`${id.padEnd(width)}  ${shorten(oneLine(title), 100)}`).trimEnd()}`;
  if (reason === undefined) return line;
  return `${line}\n${indent(printable(`${reason}${cause === "run-not-green" ? " " : "\n"}${next}`), DETAIL_INDENT)}`;
}
