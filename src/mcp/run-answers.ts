// The results of runs, cut down to what an agent acts on. What is left out is counted.

import { type TwinResults, verdictOfTwins } from "../checks/twin/twin.js";
import { isDivergedOrOrphaned } from "../core/judge/convergence.js";
import type { GateResult } from "../gate/gate.js";
import type { JudgedNode } from "../gate/judgement/judgement.js";
import { isCutFromRun } from "../gate/schedule/partial.js";
import type { GateJob } from "./runs.js";
import { clipped, fitting, MAX_ANSWER_CHARS, withClippedTexts } from "./sizes.js";
import type { ToolAnswer } from "./tool.js";

const MAX_TEXT_CHARS = 1000;
const MIN_OUTPUT_CHARS = 1000;
const MAX_PROBLEMS = 5;
const SHARE = MAX_ANSWER_CHARS / 8;
const NARROWED =
  '. Only the given criteria were required: call again without "criteria" to judge all the work.';

export function gateAnswer({ judgement, guard }: GateResult, { gate, onlyOpen }: GateJob): ToolAnswer {
  const { verdict, findings } = judgement;
  const { flag, open = [] } = guard.approval ?? {};
  const isNarrowed = gate.criteria !== undefined;
  const summary = judgement.summary + (isNarrowed ? NARROWED : "");
  const failing = judgement.checks.filter((check) => check.verdict !== "green");
  const passing = onlyOpen ? [] : judgement.checks.filter((check) => check.verdict === "green");
  const outputChars = Math.max(MIN_OUTPUT_CHARS, (2 * SHARE) / failing.length);
  const checks = [...failing, ...passing].map(({ name, kind, verdict, summary, problems = [], output }) => ({
    ...withClippedTexts(
      { name, kind, verdict, summary, problems: problems.slice(0, MAX_PROBLEMS) },
      MAX_TEXT_CHARS,
    ),
    output: verdict === "green" || !output ? undefined : clipped(output, outputChars),
  }));
  const nodes = judgement.nodes
    .filter(({ convergence }) => convergence !== null && !(onlyOpen && convergence === "Aligned"))
    .sort((a, b) => rankOf(a) - rankOf(b))
    .map(({ id, kind, convergence, title, reason, next, file, line }) =>
      convergence === "Aligned"
        ? { id, kind, convergence }
        : withClippedTexts({ id, kind, convergence, title, reason, next, file, line }, MAX_TEXT_CHARS),
    );
  return {
    verdict,
    summary: clipped(summary, MAX_TEXT_CHARS),
    partial: isNarrowed || judgement.checks.some(isCutFromRun),
    guard: {
      level: guard.level,
      base: guard.base,
      // For the agent to pass on to a person. A part of it would approve too little.
      approval: flag ? { flag: flag.length <= SHARE ? flag : undefined, open: open.length } : undefined,
      notes: fitting(withClippedTexts(guard.notes, MAX_TEXT_CHARS), SHARE),
    },
    ...within({
      alarms: [guard.alarms, SHARE],
      findings: [withClippedTexts(findings, MAX_TEXT_CHARS), SHARE],
      checks: [checks, 3 * SHARE],
      nodes: [nodes, 3 * SHARE],
    }),
  };
}

/** What needs work comes first. A spec only sums up its criteria. */
function rankOf(node: JudgedNode): number {
  if (node.convergence === "Aligned") return 4;
  if (node.kind === "spec") return 3;
  return isDivergedOrOrphaned(node) ? 0 : node.cause === "run-not-green" ? 2 : 1;
}

export function twinAnswer({ results, problems }: TwinResults): ToolAnswer {
  const twins = results
    .toSorted((a, b) => Number(a.verdict === "green") - Number(b.verdict === "green"))
    .map(({ name, file, verdict, seed, summary, report }) => ({
      name,
      file,
      verdict,
      seed,
      summary,
      report,
    }));
  return {
    verdict: verdictOfTwins({ results, problems }),
    ...within({
      twins: [withClippedTexts(twins, 2 * SHARE), 6 * SHARE],
      problems: [withClippedTexts(problems, SHARE), 2 * SHARE],
    }),
  };
}

function within(lists: Record<string, [items: unknown[], maxChars: number]>): Record<string, unknown> {
  const answer: Record<string, unknown> = {};
  const omitted: Record<string, number> = {};
  for (const [name, [items, maxChars]] of Object.entries(lists)) {
    const shown = fitting(items, maxChars);
    answer[name] = shown;
    if (shown.length < items.length) omitted[name] = items.length - shown.length;
  }
  return Object.keys(omitted).length > 0 ? { ...answer, omitted } : answer;
}
