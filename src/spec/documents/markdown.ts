// Finds the specs and criteria in Markdown: items that open with an id, numbered acceptance criteria, and scenarios.

import { oneLine } from "../../support/text.js";
import { type Block, blocksOf, type Item, plain } from "./blocks.js";
import {
  type Draft,
  type Name,
  ownName,
  type Remark,
  scopedName,
  slugOf,
  THE_SCOPE,
  within,
} from "./draft.js";
import { type Group, type Passage, specOf } from "./groups.js";
import { type Acceptance, acceptanceOf, endsAcceptance, partOf, scenarioNames } from "./headings.js";
import { BOLD, type Opening, openingOf } from "./own-ids.js";
import { strayIdsIn } from "./stray-ids.js";

/** What holds beneath a heading. */
interface Section {
  level: number;
  group: Group;
  /** The nearest heading that is only a title, as part of an id. */
  topic?: string;
  scenario?: Passage;
  acceptance?: Acceptance;
  expectsBehaviour?: boolean;
  isRemoved?: boolean;
}

/** How spec-kit and Kiro word a criterion, even where the headings are translated. */
const WORDED_AS_CRITERION = /^(?:\0|\*\*)Given\b|\bshall\b/i;
const SCENARIO = /^Scenario\s*[:：]\s*/i;
/** Kiro also numbers criteria as 2.1, which to Markdown is no list. */
const DOTTED_NUMBER = /^\0?(\d{1,9}\.\d{1,9})\.?\0?\s+/;

export function readMarkdown(source: string, file: string): Draft {
  const { blocks, remarks } = blocksOf(source, file);
  const reader = new Reader(blocks, remarks);
  for (const block of blocks) reader.read(block);
  const specs = reader.groups.flatMap((group) => specOf(group, remarks));
  // A document that yields nothing is reported as a whole.
  if (specs.length > 0) for (const remark of strayIdsIn(reader.kept, specs)) remarks.push(remark);
  return { specs, remarks, removes: reader.removes };
}

class Reader {
  readonly groups: Group[];
  /** The blocks that are no headings, without those of removed requirements. */
  readonly kept: Block[] = [];
  removes = false;
  readonly #remarks: Remark[];
  readonly #top: Section;
  readonly #sections: Section[] = [];
  readonly #owners = new Map<Item, Passage | undefined>();
  readonly #openings = new Map<Block, Opening>();
  readonly #idsSetOff = new Set<string>();
  /** Lists in which at least one item is worded as a criterion. */
  readonly #worded = new Set<object>();
  /** Items such as "- Acceptance Criteria:", whose sub-items are the criteria. */
  readonly #labelItems = new Map<Item | undefined, Acceptance>();
  readonly #warned = new Set<object>();
  /** As a section's `acceptance`, but from a label. It holds until a heading, or a label of another kind. */
  #label: Acceptance | undefined;

  constructor(blocks: Block[], remarks: Remark[]) {
    const title = blocks.find(({ level }) => level === 1);
    const group = {
      title: oneLine(plain(title?.marked ?? "")),
      line: title?.line ?? 1,
      prose: [],
      passages: [],
    };
    [this.groups, this.#top, this.#remarks] = [[group], { level: 0, group }, remarks];
    for (const block of blocks) {
      if (!block.item || !block.opensItem) continue;
      if (WORDED_AS_CRITERION.test(block.marked)) this.#worded.add(block.item.list);
      const opening = block.opensWithLink ? undefined : openingOf(block.marked);
      if (opening) this.#openings.set(block, opening);
      if (opening?.isSetOff) this.#idsSetOff.add(opening.id);
    }
  }

  get #section(): Section {
    return this.#sections.at(-1) ?? this.#top;
  }

  read(block: Block): void {
    if (block.level !== undefined) this.#readHeading(block, block.level);
    else if (!this.#section.isRemoved) {
      this.kept.push(block);
      if (block.item) this.#readInItem(block, block.item);
      else this.#readParagraph(block);
    }
  }

  #readHeading({ marked, line }: Block, level: number): void {
    const text = oneLine(plain(marked));
    const part = partOf(text);
    while (this.#section.level >= level) this.#sections.pop();
    const section = { ...this.#section, level };
    this.#sections.push(section);
    this.#label = undefined;
    if (part.kind === "removal") [section.isRemoved, this.removes] = [true, true];
    if (section.isRemoved) return;
    // A scenario whose heading has too few # still belongs to the requirement above it.
    const last = this.groups.at(-1);
    if (SCENARIO.test(text) && last?.part?.kind === "requirement") section.group = last;
    const owner = section.group.part;
    if (part.kind === "requirement") this.#openGroup(part, line);
    else if (part.kind === "acceptance") section.acceptance = part.acceptance;
    else if (owner?.kind === "requirement" || (SCENARIO.test(text) && isNormative(section)))
      this.#readScenario(owner?.name ?? THE_SCOPE, text, line);
    else if (part.kind === "numbered" && (part.isKnown || !(section.acceptance || owner?.isKnown)))
      this.#openGroup(part, line);
    else if (part.kind === "expected") section.expectsBehaviour = true;
    else section.topic = slugOf(text);
  }

  #openGroup(part: NonNullable<Group["part"]>, line: number): void {
    const group = { part, title: part.title, line, prose: [], passages: [] };
    this.#section.group.isDivided = true;
    Object.assign(this.#section, { group, topic: undefined, scenario: undefined, acceptance: undefined });
    this.groups.push(group);
  }

  /** OpenSpec takes every heading directly beneath a requirement for a scenario. */
  #readScenario(parent: Name, heading: string, line: number): void {
    const section = this.#section;
    const title = heading.replace(SCENARIO, "");
    if (section.scenario && title === heading) section.scenario.pieces.push(`${heading}:`);
    else {
      const pieces = [`${title || "Scenario"}:`];
      section.scenario = this.#add({ names: scenarioNames(parent, title), pieces, line });
    }
  }

