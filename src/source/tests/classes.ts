// C# and Java: methods in classes.

import { ancestorsOf, argumentsOf, childrenOf, field, isType } from "../nodes.js";
import type { Node } from "../parse.js";
import { type Attribute, readAttributes, traitsAmong } from "./attributes.js";
import type { TestNode, TestSyntax } from "./syntax.js";

const TYPES = ["class", "struct", "record", "interface", "enum"].map((word) => `${word}_declaration`);
/** A parameter of any other type may be a fixture. */
const PLAIN_TYPE = /^(int|long|double|decimal|char|bool(ean)?|[sS]tring)$/;
const BODIES = ["block", "arrow_expression_clause"];

export const CLASSES: TestSyntax = {
  declarationsIn: (root) =>
    root.descendantsOfType([...TYPES, "method_declaration"]).flatMap((node) => {
      const outer = [...ancestorsOf(node)];
      const isLocal = outer.some((each) => isType(each, "block", "object_creation_expression"));
      return isLocal ? [] : { ...foundAt(node), prefix: namespacesOf(root, outer) };
    }),
  traitsIn: (root) => traitsAmong(root.descendantsOfType("attribute").map(attributeAt)),
  statementsOf: (body) => (isType(body, ...BODIES) ? childrenOf(body) : [body]),
  assertionTypes: ["expression_statement", "assert_statement", "arrow_expression_clause", "if_statement"],
  runnerNames: {
    roots:
      /^(Assert|Assertions|System|Console|Task|Is|var|String|assert(True|False|That|(Not)?(Equals|Null|Same)))$/,
    members:
      /^(out|println|WriteLine|CompletedTask|Pass|That|EqualTo|Should|Be(True|False)?|(Is|is|assert)?(True|False|(Not)?Null)|(Are|assert)?(Not)?Equals?|isEqualTo)$/,
  },
  ownNamesIn: (root) =>
    root
      .descendantsOfType([...TYPES, "method_declaration"])
      .flatMap((node) => field(node, "name")?.text ?? []),
  localsIn: (body) =>
    body.descendantsOfType("variable_declarator").flatMap((node) => field(node, "name") ?? []),
};

function foundAt(node: Node): TestNode {
  const attributes = childrenOf(node)
    .filter((part) => isType(part, "attribute_list", "modifiers"))
    .flatMap(childrenOf)
    .map(attributeAt);
  const nameNode = field(node, "name") ?? node;
  return {
    node,
    name: nameNode.text,
    nameNode,
    body: field(node, "body"),
    hasFixtures: childrenOf(field(node, "parameters")).some(
      (each) => !PLAIN_TYPE.test(field(each, "type")?.text ?? ""),
    ),
    ...readAttributes(attributes, isType(node, ...TYPES)),
  };
}

function attributeAt(node: Node): Attribute {
  const list = childrenOf(node).find((part) => isType(part, "attribute_argument_list"));
  const values = (list ? childrenOf(list) : argumentsOf(node)).map((argument) =>
    isType(argument, "attribute_argument", "element_value_pair")
      ? { key: (field(argument, "name") ?? field(argument, "key"))?.text, value: childrenOf(argument).at(-1) }
      : { value: argument },
  );
  return { node, name: field(node, "name")?.text ?? "", values };
}

function namespacesOf(root: Node, outer: Node[]): string[] {
  return [
    ...childrenOf(root).filter((node) =>
      isType(node, "package_declaration", "file_scoped_namespace_declaration"),
    ),
    ...outer.filter((node) => isType(node, "namespace_declaration")).reverse(),
  ].map((node) => (field(node, "name") ?? childrenOf(node).at(-1))?.text ?? "");
}
