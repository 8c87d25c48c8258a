// Adds rules to a rules file. What the file holds already keeps its every character.

import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { concealData } from "../../output/conceal.js";
import type { TextFile } from "../../support/encoding.js";
import { mistake } from "../../support/errors.js";
import { createFile, exists, readTextFile, realPathOf, replaceFile } from "../../support/files.js";
import { parseSettings } from "../../support/settings.js";
import { deltaLine, maskLine } from "./mask-line.js";
import type { DeltaData, MaskData } from "./schema.js";

export const NO_RULES_YET: TextFile = { text: "{}\n" };

export interface NamedFile {
  path: string;
  file: string;
}

/** With these masks and deltas at the ends of their lists. */
export function withRules(
  content: TextFile,
  file: string,
  masks: MaskData[],
  deltas: DeltaData[] = [],
): TextFile {
  const added = (before: TextFile, name: string, lines: string[]): TextFile => ({
    ...before,
    text:
      lines.length === 0
        ? before.text
        : withLines(before.text, parseSettings(before, file).text, name, lines),
  });
  return added(
    added(content, "masks", concealData(masks).map(maskLine)),
    "deltas",
    concealData(deltas).map(deltaLine),
  );
}

/** `plain` is the text with spaces for its comments and trailing commas. */
function withLines(text: string, plain: string, name: string, rules: string[]): string {
  const root = parseTree(plain) as Node;
  const list = findNodeAtLocation(root, [name]);
  const end = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = rules.map((rule) => `${end}    ${rule}`).join(",");
  const parent = list ?? root;
  const last = parent.children?.at(-1);
  const at = last ? last.offset + last.length : parent.offset + 1;
  const added = list ? lines : `${end}  "${name}": [${lines}${end}  ]`;
  if (!last) return `${text.slice(0, at)}${added}${end}${list ? "  " : ""}${text.slice(at)}`;
  // A comment at the end of the last entry's line stays with that entry.
  const [rest = "", comma] = /^(,?)[ \t]*\/\/[^\r\n]*/.exec(text.slice(at)) ?? [];
  return `${text.slice(0, at)}${comma ? "" : ","}${rest}${added}${text.slice(at + rest.length)}`;
}

/** Refuses before anything is sent, and gives the function that writes. */
export function rulesWriter(
  out: NamedFile,
  rules: NamedFile | undefined,
  mayReplace: boolean,
): (masks: MaskData[]) => void {
  const isRules = rules !== undefined && realPathOf(out.path) === realPathOf(rules.path);
  if (isRules && !mayReplace)
    throw mistake(
      "--out is the rules file, which was left as it is.",
      "Add --write to change it, or use another name.",
      { file: out.file },
    );
  if (!isRules && exists(out.path))
    throw mistake(
      "The file exists already and was left as it is.",
      "Use another name. To add to it, give it as --rules, with --write.",
      { file: out.file },
    );
  return (masks) => {
    // Read now, since someone may have edited it during the runs.
    const content = rules ? readTextFile(rules.path, rules.file) : NO_RULES_YET;
    const { text } = withRules(content, (rules ?? out).file, masks);
    if (!isRules) createFile(out.path, text);
    else if (masks.length > 0) replaceFile(out.path, { ...content, text });
  };
}
