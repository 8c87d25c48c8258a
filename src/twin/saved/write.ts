// Writes the file of a new counterexample. Failing to do so is a note, since the verdict stands without it.

import { resolve } from "node:path";
import { isLackmusError } from "../../support/errors.js";
import { createFile, exists } from "../../support/files.js";
import type { Draft, Drafted, DraftedFinding, RunRecord } from "../record.js";

export function withDraftSaved(root: string, record: Drafted): RunRecord {
  const notes = [...record.notes];
  const save = <Each extends DraftedFinding>({ draft, ...finding }: Each): Omit<Each, "draft"> => {
    const whyNot = draft && ("whyNot" in draft ? draft.whyNot : whyNotWritten(root, draft));
    if (whyNot) notes.push(`The counterexample was not saved. ${whyNot}`);
    return draft && "file" in draft && !whyNot ? { ...finding, savedAs: draft.file } : finding;
  };
  return { ...save(record), further: record.further?.map(save), notes };
}

function whyNotWritten(root: string, { file, text }: Draft): string | undefined {
  try {
    if (!exists(resolve(root, file))) createFile(resolve(root, file), text);
    return undefined;
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return error.message;
  }
}

export function withoutDraft({ draft: _, ...record }: Drafted): RunRecord {
  return { ...record, further: record.further?.map(({ draft: __, ...finding }) => finding) };
}
