// Compares the statements of a lean check's theorems with the base's. Their proofs may change.

import type { CheckConfig } from "../config/schema.js";
import { type Alarm, alarmsAmong, changedParts } from "../core/guard/alarms.js";
import { verdictOf } from "../core/policy/check.js";
import { type CheckResult, observedAs, theoremsIn, withObjection } from "../core/results/check.js";
import type { StatementPart, Theorem } from "../core/results/proofs.js";
import type { Guard } from "../guard/guard.js";
import { changesBetween } from "../guard/trees/tree.js";
import { unique } from "../support/lists.js";
import { under } from "../support/paths.js";
import { count, oneLine, printable, shorten } from "../support/text.js";
import { type GuardContext, inCopy } from "./checkout.js";

/** A loop compares each attempt with the same base. */
const atBase = new WeakMap<Guard, Map<string, CheckResult>>();

interface StatementChange {
  theorem: string;
  fault: string;
  /** Relative to the project. */
  files: string[];
}

export async function withStatementsCompared(
  result: CheckResult,
  context: GuardContext,
): Promise<{ result: CheckResult; alarms: Alarm[] }> {
  const stated = theoremsIn(result).filter(({ statement }) => statement);
  const { guard, approvals } = context;
  if (stated.length === 0 || guard.isOnTrust || approvals.coversProtectedSet) return { result, alarms: [] };
  const base = await statementsAtBase(result.name, context);
  const before = new Map(theoremsIn(base).map((theorem) => [theorem.name, theorem]));
  const isReadable = ({ name }: Theorem): boolean =>
    observedAs("lean", base)?.errors === 0 || before.get(name)?.statement !== undefined;
  const changes = stated
    .filter(isReadable)
    .flatMap((theorem) => changeIn(theorem, before.get(theorem.name)) ?? [])
    .filter((change) => {
      const answers = alarmsFor([change], context).map(({ path }) =>
        approvals.ask({ kind: "file", name: path }),
      );
      return answers.length === 0 || answers.includes(false);
    });
  const compared = stated.every(isReadable) ? result : withoutBase(result, base);
  if (changes.length === 0) return { result: compared, alarms: [] };
  return { result: withChanges(compared, changes), alarms: alarmsFor(changes, context) };
}

async function statementsAtBase(name: string, context: GuardContext): Promise<CheckResult> {
  const known = atBase.get(context.guard) ?? new Map<string, CheckResult>();
  atBase.set(context.guard, known);
  const earlier = known.get(name);
  if (earlier && verdictOf(earlier) !== "unknown") return earlier;
  const checkout = inCopy(context, context.guard.base.tree);
  const check = checkout.project.config.checks[name] as CheckConfig;
  try {
    const result = await checkout.run(name, check, { statementsOnly: true });
    known.set(name, result);
    return result;
  } finally {
    checkout.remove();
  }
}

function changeIn({ name, statement = [] }: Theorem, before?: Theorem): StatementChange | undefined {
  const filesOf = (parts: StatementPart[]): string[] => parts.flatMap(({ file }) => file ?? []);
  if (!before?.statement) {
    const fault = `The base does not state it, so a person has to read its statement. At the base: ${before?.fault}`;
    return { theorem: name, fault, files: filesOf(statement.slice(0, 1)) };
  }
  const changed = changedParts(before.statement, statement);
  if (changed.length === 0) return undefined;
  const what = changed.map((part) => (part === statement[0] ? "its type" : `the definition of ${part.name}`));
  const fault = `Its statement is not the base's: ${shorten(what.join(", "), 300)} changed.`;
  return { theorem: name, fault, files: filesOf(changed) };
}

function withChanges(result: CheckResult, changes: StatementChange[]): CheckResult {
  const faults = new Map(changes.map(({ theorem, fault }) => [theorem, fault]));
  const lines = changes.map(({ theorem, fault }) => printable(`${theorem}: ${fault}`));
  return {
    ...withObjection(result, "statement-changed"),
    summary: `${count(changes.length, "statement")} changed`,
    evidence: result.evidence.map((item) =>
      faults.has(item.name) ? { ...item, outcome: "failed", message: faults.get(item.name) } : item,
    ),
    output: [result.output, ...lines].filter(Boolean).join("\n"),
    observed: {
      kind: "lean",
      errors: observedAs("lean", result)?.errors ?? 0,
      theorems: theoremsIn(result).map((each) => ({ ...each, fault: faults.get(each.name) ?? each.fault })),
    },
  };
}

function withoutBase(result: CheckResult, base: CheckResult): CheckResult {
  const broken = {
    message: `The Lean files do not compile, even without their proofs: ${shorten(oneLine(base.output ?? ""), 300)}`,
    fix: "Start from files that compile with `sorry` for each open proof.",
  };
  const { problems = [broken] } = base;
  return {
    ...withObjection(result, "base-unusable"),
    summary: "the base's statements cannot be read",
    evidence: result.evidence.map((item) =>
      item.outcome === "passed" ? { ...item, outcome: "unreached" } : item,
    ),
    problems: problems.map((problem) => ({
      ...problem,
      message: `At the base: ${problem.message}`,
      fix: `${problem.fix} Or have a code owner read the statements, and add --approved.`,
    })),
  };
}

/** A notation or an instance in one file can change a statement in another, whose text is as it was. */
function alarmsFor(changes: StatementChange[], { guard, scan }: GuardContext): Alarm[] {
  const { prefix, tree } = guard.base;
  const edits = changesBetween(tree.entries, guard.entriesIn(scan)).filter(({ path }) =>
    path.endsWith(".lean"),
  );
  const alarms = changes.flatMap(({ files }) => {
    const paths = unique(files).map((file) => under(prefix, file));
    const direct = edits.filter(({ path }) => paths.includes(path));
    const blamed = direct.length > 0 ? direct : edits;
    return blamed.length > 0 ? blamed : paths.map((path) => ({ path, change: "changed" as const }));
  });
  return alarmsAmong(alarms.map(({ path, change }) => ({ path, change, reason: "theorem" })));
}
