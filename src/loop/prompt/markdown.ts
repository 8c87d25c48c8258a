// The pieces of a prompt. Whatever users and runners wrote stays text in them.

import { oneLine, shorten } from "../../support/text.js";

const MAX_LISTED = 40;

export function section(title: string, lines: string[]): string {
  return lines.length === 0 ? "" : `## ${title}\n\n${lines.join("\n").trim()}`;
}

export function item(name: string, text: string): string {
  return `- ${oneLine(name)}: ${shorten(oneLine(text), 4000)}`;
}

export function capped(lines: string[], max = MAX_LISTED): string[] {
  return lines.length > max ? [...lines.slice(0, max), `and ${lines.length - max} more`] : lines;
}
