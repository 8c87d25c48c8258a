// A statement's fingerprint: a hash for the theorem's type, and one for each of the project's definitions in it.

import { createHash } from "node:crypto";
import type { Constant, Part } from "./audit.js";

/** Lean makes these for a `match`, and names them after whichever declaration needed one first. */
const AUXILIARY = /\.(match|_[A-Za-z]+)(_\d+)+$/;

export interface Fingerprint extends Constant {
  hash: string;
}

/** The theorem comes first. */
export function fingerprintsOf(parts: Part[]): Fingerprint[] {
  const isAuxiliary = ({ kind, name }: Part): boolean => kind === "definition" && AUXILIARY.test(name);
  const hashes = new Map<Part, string>();
  const hashOf = (part: Part): string => {
    if (!hashes.has(part)) {
      const used = part.uses.map((index) => parts[index] as Part);
      const references = used.map((each) => (isAuxiliary(each) ? hashOf(each) : each.id));
      const content = [isAuxiliary(part) ? "" : part.id, part.kind, part.shape, references];
      hashes.set(part, createHash("sha256").update(JSON.stringify(content)).digest("hex"));
    }
    return hashes.get(part) as string;
  };
  return parts
    .filter((part) => !isAuxiliary(part))
    .map((part) => ({ name: part.name, file: part.file, hash: hashOf(part) }));
}

/** The parts of `now` that mean something else than `before`. One that is new shows in the part that uses it. */
export function changedParts(before: Fingerprint[], now: Fingerprint[]): Fingerprint[] {
  const [names, hashes] = [new Set(before.map(({ name }) => name)), new Set(before.map(({ hash }) => hash))];
  const changed = now.filter(({ hash }) => !hashes.has(hash));
  const known = changed.filter(({ name }) => names.has(name));
  return known.length > 0 ? known : changed;
}
