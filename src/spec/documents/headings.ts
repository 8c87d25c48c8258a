// Knows the headings and labels of OpenSpec, spec-kit and Kiro.

import { leadingIdOf } from "./id-syntax.js";
import { childName, type Name, ownName, scopedName, slugOf } from "./parsed.js";

const ACCEPTANCE =
  /^(?:acceptance[ -](?:scenarios?|criteri(?:a|on))|معايير القبول|acceptatiecriteria|acceptanskriterier|kryteria akceptacji|kabul kriterleri|(?:criterios|escenarios) de aceptación|(?:critérios|cenários) de aceit(?:ação|e)|(?:critères|scénarios) d['’]acceptation|(?:criteri|scenari) di accettazione|(?:akzeptanz|abnahme)(?:kriterien|szenarien)|(?:критерии|сценарии) при[её]мки|受け?入れ?(?:基準|条件|シナリオ)|验收(?:标准|场景)|驗收(?:標準|場景|情境)|(?:수용|인수|승인) (?:기준|조건|시나리오))/iu;
/** Whole titles, since a sentence may open with these words too. */
const LOOSE_ACCEPTANCE =
  /^(?:acceptance(?: (?:tests?|checks|conditions))?|ACs?|conditions of satisfaction|(?:\S+ ){1,6}acceptance (?:scenarios|criteria))(?: \(.*\))?[:：]?$/i;
const STORY =
  /^(?:user story|US|historia de usuario|história de usuário|用户故事|使用者故事|ユーザーストーリー|사용자 스토리)$/iu;
const REQUIREMENT =
  /^(?:requirement|requisito|requerimiento|exigence|anforderung|требование|要件|需求|요구사항|vereiste|вимога|المتطلب)$/iu;
/** Up to four words and a number: "Requirement 2", "User Story 1 - Log in", "要件3". */
const NUMBERED =
  /^([\p{L}\p{M}]+(?: [\p{L}\p{M}]+){0,3}) ?#?(\d{1,9}(?:\.\d{1,9}){0,5}[a-z]?)(?![\p{N}a-z])/u;

/** What a heading opens. */
export type DocumentPart =
  | { kind: "requirement"; name: Name; title: string; isTranslated?: boolean }
  /** `isKnown`: its words say that it is a story or a requirement. Otherwise only its list can. */
  | { kind: "numbered"; name: Name; title: string; isStory: boolean; isKnown: boolean }
  | { kind: "acceptance"; acceptance: Acceptance }
  | { kind: "expected" | "removal" | "other" };

/** Acceptance scenarios, or acceptance criteria. */
export type Acceptance = "AS" | "AC";

export function partOf(heading: string): DocumentPart {
  const text = withoutNumbering(heading);
  const requirement = /^Requirement\s*[:：]\s*(\S.*)$/is.exec(text)?.[1];
  if (requirement) return requirementNamed(requirement);
  if (/^(?:REMOVED|RENAMED)\s+Requirements$/i.test(text)) return { kind: "removal" };
  const acceptance = acceptanceOf(text);
  if (acceptance) return { kind: "acceptance", acceptance };
  // The sections of Kiro's bugfix.md that say what must hold. The one before them describes the defect.
  if (/^(?:Expected|Unchanged) Behaviou?r\b/i.test(text)) return { kind: "expected" };
  const id = leadingIdOf(text)?.id;
  if (id) return { kind: "numbered", name: ownName(id), title: text, isStory: false, isKnown: false };
  const [, words, number] = NUMBERED.exec(text) ?? [];
  if (!words || !number) return { kind: "other" };
  const isStory = STORY.test(words) || /[(（][^()]{1,20}[:：] ?P\d[)）]/.test(text);
  const name = isStory ? ownName(`US${number}`) : scopedName(number);
  const isKnown = STORY.test(words) || REQUIREMENT.test(words);
  return { kind: "numbered", name, title: text, isStory, isKnown };
}

export function requirementNamed(title: string, isTranslated = false): DocumentPart {
  return { kind: "requirement", name: nameIn(title), title, isTranslated };
}

export function isRequirementWord(word: string): boolean {
  return REQUIREMENT.test(word);
}

/** Without the word before an id, as in "Requirement REQ-2" and "ID: REQ-2". */
export function withoutLabel(text: string): string {
  const [label = "", word = ""] = /^\0?((?:user )?\p{L}+)\0?[:：]?\0? +/iu.exec(text) ?? [];
  const isLabel = REQUIREMENT.test(word) || STORY.test(word) || /^(?:id|story|criterion|rule)$/i.test(word);
  return isLabel ? text.slice(label.length) : text;
}

/** As a label, or as a heading that is nothing else. */
export function looseAcceptanceOf(title: string): Acceptance | undefined {
  const isLoose = title.length <= 100 && LOOSE_ACCEPTANCE.test(withoutNumbering(title));
  return isLoose ? kindOf(title) : acceptanceOf(title);
}

export function acceptanceOf(label: string): Acceptance | undefined {
  return label.length <= 100 && ACCEPTANCE.test(withoutNumbering(label)) ? kindOf(label) : undefined;
}

function kindOf(label: string): Acceptance {
  return /s[cz][eé]nari|cenário|сценари|シナリオ|[场場]景|情境|시나리오/i.test(label) ? "AS" : "AC";
}

/** A label in bold that has a text of its own, or is known to open something else. Others only divide the list. */
export function endsAcceptance(paragraph: string): boolean {
  return (
    /^\0(?!Scenario)[^\0]*(?:[:：]\0|\0[:：]) *\S/.test(paragraph) ||
    /^\0(?:Notes?|Edge Cases|Out of Scope|Dependencies|Tasks|Assumptions|Open Questions|(?:Technical|Implementation) Notes)\b/i.test(
      paragraph,
    )
  );
}

/** Without a symbol or a section's number before the words. */
export function withoutNumbering(heading: string): string {
  return heading.replace(/^(?:[^\p{L}\p{N}[【]|\d[\d.]*\)?\s){1,20}/u, "").trim();
}

/** The id that a title opens with, or else its words. */
function nameIn(title: string): Name {
  const id = leadingIdOf(title)?.id;
  return id ? ownName(id) : scopedName(slugOf(title));
}

/** A scenario goes by its own id. If it has none, or shares it, its title tells it apart. */
export function scenarioNames(parent: Name, title: string, tagged?: string): Name[] {
  const leading = leadingIdOf(title);
  const id = tagged ?? leading?.id;
  if (id === undefined) return [childName(parent, slugOf(title))];
  return [ownName(id), childName(ownName(id), slugOf(leading?.id === id ? leading.rest : title))];
}
