// Cuts SQL into statements, at the places where psql would.

/** For the `code` of a statement. */
export const COPIES_IN = /^copy\b[\s\S]*\bfrom stdin\b/;

export interface SqlStatement {
  start: number;
  /** After its semicolon. */
  end: number;
  /** In lower case, with single spaces, and with no comment, semicolon or content of quotes. */
  code: string;
  /** In a script, where the rows that follow a COPY FROM STDIN stand. `end` is after the closing `\.`. */
  rows?: { start: number; end: number; text: string };
}

const WORD = String.raw`[A-Za-z_\u0080-\uffff][\w$\u0080-\uffff]*`;
const TOKEN = [
  String.raw`(?<comment>--.*|/\*)`,
  String.raw`(?<quote>[eE]?'|"|\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$)`,
  // A backslash starts a command of psql, which ends with its line.
  String.raw`\\.*|${WORD}|\S`,
].join("|");
const ROUTINE = /^create (or replace )?(function|procedure)\b/;

/** In a script, unlike in a query, the rows of a COPY follow it. */
export function statementsIn(sql: string, { isScript = false } = {}): SqlStatement[] {
  const statements: SqlStatement[] = [];
  const tokens = new RegExp(TOKEN, "g");
  let [start, words, depth]: [number, string[], number] = [0, [], 0];
  for (let match = tokens.exec(sql); match; match = tokens.exec(sql)) {
    const { comment, quote } = match.groups ?? {};
    if (comment === "/*") tokens.lastIndex = endOfComment(sql, tokens.lastIndex);
    if (quote) tokens.lastIndex = endOfQuoted(sql, tokens.lastIndex, quote);
    if (comment) continue;
    const word = quote ? "''" : match[0].toLowerCase();
    if (word.startsWith("\\"))
      statements.push({ start: match.index, end: tokens.lastIndex, code: word.trim() });
    else if (word !== ";" || depth > 0) {
      if (words.push(word) === 1) start = match.index;
      depth += nestingOf(word, words);
    } else if (words.length > 0) {
      const code = words.join(" ");
      const rows = isScript && COPIES_IN.test(code) ? rowsAfter(sql, tokens.lastIndex) : undefined;
      statements.push({ start, end: tokens.lastIndex, code, rows });
      [words, depth, tokens.lastIndex] = [[], 0, rows?.end ?? tokens.lastIndex];
    }
  }
  if (words.length > 0) statements.push({ start, end: sql.length, code: words.join(" ") });
  return statements;
}

/** A semicolon ends nothing in the brackets of a rule, or in a body that opens with BEGIN ATOMIC. */
function nestingOf(word: string, words: string[]): number {
  if (word === "(" || word === ")") return word === "(" ? 1 : -1;
  if (!["atomic", "case", "end"].includes(word) || !ROUTINE.test(words.slice(0, 4).join(" "))) return 0;
  if (word === "atomic") return Number(words.at(-2) === "begin");
  return words.at(-2) === "." || words.at(-2) === "as" ? 0 : word === "case" ? 1 : -1;
}

/** Comments nest. */
function endOfComment(sql: string, from: number): number {
  const marks = Object.assign(/\/\*|\*\//g, { lastIndex: from });
  for (let depth = 1; depth > 0; ) {
    const mark = marks.exec(sql);
    if (!mark) return sql.length;
    depth += mark[0] === "/*" ? 1 : -1;
  }
  return marks.lastIndex;
}

function endOfQuoted(sql: string, from: number, opener: string): number {
  if (!/^e/i.test(opener)) {
    // A doubled quote reads as the end of one text and the start of another.
    const at = sql.indexOf(opener, from);
    return at < 0 ? sql.length : at + opener.length;
  }
  const marks = Object.assign(/\\[\s\S]|''?/g, { lastIndex: from });
  for (let mark = marks.exec(sql); mark; mark = marks.exec(sql)) if (mark[0] === "'") return marks.lastIndex;
  return sql.length;
}

function rowsAfter(sql: string, from: number): NonNullable<SqlStatement["rows"]> {
  const start = sql.indexOf("\n", from) + 1 || sql.length;
  const closing = Object.assign(/\n\\\.(?=\r?\n|\r?$)/g, { lastIndex: start - 1 }).exec(sql);
  const text = sql.slice(start, closing ? closing.index + 1 : undefined);
  return { start, end: closing ? closing.index + closing[0].length : sql.length, text };
}
