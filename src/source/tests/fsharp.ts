// F#: functions in modules, and members of types. The grammar loses its way in about one test file of ten,
// so a declaration is taken to end where its indentation does, as the language has it.

import { basename } from "node:path";
import { childrenOf, field, isType, nearest } from "../nodes.js";
import type { Node } from "../parse.js";
import { type Attribute, readAttributes, traitsAmong } from "./attributes.js";
import type { ParsedSource, TestNode, TestSyntax, TextRange } from "./syntax.js";

const KEYWORD = /^(namespace|module|type|let|member)$/;
const MODIFIER = /^(rec|private|public|internal|inline|static)$/;

export const FSHARP: TestSyntax = {
  declarationsIn,
  traitsIn: (root) => traitsAmong(root.descendantsOfType("attribute").map(attributeAt)),
  statementsOf: (body) => (isType(body, "sequential_expression") ? childrenOf(body) : [body]),
  assertionTypes: ["application_expression"],
  runnerNames: { roots: /^(Assert|printfn|ignore)$/, members: /^(Pass|(Is)?(True|False)|(Are)?Equal)$/ },
  ownNamesIn: () => [],
  localsIn: () => [],
};

interface Word extends TextRange {
  text: string;
  /** Present if it is the first on its line. */
  indent?: number;
}

function declarationsIn(root: Node, parsed: ParsedSource): TestNode[] {
  const words = wordsOf(parsed);
  const attributes = root.descendantsOfType("attribute");
  const found: TestNode[] = [];
  // A file that names no module is one, under its own name.
  let prefix = [
    basename(parsed.file).replace(/^.|\.\w+$/g, (part, at) => (at === 0 ? part.toUpperCase() : "")),
  ];
  for (let first = 0; first < words.length; first++) {
    const { start = 0, indent } = words[first] ?? {};
    if (indent === undefined) continue;
    const keywordAt = afterAttributes(words, first);
    const keyword = words[keywordAt]?.text ?? "";
    first = keywordAt;
    if (!KEYWORD.test(keyword)) continue;
    const names = dottedNameAt(words, afterAttributes(words, keywordAt + 1));
    const name = words[names.last];
    if (keyword === "namespace" || (keyword === "module" && words[names.last + 1]?.text !== "=")) {
      prefix = names.parts[0] === "global" ? [] : names.parts;
      continue;
    }
    let last = names.last;
    while (last + 1 < words.length && (words[last + 1]?.indent ?? Infinity) > indent) last++;
    const nameNode = name && root.descendantForIndex(name.start, name.end);
    if (!nameNode) continue;
    const isSuite = keyword === "module" || keyword === "type";
    const range = { start, end: words[last]?.end ?? start };
    const own = attributes.filter(({ startIndex }) => start <= startIndex && startIndex < name.start);
    const body = isSuite ? undefined : bodyOf(nameNode, range, parsed);
    const head = words.slice(names.last + 1, last + 1).filter(({ start }) => start < (body?.startIndex ?? 0));
    found.push({
      node: body ?? nameNode,
      range,
      name: names.parts.at(-1) ?? "",
      nameNode,
      prefix,
      body,
      hasFixtures: head.some(({ text }) => /^\w/.test(text) && text !== "unit"),
      ...readAttributes(own.map(attributeAt), isSuite),
    });
    first = isSuite ? names.last : last;
  }
  return found;
}

function wordsOf({ text, tokenList }: ParsedSource): Word[] {
  const words = tokenList.code.flatMap(({ start, end }) => {
    const word = text.slice(start, end);
    return /^\s*(#|$)/.test(word) ? [] : { start: end - word.trimStart().length, end, text: word.trim() };
  });
  return words.map((word, index) => {
    const lineStart = text.lastIndexOf("\n", word.start) + 1;
    const previousEnd = words[index - 1]?.end ?? 0;
    // A closing bracket may stand under the keyword, and what follows `#if` is no code.
    const opensLine = previousEnd <= lineStart && !/^([)\]}]|\|])/.test(word.text) && text[lineStart] !== "#";
    return opensLine ? { ...word, indent: word.start - lineStart } : word;
  });
}

function afterAttributes(words: Word[], start: number): number {
  let [index, isInside] = [start, false];
  for (let word = words[index]; word; word = words[++index]) {
    if (word.text === "[<" || word.text === ">]") isInside = word.text === "[<";
    else if (!isInside && !MODIFIER.test(word.text)) break;
  }
  return index;
}

function dottedNameAt(words: Word[], start: number): { parts: string[]; last: number } {
  let last = start;
  while (words[last + 1]?.text === ".") last += 2;
  const parts = words.slice(start, last + 1).filter((_, index) => index % 2 === 0);
  return { parts: parts.map(({ text }) => text.replace(/^``|``$/g, "")), last };
}

/** Nothing unless the grammar agrees on where it ends. */
function bodyOf(name: Node, { end }: TextRange, { tokenList }: ParsedSource): Node | undefined {
  const definition = nearest(name, ["function_or_value_defn", "method_or_prop_defn"]);
  const body = field(definition, "body") ?? childrenOf(definition).at(-1);
  return body && !definition?.hasError && tokenList.rangeOf(body).end === end ? body : undefined;
}

function attributeAt(node: Node): Attribute {
  const [name, list] = childrenOf(node);
  const values = itemsOf(childrenOf(list)[0]).map((item) =>
    isType(item, "infix_expression")
      ? { key: childrenOf(item)[0]?.text, value: childrenOf(item).at(-1) }
      : { value: item },
  );
  return { node, name: name?.text ?? "", values };
}

function itemsOf(node: Node | undefined): Node[] {
  return isType(node, "tuple_expression") ? childrenOf(node).flatMap(itemsOf) : node ? [node] : [];
}
