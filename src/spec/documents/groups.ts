// Turns the text that the Markdown reader has collected into specs and criteria.

import { oneLine } from "../../support/text.js";
import { plain } from "./blocks.js";
import {
  type CriterionDraft,
  type Name,
  orByText,
  type Remark,
  type SpecDraft,
  THE_SCOPE,
  within,
} from "./draft.js";
import type { Part } from "./headings.js";

/** A criterion whose text is still being collected. */
export interface Passage {
  names: Name[];
  /** The author wrote its id, so a second one of that name is a mistake. */
  isDeclared?: boolean;
  pieces: string[];
  line: number;
}

/** What may become a spec: the document, a requirement or a story. */
export interface Group {
  part?: Extract<Part, { name: Name }>;
  title: string;
  line: number;
  /** The text that belongs to none of its criteria. */
  prose: string[];
  passages: Passage[];
  /** Requirements of its own stand beneath it. */
  isDivided?: boolean;
}

export function specOf(group: Group, remarks: Remark[]): SpecDraft[] {
  const { part, title, line, prose, passages, isDivided } = group;
  const intent = part && textOf(prose);
  const criteria = passages.flatMap((passage) => criterionOf(passage, remarks));
  // A requirement without criteria must hold all the same.
  if (criteria.length === 0 && part && (part.kind === "requirement" || (part.isKnown && !isDivided))) {
    const text = intent ? `${title}: ${intent}` : title;
    criteria.push({ names: orByText([within(part.name, "whole")], text), text, line });
  }
  if (criteria.length === 0) {
    if (part && !part.name.needsScope && !isDivided && /\b(?:shall|must)\b/i.test(`${title} ${intent}`))
      remarks.push(onlyAHeading(part.name.text, line));
    return [];
  }
  const content = `${title} ${criteria.map(({ text }) => text).sort()}`;
  const names = part ? orByText([part.name], content) : [THE_SCOPE];
  return [{ names, title, ...(intent && { intent }), line, criteria }];
}

function onlyAHeading(id: string, line: number): Remark {
  const message = `A heading declares nothing, so what ${id} requires is not measured.`;
  const fix = `Write it as a list item, as in "- **${id}**: …", or open the heading with "Requirement:".`;
  return { severity: "warning", message, fix, line };
}

function criterionOf({ names, isDeclared, pieces, line }: Passage, remarks: Remark[]): CriterionDraft[] {
  const text = textOf(pieces).replace(/:$/, "");
  if (text !== "") return [{ names: isDeclared ? names : orByText(names, text), text, line }];
  const message = `${names[0]?.text} has no text, so it declares nothing.`;
  remarks.push({ severity: "warning", message, fix: "Write what must hold after it.", line });
  return [];
}

function textOf(pieces: string[]): string {
  return oneLine(plain(pieces.join(" ")));
}
