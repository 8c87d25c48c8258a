// Python: functions, and methods in classes.

import { argumentsOf, chainOf, childrenOf, field, functionAround, isType, stringOf } from "../nodes.js";
import type { Node } from "../parse.js";
import type { TestNode, TestSyntax } from "./syntax.js";

/** Any other decorator may run code of its own. */
const PLAIN_DECORATOR = /^(pytest\.)?mark\.(?!usefixtures)|^unittest\./;
const PLAIN_PARAMETER = /^(self|cls|record_property)$/;
const BUILT_INS = ["print", "len", "sum", "min", "max", "abs", "sorted", "bool", "int", "str", "isinstance"];

export const PYTHON: TestSyntax = {
  declarationsIn: (root) =>
    root
      .descendantsOfType(["function_definition", "class_definition"])
      .filter((node) => !functionAround(node))
      .map(foundAt),
  statementsOf: (body) =>
    childrenOf(body).filter(
      (statement) =>
        !isType(childrenOf(statement)[0], "string") || !isType(statement, "expression_statement"),
    ),
  assertionTypes: ["assert_statement", "expression_statement", "with_item", "if_statement"],
  runnerNames: {
    roots: new RegExp(`^(self|record_property|${BUILT_INS.join("|")})$`),
    members: /^assert(True|False|(Not)?Equal|Is(Not)?(None)?|(Not)?In)$/,
  },
  ownNamesIn,
  localsIn: (body) =>
    body.descendantsOfType("global_statement").length > 0
      ? []
      : body.descendantsOfType("assignment").flatMap((node) => field(node, "left") ?? []),
};

function ownNamesIn(root: Node): string[] {
  const binders = root.descendantsOfType([
    "function_definition",
    "class_definition",
    "import_from_statement",
  ]);
  const names = binders.flatMap((node) => node.childrenForFieldName("name"));
  const assigned = root.descendantsOfType("assignment").flatMap((node) => field(node, "left") ?? []);
  const hidden = root.descendantsOfType("wildcard_import").length > 0 ? BUILT_INS : [];
  return [...hidden, ...[...names, ...assigned].map((name) => (field(name, "alias") ?? name).text)];
}

/** The parameters that a decorator fills from its rows, and that are therefore no fixtures. */
function columnsOf(decorator: Node): string[] {
  const call = isType(decorator, "decorator") ? childrenOf(decorator)[0] : undefined;
  const [names, ...others] = chainOf(call).at(-1) === "parametrize" ? argumentsOf(call) : [];
  if (others.some((argument) => field(argument, "name")?.text === "indirect")) return [];
  return names?.descendantsOfType("string").flatMap((name) => stringOf(name).split(/\s*,\s*/)) ?? [];
}

function foundAt(definition: Node): TestNode {
  const node =
    definition.parent && isType(definition.parent, "decorated_definition") ? definition.parent : definition;
  const decorators = childrenOf(node)
    .filter((part) => isType(part, "decorator"))
    .map((decorator) => chainOf(childrenOf(decorator)[0]).join("."));
  const nameNode = field(definition, "name") ?? definition;
  const isTest = nameNode.text.startsWith("test") && !decorators.some((name) => name.endsWith("fixture"));
  const parameters = childrenOf(field(definition, "parameters")).map(
    (each) => (childrenOf(each)[0] ?? each).text,
  );
  const columns = childrenOf(node).flatMap(columnsOf);
  return {
    node,
    name: nameNode.text,
    nameNode,
    kind: isType(definition, "class_definition") ? "suite" : isTest ? "test" : "helper",
    body: field(definition, "body"),
    isSkipped: decorators.some((name) => /(^|\.)skip$/.test(name)),
    hasFixtures:
      !decorators.every((name) => PLAIN_DECORATOR.test(name)) ||
      !parameters.every((name) => PLAIN_PARAMETER.test(name) || columns.includes(name)),
  };
}
