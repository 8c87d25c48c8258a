// Finds the words that a translated OpenSpec document has for "Requirement" and "Scenario", by its structure.

import { isRequirementWord, partOf, withoutNumbering } from "../headings.js";
import { BOLD } from "../id-syntax.js";
import { asideOf } from "../wording.js";
import { type MarkdownBlock, plain } from "./blocks.js";

/** A few words without a number, a colon and a name. */
const LABELLED = /^(\p{L}[\p{L}\p{M} /()（）'’-]{0,40}?)\s*[:：]\s*(\S.*)$/su;
const SCENARIO_WORD =
  /^(?:s[ckz][eé]nari(?:o|usz)?|escenario|cenário|senaryo|сценар[иі]й|[场場]景|情[境景]|シナリオ|시나리오|السيناريو)$/iu;
/** A step opens with its keyword in bold or in capitals. A field's name has a colon after it. */
const STEP = /^(?:\0[^\0:：]{1,20}\0(?![:：])|\p{Lu}{2,}\s|\0?(?:Given|When|Then|GIVEN|WHEN|THEN)\b)/u;
const NO_REQUIREMENT =
  /^(?:example|option|step|phase|endpoint|table|entity|model|component|module|page|screen|appendix)$/;
const REMOVAL =
  /^(?:\S+ )?(?:removed|renamed|entfernte|umbenannte|(?:elimin|renombr|renome)ad[oa]s|removid[oa]s|(?:supprim|renomm)ée?s|rimossi|rinominati|verwijderde?|dihapus|kaldirilan|видалені|محذوفة|удал[её]нные|переименованные)(?: \S+)?$|^已?(?:移除|[删刪]除|重新?命名)的?需求$|^(?:削除|名称変更)(?:された)?要件$|^(?:제거|삭제)된 요구사항$/iu;

export interface TranslatedHeadings {
  /** The name of the requirement that a heading opens. */
  requirementIn(heading: string): string | undefined;
  /** The heading without its word for "Scenario". */
  scenarioIn(heading: string): string | undefined;
  isRemoval(heading: string, level: number): boolean;
}

export function translatedHeadingsIn(blocks: MarkdownBlock[], file: string): TranslatedHeadings {
  const [requirementWords, scenarioWords] = [new Set<string>(), new Set<string>()];
  const above: { level: number; label?: string; isTaken: boolean }[] = [];
  let hasRequirements = false;
  for (const [index, { level, marked }] of blocks.entries()) {
    if (level === undefined) continue;
    while ((above.at(-1)?.level ?? 0) >= level) above.pop();
    const [parent, label, part] = [above.at(-1), labelOf(marked)?.[0], partOf(plain(marked))];
    hasRequirements ||= label !== undefined && isRequirementWord(label);
    // What stands beneath a story, an id or a requirement has its ids from there.
    const isNamed = part.kind === "numbered" && (part.isKnown || !part.name.needsScope);
    const isTaken = parent?.isTaken || isNamed || ["requirement", "acceptance"].includes(part.kind);
    above.push({ level, label, isTaken });
    if (!label || !parent?.label || isTaken || parent.level === 1 || label === parent.label) continue;
    if (
      SCENARIO_WORD.test(parent.label) ||
      isRequirementWord(label) ||
      asideOf(parent.label) ||
      NO_REQUIREMENT.test(parent.label)
    )
      continue;
    if (isScenario(label, bodyAfter(blocks, index), level, file)) {
      requirementWords.add(parent.label);
      scenarioWords.add(label);
    }
  }
  const named = (heading: string, isWord: (label: string) => boolean): string | undefined => {
    const [label, name] = labelOf(heading) ?? [];
    return label !== undefined && isWord(label) ? name : undefined;
  };
  return {
    requirementIn: (heading) =>
      named(heading, (label) => requirementWords.has(label) || isRequirementWord(label)),
    scenarioIn: (heading) => named(heading, (label) => scenarioWords.has(label) || SCENARIO_WORD.test(label)),
    isRemoval: (heading, level) =>
      level === 2 &&
      (hasRequirements || requirementWords.size > 0) &&
      REMOVAL.test(heading) &&
      /\p{Lu}{5}|\p{Lo}/u.test(heading),
  };
}

/** The nearer a document is to OpenSpec's own layout, the less its steps have to show. */
function isScenario(label: string, body: MarkdownBlock[], level: number, file: string): boolean {
  if (holdsSteps(body)) return true;
  const first = body.find(({ item }) => item);
  if (SCENARIO_WORD.test(label)) return body.length > 0 && (first !== undefined || level === 4);
  if (!first || level !== 4) return false;
  const isSpec = /(?:^|\/)spec\.\w+$/i.test(file);
  return (
    STEP.test(first.marked) ||
    (isSpec &&
      (/(?:^|\/)openspec\//i.test(file) || !first.marked.startsWith(BOLD) || /\P{ASCII}/u.test(label)))
  );
}

/** "Scenario: Coins" or "Szenario 2", in a heading or a label. */
export function opensScenario(text: string): boolean {
  return SCENARIO_WORD.test(/^[\p{L}\p{M}]+/u.exec(withoutNumbering(plain(text)))?.[0] ?? "");
}

/** The blocks up to the next heading. */
export function bodyAfter(blocks: MarkdownBlock[], index: number): MarkdownBlock[] {
  let end = index + 1;
  while (end < blocks.length && blocks[end]?.kind !== "heading") end++;
  return blocks.slice(index + 1, end);
}

export function holdsSteps(body: MarkdownBlock[]): boolean {
  const lines = body.flatMap(({ kind, marked }) => (kind === "text" ? marked.split("\n") : []));
  return lines.filter((line) => STEP.test(line)).length >= 2;
}

function labelOf(heading: string): [label: string, name: string] | undefined {
  const [, label, name] = LABELLED.exec(withoutNumbering(plain(heading))) ?? [];
  return label && name ? [label.toLowerCase(), name] : undefined;
}
