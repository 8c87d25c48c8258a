// Finds the specs and criteria in Markdown: items that open with an id, numbered acceptance criteria, and scenarios.

import { oneLine } from "../../support/text.js";
import { type Block, blocksOf, type Item, plain } from "./blocks.js";
import {
  type Draft,
  type Name,
  orByText,
  ownName,
  type Remark,
  type SpecDraft,
  THE_SCOPE,
  within,
} from "./draft.js";
import { expectsBehaviour, opensAcceptance, type Part, partOf, scenarioNames } from "./headings.js";
import { BOLD, openingOf } from "./own-ids.js";

/** A criterion whose text is still being collected. */
interface Passage {
  names: Name[];
  /** The author wrote its id, so a second one of that name is a mistake. */
  isDeclared?: boolean;
  pieces: string[];
  line: number;
}

/** What may become a spec: the document, a requirement or a story. */
interface Group {
  part?: Extract<Part, { name: Name }>;
  title: string;
  line: number;
  /** The text that belongs to none of its criteria. */
  prose: string[];
  passages: Passage[];
}

/** What holds beneath a heading. */
interface Section {
  level: number;
  group: Group;
  scenario?: Passage;
  isRemoved?: boolean;
  /** "AS" beneath a heading such as Acceptance Scenarios, and "AC" beneath one such as Acceptance Criteria. */
  acceptance?: string;
  expectsBehaviour?: boolean;
}

/** How spec-kit and Kiro word a criterion, even where the headings are translated. */
const WORDED_AS_CRITERION = /^(?:\0|\*\*)Given\b|\bSHALL\b/;

export function readMarkdown(source: string, file: string): Draft {
  const { blocks, remarks } = blocksOf(source, file);
  const reader = new Reader(blocks, remarks);
  for (const block of blocks) reader.read(block);
  const specs = reader.groups.flatMap((group) => specOf(group, remarks));
  return { specs, remarks, removes: reader.removes };
}

class Reader {
  readonly groups: Group[];
  removes = false;
  readonly #remarks: Remark[];
  readonly #top: Section;
  readonly #sections: Section[] = [];
  readonly #owners = new Map<Item, Passage | undefined>();
  /** Lists in which at least one item is worded as a criterion. */
  readonly #worded: Set<object | undefined>;
  readonly #warned = new Set<object>();
  /** As a section's `acceptance`, from a label in bold. It holds until the next label or heading. */
  #label: string | undefined;

  constructor(blocks: Block[], remarks: Remark[]) {
    const title = blocks.find(({ level }) => level === 1);
    const group = { title: plain(title?.marked ?? ""), line: title?.line ?? 1, prose: [], passages: [] };
    [this.groups, this.#top, this.#remarks] = [[group], { level: 0, group }, remarks];
    const worded = blocks.filter(({ opensItem, marked }) => opensItem && WORDED_AS_CRITERION.test(marked));
    this.#worded = new Set(worded.map(({ item }) => item?.list));
  }

  get #section(): Section {
    return this.#sections.at(-1) ?? this.#top;
  }

  read(block: Block): void {
    if (block.level !== undefined) this.#readHeading(block, block.level);
    else if (this.#section.isRemoved) return;
    else if (block.item) this.#readInItem(block, block.item);
    else this.#readParagraph(block);
  }

  #readHeading({ marked, line }: Block, level: number): void {
    const text = oneLine(plain(marked));
    const part = partOf(text);
    while (this.#section.level >= level) this.#sections.pop();
    const section = { ...this.#section, level };
    this.#sections.push(section);
    this.#label = undefined;
    const owner = section.group.part;
    if (part.kind === "removal") [section.isRemoved, this.removes] = [true, true];
    if (section.isRemoved) return;
    const isScenario = /^Scenario\s*[:：]/i.test(text);
    if (owner?.kind === "requirement" && part.kind !== "requirement") {
      // OpenSpec takes every heading directly beneath a requirement for a scenario.
      if (section.scenario && !isScenario) section.scenario.pieces.push(text);
      else if (part.kind === "acceptance") section.acceptance = abbreviationOf(text);
      else section.scenario = this.#openScenario(owner.name, text, line);
    } else if (isScenario && this.groups.at(-1)?.part?.kind === "requirement") {
      // Its heading has too few #, which must not lose it.
      section.group = this.groups.at(-1) ?? section.group;
      section.scenario = this.#openScenario(section.group.part?.name ?? THE_SCOPE, text, line);
    } else if (part.kind === "acceptance") section.acceptance = abbreviationOf(text);
    else if ("name" in part && (part.kind === "requirement" || part.isKnown || !section.acceptance)) {
      if (part.kind === "numbered" && !part.isKnown && owner?.kind === "numbered" && owner.isKnown) return;
      section.group = { part, title: part.title, line, prose: [], passages: [] };
      [section.scenario, section.acceptance] = [undefined, undefined];
      this.groups.push(section.group);
    } else if (expectsBehaviour(text)) section.expectsBehaviour = true;
  }

  #openScenario(parent: Name, heading: string, line: number): Passage {
    const title = heading.replace(/^Scenario\s*[:：]\s*/i, "");
    return this.#add({ names: scenarioNames(parent, title), pieces: title ? [`${title}:`] : [], line });
  }

  #readParagraph({ marked, line }: Block): void {
    const section = this.#section;
    const lines = marked.split("\n");
    const last = lines.at(-1) ?? "";
    const isLabel = last.startsWith(BOLD) || /[:：]$/.test(last);
    if (!section.scenario && isLabel && opensAcceptance(plain(last))) {
      this.#label = abbreviationOf(last);
      lines.pop();
    } else if (/^\0(?!Scenario)[^\0]*(?:[:：]\0|\0[:：])/.test(marked)) this.#label = undefined;
    let pieces = section.scenario?.pieces ?? section.group.prose;
    for (const [offset, text] of lines.entries()) {
      // Kiro also numbers criteria as 2.1, which to Markdown is no list.
      const [opening, number] = /^\0?(\d{1,9}\.\d{1,9})\.?\0?\s+/.exec(text) ?? [""];
      const counts =
        section.acceptance ?? this.#label ?? (section.expectsBehaviour && /\bSHALL\b/.test(marked));
      if (number && counts) {
        const names = [{ text: number, needsScope: true }];
        pieces = this.#add({ names, pieces: [], line: line + offset }).pieces;
      }
      pieces.push(number && counts ? text.slice(opening.length) : text);
    }
  }

