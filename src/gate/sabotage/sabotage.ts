// Puts marked tests to the proof: they are evidence only if they notice sabotage of the code that they speak for.

import type { Unproven } from "../../core/judge/sabotage.js";
import { hasOnlyFaults } from "../../core/policy/check.js";
import type { ApprovalItem } from "../../guard/approvals.js";
import type { Layer } from "../../guard/project-copy.js";
import { changesBetween, overlaid, type Tree } from "../../guard/trees/tree.js";
import { spellingsIn } from "../../spec/aliases.js";
import { currentCode } from "../checkout.js";
import type { GuardedRun } from "../guarded-run.js";
import { judgeGraph } from "../judgement/judgement.js";
import { doubtedAmong } from "./doubted-tests.js";

export interface SabotageOptions {
  /** What the tests and the code are compared with. Without it, every test is doubted. */
  base?: Tree;
  /** The tests of these criteria are doubted even if they are as at the base. */
  alsoDoubted?: "all" | ReadonlySet<string>;
  /** For the loop: a marker that was put on an old test proves nothing. */
  refusesOldTests?: boolean;
}

export interface SabotageResult {
  unproven: Map<string, Unproven>;
  notes: string[];
}

/** `layers` lie on the working tree, as they did for the checks. Nothing runs unless all else is green, or only needs a person. */
export async function runSabotage(
  found: GuardedRun,
  options: SabotageOptions,
  layers: Layer[] = [],
  onCheck?: (name: string) => void,
): Promise<SabotageResult> {
  const { base, alsoDoubted = new Set() } = options;
  const { graph, checks, required, objections, context } = found;
  const nothing: SabotageResult = { unproven: new Map(), notes: [] };
  const needed = judgeGraph(graph, checks, required, objections).nodes.filter((node) => node.required);
  const mayPass =
    checks.every((check) => hasOnlyFaults(check, "expectation-changed")) &&
    needed.every(({ cause }) => cause === undefined || cause === "run-not-green" || cause === "reworded");
  if (!mayPass || needed.length === 0) return nothing;
  const now = layers.reduce(
    (tree, layer) => overlaid(tree, layer.tree, layer.paths),
    currentCode(context).tree,
  );
  const changes = base ? changesBetween(base.entries, now.entries) : [];
  const isForced = (id: string): boolean => !base || alsoDoubted === "all" || alsoDoubted.has(id);
  const ids = needed.map(({ id }) => id).filter((id) => changes.length > 0 || isForced(id));

  const spellingsOf = spellingsIn(graph);
  const itemOf = (id: string): ApprovalItem => ({ kind: "criterion", name: id, aliases: spellingsOf(id) });
  const doubts = (await doubtedAmong(ids, found, { now, changes }, isForced)).filter(
    ({ id }) => !(context.approvals.has(itemOf(id)) && context.approvals.ask(itemOf(id))),
  );
  if (doubts.length === 0) return nothing;
  onCheck?.("sabotage");
  const proof = await (await import("./experiments.js")).putToProof(doubts, found, { now, changes }, options);
  for (const id of proof.unproven.keys()) context.approvals.ask(itemOf(id));
  return proof;
}
