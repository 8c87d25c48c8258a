// The entries for the gate's verdict: causes first, and the criteria that follow from them last.

import type { Project } from "../../config/project.js";
import { isDivergedOrOrphaned } from "../../core/judge/convergence.js";
import type { JudgedCheck } from "../../core/policy/check.js";
import { observedAs, twinsIn } from "../../core/results/check.js";
import type { Evidence } from "../../core/results/evidence.js";
import type { GateResult } from "../../gate/gate.js";
import type { JudgedNode, Judgement } from "../../gate/judgement/judgement.js";
import { whyNotRun } from "../../gate/schedule/not-run.js";
import { isCutFromRun } from "../../gate/schedule/partial.js";
import type { ReportedAlarm } from "../../guard/report.js";
import { describeProblem, type Place } from "../../support/errors.js";
import { leadsOutside } from "../../support/paths.js";
import { findingEntries } from "./entries.js";
import type { Places } from "./places.js";
import { type CiEntry, entryOutcomeOf } from "./report.js";

/** The runner's own report has them all. */
const MAX_FAILED_TESTS = 100;

export function gateEntries({ judgement, guard }: GateResult, project: Project, places: Places): CiEntry[] {
  const { checks, nodes, findings } = judgement;
  const claimants = claimantsIn(checks);
  return [
    ...guard.alarms.map(alarmEntry),
    ...findingEntries(findings, places),
    ...checks.map((check) => checkEntry(check, project, places)),
    ...nodes
      .filter(({ kind, convergence }) => kind !== "spec" && convergence !== null)
      .map((node) => nodeEntry(node, judgement, places.locate(originOf(node, claimants)))),
    ...checks.flatMap((check) => failedTests(check, places)),
  ];
}

function alarmEntry({ file, change, protectedAs, detail }: ReportedAlarm): CiEntry {
  return {
    rule: "guard",
    name: file,
    outcome: "failed",
    state: "needs-person",
    summary: `This file is protected (${protectedAs}), and was ${change}${detail ? `: ${detail}` : ""}.`,
    details: "Undo the change, or have a code owner approve it.",
    // An alarm names its file from the top already, and the file may be gone.
    place: leadsOutside(file) ? undefined : { file },
  };
}

function checkEntry(check: JudgedCheck, project: Project, { locate }: Places): CiEntry {
  const { name, verdict, summary, problems = [], output, durationMs } = check;
  const candidates = [...causesOf(check), project.placeOf(["checks", name])];
  return {
    rule: "check",
    name,
    outcome: whyNotRun(check) ? "open" : entryOutcomeOf(verdict),
    state: verdict,
    summary,
    details: [...problems.map(describeProblem), output].filter(Boolean).join("\n"),
    place: candidates.map(locate).find(Boolean),
    durationMs,
  };
}

function causesOf(check: JudgedCheck): (Partial<Place> | undefined)[] {
  if (check.verdict === "green") return [];
  return [
    ...(check.problems ?? []),
    ...twinsIn([check]).filter(({ verdict }) => verdict !== "green"),
    observedAs("parity", check)?.replay.differences[0]?.example,
  ];
}

function nodeEntry(node: JudgedNode, judgement: Judgement, place: Place | undefined): CiEntry {
  const { id, kind, convergence, title, reason, next } = node;
  return {
    rule: kind === "component" ? "component" : "criterion",
    name: id,
    outcome: convergence === "Aligned" ? "passed" : holdsBack(node, judgement) ? "failed" : "open",
    state: convergence ?? "",
    summary: title || (reason ?? ""),
    details: [title && reason, next].filter(Boolean).join("\n"),
    place,
  };
}

/** Where it can be mended. */
function originOf(node: JudgedNode, claimants: Map<string, Evidence>): Partial<Place> | undefined {
  return node.sabotage?.tests.find(({ file }) => file) ?? (node.file ? node : claimants.get(node.id));
}

/** An id that the graph lacks is written only where it is claimed. */
function claimantsIn(checks: JudgedCheck[]): Map<string, Evidence> {
  const claimants = new Map<string, Evidence>();
  for (const item of checks.flatMap(({ evidence }) => evidence))
    for (const id of item.file ? item.claims : []) claimants.set(id, item);
  return claimants;
}

/** A criterion that only waits for another fault, or for a check that did not run, would distract from that cause. */
function holdsBack(node: JudgedNode, { verdict, checks }: Judgement): boolean {
  if (isDivergedOrOrphaned(node)) return true;
  return (
    node.required && node.cause !== "run-not-green" && verdict !== "unknown" && !checks.some(isCutFromRun)
  );
}

function failedTests({ name: check, kind, evidence }: JudgedCheck, { locate }: Places): CiEntry[] {
  if (kind !== "tests") return [];
  return evidence
    .filter(({ outcome }) => outcome === "failed")
    .slice(0, MAX_FAILED_TESTS)
    .map((test) => ({
      rule: "test",
      name: test.name,
      outcome: "failed",
      state: "failed",
      summary: test.message || `It failed in the check ${check}.`,
      place: locate(test),
    }));
}
