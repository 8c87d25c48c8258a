// `lackmus ratchet`: runs the ratchets and the checks that they need, and raises the floors.

import { raiseFloors, readFloors } from "../checks/ratchet/floors.js";
import { withFloorSet } from "../checks/ratchet/outcome.js";
import { checksOf, openProject, type Project } from "../config/project.js";
import { FLOORS_FILE } from "../config/ratchet.js";
import { CONFIG_FILE } from "../config/schema.js";
import { hasOnlyFaults, judgeCheck } from "../core/policy/check.js";
import { raisesFloor } from "../core/policy/ratchet.js";
import { type CheckResult, observedAs } from "../core/results/check.js";
import { worstOf } from "../core/results/verdict.js";
import { runChecks, unguarded } from "../gate/run-checks.js";
import { checkJson } from "../report/json.js";
import { badge } from "../report/style.js";
import { renderChecks } from "../report/verdict-text.js";
import { mistake } from "../support/errors.js";
import { didYouMean, printable, quote, quoteAll } from "../support/text.js";
import type { CommandResult } from "./result.js";

export async function ratchetCommand(names: string[], { write = false }): Promise<CommandResult> {
  const project = openProject(process.cwd());
  const all = checksOf(project).flatMap(([name, { kind }]) => (kind === "ratchet" ? [name] : []));
  const chosen = choose(all, names);
  const unused = [...readFloors(project.root).keys()].filter((name) => !all.includes(name));
  const measured = await measure(project, chosen);
  const levels = new Map(
    measured.flatMap((check) => {
      const ratchet = observedAs("ratchet", check)?.ratchet;
      return ratchet && chosen.includes(check.name) && raisesFloor(ratchet.standing)
        ? [[check.name, ratchet]]
        : [];
    }),
  );
  const raised = write ? raiseFloors(project.root, levels) : [...levels.keys()];
  const checks = measured.map((check) => {
    const level = write && raised.includes(check.name) ? levels.get(check.name) : undefined;
    return judgeCheck(level ? withFloorSet(check, level) : check);
  });
  const verdict = worstOf(checks.map((check) => check.verdict));
  const summary =
    raised.length === 0
      ? "no floor to raise"
      : write
        ? `raised ${quoteAll(raised)} in ${FLOORS_FILE}`
        : `nothing was written; --write would raise ${quoteAll(raised)}`;
  const note = `${FLOORS_FILE} also holds ${quoteAll(unused)}, which no ratchet uses.\n`;
  return {
    verdict,
    text: `${renderChecks(checks)}\n\n${unused.length > 0 ? printable(note) : ""}${badge(verdict)}: ${printable(summary)}`,
    json: { verdict, summary, checks: checks.map(checkJson), raised, written: write, unused },
  };
}

function choose(all: string[], names: string[]): string[] {
  if (all.length === 0)
    throw mistake("There is no ratchet.", 'Add a check with "kind": "ratchet".', { file: CONFIG_FILE });
  const wrong = names.find((name) => !all.includes(name));
  if (wrong === undefined) return names.length > 0 ? names : all;
  throw mistake(
    `No ratchet is named ${quote(wrong)}.`,
    `${didYouMean(wrong, all)}There are: ${quoteAll(all)}.`,
  );
}

/** A ratchet that has read a figure has a good report for those that need it, wherever its own floor is. */
function measure(project: Project, chosen: string[]): Promise<CheckResult[]> {
  return runChecks(unguarded(project, { cwd: process.cwd() }), {
    targets: chosen,
    meetsNeeds: (result) => hasOnlyFaults(result, "below-floor", "no-floor"),
  });
}
