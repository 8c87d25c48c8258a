// Puts users' text into Markdown so that it stays text, in CommonMark and on GitHub.

import { oneLine, printable } from "../support/text.js";

/** An underscore inside a word starts no emphasis, and an ampersand before a space no entity. */
const MARKUP = /[\\`*[\]<>|~$]|&(?=[#\w])|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|#$/gu;
/** GitHub makes links of bare addresses. */
const AUTOLINK = /:(?=\/\/)|(?<=www)\.|@/gi;

/** One line, for a paragraph, a heading, a list item or a table's cell. */
export function inline(text: string): string {
  return printable(oneLine(text))
    .replace(MARKUP, "\\$&")
    .replace(AUTOLINK, "\\$&")
    .replace(/^[-+#=]/, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

/** A code span. In a table, where a "|" would end it, use `inline`. */
export function code(text: string): string {
  const line = printable(oneLine(text));
  if (line === "") return "";
  const ticks = ticksAround(line, 1);
  return line.includes("`") ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

/** A block that keeps its lines. */
export function codeBlock(text: string, language = "text"): string {
  const content = printable(text).trimEnd();
  const ticks = ticksAround(content, 3);
  return `${ticks}${language}\n${content}\n${ticks}`;
}

function ticksAround(text: string, atLeast: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(atLeast, longest + 1));
}
