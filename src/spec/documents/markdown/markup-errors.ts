// Finds the mistakes in the markup that turn criteria into code or HTML, where they would be lost without a word.

import type { Token } from "markdown-it";
import { leadingIdOf } from "../id-syntax.js";
import { type Diagnostic, errorAt } from "../parsed.js";
import { withoutComments } from "./html.js";

/** Such a block takes in what follows it, so no comment may excuse it. */
export function neverClosed({ type, content, map, markup, info }: Token): Diagnostic[] {
  if (!map) return [];
  if (type === "fence") {
    const isClosed = map[1] - map[0] > content.replace(/[^\n]$/, "\n").split("\n").length;
    // The end of the next code block may have closed it.
    const takesNext = !/^(?:md|markdown)/.test(info) && new RegExp(`^${markup}\\w+$`, "m").test(content);
    return isClosed && !takesNext ? [] : lost(content, map, "This code block is never closed", "Close it.");
  }
  if (type !== "html_block" || !/^\s*<!--/.test(content)) return [];
  const [comment = "", ...after] = content.split("-->");
  if (after.length > 0 && comment.split("<!--").length === 2) return [];
  return lost(comment, map, "This comment is never closed", "Close it.");
}

export function takenForHtml({ type, content, map }: Token): Diagnostic[] {
  if (!map || type !== "html_block" || /^\s*<!--|<(?:pre|code|script|style|textarea)\b/i.test(content))
    return [];
  const lines = withoutComments(content).split("\n");
  const markdown = lines.filter((line) => /^\s*(?:[-*+#|]|\d)/.test(line)).join("\n");
  return lost(markdown, map, "Markdown reads this as HTML", "Put an empty line after the tag.");
}

function lost(text: string, [above]: [number, number], what: string, fix: string): Diagnostic[] {
  if (!text.split("\n").some(looksDeclared)) return [];
  return [errorAt(above + 1, `${what}, so the criteria in it are not read.`, fix)];
}

function looksDeclared(line: string): boolean {
  if (/^#{1,6}\s+(?:Requirement|Scenario|User Story|Acceptance)/i.test(line)) return true;
  const text = line.trimStart().replace(/^(?:[-*+]\s+|\d{1,9}[.)]\s+|#{1,6}\s+|\|\s*)/, "");
  const isMarked = text !== line.trimStart();
  return (
    leadingIdOf(text)?.isSetOff || (isMarked && (!!leadingIdOf(text) || /^\*\*Given\b|\bSHALL\b/.test(text)))
  );
}
