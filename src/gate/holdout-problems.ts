// What keeps a run of the holdout from being green, other than a failure.

import { declarationsOf } from "../checks/tests/source-markers/declarations.js";
import { faultsOf, verdictOf } from "../core/policy/check.js";
import type { CheckResult } from "../core/results/check.js";
import type { Holdout } from "../guard/holdout.js";
import { HOW_TO_SEE } from "../guard/report.js";
import { textsOf } from "../guard/trees/tree.js";
import { ANY } from "../source/computed-names.js";
import { stringsIn } from "../source/literals.js";
import type { Problem } from "../support/errors.js";
import { seenFrom, under } from "../support/paths.js";
import type { GuardContext } from "./checkout.js";

/** `parts` are the results of its checks, and `known` the ids of the graph. */
export function problemsOfHoldout(
  holdout: Holdout,
  { guard }: GuardContext,
  parts: CheckResult[],
  known: Set<string>,
): Problem[] {
  const { own, tests } = holdout;
  const all = parts.flatMap((part) => part.evidence);
  const ran = all.filter(({ source }) => source === "test");
  const files = new Set(ran.flatMap(({ file }) => (file ? under(guard.base.prefix, file) : [])));
  const textOf = textsOf(holdout.tree);
  const { prefix } = guard.base;
  const sources = {
    root: guard.project.root,
    files: () => tests.map((path) => seenFrom(prefix, path)),
    textOf: (file: string) => textOf(under(prefix, file)),
  };
  const declaring = [...declarationsOf(files.size > 0 ? [] : ran, sources).values()]
    .flat()
    .map(({ source }) => under(prefix, source.file));
  const isMissed = (test: string): boolean =>
    files.size > 0
      ? !files.has(test)
      : !declaring.includes(test) && !ran.some(({ name }) => isDeclaredIn(test, textOf(test) ?? "", name));
  const namesUnknown = known.size > 0 && all.some(({ claims }) => claims.some((id) => !known.has(id)));
  const isRefused = parts.flatMap(faultsOf).includes("sandbox-refused");
  return [
    parts.some((part) => verdictOf(part) === "unknown") && {
      message: isRefused
        ? "The sandbox refused a write of the holdout's checks."
        : "A check of the holdout could not run.",
      fix: HOW_TO_SEE,
    },
    !isRefused &&
      (own ? all.length === 0 : tests.some(isMissed)) && {
        message: "A test of the holdout did not run: no tests check picks it up.",
        fix: "Give it the path and name that it would have in the project, or give the holdout a lackmus.json.",
      },
    namesUnknown && { message: "The holdout names an id that the graph lacks.", fix: HOW_TO_SEE },
  ].filter((problem) => problem !== false);
}

/** For a test that has no file in its report, and that the parser does not find. A name may have its suites before it, or values filled in. */
function isDeclaredIn(file: string, text: string, name: string): boolean {
  const title =
    name
      .split(" > ")
      .at(-1)
      ?.replace(/(?<=\w)\[.*\]$/, "") ?? name;
  const starts = stringsIn(file, text).map((string) => string.split(ANY)[0]?.split(/[$%]/)[0] ?? "");
  return text.includes(title) || starts.some((start) => start.includes("[spot:") && name.includes(start));
}
