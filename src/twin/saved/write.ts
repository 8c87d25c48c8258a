// Writes the file of a new counterexample. Failing to do so is a note, since the verdict stands without it.

import { resolve } from "node:path";
import { isLackmusError, type LackmusError } from "../../support/errors.js";
import { createFile, exists } from "../../support/files.js";
import type { Draft, RunRecord } from "../record.js";

export function withDraftSaved(root: string, { draft, ...record }: RunRecord & { draft?: Draft }): RunRecord {
  if (!draft) return record;
  try {
    if (!exists(resolve(root, draft.file))) createFile(resolve(root, draft.file), draft.text);
    return { ...record, savedAs: draft.file };
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return { ...record, notes: [...record.notes, notSaved(error)] };
  }
}

export function notSaved({ message }: LackmusError): string {
  return `The counterexample was not saved. ${message}`;
}
