// The pattern for a text that is another in each run: what stayed is literal, and the rest keeps its form.

import { escapeRegExp } from "../../support/text.js";

const UUID = String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`;
const DATE = String.raw`\d{4}-\d\d-\d\d`;
const TIME = String.raw`\d\d:\d\d(?::\d\d(?:\.\d+)?)?`;
const HTTP_DATE = String.raw`[A-Z][a-z]{2}, \d\d? [A-Z][a-z]{2} \d{4} ${TIME}`;
const NUMBER = String.raw`\d+(?:\.\d+)?`;
const SECRET = String.raw`\{\{\w+\}\}`;
/** Each is a pattern for its own tokens too. */
const FORMS = [UUID, `${DATE}T${TIME}`, `${DATE} ${TIME}`, DATE, HTTP_DATE, TIME];
const TOKEN = new RegExp(String.raw`(${SECRET}|${FORMS.join("|")}|\d+\.\d+|[A-Za-z\d]+)`);
const DELIMITER = /(["'<>;&]+)/;
const RANDOM = String.raw`[\w+/-]+`;
const MIN_HEX_LENGTH = 8;
/** From this length on, or in mixed case, a word that varies may be a stretch of base64, and have punctuation next time. */
const MIN_RANDOM_LENGTH = 12;

const isAll = (pattern: string, texts: string[]): boolean =>
  texts.every((text) => new RegExp(`^(?:${pattern})$`).test(text));

export function tokensIn(text: string): string[] {
  return text.split(TOKEN).filter((_, at) => at % 2 === 1);
}

export function isUuid(token: string): boolean {
  return isAll(UUID, [token]);
}

export function isConcealed(token: string): boolean {
  return isAll(SECRET, [token]);
}

/** `loose` holds the tokens that will be others next time, though they were the same in all of `texts`. */
export function patternFor(texts: string[], loose: ReadonlySet<string>): string {
  // So that what stands between two random values of an element stays literal.
  const split = texts.map((text) => text.split(DELIMITER));
  const columns = haveSameSeparators(split, 1) ? columnsOf(split) : [texts];
  return `^${columns.map((column) => patternOfPart(column, loose)).join("")}$`;
}

/** The separators are the pieces at even places, or with an `offset` of 1 at odd ones. */
function haveSameSeparators([first = [], ...others]: string[][], offset: number): boolean {
  return others.every(
    (pieces) =>
      pieces.length === first.length && pieces.every((piece, at) => at % 2 !== offset || piece === first[at]),
  );
}

function columnsOf(rows: string[][]): string[][] {
  return (rows[0] ?? []).map((_, at) => rows.map((row) => row[at] as string));
}

function patternOfPart(texts: string[], loose: ReadonlySet<string>): string {
  const split = texts.map((text) => text.split(TOKEN));
  const [first = []] = split;
  const written = (pieces: string[]): string => {
    const [piece = ""] = pieces;
    return pieces.every((other) => other === piece) && !loose.has(piece)
      ? escapeRegExp(piece)
      : formOf(pieces);
  };
  if (haveSameSeparators(split, 0)) return columnsOf(split).map(written).join("");
  // Their punctuation differs too, so only their two ends are kept.
  const shortest = Math.min(...split.map(({ length }) => length));
  let [head, tail] = [0, 0];
  while (head < shortest - 1 && split.every((pieces) => pieces[head] === first[head])) head++;
  while (tail < shortest - head - 1 && split.every((pieces) => pieces.at(-1 - tail) === first.at(-1 - tail)))
    tail++;
  const middles = split.map((pieces) => pieces.slice(head, pieces.length - tail).join(""));
  const middle = [RANDOM, String.raw`\S+`, ".*"].find((pattern) => isAll(pattern, middles)) ?? "[^]*";
  const ends = [first.slice(0, head), first.slice(first.length - tail)];
  return ends.map((pieces) => pieces.map((piece) => written([piece])).join("")).join(middle);
}

function formOf(tokens: string[]): string {
  if (tokens.some(isConcealed)) return String.raw`[^\s;]+`;
  const { length } = tokens[0] as string;
  const hex = length >= MIN_HEX_LENGTH ? [String.raw`[\da-f]{${length}}`] : [];
  const isMixed = /[a-z][A-Z]/.test(tokens.join(" ")) || /[A-Z]\d*[A-Z].*[a-z]/.test(tokens.join(" "));
  const word = length >= MIN_RANDOM_LENGTH || isMixed ? [] : [String.raw`[A-Za-z\d]+`];
  return [...FORMS, NUMBER, ...hex, ...word, RANDOM].find((pattern) => isAll(pattern, tokens)) ?? ".+";
}
