// The words by which a passage shows that it states requirements, or that it is about something else.

import { prefixOf } from "./id-syntax.js";

const BINDING =
  /\b(?:[Ss]hall|SHALL|MUST|MUSS|MÜSSEN|DEBE|DEVE|DOIT)\b|ДОЛЖ[ЕН]|\b(?:[Ss]ystem|[Ss]ervice|[Aa]pp(?:lication)?) must\b|系[统統]必[须須]|なければならない/;
const WORDS_UP_TO_VERB = 6;
/** Given, When and Then in one passage, after any box or tag. */
const STEPS = /^[\0*(]*(?:\[[ xX]\] |\w\) )?\0?(?:Given|GIVEN|WHEN|\0When)\b[\s\S]*\b(?:[Tt]hen|THEN)\b/;

const QUALIFIER =
  "key|known|open|outstanding|related|technical|implementation|design|architectur(?:e|al)|external|resolved|document|revision|change|version|functional|requirements?|test";

/**
 * What a section is that lists no requirements. In "records", rows and headings have ids without declaring them.
 * A "preface" sums up in a requirement's words. "notes" end a list of acceptance criteria.
 */
export type Aside = "records" | "preface" | "notes";

/** Whole titles, so that "Risk scoring" is none. */
const ASIDES = Object.entries({
  records: [
    "glossary|terms|terminology|definitions|abbreviations|acronyms|entities|legend|priorities",
    "change ?log|(?:change|revision|version|document|release) history|release notes|revisions|(?:table of )?contents|references|see also",
    "coverage(?: (?:matrix|map))?|mapping",
    "questions?|clarifications?|issues|risks?|mitigations?|decisions?|alternatives(?: considered)?|assumptions?",
    "tasks|todos?|milestones|roadmap|out[ -]of[ -]scope|non-goals|future (?:work|enhancements|considerations)",
    // The last is advice to the author in spec-kit's template.
    "error codes|(?:sample|test) data|section requirements",
    "glossar|glosario|glossário|glossaire|risiken|riesgos|riscos|risques|offene fragen|änderungshistorie",
    "глоссарий|риски",
    "术语表?|術語表?|用語集|[风風][险險]|リスク|[变變変]更(?:记录|紀錄|履歴)|目[录錄次]",
  ],
  preface: ["purpose|introduction|overview|summary|background|rationale|dependencies|zweck|目的|概[述要]"],
  notes: ["notes?"],
}).map(
  ([aside, titles]) =>
    [aside as Aside, new RegExp(`^(?:(?:${QUALIFIER}) )*(?:${titles.join("|")})$`, "iu")] as const,
);
/** Of requirements, and not of a product's lots. */
const TRACEABILITY =
  /(?:^|requirements? |tests? )traceability(?:$|\s*[:(—–-]| (?:table|map|to|and)\b)|trace(?:ability)? matrix|トレーサビリティ|追溯(?:矩[阵陣]|表)|^(?:rückverfolgbarkeit|trazabilidad|traçabilité)/iu;
const REQUIREMENTS =
  /\b(?:requirements|criteria|business rules)\b|anforderungen|requisitos|exigences|требования|需求|要件|요구사항/iu;
/** What P1 and P2 stand for where they are no ids: in a title above them, or as the first words after them. */
const PRIORITY_TITLE =
  /\b(?:prio|severit|phases?\b|tiers?\b|levels?\b|personas?\b|triage)|[优優]先|приоритет/iu;
const PRIORITY_WORD =
  /^[\0(]*(?:(?:must|should|could|won['’]t|nice)(?:[ -]to)?(?:[ -](?:haves?|fix|ship)\b|[^\p{L}]*$)|(?:critical|block(?:er|ing)|urgent|important|high(?:est)?|medium|normal|low(?:est)?|major|minor|essential|optional|core|mvp|later|future)\b)/iu;
const RECORD_PREFIX = /^(?:ADR|DEC|RISK|RSK|OQ|Q|TASK|TODO|BUG|ISSUE|ERR|GAP|CHK)$/;
const REQUIREMENT_PREFIX = /^(?:REQ|N?FR|AC|US|UC|SC|BR)$/;

export function isNormative(marked: string): boolean {
  return BINDING.test(marked) || STEPS.test(marked.slice(0, 2000));
}

/** "The shop SHALL …", "When …, the shop shall …" or "Given …, then …". */
export function opensAsRequirement(marked: string): boolean {
  const [sentence = ""] = marked.slice(0, 2000).split(/[.。](?:\s|$)/);
  if (/^\0?(?:given|when|while|if|where)\b/i.test(sentence)) return isNormative(sentence);
  return BINDING.test(sentence.split(/\s+/, WORDS_UP_TO_VERB).join(" "));
}

export function isTraceabilityTitle(title: string): boolean {
  return TRACEABILITY.test(wordsOf(title));
}

export function asideOf(title: string): Aside | undefined {
  if (isTraceabilityTitle(title)) return "records";
  const asides = wordsOf(title)
    .split(/ (?:and|&|\/) |, /)
    .map((part) => ASIDES.find(([, titles]) => titles.test(part))?.[0]);
  return asides.includes(undefined) ? undefined : asides[0];
}

/** The title of a section that holds nothing else. */
export function isRequirementsTitle(title: string): boolean {
  return /^(?:(?:non-?)?functional requirements|requirements)$/i.test(wordsOf(title));
}

export function namesRequirements(title: string): boolean {
  return REQUIREMENTS.test(title);
}

/** `titles` are the heading and the lead-in above `texts`. */
export function explainsPriorities(titles: string[], texts: string[]): boolean {
  return titles.some((title) => PRIORITY_TITLE.test(title)) || texts.some((text) => PRIORITY_WORD.test(text));
}

export function isRecordId(id: string): boolean {
  return RECORD_PREFIX.test(prefixOf(id));
}

export function isRequirementId(id: string): boolean {
  return REQUIREMENT_PREFIX.test(prefixOf(id));
}

/** So many words or more, where ids and paths are none. */
export function isProse(text: string, least = 2): boolean {
  const words = text.replace(/`[^`]*`/g, " ").match(/\S+/g) ?? [];
  const count = words.filter((word) =>
    /^[\0*_("']*\p{L}[\p{L}\p{M}'’-]*[\0*_)"'.,;:!?]*$/u.test(word),
  ).length;
  return count >= least || (text.match(/\p{Lo}/gu)?.length ?? 0) >= 2 * least;
}

/** Without its number, its symbols and what stands in brackets. */
function wordsOf(title: string): string {
  return title
    .slice(0, 200)
    .replace(/[(（][^()（）]*[)）]/g, "")
    .replace(/^(?:Appendix(?: \w)?\b)?\P{L}+|\P{L}+$/gu, "");
}
