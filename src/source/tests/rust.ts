// Rust: functions with a test attribute, in modules.

import { ancestorsOf, childrenOf, field, isComment, isType } from "../nodes.js";
import type { Node } from "../parse.js";
import type { TestNode, TestSyntax, TextRange } from "./syntax.js";

/** Such as `#[test]`, `#[tokio::test]`, `#[rstest]` and `#[test_case(…)]`. */
const MAKES_A_TEST = /^#\[\s*(\w+::)*(test|rstest|test_case|quickcheck|proptest)\b/;

export const RUST: TestSyntax = {
  declarationsIn: (root) =>
    root
      .descendantsOfType(["mod_item", "function_item"])
      .filter((node) => field(node, "body") && [...ancestorsOf(node)].every(isModule))
      .map(itemAt),
  statementsOf: childrenOf,
  assertionTypes: ["macro_invocation"],
  runnerNames: { roots: /^(assert(_eq|_ne)?|e?print(ln)?|Ok)$/, members: /^$/ },
  ownNamesIn: (root) =>
    root.descendantsOfType("macro_definition").flatMap((node) => field(node, "name")?.text ?? []),
  localsIn: (body) =>
    body.descendantsOfType("let_declaration").flatMap((node) => field(node, "pattern") ?? []),
};

/** The grammar puts them beside their item. */
export function attributesOf(item: Node): Node[] {
  const attributes: Node[] = [];
  for (let node = item.previousNamedSibling; node; node = node.previousNamedSibling) {
    if (isType(node, "attribute_item")) attributes.unshift(node);
    else if (!isComment(node.type)) break;
  }
  return attributes;
}

export function withAttributes(item: Node): TextRange {
  return { start: (attributesOf(item)[0] ?? item).startIndex, end: item.endIndex };
}

function isModule(node: Node): boolean {
  return isType(node, "source_file", "mod_item", "declaration_list");
}

function itemAt(node: Node): TestNode {
  const nameNode = field(node, "name") ?? node;
  const has = (attribute: RegExp): boolean => attributesOf(node).some(({ text }) => attribute.test(text));
  return {
    node,
    range: withAttributes(node),
    name: nameNode.text,
    nameNode,
    kind: isType(node, "mod_item") ? "suite" : has(MAKES_A_TEST) ? "test" : "helper",
    body: field(node, "body"),
    isSkipped: has(/^#\[\s*ignore\b/),
    hasFixtures: childrenOf(field(node, "parameters")).length > 0,
  };
}
