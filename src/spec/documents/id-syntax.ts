// Tells an id that an author wrote, such as REQ-SPD-02, from a word that only looks like one.

import { DASHES, withHyphens } from "../../core/judge/markers.js";

/** Stands where bold text begins or ends. The Markdown parser lets no such character of the source through. */
export const BOLD = "\0";

const MAX_HEAD_LENGTH = 1000;

/** A task's box or a status symbol may come first. */
const LEAD = /^(?:\[[ xX~/-]\]\s*)?(?:\p{Extended_Pictographic}\ufe0f?\s*){0,5}/u;
const OPENING = /^([\0*_`[(【]*)(\p{L}[\p{L}\p{M}\p{N}]*(?:[-_.][\p{L}\p{M}\p{N}]+)*)/u;
const CLOSING = /^[\0*_`\])】]*/;
const SEPARATOR = /^\s*(?:[:：]|[.–—-](?=[\s\0*]|$)|[–—])[\0]?(?:\*\*)?\s*/;

/** As in "FR-1 and FR-2 conflict", which speaks of both and declares neither. */
const ANOTHER_ID = /^(?:and|or|to|through|vs\.?|[&/+,]) [\0*`[]*\p{Lu}[\p{Lu}-]{0,30}-\d/u;

/** Standards, products and labels, with their own numbers: HTTP-2 is a protocol, and HTTP-02 is an id. */
const WELL_KNOWN = new RegExp(
  `^(?:${[
    "UTF-?(?:7|8|16|32)(?:[BL]E)?",
    "SHA-?(?:[123]|224|256|384|512)",
    "AES-?(?:128|192|256)",
    "RSA-?(?:1024|2048|3072|4096)",
    "(?:ISO|IEC|IEEE|RFC|ECMA|DIN|FIPS)-?[1-9]\\d{2,}",
    "CVE-\\d{4}-\\d+",
    "(?:HTTP|TLS|SSL|OAUTH|GPT|GPL|LGPL|AGPL|BSD|APACHE|LATIN|MD|MP|IPV|HTML|CSS|SOC)-?[1-5](?:\\.\\d)?",
    "IPV6|BASE-?(?:32|64)|CRC-?32|COVID-19|X[.-]?509|[HR]S256|ES20\\d\\d|EC2|X86|P9[059]",
  ].join("|")})(?:$|[-.])`,
  "i",
);

/** A store, a priority, a quarter or a version, unless it stands among ids. */
const SHORT_NAME = /^(?:S3|P[0-4]|Q[1-4]|V\d+)(?:$|[-.])/i;
/** A dash before a number or a last word in capitals is part of the id. Before other words, it ends the id. */
const DASH_IN_ID = new RegExp(
  `(?<=[\\p{L}\\p{N}])[${DASHES}](?![${DASHES}])(?=[\\p{L}${DASHES}._-]{0,40}\\p{N}|\\p{Lu}+[\\0\\]:])`,
  "gu",
);
const RANGE = new RegExp(
  `^\\P{L}*(\\p{L}+)(?:\\d+[${DASHES}]\\1?|-?[${DASHES}]?[\\d.]+[${DASHES}]\\1.?)\\d`,
  "u",
);

export interface IdOptions {
  takesShortNames?: boolean;
}

export interface LeadingId {
  id: string;
  /** What follows the id and its punctuation. */
  rest: string;
  /** Marks enclose it, or a colon follows it. */
  isSetOff: boolean;
}

/** The id that `text` opens with. The text may hold Markdown's marks, with BOLD for bold. */
export function leadingIdOf(text: string, options: IdOptions = {}): LeadingId | undefined {
  const start = text.replace(LEAD, "");
  const leading = leadingIdAt(start, options);
  if (leading) return leading;
  // Word processors turn a hyphen into a dash.
  const word = /^\S{1,200}/.exec(start)?.[0] ?? "";
  const mended = word.replace(DASH_IN_ID, "-");
  return mended === word || RANGE.test(word)
    ? undefined
    : leadingIdAt(mended + start.slice(word.length), options);
}

/** The letters that related ids share: REQ for REQ-SPD-02, and S for S4. */
export function prefixOf(id: string): string {
  return /^[\p{L}\p{M}]*/u.exec(id)?.[0].toUpperCase() ?? "";
}

export function isShortName(id: string): boolean {
  return SHORT_NAME.test(id);
}

function leadingIdAt(start: string, { takesShortNames }: IdOptions): LeadingId | undefined {
  // Word processors put in hyphens that do not break.
  const head = start.slice(0, MAX_HEAD_LENGTH).replace(/[\u2010\u2011]/g, "-");
  const [, marks = "", word] = OPENING.exec(head) ?? [];
  if (word === undefined) return undefined;
  // Chinese and Japanese put no space after the number.
  const id = word.replace(/(?<=\p{N})\p{Lo}.*$/u, "");
  const after = start.slice(marks.length + id.length);
  const closing = marks === "" ? "" : (CLOSING.exec(after)?.[0] ?? "");
  const following = after.slice(closing.length);
  const separator = SEPARATOR.exec(following)?.[0] ?? "";
  if (!separator && !(closing ? /^(?![,;/'’、])/ : /^(?:$|[\s(（\p{Lo}])/u).test(following)) return undefined;
  const isSetOff = closing !== "" || /[:：]/.test(separator);
  const isBracketed = /[[【]/.test(marks) && closing !== "";
  if (!takesShortNames && isShortName(id)) return undefined;
  if (!isId(id, { isSetOff, isBracketed, isCode: marks.includes("`") })) return undefined;
  const rest = following.slice(separator.length).trim();
  return !separator && ANOTHER_ID.test(rest) ? undefined : { id: id.normalize(), rest, isSetOff };
}

interface Setting {
  isSetOff: boolean;
  isBracketed: boolean;
  isCode: boolean;
}

function isId(word: string, { isSetOff, isBracketed, isCode }: Setting): boolean {
  if (WELL_KNOWN.test(word)) return false;
  const capitals = word.replace(/(?<=\p{N})\p{Ll}$/u, "");
  const [first = "", ...others] = word.split("-");
  if (!/^[\p{Lu}\p{M}\p{N}._-]+$/u.test(capitals)) {
    // Chinese sets no space before a Latin word, so a mix of scripts is a phrase.
    const isPhrase = /\p{Lo}/u.test(first) && /[a-z]/i.test(first);
    return isSetOff && !isCode && !isPhrase && /^\d+(?:\.\d+)*[a-z]?$/.test(others.at(-1) ?? "");
  }
  if (others.some((part) => /\p{N}/u.test(part)) || /^\p{Lu}+(?:_\p{Lu}+)*_\d{2,}$/u.test(capitals))
    return true;
  if (/^\p{Lu}+\d+(?:\.\d+)*$/u.test(capitals)) return isSetOff;
  return word.includes("-") && (isBracketed || (isSetOff && /^(?:REQ|N?FR|AC)-/.test(word)));
}

/** The id that a Gherkin tag gives: `@id:anything`, `@spot:anything`, or one such as `@REQ-12`. */
export function idInTags(tags: string[]): string | undefined {
  const words = tags.map((tag) => withHyphens(tag.slice(1).normalize()));
  const stated = words.map(
    (word) => /^(?:id|spot)[:=]([\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]*)$/iu.exec(word)?.[1],
  );
  return stated.find(Boolean) ?? words.find((word) => leadingIdOf(`\`${word}\``)?.id === word);
}
