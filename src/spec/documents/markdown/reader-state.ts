// Holds what has been found in a document so far, and what holds at the place that is being read.

import { oneLine } from "../../../support/text.js";
import type { Acceptance } from "../headings.js";
import { childName, type Diagnostic, DOCUMENT_NAME, type Name, ownName } from "../parsed.js";
import type { Aside } from "../wording.js";
import { AcceptanceScope } from "./acceptance.js";
import { type MarkdownBlock, plain } from "./blocks.js";
import type { CriteriaGroup, PendingCriterion } from "./groups.js";
import type { LeadingIds } from "./leading-ids.js";
import type { UnreadInSection } from "./missing-ids.js";
import type { IdCandidate } from "./repeated-ids.js";

/** What holds beneath a heading. */
export interface Section {
  level: number;
  group: CriteriaGroup;
  /** The nearest heading that is only a title, as part of an id. */
  topic?: string;
  scenario?: PendingCriterion;
  acceptance?: AcceptanceScope;
  /** As `acceptance`, but from a label. It holds until a heading, or a label of another kind. */
  label?: AcceptanceScope;
  /** The headings with an id that it stands beneath, the nearest last. */
  candidates: IdCandidate[];
  /** The acceptance heading stands above the nearest of them, so the bullets are that one's text. */
  isCandidateText?: boolean;
  expectsBehaviour?: boolean;
  isRemoved?: boolean;
  aside?: Aside;
  /** As `aside`, but from a label such as "Notes:". It holds until the next label or heading. */
  asideLabel?: Aside;
  isTrace?: boolean;
  isAmongRequirements?: boolean;
  /** Its own title says that it holds nothing else. */
  listsRequirements?: boolean;
}

export class ReaderState {
  readonly groups: CriteriaGroup[];
  readonly candidates: IdCandidate[] = [];
  readonly unread: UnreadInSection[] = [];
  readonly diagnostics: Diagnostic[] = [];
  readonly scopes: AcceptanceScope[] = [];
  readonly leadingIds: LeadingIds;
  removes = false;
  previous: MarkdownBlock | undefined;
  readonly #top: Section;
  readonly #sections: Section[] = [];
  readonly #reported = new Set<object>();

