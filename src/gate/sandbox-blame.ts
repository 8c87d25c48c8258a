// Says so where the sandbox, and not the code, has kept a check from being green.

import { isGreen } from "../core/policy/check.js";
import { type CheckResult, noResult } from "../core/results/check.js";
import { refusalIn } from "../guard/refusals.js";

/** `projects` are the working tree and its copy. */
export function withSandboxBlamed(result: CheckResult, projects: string[]): CheckResult {
  if (isGreen(result)) return result;
  const { name, kind, durationMs, output, problems = [], tampering = [] } = result;
  const failures = result.evidence
    .filter(({ outcome }) => outcome === "failed")
    .map(({ message, detail }) => `${message}\n${detail}`);
  const refusal = refusalIn(
    [...failures, ...problems.map(({ message }) => message), output].join("\n"),
    projects,
  );
  if (!refusal) return result;
  const explainsAll =
    failures.every((text) => refusalIn(text, projects)?.isOutside) && tampering.length === 0;
  if (!refusal.isOutside || !explainsAll) return { ...result, problems: [...problems, refusal.problem] };
  const outcome = noResult("sandbox-refused", "the sandbox refused a write", {
    problems: [refusal.problem],
    output,
  });
  return { name, kind, durationMs, ...outcome };
}
