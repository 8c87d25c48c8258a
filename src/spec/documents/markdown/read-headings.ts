// Reads a heading: a requirement, a story, a scenario, a criterion with an id, or only a title.

import { oneLine } from "../../../support/text.js";
import {
  type Acceptance,
  type DocumentPart,
  looseAcceptanceOf,
  partOf,
  requirementNamed,
  scenarioNames,
} from "../headings.js";
import { DOCUMENT_NAME, type Name, slugOf } from "../parsed.js";
import {
  asideOf,
  isRecordId,
  isRequirementsTitle,
  isTraceabilityTitle,
  namesRequirements,
} from "../wording.js";
import { type MarkdownBlock, plain } from "./blocks.js";
import type { CriteriaGroup } from "./groups.js";
import type { ReaderState, Section } from "./reader-state.js";
import type { TranslatedHeadings } from "./translated-headings.js";

const SCENARIO = /^Scenario\s*[:：]\s*/i;

export class HeadingReader {
  readonly #state: ReaderState;
  readonly #translated: TranslatedHeadings;

  constructor(state: ReaderState, translated: TranslatedHeadings) {
    [this.#state, this.#translated] = [state, translated];
  }

  read(block: MarkdownBlock, level: number): void {
    const text = oneLine(plain(block.marked));
    const section = this.#state.openSection(level);
    const part = this.#partOf(text, level);
    if (part.kind === "removal") [section.isRemoved, this.#state.removes] = [true, true];
    if (section.isRemoved || text === "") return;
    noteSubject(section, text);
    // A scenario whose heading has too few # still belongs to the requirement above it.
    const last = this.#state.groups.at(-1);
    if (last?.part?.kind === "requirement" && this.#scenarioIn(text, last) !== undefined)
      section.group = last;
    const owner = section.group.part;
    if (part.kind === "requirement") this.#openGroup(part, block.line);
    else if (part.kind === "acceptance") this.#openAcceptance(part.acceptance);
    else if (owner?.kind === "requirement" || (SCENARIO.test(text) && allowsScenarios(section)))
      this.#readScenario(owner?.name ?? DOCUMENT_NAME, text, block.line);
    else if (part.kind === "numbered" && part.isKnown) this.#openGroup(part, block.line);
    else {
      this.#readTitle(block, text);
      if (part.kind === "numbered" && !(section.acceptance || owner?.isKnown))
        this.#openGroup(part, block.line);
      else if (part.kind === "expected") section.expectsBehaviour = true;
      else section.topic = slugOf(text);
      const acceptance = looseAcceptanceOf(text);
      if (acceptance) this.#openAcceptance(acceptance);
    }
  }

  #partOf(heading: string, level: number): DocumentPart {
    if (this.#translated.isRemoval(heading, level)) return { kind: "removal" };
    const part = partOf(heading);
    const owner = this.#state.section.group.part;
    // Beneath "Requirement:", every heading is a scenario.
    if (part.kind !== "other" || (owner?.kind === "requirement" && !owner.isTranslated)) return part;
    const name = this.#translated.requirementIn(heading);
    return name === undefined ? part : requirementNamed(name, true);
  }

  /** A heading that opens with an id becomes a criterion if none turns up beneath it. */
  #readTitle(block: MarkdownBlock, text: string): void {
    const state = this.#state;
    const { section } = state;
    const leading = state.leadingIds.get(block);
    if (!leading || (isRecordId(leading.id) && !section.isAmongRequirements) || section.aside === "records") {
      state.leaveUnread(block, false);
      // Its text shows whether the title above misleads.
      if (leading && !section.isTrace) section.aside = "notes";
      section.candidates.at(-1)?.pieces.push(`${text}:`);
      return;
    }
    const candidate = state.addCandidate({
      block,
      leading,
      pieces: leading.rest ? [`${leading.rest}:`] : [],
    });
    Object.assign(section, {
      candidates: [...section.candidates, candidate],
      isCandidateText: true,
      aside: undefined,
    });
  }

  #openGroup(part: NonNullable<CriteriaGroup["part"]>, line: number): void {
    const group = { part, title: part.title, line, prose: [], pending: [] };
    const { section, groups } = this.#state;
    section.group.isDivided = true;
    Object.assign(section, { group, topic: undefined, scenario: undefined, acceptance: undefined });
    if (part.kind === "requirement" || part.isKnown) {
      section.aside = undefined;
      for (const { beneath } of section.candidates) beneath.push("");
    }
    groups.push(group);
  }

  #openAcceptance(kind: Acceptance): void {
    const acceptance = this.#state.openScope(kind);
    Object.assign(this.#state.section, { acceptance, isCandidateText: false, aside: undefined });
  }

  #scenarioIn(heading: string, { part }: CriteriaGroup): string | undefined {
    if (SCENARIO.test(heading)) return heading.replace(SCENARIO, "");
    return part?.kind === "requirement" && part.isTranslated
      ? this.#translated.scenarioIn(heading)
      : undefined;
  }

  /** OpenSpec takes every heading directly beneath a requirement for a scenario. */
  #readScenario(parent: Name, heading: string, line: number): void {
    const { section } = this.#state;
    const name = this.#scenarioIn(heading, section.group);
    if (section.scenario && name === undefined) section.scenario.pieces.push(`${heading}:`);
    else {
      const title = name ?? heading;
      const pieces = [`${title || "Scenario"}:`];
      section.scenario = this.#state.add({ names: scenarioNames(parent, title), pieces, line });
    }
  }
}

/** A document's title says little about each of its sections, unless the document is a record. */
function noteSubject(section: Section, title: string): void {
  const aside = asideOf(title);
  // Its parts are named after the requirements that they trace.
  section.isTrace ||= isTraceabilityTitle(title);
  section.listsRequirements = isRequirementsTitle(title);
  if (aside === "records" || (aside && section.level > 1 && section.aside !== "records"))
    section.aside = aside;
  else if (!aside && !section.isTrace && section.level > 1 && namesRequirements(title))
    Object.assign(section, { aside: undefined, isAmongRequirements: true });
}

/** A guide has scenarios too, but not beneath an id, a story, a requirement or acceptance criteria. */
function allowsScenarios({ group: { part }, acceptance }: Section): boolean {
  return acceptance !== undefined || (part?.kind === "numbered" && (part.isKnown || !part.name.needsScope));
}
