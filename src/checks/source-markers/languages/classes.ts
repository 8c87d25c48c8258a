// C# and Java: methods in classes.

import { type Declaration, dottedNameAt, type Language, Outline } from "../outline.js";
import { matching, QUOTED, SLASH_COMMENT, type Tokens } from "../tokens.js";
import { MEMBER_NAMING } from "./members.js";

const TYPE_WORD = /^(class|struct|record|interface|enum)$/;

export const CSHARP: Language = {
  files: /\.cs$/i,
  lexicon: [
    ["comment", SLASH_COMMENT],
    ["space", matching(/#.*/)],
    ["string", matching(/("{3,})[\s\S]*?(?:\1|$)|@\$?"(?:""|[^"])*"?/)],
    ["string", QUOTED],
  ],
  testStart: /\[(\w*(Fact|Theory)|Test\w*|Trait)[\](,]|\b(void|Task) \w+\(/,
  declarationsIn,
  naming: MEMBER_NAMING,
};

export const JAVA: Language = {
  files: /\.java$/i,
  lexicon: [
    ["comment", SLASH_COMMENT],
    ["string", matching(/"""(?:\\[\s\S]|[^\\])*?(?:"""|\\?$)/)],
    ["string", QUOTED],
  ],
  testStart: /@\w*Test\b|\bvoid \w+\(/,
  declarationsIn,
  naming: MEMBER_NAMING,
};

function declarationsIn(tokens: Tokens): Declaration[] {
  const outline = new Outline();
  const namespaces: { last: number; outer: string[] }[] = [];
  for (let first = 0; first < tokens.code.length; ) {
    while ((namespaces.at(-1)?.last ?? first) < first) outline.prefix = namespaces.pop()?.outer ?? [];
    if (/^(namespace|package)$/.test(tokens.code[first]?.text ?? "") && !outline.around(first)) {
      const [names, next] = dottedNameAt(tokens, first + 1);
      if (tokens.code[next]?.text === "{")
        namespaces.push({ last: tokens.endOf(next), outer: outline.prefix });
      outline.prefix = [...outline.prefix, names.join(".")].slice(-64);
      first = next + 1;
    } else first = readMember(tokens, first, outline);
  }
  return outline.declarations;
}

/** Gives where the next member starts, which for a class is inside it. */
function readMember(tokens: Tokens, first: number, outline: Outline): number {
  const { code, endOf } = tokens;
  if (code[first]?.text === "[" && code[first + 2]?.text === ":") return endOf(first) + 1;
  for (let index = first; index < code.length; index = endOf(index) + 1) {
    const text = code[index]?.text ?? "";
    if (text === "@") {
      const [, next] = dottedNameAt(tokens, index + 1);
      index = code[next]?.text === "(" ? next : next - 1;
    } else if (/^[;{}=]$/.test(text)) {
      return endOf(bodyAfter(tokens, index)) + 1;
    } else if (text === "(" || (TYPE_WORD.test(text) && code[index + 1]?.type === "word")) {
      const isGroup = text !== "(";
      const head = isGroup ? index + 1 : index - 1;
      const body = bodyAfter(tokens, index);
      outline.add(code[head]?.text ?? "", { isGroup, first, head, last: endOf(body) });
      return (isGroup ? body : endOf(body)) + 1;
    }
  }
  return code.length;
}

/** The brace that opens a member's body, or the sign that ends one without. */
function bodyAfter({ code, endOf }: Tokens, start: number): number {
  let isExpression = false;
  for (let index = start; index < code.length; index = endOf(index) + 1) {
    const text = code[index]?.text;
    if (text === ";" || text === "}" || (text === "{" && !isExpression)) return index;
    isExpression ||= text === "=";
  }
  return code.length - 1;
}
