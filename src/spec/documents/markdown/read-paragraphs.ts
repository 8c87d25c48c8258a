// Reads the paragraphs and code outside lists: labels, Kiro's dotted criteria, and criteria that are no list items.

import { acceptanceOf, endsAcceptance, looseAcceptanceOf } from "../headings.js";
import { BOLD, leadingIdOf } from "../id-syntax.js";
import { errorAt, scopedName } from "../parsed.js";
import { noItem } from "../undeclared-ids.js";
import { asideOf, isNormative } from "../wording.js";
import { noListItem, WORDED_AS_CRITERION } from "./acceptance.js";
import { type MarkdownBlock, plain } from "./blocks.js";
import type { PendingCriterion } from "./groups.js";
import type { ReaderState } from "./reader-state.js";

/** Kiro also numbers criteria as 2.1, which to Markdown is no list. */
const DOTTED_NUMBER = /^\0?(\d{1,9}\.\d{1,9})\.?\0?\s+/;
const ONLY_A_LABEL = /^\0([^\0\n]*)\0[:：]?$|^([^\n]{1,40})[:：]$/;

export function readParagraph(state: ReaderState, block: MarkdownBlock): void {
  const { marked } = block;
  const { section } = state;
  const { scenario, acceptance, expectsBehaviour } = section;
  if (endsAcceptance(marked)) section.label = undefined;
  const [, bold, ordinary] = ONLY_A_LABEL.exec(marked) ?? [];
  // A label speaks of the list or the table beneath it, and not of the next paragraph's.
  section.asideLabel = asideOf(bold ?? ordinary ?? "");
  let own: PendingCriterion | undefined;
  for (const [offset, text] of marked.split("\n").entries()) {
    const line = block.line + offset;
    const isLabel = !scenario && (text.startsWith(BOLD) || /[:：][*_]?$/.test(text) || isOnlyTwoWords(text));
    const label = isLabel ? looseAcceptanceOf(plain(text).replace(/[*_]+$/, "")) : undefined;
    const [leading, number] = DOTTED_NUMBER.exec(text) ?? [""];
    if (label) {
      Object.assign(section, { label: state.openScope(label), asideLabel: undefined });
      section.label?.noteParagraph(text.replace(/^[^:：]*[:：]?\0?/, "").trim(), line);
      section.candidates.at(-1)?.pieces.push(text);
    } else if (number && (acceptance || section.label || expectsBehaviour))
      own = state.add({ names: [scopedName(number)], pieces: [text.slice(leading.length)], line });
    else {
      state.keep(text, own ?? scenario);
      if (!own && !leadingIdOf(text)) noteInAcceptance(state, text, line);
    }
    if (/^#{2,6}(?:Requirement|Scenario|Acceptance|User Story)\b/i.test(text)) {
      const message = "To Markdown this line is no heading, so what it opens is not read.";
      state.diagnostics.push(errorAt(line, message, "Put a space after the #."));
    }
  }
  state.leaveUnread(block, (own ?? scenario ?? state.acceptance) !== undefined);
}

/** As in a plain "Acceptance criteria". */
function isOnlyTwoWords(text: string): boolean {
  return /^[*_]?\p{L}+ \p{L}+[*_]?$/u.test(text) && acceptanceOf(text) !== undefined;
}

function noteInAcceptance(state: ReaderState, text: string, line: number): void {
  const scope = state.acceptance;
  const isCriterion =
    (WORDED_AS_CRITERION.test(text) || isNormative(text) || /^Given .*/.test(text)) &&
    !/[:：]\0?$/.test(text);
  if (scope && isCriterion) state.reportOnce(scope, noListItem(line));
  else scope?.noteParagraph(text, line);
}

export function readCode(state: ReaderState, { marked, line, lastLine }: MarkdownBlock): void {
  if (state.acceptance && /^[ \t]*(?:Scenario\b|Given |GIVEN |WHEN )/m.test(marked)) {
    const message = "These acceptance criteria stand in a code block, so they are not read.";
    state.diagnostics.push(errorAt(line, message, "Write them as a list, or move them to a .feature file."));
  }
  // An example has a fence or a sentence before it. Directly beneath a heading, this is a list that is indented too far.
  const isIndented = marked.split("\n").length > lastLine - line + 1;
  const id = leadingIdOf(/^\s*(?:[-*+]|\d+[.)])\s+(.*)/.exec(marked)?.[1] ?? "")?.id;
  if (id && isIndented && !state.aside && state.previous?.kind === "heading")
    state.diagnostics.push(noItem(id, line));
}
