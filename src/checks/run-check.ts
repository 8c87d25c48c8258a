// Runs one check of any kind. Each kind loads its code only when it runs.

import type { Project } from "../config/project.js";
import type { CheckConfig } from "../config/schema.js";
import { isGreen } from "../core/policy/check.js";
import type { CheckOutcome, CheckResult } from "../core/results/check.js";
import { noResult } from "../core/results/check.js";
import { problemsIn } from "../support/errors.js";
import { fullDiskProblems } from "../support/full-disk.js";
import { runCommandCheck } from "./command.js";
import type { CheckContext } from "./context.js";
import { withNamedFiles } from "./named-files.js";
import { runTestsCheck } from "./tests/tests.js";
import { runTwinCheck } from "./twin/twin.js";

export async function runCheck(
  project: Project,
  name: string,
  check: CheckConfig,
  context: Omit<CheckContext, "root" | "name" | "placeOf">,
): Promise<CheckResult> {
  const began = performance.now();
  const placeOf: CheckContext["placeOf"] = (...path) => project.placeOf(["checks", name, ...path]);
  const outcome = await withNamedFiles(
    check,
    { ...context, name, root: project.root, placeOf },
    outcomeOf,
  ).catch(couldNotRun);
  return {
    name,
    kind: check.kind,
    ...unlessDiskIsFull(outcome),
    durationMs: Math.round(performance.now() - began),
  };
}

async function outcomeOf(check: CheckConfig, context: CheckContext): Promise<CheckOutcome> {
  if (check.kind === "command") return runCommandCheck(check, context);
  if (check.kind === "tests") return runTestsCheck(check, context);
  if (check.kind === "parity") return (await import("./parity/parity.js")).runParityCheck(check, context);
  if (check.kind === "lean") return (await import("./lean/lean.js")).runLeanCheck(check, context);
  if (check.kind === "ratchet") return (await import("./ratchet/ratchet.js")).runRatchetCheck(check, context);
  return runTwinCheck(check, context);
}

/** What a full disk has broken says nothing about the code. */
function unlessDiskIsFull(outcome: CheckOutcome): CheckOutcome {
  const problems = fullDiskProblems();
  if (problems.length === 0 || isGreen(outcome)) return outcome;
  return noResult("disk-full", "the disk is full", { problems, output: outcome.output });
}

function couldNotRun(error: unknown): CheckOutcome {
  return noResult("could-not-run", "could not run", { problems: problemsIn(error) });
}
