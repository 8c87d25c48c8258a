// The one thing to do after a gate that is not green, for the terminal, the JSON and the page.

import { hasOnlyNoTests } from "../core/policy/check.js";
import type { GateResult } from "../gate/gate.js";
import type { Judgement } from "../gate/judgement/judgement.js";
import { whyNotRun } from "../gate/schedule/not-run.js";
import { isCutFromRun } from "../gate/schedule/partial.js";
import { nextForAPerson } from "./guard-advice.js";

/** `skeletonCommand` gives the command that writes skeletons in this project. */
export function nextStepAfter(
  { judgement, guard }: GateResult,
  skeletonCommand: () => string,
): string | undefined {
  return nextForAPerson(guard) ?? nextForTheWork(judgement, skeletonCommand);
}

function nextForTheWork(
  { verdict, checks, nodes, findings }: Judgement,
  skeletonCommand: () => string,
): string | undefined {
  if (verdict === "green") return undefined;
  const again = "then run `npx lackmus gate` again.";
  if (checks.every(({ kind }) => kind === "components"))
    return `add a check to lackmus.json (\`npx lackmus init\` writes that file), ${again}`;
  if (findings.some(({ severity }) => severity === "error")) return `correct the graph's errors, ${again}`;
  // A check in which nothing ran is mended by the skeletons too.
  const broken = checks.find(
    (check) => check.verdict !== "green" && !hasOnlyNoTests(check) && !whyNotRun(check),
  );
  if (broken)
    return `${broken.verdict === "red" ? "mend what fails in" : "apply the fix for"} the check "${broken.name}", ${again}`;
  if (verdict === "unknown" && checks.some(isCutFromRun))
    return "run the gate without --only, for its verdict.";
  if (!checks.some(isCutFromRun) && nodes.some(({ required, cause }) => required && cause === "no-evidence"))
    return `run \`${skeletonCommand()}\`, write the tests in it, ${again}`;
  return `follow the advice for each open node, ${again}`;
}
