// Turns the text that the Markdown reader has collected into specs and criteria.

import { unique } from "../../../support/lists.js";
import { oneLine } from "../../../support/text.js";
import type { DocumentPart } from "../headings.js";
import {
  childName,
  type DeclaredIn,
  type Diagnostic,
  DOCUMENT_NAME,
  errorAt,
  type Name,
  type ParsedCriterion,
  type ParsedSpec,
  slugOf,
  withHashFallback,
} from "../parsed.js";
import { plain } from "./blocks.js";

const WORDS_IN_NAME = 8;

/** A criterion whose text is still being collected. */
export interface PendingCriterion {
  names: Name[];
  /** The author wrote its id, so a second one of that name is a mistake. */
  isDeclared?: boolean;
  /** It has no id and no number, so its first words name it, after `names`. */
  isUnnumbered?: boolean;
  mentionIf?: DeclaredIn;
  pieces: string[];
  line: number;
}

/** What may become a spec: the document, a requirement or a story. */
export interface CriteriaGroup {
  part?: Extract<DocumentPart, { name: Name }>;
  title: string;
  line: number;
  /** The text that belongs to none of its criteria. */
  prose: string[];
  pending: PendingCriterion[];
  /** Requirements of its own stand beneath it. */
  isDivided?: boolean;
}

export function specOf(group: CriteriaGroup, diagnostics: Diagnostic[]): ParsedSpec[] {
  const { part, title, line, prose, pending, isDivided } = group;
  const intent = part && joinedText(prose);
  const criteria = pending
    .toSorted((one, other) => one.line - other.line)
    .flatMap((criterion) => criterionOf(criterion, diagnostics));
  // A requirement without criteria must hold all the same.
  if (criteria.length === 0 && part && (part.kind === "requirement" || (part.isKnown && !isDivided))) {
    const text = intent ? `${title}: ${intent}` : title;
    criteria.push({ names: withHashFallback([childName(part.name, "whole")], text), text, line });
  }
  if (criteria.length === 0) return [];
  const content = `${title} ${criteria.map(({ text }) => text).sort()}`;
  const names = part ? withHashFallback([part.name], content) : [DOCUMENT_NAME];
  return [{ names, title, ...(intent && { intent }), line, criteria }];
}

function criterionOf(criterion: PendingCriterion, diagnostics: Diagnostic[]): ParsedCriterion[] {
  const { names, isDeclared, isUnnumbered, mentionIf, pieces, line } = criterion;
  const text = joinedText(pieces).replace(/:$/, "");
  if (text === "") {
    const message = `${names[0]?.text || "This item"} has no text, so it declares nothing.`;
    diagnostics.push(errorAt(line, message, "Write what must hold after it."));
    return [];
  }
  if (isDeclared) return [{ names, text, line, isDeclared, mentionIf }];
  if (!isUnnumbered) return [{ names: withHashFallback(names, text), text, line }];
  // A position would pass a test on to the next item when one is put in above it.
  const whole = slugOf(text);
  const slugs = unique([whole.split("-").slice(0, WORDS_IN_NAME).join("-"), whole]);
  const named = names.flatMap((name, index) =>
    (index === 0 ? slugs : [whole]).map((slug) => childName(name, slug)),
  );
  return [{ names: withHashFallback(named, text), text, line }];
}

export function joinedText(pieces: string[]): string {
  return oneLine(plain(pieces.join(" ")));
}
