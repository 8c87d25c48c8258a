// A statement's fingerprint: a hash for the theorem's type, and one for each of the project's definitions in it.

import { createHash } from "node:crypto";
import type { StatementPart } from "../../core/results/proofs.js";
import { groupBy } from "../../support/lists.js";
import type { AuditedPart } from "./audit.js";

/** Lean makes these for a `match`, and names them after whichever declaration needed one first. */
const AUXILIARY = /\.(match|_[A-Za-z]+)(_\d+)+$/;

/** The theorem comes first. */
export function statementFingerprints(parts: AuditedPart[]): StatementPart[] {
  const isAuxiliary = ({ kind, name }: AuditedPart): boolean => kind === "definition" && AUXILIARY.test(name);
  const keys = keysOf(parts);
  const hashes = new Map<AuditedPart, string>();
  const hashOf = (part: AuditedPart): string => {
    if (!hashes.has(part)) {
      const used = part.uses.map((index) => parts[index] as AuditedPart);
      const references = used.map((each) => (isAuxiliary(each) ? hashOf(each) : keys.get(each)));
      const content = [isAuxiliary(part) ? "" : keys.get(part), part.kind, part.shape, references];
      hashes.set(part, createHash("sha256").update(JSON.stringify(content)).digest("hex"));
    }
    return hashes.get(part) as string;
  };
  return parts
    .filter((part) => !isAuxiliary(part))
    .map((part) => ({ name: part.name, file: part.file, hash: hashOf(part) }));
}

/** Lean tells private names apart by their module, whose name an added import can change. A file's stays. */
function keysOf(parts: AuditedPart[]): Map<AuditedPart, string> {
  const namesakes = groupBy(parts, ({ id, isPrivate, file }) => JSON.stringify([id, isPrivate && file]));
  return new Map([...namesakes].flatMap(([key, all]) => all.map((part, index) => [part, `${key}${index}`])));
}

/** The parts of `now` that mean something else than `before`. One that is new shows in the part that uses it. */
export function changedParts(before: StatementPart[], now: StatementPart[]): StatementPart[] {
  const [names, hashes] = [new Set(before.map(({ name }) => name)), new Set(before.map(({ hash }) => hash))];
  const changed = now.filter(({ hash }) => !hashes.has(hash));
  const known = changed.filter(({ name }) => names.has(name));
  const written = known.filter(({ name }) => !name.includes("._"));
  return [written, known].find(({ length }) => length > 0) ?? changed;
}
