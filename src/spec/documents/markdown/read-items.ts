// Reads the text of list items: criteria with an id, acceptance criteria, and the details of either.

import { looseAcceptanceOf } from "../headings.js";
import { leadingIdOf } from "../id-syntax.js";
import { errorAt, ownName } from "../parsed.js";
import { isNormative } from "../wording.js";
import { AcceptanceScope, ambiguousList, WORDED_AS_CRITERION } from "./acceptance.js";
import { type ListItem, type MarkdownBlock, plain } from "./blocks.js";
import type { PendingCriterion } from "./groups.js";
import type { ReaderState } from "./reader-state.js";

const TASK_BOX = /^\[[ xX]\]\s+/;
const LEADS_IN = /[:：]\0?$/;

export class ItemReader {
  readonly #state: ReaderState;
  readonly #owners = new Map<ListItem, PendingCriterion | undefined>();
  /** The list of each item that sets off its id. */
  readonly #idsSetOff = new Map<string, object>();
  /** Lists in which at least one item is worded as a criterion. */
  readonly #worded = new Set<object>();
  /** Items such as "- Acceptance Criteria:", whose sub-items are the criteria. */
  readonly #labels = new Map<ListItem, AcceptanceScope>();
  /** For each list of bullets, the numbered criterion that leads in to it. */
  readonly #leadIns = new Map<object, PendingCriterion | undefined>();

  constructor(state: ReaderState, blocks: MarkdownBlock[]) {
    this.#state = state;
    for (const block of blocks) {
      if (!block.item || !block.opensItem) continue;
      if (WORDED_AS_CRITERION.test(block.marked)) this.#worded.add(block.item.list);
      const leading = state.leadingIds.get(block);
      if (leading?.isSetOff) this.#idsSetOff.set(leading.id, block.item.list);
    }
  }

  /** The criterion whose text a block is part of. */
  holderOf({ item }: Pick<MarkdownBlock, "item">): PendingCriterion | undefined {
    return this.#ownerOf(item) ?? this.#state.section.scenario;
  }

  read(block: MarkdownBlock, item: ListItem): void {
    const own = block.opensItem ? (this.#declaredBy(block, item) ?? this.#accepted(block, item)) : undefined;
    if (own) this.#owners.set(item, own);
    else {
      const label = block.opensItem && !this.#ownerOf(item) && looseAcceptanceOf(plain(block.marked));
      if (label) this.#labels.set(item, new AcceptanceScope(label));
      this.#state.keep(block.marked, this.holderOf(block), block.opensItem);
    }
    // Further lines of a criterion may be items that were indented wrongly.
    if (!own || block.marked.includes("\n"))
      this.#state.leaveUnread(block, this.holderOf(block) !== undefined);
  }

  #ownerOf(item: ListItem | undefined): PendingCriterion | undefined {
    return item && (this.#owners.get(item) ?? this.#ownerOf(item.parent));
  }

  #declaredBy(block: MarkdownBlock, { line, list }: ListItem): PendingCriterion | undefined {
    const state = this.#state;
    const leading = state.leadingIds.get(block);
    const isAmongRecords = state.aside === "records";
    // Among open questions, Q1 is no id for standing beside Q5.
    if (!leading || (isAmongRecords && !leadingIdOf(block.marked))) return undefined;
    const { id, rest, isSetOff } = leading;
    if (isSetOff || !this.#idsSetOff.has(id))
      return state.add({ names: [ownName(id)], isDeclared: true, pieces: [rest], line });
    if (!isAmongRecords && (this.#idsSetOff.get(id) === list || isNormative(rest))) {
      const message = `This item is not read, since another item of this file declares ${id}.`;
      state.diagnostics.push(errorAt(line, message, "Give it an id of its own."));
    }
    return undefined;
  }

  /** An acceptance criterion without an id. A bullet that only goes on with one gets that one as its owner. */
  #accepted({ marked, link }: MarkdownBlock, item: ListItem): PendingCriterion | undefined {
    const state = this.#state;
    const { line, number, list, parent } = item;
    const { scenario, group, acceptance, label } = state.section;
    const scope = parent ? this.#labels.get(parent) : (acceptance ?? label);
    const text = marked.replace(TASK_BOX, "");
    if (scenario || (parent && !scope) || text.startsWith("~~")) return undefined;
    if (number !== undefined) {
      const isCriterion = scope || (group.part?.kind === "numbered" && this.#worded.has(list));
      return isCriterion ? state.addAccepted(scope, number, text, line) : undefined;
    }
    const open = parent ? scope : state.acceptance;
    if (
      !open ||
      (link !== undefined && leadingIdOf(marked)) ||
      (LEADS_IN.test(text) && looseAcceptanceOf(plain(text)))
    )
      return undefined;
    const role = this.#leadInOf(item) ?? open.roleOf(text, list);
    if (role === "doubtful") state.reportOnce(list, ambiguousList(line));
    else if (typeof role === "object") this.#owners.set(item, role);
    if (role !== "criterion") return undefined;
    const criterion = state.addAccepted(open, undefined, text, line);
    open.noteBullet(list, criterion);
    return criterion;
  }

  /** Bullets directly after a numbered criterion that ends in a colon are its details, though not indented. */
  #leadInOf({ list, parent }: ListItem): PendingCriterion | undefined {
    const { item, marked = "" } = this.#state.previous ?? {};
    const leadsIn = !parent && item?.number !== undefined && LEADS_IN.test(marked);
    if (!this.#leadIns.has(list)) this.#leadIns.set(list, leadsIn ? this.#ownerOf(item) : undefined);
    return this.#leadIns.get(list);
  }
}
