// Follows the lists beneath one acceptance heading or label, and tells which bullets are criteria.

import type { Acceptance } from "../headings.js";
import { type Diagnostic, errorAt } from "../parsed.js";
import { isNormative, isProse } from "../wording.js";
import { plain } from "./blocks.js";
import type { PendingCriterion } from "./groups.js";
import { opensScenario } from "./translated-headings.js";

/** How spec-kit and Kiro word a criterion, even where the headings are translated. */
export const WORDED_AS_CRITERION = /^(?:\0|\*\*)Given\b|\bshall\b/i;
/** An empty box, or a mere pointer to another place. */
const NOTHING =
  /^(?:none|n\/a|\[[ x]\]|(?:see )?[a-z]+-[\d.]+|see (?:also|above|below|section|\S*[\d/.]\S+)\b.*)\.?$/is;

const STEP_KEYWORD = /^(?:given|when|then|and|but)\b/i;

export class AcceptanceScope {
  readonly kind: Acceptance;
  #hasCriteria = false;
  /** Its first list stands beneath a label of its own, so further labels divide it too. */
  #isDivided = false;
  /** A label that follows its criteria may open something else. */
  #isAfterOtherLabel = false;
  #firstProse: number | undefined;
  /** The last bullet, with the keywords of the steps that it has so far. */
  #last: { list: object; criterion: PendingCriterion; steps: Set<string> } | undefined;

  constructor(kind: Acceptance) {
    this.kind = kind;
  }

  noteCriterion(): void {
    this.#hasCriteria = true;
  }

  noteHeading(): void {
    this.#isAfterOtherLabel = false;
    this.#last = undefined;
  }

  noteParagraph(marked: string, line: number): void {
    const isLabel = /^\0[^\0]*\0[:：]?$|[:：]\0?$/.test(marked);
    if (!this.#hasCriteria && isLabel) this.#isDivided = marked.startsWith("\0") || !isProse(marked);
    if (this.#hasCriteria && isLabel) this.#isAfterOtherLabel = !this.#isDivided && !opensScenario(marked);
    if (!isLabel && isProse(marked) && !NOTHING.test(plain(marked))) this.#firstProse ??= line;
  }

  /** What a bullet without an id is: nothing, a criterion, doubtful, or a further step of the passage given. */
  roleOf(marked: string, list: object): "nothing" | "criterion" | "doubtful" | PendingCriterion {
    if (NOTHING.test(plain(marked))) return "nothing";
    if (this.#last?.list === list && continues(this.#last.steps, plain(marked))) {
      for (const step of stepsIn(plain(marked))) this.#last.steps.add(step);
      return this.#last.criterion;
    }
    return this.#isAfterOtherLabel && !isNormative(marked) ? "doubtful" : "criterion";
  }

  noteBullet(list: object, criterion: PendingCriterion): void {
    this.#last = { list, criterion, steps: new Set(stepsIn(plain(criterion.pieces[0] ?? ""))) };
  }

  /** Where all that it says stands in paragraphs. */
  get diagnostics(): Diagnostic[] {
    return this.#hasCriteria || this.#firstProse === undefined ? [] : [noListItem(this.#firstProse)];
  }
}

export function noListItem(line: number): Diagnostic {
  const message = "This acceptance criterion is no list item, so it is not read.";
  return errorAt(line, message, 'Start it with "- ", or with a number.');
}

export function ambiguousList(line: number): Diagnostic {
  const message = "This list follows acceptance criteria under another label, so it is not read.";
  return errorAt(line, message, "If its items are criteria, number them, or open each with an id.");
}

/** Given, When and Then in bullets of their own are one scenario. */
function continues(steps: Set<string>, bullet: string): boolean {
  const keyword = STEP_KEYWORD.exec(bullet)?.[0].toLowerCase();
  if (!keyword || steps.size === 0) return false;
  if (keyword !== "when") return keyword !== "given";
  // "When it is offline, it waits" needs no Then.
  const isWhole = /, (?!and |or |then )\S/i.test(bullet);
  return steps.has("given") && !steps.has("then") && !isWhole;
}

function stepsIn(bullet: string): string[] {
  return STEP_KEYWORD.test(bullet) ? (bullet.toLowerCase().match(/\b(?:given|when|then)\b/g) ?? []) : [];
}
