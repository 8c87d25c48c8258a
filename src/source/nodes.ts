// What reads alike in the syntax trees of all languages: children, functions, calls and strings.

import { ANY } from "./computed-names.js";
import type { Node } from "./parse.js";

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\n": "" };
const CALLS = ["call_expression", "call", "invocation_expression", "macro_invocation"];
const MEMBERS = ["member_expression", "attribute", "selector_expression", "member_access_expression"];
/** Brackets and type assertions, which leave a value as it is. */
export const CASTS = [
  "parenthesized_expression",
  "as_expression",
  "satisfies_expression",
  "non_null_expression",
];
const WRAPPERS = [...CASTS, "expression_statement", "return_statement", "await", "await_expression"];
export const THROWS = ["throw_statement", "throw_expression", "raise_statement"];
/** No two grammars use one of these names for different things. */
export const FUNCTIONS = [
  ...["arrow_function", "function_declaration", "function_expression", "method_definition"],
  ...["generator_function", "generator_function_declaration", "function_definition", "lambda"],
  ...["func_literal", "method_declaration", "constructor_declaration", "lambda_expression"],
  ...["anonymous_method_expression", "local_function_statement", "function_item", "closure_expression"],
];

export function isType(node: Node | null | undefined, ...types: string[]): boolean {
  return node != null && types.includes(node.type);
}

export function isComment(type: string): boolean {
  return type.endsWith("comment") || type === "xml_doc";
}

export function isString(type: string): boolean {
  return /^((template|verbatim|triple_quoted)_)?string$|string_literal$/.test(type);
}

export function field(node: Node | null | undefined, name: string): Node | undefined {
  return node?.childForFieldName(name) ?? undefined;
}

/** Its children, without punctuation and comments. */
export function childrenOf(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter(({ type }) => !isComment(type) && type !== "line_continuation") ?? [];
}

export function argumentsOf(call: Node | undefined): Node[] {
  const list = field(call, "arguments");
  return isType(list, "template_string") ? [] : childrenOf(list);
}

export function* ancestorsOf(node: Node): Generator<Node> {
  for (let ancestor = node.parent; ancestor; ancestor = ancestor.parent) yield ancestor;
}

export function nearest(node: Node, types: string[]): Node | undefined {
  for (const above of ancestorsOf(node)) if (types.includes(above.type)) return above;
  return undefined;
}

export function functionAround(node: Node): Node | undefined {
  return nearest(node, FUNCTIONS);
}

/** The nodes of these types in a function's body, without those of the functions inside it. */
export function ownNodes(owner: Node, types: string[]): Node[] {
  const body = field(owner, "body");
  if (!body) return [];
  return body
    .descendantsOfType(types)
    .filter((node) => node.isNamed && (functionAround(node)?.startIndex ?? -1) < body.startIndex);
}

/** By default without `await`, `return`, brackets and casts around it. */
export function unwrapped(node: Node | undefined, wrappers = WRAPPERS): Node | undefined {
  let inner = node;
  while (isType(inner, ...wrappers)) inner = childrenOf(inner)[0];
  return inner;
}

/** The names along a chain of calls and members: `expect`, `not` and `toBe` for `expect(a).not.toBe(b)`. */
export function chainOf(expression: Node | undefined): string[] {
  const names: string[] = [];
  for (let node = unwrapped(expression); node; ) {
    const parts = childrenOf(node);
    const member = isType(node, ...MEMBERS, "field_access")
      ? parts.at(-1)
      : isType(node, "method_invocation")
        ? field(node, "name")
        : undefined;
    if (member) names.unshift(nameOf(member));
    else if (isType(node, "identifier", "generic_name")) return [nameOf(node), ...names];
    else if (!isType(node, ...CALLS)) return ["", ...names];
    node = unwrapped(isType(node, "method_invocation") ? field(node, "object") : parts[0]);
  }
  return names;
}

function nameOf(node: Node): string {
  return (isType(node, "generic_name") ? node.firstChild : node)?.text ?? "";
}

/** What a string, or a sum of strings, says. ANY stands for what is computed. */
export function stringOf(node: Node | undefined): string {
  if (!node) return ANY;
  if (isType(node, "template_string"))
    return childrenOf(node)
      .map((part) => (isType(part, "template_substitution") ? ANY : unescaped(part.text)))
      .join("");
  if (field(node, "operator")?.text === "+") return childrenOf(node).map(stringOf).join("");
  if (isType(node, "const", "parenthesized_expression")) return stringOf(childrenOf(node)[0]);
  const { text, type } = node;
  if (!isString(type) || !/^@?["'`]/.test(text)) return ANY;
  if (text.startsWith('"""')) return text.slice(3, -3);
  if (text.startsWith("@")) return text.slice(2, -1).replaceAll('""', '"');
  return text.startsWith("`") ? text.slice(1, -1) : unescaped(text.slice(1, -1));
}

function unescaped(text: string): string {
  return text.replace(
    /\\(?:u\{([\da-f]{1,5})\}|u([\da-f]{4})|x([\da-f]{2})|([\s\S]))/gi,
    (_, long, short, byte, sign) =>
      sign ? (ESCAPES[sign] ?? sign) : String.fromCodePoint(Number.parseInt(long ?? short ?? byte, 16)),
  );
}
