// Go: functions, and the subtests that they run.

import { argumentsOf, chainOf, childrenOf, field, isType, stringOf } from "../nodes.js";
import type { Node } from "../parse.js";
import type { TestNode, TestSyntax } from "./syntax.js";

export const GO: TestSyntax = {
  declarationsIn: (root) =>
    root
      .descendantsOfType(["function_declaration", "method_declaration", "call_expression"])
      .flatMap((node) => (isType(node, "call_expression") ? (subtestAt(node) ?? []) : functionAt(node))),
  statementsOf: (body) =>
    childrenOf(body).flatMap((part) => (isType(part, "statement_list") ? childrenOf(part) : part)),
  assertionTypes: ["expression_statement", "if_statement"],
  runnerNames: {
    roots: /^(t|_|assert|require|testing|fmt)$/,
    members:
      /^(T|Run|Parallel|Helper|Logf?|Errorf?|Fatalf?|Fail(Now)?|Print(ln|f)?|True|False|(Not)?(Equal|Nil)|NoError)$/,
  },
  ownNamesIn: () => [],
  localsIn: (body) =>
    body.descendantsOfType("short_var_declaration").flatMap((node) => childrenOf(field(node, "left"))),
};

function functionAt(node: Node): TestNode {
  const nameNode = field(node, "name") ?? node;
  const name = nameNode.text;
  const kind = /^(Test|Fuzz|Example)/.test(name) && name !== "TestMain" ? "test" : "helper";
  return { node, name, nameNode, kind, body: field(node, "body") };
}

/** Many things can be run, and only a test takes a name and a function. */
function subtestAt(call: Node): TestNode | undefined {
  if (field(field(call, "function"), "field")?.text !== "Run") return undefined;
  const [title, run, ...more] = argumentsOf(call);
  if (!title || !run || more.length > 0) return undefined;
  const isLiteral = isType(run, "func_literal");
  if (!isLiteral && !/^(t|tt|b|s|suite)$/.test(chainOf(call)[0] ?? "")) return undefined;
  // As in testify's `suite.Run(t, new(CartSuite))`, whose subtests are methods.
  if (title.text === "t" && !isLiteral) return undefined;
  const body = isLiteral ? field(run, "body") : run;
  return { node: call, name: stringOf(title), nameNode: title, kind: "test", body, hasFixtures: !isLiteral };
}