  #readParagraph({ marked, line }: Block): void {
    const { scenario, group, acceptance, expectsBehaviour } = this.#section;
    if (endsAcceptance(marked)) this.#label = undefined;
    let pieces = scenario?.pieces ?? group.prose;
    for (const [offset, text] of marked.split("\n").entries()) {
      const isLabel = !scenario && (text.startsWith(BOLD) || /[:：]$/.test(text));
      const label = isLabel ? acceptanceOf(plain(text)) : undefined;
      const [opening, number] = DOTTED_NUMBER.exec(text) ?? [""];
      if (label) this.#label = label;
      else if (number && (acceptance || this.#label || expectsBehaviour)) {
        pieces = [text.slice(opening.length)];
        this.#add({ names: [scopedName(number)], pieces, line: line + offset });
      } else pieces.push(text);
      if (pieces === group.prose && (acceptance || this.#label) && WORDED_AS_CRITERION.test(text))
        this.#warnOfUnnumbered(this.#section, line + offset);
      if (/^#{2,6}(?:Requirement|Scenario)\b/i.test(text)) {
        const message = "To Markdown this line is no heading, so what it opens is not read.";
        this.#remarks.push({
          severity: "error",
          message,
          fix: "Put a space after the #.",
          line: line + offset,
        });
      }
    }
  }

  #readInItem(block: Block, item: Item): void {
    const { scenario, group } = this.#section;
    if (block.opensItem) {
      const own = this.#declaredBy(block) ?? this.#numbered(block, item);
      const owner = own ?? this.#ownerAbove(item);
      this.#owners.set(item, owner);
      if (own) return;
      const label = owner ? undefined : acceptanceOf(plain(block.marked));
      if (label) this.#labelItems.set(item, label);
    }
    const pieces = (this.#owners.get(item) ?? scenario)?.pieces ?? group.prose;
    const previous = pieces.at(-1);
    if (block.opensItem && previous && !/[.,:;!?。：；]\0?$/.test(previous.slice(-2)))
      pieces[pieces.length - 1] = `${previous};`;
    pieces.push(block.marked);
  }

  #ownerAbove({ parent }: Item): Passage | undefined {
    let above = parent;
    while (above && !this.#owners.has(above)) above = above.parent;
    return above && this.#owners.get(above);
  }

  #declaredBy(block: Block): Passage | undefined {
    const opening = this.#openings.get(block);
    if (!opening) return undefined;
    const { id, rest, isSetOff } = opening;
    const line = block.item?.line ?? block.line;
    if (isSetOff || !this.#idsSetOff.has(id))
      return this.#add({ names: [ownName(id)], isDeclared: true, pieces: [rest], line });
    const message = `This item counts as a mention of ${id}, which another item of this file declares.`;
    this.#warn(
      line,
      message,
      "If it is a criterion, give it an id of its own. If not, open it with another word.",
    );
    return undefined;
  }

  #numbered({ marked }: Block, { line, number, list, parent }: Item): Passage | undefined {
    const { scenario, group, topic } = this.#section;
    const acceptance = parent ? this.#labelItems.get(parent) : (this.#section.acceptance ?? this.#label);
    if (scenario || (parent && !acceptance) || marked.startsWith("~~")) return undefined;
    if (number === undefined) {
      if (acceptance) this.#warnOfUnnumbered(list, line);
      return undefined;
    }
    if (!acceptance && !(group.part?.kind === "numbered" && this.#worded.has(list))) return undefined;
    const name = numberedName(group, acceptance, number);
    const names = topic ? [name, within(name, topic)] : [name];
    return this.#add({ names, pieces: [marked.replace(/^\[[ xX]\]\s+/, "")], line });
  }

  /** Once for each list, or for the paragraphs of each section. */
  #warnOfUnnumbered(holder: object, line: number): void {
    if (this.#warned.has(holder)) return;
    this.#warned.add(holder);
    const message =
      "This acceptance criterion has neither a number nor an id, so it is not measured by itself.";
    this.#warn(line, message, "Write a numbered list, or open each item with an id.");
  }

  #warn(line: number, message: string, fix: string): void {
    this.#remarks.push({ severity: "warning", message, fix, line });
  }

  /** An id that an author wrote needs no group, so a heading such as "Phase 2" makes no spec for it. */
  #add(passage: Passage): Passage {
    const { group } = this.#section;
    const isLoose = passage.isDeclared && group.part?.kind === "numbered" && !group.part.isKnown;
    (isLoose ? this.#top.group : group).passages.push(passage);
    return passage;
  }
}

/** A guide has scenarios too, but not beneath an id, a story, a requirement or acceptance criteria. */
function isNormative({ group: { part }, acceptance }: Section): boolean {
  return acceptance !== undefined || (part?.kind === "numbered" && (part.isKnown || !part.name.needsScope));
}

/** US1-AS2 as spec-kit counts, 1.2 as Kiro does, and AS-2 or AC-2 where no heading gives a number. */
function numberedName({ part }: Group, acceptance: Acceptance | undefined, number: number): Name {
  if (!part) return ownName(`${acceptance}-${number}`);
  if (part.kind === "numbered" && part.isStory) return ownName(`${part.name.text}-AS${number}`);
  return within(part.name, String(number));
}