  #readInItem(block: Block, item: Item): void {
    const { scenario, group } = this.#section;
    if (block.opensItem) {
      const own = this.#declaredBy(block, item);
      this.#owners.set(item, own ?? this.#ownerAbove(item));
      if (own) return;
    }
    const pieces = (this.#owners.get(item) ?? scenario)?.pieces ?? group.prose;
    const previous = pieces.at(-1);
    const needsPause = block.opensItem && previous && !/[.,:;!?。：；]\0?$/.test(previous.slice(-2));
    if (needsPause) pieces[pieces.length - 1] = `${previous};`;
    pieces.push(block.marked);
  }

  #ownerAbove({ parent }: Item): Passage | undefined {
    let above = parent;
    while (above && !this.#owners.has(above)) above = above.parent;
    return above && this.#owners.get(above);
  }

  #declaredBy({ marked, opensWithLink }: Block, item: Item): Passage | undefined {
    const { line, number, list } = item;
    const opening = opensWithLink ? undefined : openingOf(marked);
    if (opening)
      return this.#add({ names: [ownName(opening.id)], isDeclared: true, pieces: [opening.rest], line });
    const { scenario, group, acceptance = this.#label } = this.#section;
    if (scenario || item.parent || marked.startsWith("~~")) return undefined;
    if (number === undefined) {
      if (acceptance) this.#warnOfBullets(item);
      return undefined;
    }
    const { part } = group;
    const isWorded = part?.kind === "numbered" && this.#worded.has(list);
    if (!acceptance && !isWorded) return undefined;
    const pieces = [marked.replace(/^\[[ xX]\]\s+/, "")];
    return this.#add({ names: [numberedName(part, acceptance, number)], pieces, line });
  }

  #warnOfBullets({ list, line }: Item): void {
    if (this.#warned.has(list)) return;
    this.#warned.add(list);
    const message =
      "This acceptance criterion has neither a number nor an id, so it is not measured by itself.";
    this.#remarks.push({
      severity: "warning",
      message,
      fix: "Number the list, or open each item with an id.",
      line,
    });
  }

  /** An id that an author wrote needs no group, so a heading such as "Phase 2" makes no spec for it. */
  #add(passage: Passage): Passage {
    const { group } = this.#section;
    const isLoose = passage.isDeclared && group.part?.kind === "numbered" && !group.part.isKnown;
    (isLoose ? this.#top.group : group).passages.push(passage);
    return passage;
  }
}

function abbreviationOf(label: string): string {
  return /s[cz]enari|scénario|cenário|сценари|シナリオ|[场場]景|情境|시나리오/i.test(label) ? "AS" : "AC";
}

/** US1-AS2 as spec-kit counts, 1.2 as Kiro does, and AS-2 or AC-2 where no heading gives a number. */
function numberedName(part: Group["part"], acceptance: string | undefined, number: number): Name {
  if (!part) return ownName(`${acceptance}-${number}`);
  if (part.kind === "numbered" && part.isStory) return ownName(`${part.name.text}-AS${number}`);
  return within(part.name, String(number));
}

function specOf({ part, title, line, prose, passages }: Group, remarks: Remark[]): SpecDraft[] {
  const intent = part && textOf(prose);
  const criteria = passages.flatMap(({ names, isDeclared, pieces, line }) => {
    const text = textOf(pieces).replace(/:$/, "");
    if (text !== "") return { names: isDeclared ? names : orByText(names, text), text, line };
    const message = `${names[0]?.text} has no text, so it declares nothing.`;
    remarks.push({ severity: "warning", message, fix: "Write what must hold after it.", line });
    return [];
  });
  if (criteria.length === 0 && part && (part.kind === "requirement" || part.isKnown)) {
    const text = intent ? `${title}: ${intent}` : title;
    criteria.push({ names: orByText([within(part.name, "whole")], text), text, line });
  }
  if (criteria.length === 0) return [];
  const names = part
    ? orByText([part.name], `${title} ${criteria.map(({ text }) => text).sort()}`)
    : [THE_SCOPE];
  return [{ names, title, ...(intent && { intent }), line, criteria }];
}

function textOf(pieces: string[]): string {
  return oneLine(plain(pieces.join(" ")));
}
