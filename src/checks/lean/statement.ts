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
