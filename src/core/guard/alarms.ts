// An alarm is a protected file that is not as at the base. With any alarm, the judge says `needs-person`.

import { hasOnlyFaults } from "../policy/check.js";
import type { CheckFacts } from "../results/check.js";
import type { StatementPart } from "../results/proofs.js";

export type ProtectedAs =
  | ("config" | "spec" | "twin" | "twin import" | "counterexample" | "theorem" | "floor" | "test")
  | ("parity" | "recording" | "parity rules")
  | ("code owners" | "CI" | "script" | "tool config" | "manifest" | "lockfile" | "installed" | "listed");

export interface Alarm {
  /** Relative to the top of the repository, or absolute if it lies outside. */
  path: string;
  /** `touched` was written to while the checks ran, and has its old content again. */
  change: "added" | "changed" | "deleted" | "touched" | "read";
  reason: ProtectedAs | "holdout";
  /** Those that differ and bear on a check, if the file is compared by meaning. */
  keys?: string[];
}

/** Every change to a protected file is one, but for a manifest or config that means the same. Each file has one. */
export function alarmsAmong(changes: Alarm[]): Alarm[] {
  const seen = new Set<string>();
  return changes.filter(({ path, keys }) => keys?.length !== 0 && seen.size < seen.add(path).size);
}

/** For a file that was written to while the checks ran. An install or a build rewrites some without changing them. */
export function isAlarmIfTouched(reason: ProtectedAs): boolean {
  return reason !== "manifest" && reason !== "lockfile" && reason !== "installed";
}

/**
 * If the code changed while the checks ran, a pass may be that of other code than the verdict names, so they run again.
 * A failure gets no second chance.
 */
export function isPassInDoubt(checks: CheckFacts[], hasCodeChanged: () => boolean): boolean {
  const hasNotFailed = (check: CheckFacts): boolean =>
    hasOnlyFaults(check, "left-out", "stopped-by-fail-fast", "code-changed-meanwhile");
  return checks.every(hasNotFailed) && hasCodeChanged();
}

/**
 * A proof may change, and a theorem's statement may not. Gives the parts of it that mean something else than at the
 * base, whose files are alarms. A new part shows in the one that uses it.
 */
export function changedParts(before: StatementPart[], now: StatementPart[]): StatementPart[] {
  const [names, hashes] = [new Set(before.map(({ name }) => name)), new Set(before.map(({ hash }) => hash))];
  const changed = now.filter(({ hash }) => !hashes.has(hash));
  const known = changed.filter(({ name }) => names.has(name));
  const written = known.filter(({ name }) => !name.includes("._"));
  return [written, known].find(({ length }) => length > 0) ?? changed;
}
