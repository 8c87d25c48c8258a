// Finds the id and the text in a row of a table, and tells from the head what the table lists.

import { BOLD, type IdOptions, type LeadingId, leadingIdOf } from "../id-syntax.js";
import { isProse } from "../wording.js";
import { type MarkdownBlock, plain } from "./blocks.js";

const ID_TITLE =
  /^(?:\w+\.?[ _-])?(?:id|identifier|key|kennung|编号|編號|番号|識別子)$|^(?:#|n[or]\.?|ref\.?)$/iu;
const REQUIREMENT_TITLE =
  /^(?:(?:non-)?functional |acceptance |success |business )?(?:req(?:uirements?)?|criteri(?:a|on)|rule|statement|scenario|given|then|expected)\b(?! ?(?:id|ref|#))|anforderung|requisito|exigence|требование|需求|要件|[验驗]收/iu;
/** Such a column says how far the work is, or where. It is no part of what must hold. */
const TRACKING_TITLE =
  /^(?:status|state|done|progress|owner|assignee|prio(?:rity)?|(?:\w+ )?tests?(?: \w+)?|evidence|coverage|(?:cover|verifi|test|implement|satisfi)ed(?: \w+)?|implementation|verification(?: method)?|files?|module|component|tasks?|tickets?|source|milestone|sprint|release|version|date|author|links?|状[态態]|[优優]先[级級度])$/iu;
const TEXT_TITLE =
  /^(?:descri\p{L}+|text|title|summary|details?|feature|capability|behaviou?r|beschreibung|titel|описание|描述|[说說説]明|[内內]容|설명)$/iu;
const RANK_TITLE = /^(?:status|prio(?:rity)?|phase|version|severity|[优優]先[级級度])$/iu;
const RECORD_TITLE =
  /^(?:risk|mitigation|likelihood|(?:open )?question|decision|assumption|term|definition|meaning|message|abbreviation|change|finding|gap|error(?: code)?|sku|standard|[风風][险險]|[问問][题題]|リスク)s?$/iu;

export interface RowId extends LeadingId {
  /** "requirements" if the head says so, "records" if it says something else. */
  lists?: "requirements" | "records";
  /** Its column is headed as one of ids. */
  isTitled: boolean;
  /** Another column is headed as a description. */
  isDescribed?: boolean;
  /** Another column names tests, as in a traceability table. */
  namesTests?: boolean;
  link?: string;
}

export function idOfRow(row: MarkdownBlock, options: IdOptions): RowId | undefined {
  const { cells = [], table = [] } = row;
  const titles = titlesOf(table);
  const field = idFieldOf(table);
  if (field) {
    const leading = row === field ? idOfCell(cells[1]?.marked, options) : undefined;
    const rest = leading && table.flatMap((other) => (other === row ? [] : other.marked)).join("; ");
    return leading && { ...leading, rest: rest ?? "", isTitled: true };
  }
  const titled = titles.flatMap((title, column) => (ID_TITLE.test(title) ? column : []));
  const first = cells.findIndex(
    ({ marked }, column) => /\p{L}{2}|\p{L}\S*\d/u.test(marked) && !RANK_TITLE.test(titles[column] ?? ""),
  );
  for (const column of [...titled.filter((column) => /^id$/i.test(titles[column] ?? "")), first, ...titled]) {
    const leading = idOfCell(cells[column]?.marked, options);
    if (!leading) continue;
    const others = titles.filter((_, index) => index !== column);
    const stated = cells.filter((_, index) => index !== column && !TRACKING_TITLE.test(titles[index] ?? ""));
    const rest = [leading.rest, ...stated.map(({ marked }) => marked)].filter((text) => /\p{L}/u.test(text));
    const isTracking =
      others.length > 0 && rest.length === 0 && others.some((title) => TRACKING_TITLE.test(title));
    let lists: RowId["lists"];
    if (others.some((title) => REQUIREMENT_TITLE.test(title)) && !rest.every(isIdList))
      lists = "requirements";
    else if (isTracking || namesRecords(titles, column)) lists = "records";
    else if (rest.length > 0 && rest.every(isIdList)) lists = "records";
    const { link } = cells[column] ?? {};
    return {
      ...leading,
      rest: rest.join("; "),
      lists,
      isTitled: titled.includes(column),
      namesTests: others.some((title) => /\b(?:tests?|tested|evidence|covered)\b/i.test(title)),
      isDescribed: others.some((title) => TEXT_TITLE.test(title)),
      link,
    };
  }
  return undefined;
}

function titlesOf([head]: MarkdownBlock[]): string[] {
  return (head?.cells ?? []).map(({ marked }) => plain(marked).trim());
}

/** Only the id's column and the first one of text count: requirements may have a column for their risk too. */
function namesRecords(titles: string[], column: number): boolean {
  const text = titles.find((title, index) => index !== column && !TRACKING_TITLE.test(title));
  return [titles[column], text].some((title) => RECORD_TITLE.test(title ?? ""));
}

/** Whether a row without an id has a sentence in a column that the head gives to requirements. */
export function fillsRequirementColumn({ table = [], cells = [] }: MarkdownBlock): boolean {
  const titles = titlesOf(table);
  const id = cells[titles.findIndex((title) => /^(?:req\w* )?id$/i.test(title))]?.marked;
  const hasIds = id !== undefined && /^$|\d|^\0?\p{Lu}+-\p{Lu}{4}/u.test(id) && !namesRecords(titles, 0);
  return titles.some((title, column) => {
    const isForRequirements =
      /^(?:req|criteri|anforderung|需求|要件)/i.test(title) && REQUIREMENT_TITLE.test(title);
    return (
      (isForRequirements || (hasIds && TEXT_TITLE.test(title))) &&
      isProse(cells[column]?.marked ?? "", hasIds && isForRequirements ? 2 : 4)
    );
  });
}

/** In a table for one requirement, each row is a field: "ID | REQ-1", "Text | …". */
export function idFieldOf(table: MarkdownBlock[]): MarkdownBlock | undefined {
  return table.slice(0, 3).find(({ cells = [] }) => {
    const [name, value] = cells.map(({ marked }) => marked);
    return cells.length === 2 && ID_TITLE.test(plain(name ?? "").replace(/:$/, "")) && idOfCell(value, {});
  });
}

/** A cell sets off the id that it holds alone. */
function idOfCell(marked = "", options: IdOptions): LeadingId | undefined {
  const isAlone = /^[^\s\0`]+$/.test(marked) || /^`[^\s`]+`$/.test(marked);
  const bare = marked.replace(/^`|`$/g, "");
  return leadingIdOf(marked, options) ?? (isAlone ? leadingIdOf(BOLD + bare + BOLD, options) : undefined);
}

/** Ids or paths, as a traceability table has them. */
function isIdList(text: string): boolean {
  return !isProse(text) && /\p{Lu}-?\d|\w[./_]\w/u.test(text);
}