  constructor(blocks: MarkdownBlock[], leadingIds: LeadingIds) {
    const { marked = "", line = 1 } = blocks.find(({ level }) => level === 1) ?? {};
    const group = { title: oneLine(plain(marked)), line, prose: [], pending: [] };
    [this.groups, this.#top, this.leadingIds] = [[group], { level: 0, group, candidates: [] }, leadingIds];
  }

  get section(): Section {
    return this.#sections.at(-1) ?? this.#top;
  }

  get aside(): Aside | undefined {
    return this.section.asideLabel ?? this.section.aside;
  }

  /** The scope in which a bullet, a row or a paragraph would be an acceptance criterion. */
  get acceptance(): AcceptanceScope | undefined {
    const { acceptance, label, asideLabel, aside, isCandidateText, scenario } = this.section;
    if (scenario || asideLabel) return undefined;
    return label ?? (isCandidateText || aside ? undefined : acceptance);
  }

  /** An id that an author wrote needs no group, so a heading such as "Phase 2" makes no spec for it. */
  get groupForIds(): CriteriaGroup {
    const { group } = this.section;
    return group.part?.kind === "numbered" && !group.part.isKnown ? this.#top.group : group;
  }

  openSection(level: number): Section {
    while (this.section.level >= level) this.#sections.pop();
    const section = { ...this.section, level, label: undefined, asideLabel: undefined };
    this.#sections.push(section);
    for (const above of section.candidates) above.ownPieces ??= above.pieces.length;
    section.acceptance?.noteHeading();
    return section;
  }

  openScope(kind: Acceptance): AcceptanceScope {
    const scope = new AcceptanceScope(kind);
    const { group, candidates } = this.section;
    // Without criteria, a requirement or a heading with an id is measured whole, with this text.
    const isWhole =
      candidates.some(({ block }) => block.level !== 1) || (isMeasured(group) && group.pending.length === 0);
    if (!isWhole) this.scopes.push(scope);
    return scope;
  }

  add(criterion: PendingCriterion): PendingCriterion {
    this.#noteCriterion(criterion.isDeclared ? (criterion.names[0]?.text ?? "") : "");
    (criterion.isDeclared ? this.groupForIds : this.section.group).pending.push(criterion);
    return criterion;
  }

  addCandidate(found: Omit<IdCandidate, "group" | "beneath">): IdCandidate {
    const candidate = { ...found, group: this.groupForIds, beneath: [] };
    this.#noteCriterion(found.leading.id);
    this.candidates.push(candidate);
    return candidate;
  }

  /** A criterion without an id of its own. */
  addAccepted(
    scope: AcceptanceScope | undefined,
    number: number | undefined,
    text: string,
    line: number,
  ): PendingCriterion {
    const { group, topic } = this.section;
    const isUnnumbered = number === undefined;
    const name = isUnnumbered
      ? (group.part?.name ?? DOCUMENT_NAME)
      : numberedName(group, scope?.kind, number);
    scope?.noteCriterion();
    return this.add({
      names: topic ? [name, childName(name, topic)] : [name],
      pieces: [text],
      line,
      isUnnumbered,
    });
  }

  /** Adds text to its criterion, or else to the spec and the heading that it explains. */
  keep(text: string, holder: PendingCriterion | undefined, opensItem = false): void {
    const { group, candidates } = this.section;
    for (const pieces of holder ? [holder.pieces] : [group.prose, candidates.at(-1)?.pieces ?? []]) {
      const previous = pieces.at(-1);
      if (opensItem && previous && !/[.,:;!?。：；]\0?$/.test(previous.slice(-2)))
        pieces[pieces.length - 1] = `${previous};`;
      pieces.push(text);
    }
  }

  leaveUnread(block: MarkdownBlock, isInCriterion: boolean): void {
    const { group, candidates, isAmongRequirements = false, listsRequirements = false } = this.section;
    const { aside } = this;
    const candidate = candidates.at(-1);
    // A list that stands beside a story's criteria is more than an explanation of them.
    const isIntent = (): boolean => {
      if (aside === "preface" || group.part?.kind === "requirement" || candidate?.beneath.length === 0)
        return true;
      if (isMeasured(group)) return !block.item || group.pending.length === 0;
      return candidate !== undefined && candidate.block.level !== 1 && !block.item;
    };
    this.unread.push({
      block,
      isAside: aside === "records",
      isInCriterion,
      isIntent,
      isBesideScenarios: () => group.part?.kind === "requirement" && group.pending.length > 0,
      isAmongRequirements,
      listsRequirements: listsRequirements && !aside,
    });
  }

  reportOnce(holder: object, diagnostic: Diagnostic): void {
    if (!this.#reported.has(holder)) this.diagnostics.push(diagnostic);
    this.#reported.add(holder);
  }

  #noteCriterion(id: string): void {
    const { candidates, acceptance, label } = this.section;
    for (const { beneath, leading } of candidates) if (leading.id !== id) beneath.push(id);
    acceptance?.noteCriterion();
    label?.noteCriterion();
  }
}

function isMeasured({ part }: CriteriaGroup): boolean {
  return part !== undefined && (part.kind === "requirement" || part.isKnown);
}

/** US1-AS2 as spec-kit counts, 1.2 as Kiro does, and AS-2 or AC-2 where no heading gives a number. */
function numberedName({ part }: CriteriaGroup, acceptance: Acceptance | undefined, number: number): Name {
  if (!part) return ownName(`${acceptance}-${number}`);
  if (part.kind === "numbered" && part.isStory) return ownName(`${part.name.text}-AS${number}`);
  return childName(part.name, String(number));
}
