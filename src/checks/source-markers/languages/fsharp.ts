// F#: functions in modules, and members of types.

import { basename } from "node:path";
import { type Declaration, dottedNameAt, endOfIndented, type Language, Outline } from "../outline.js";
import { matching, type Tokens } from "../tokens.js";
import { MEMBER_NAMING } from "./members.js";

const MODIFIER = /^(rec|private|public|internal|inline|static)$/;
const COMMENT_EDGE = /\(\*\)|\(\*|\*\)/g;

export const FSHARP: Language = {
  files: /\.fsx?$/i,
  lexicon: [
    ["comment", matching(/\/\/.*/)],
    ["comment", nestedComment],
    ["space", matching(/#(?:if|else|endif|nowarn)\b.*/)],
    [
      "string",
      matching(/"""[\s\S]*?(?:"""|$)|@\$?"(?:""|[^"])*"?|"(?:\\[\s\S]|[^"\\])*"?|'(?:\\.\w{0,8}|[^'\\])'/),
    ],
    ["word", matching(/``(?:[^`\n]|`(?!`))*(?:``)?|[\p{L}_][\p{L}\p{M}\p{N}_']*/u)],
  ],
  testStart: /\[<\w|\blet (``|\w+ ?\(\) ?=)|\bmember \w+\./,
  endsByIndentation: true,
  declarationsIn,
  naming: MEMBER_NAMING,
};

/** `(*)` is the operator. */
function nestedComment(text: string, offset: number): number | undefined {
  if (!text.startsWith("(*", offset) || text.startsWith("(*)", offset)) return undefined;
  let depth = 0;
  COMMENT_EDGE.lastIndex = offset;
  for (let edge = COMMENT_EDGE.exec(text); edge; edge = COMMENT_EDGE.exec(text)) {
    if (edge[0] === "(*") depth++;
    else if (edge[0] === "*)" && --depth === 0) return COMMENT_EDGE.lastIndex;
  }
  return text.length;
}

function declarationsIn(tokens: Tokens, file: string): Declaration[] {
  const { code } = tokens;
  const outline = new Outline();
  // A file that names no module is one, under its own name.
  outline.prefix = [
    basename(file)
      .replace(/\.\w+$/, "")
      .replace(/^./, (letter) => letter.toUpperCase()),
  ];
  for (let first = 0; first < code.length; first++) {
    const { opensLine, column } = code[first] ?? {};
    if (!opensLine) continue;
    const keywordAt = afterAttributes(tokens, first);
    const keyword = code[keywordAt]?.text ?? "";
    if (!/^(namespace|module|type|let|member)$/.test(keyword)) {
      first = keywordAt;
      continue;
    }
    const [names, next] = dottedNameAt(tokens, afterAttributes(tokens, keywordAt + 1));
    const head = next - 1;
    if (keyword === "namespace" || (keyword === "module" && code[next]?.text !== "=")) {
      outline.prefix = names[0] === "global" ? [] : [names.join(".")];
      first = head;
      continue;
    }
    const isGroup = keyword === "module" || keyword === "type";
    const last = endOfIndented(tokens, head, column ?? 0);
    outline.add(names.at(-1) ?? "", { isGroup, first, head, last });
    first = isGroup ? head : last;
  }
  return outline.declarations;
}

function afterAttributes({ code, endOf }: Tokens, start: number): number {
  let index = start;
  while (
    (code[index]?.text === "[" && code[index + 1]?.text === "<") ||
    MODIFIER.test(code[index]?.text ?? "")
  )
    index = endOf(index) + 1;
  return index;
}
