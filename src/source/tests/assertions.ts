// Tells the statements that check something, and those that fail whatever the code does.

import {
  argumentsOf,
  chainOf,
  childrenOf,
  FUNCTIONS,
  field,
  functionAround,
  isType,
  THROWS,
  unwrapped,
} from "../nodes.js";
import type { Node } from "../parse.js";
import type { TestSyntax, TextRange } from "./syntax.js";
import { startsWithin } from "./tokens.js";

export interface Assertion extends TextRange {
  text: string;
  line: number;
  /** What it checks: its text without the message, where the language sets that apart. */
  condition: string;
  /** A test can pass without it: it stands under an `if` or after a `return`, or its failure is caught. */
  isOptional: boolean;
}

const IFS = ["if_statement", "if_expression"];
const ASSERTS = /^_?(assert|expect|should|verify|check|must)|Assert(ions)?$/i;
/** From node:assert, AVA, tape, testify and pytest. They count only at the start of a chain. */
const STARTS_ASSERTION =
  /^((t\.)?(ok|is|not|true|false|truthy|falsy|like|same|snapshot|match|throws\w*|rejects|doesNot\w+|(not|strict|deep|Strict|Deep)*[eE]qual)|require\.\w+|(s|suite)\.(Require|(Not|No)?(Equal|True|False|Nil|Error|Len|Contains)\w*)|(pytest\.)?(raises|warns))(\.|$)/;
const FAILS =
  /^((assert|Assert|Assertions|expect|pytest|self|require)\.)?([fF]ail(with[f]?|Now)?|unreachable|raise)$|^\w+\.(Fatalf?|Errorf?|Fail|FailNow)$|^(panic|todo|unimplemented)$/;
const SKIPS =
  /^(t|this|self|pytest|ctx|context|test|Assert)?\.(skip|skipTest|todo|Skip|Skipf|SkipNow|Ignore)$/;
/** The parts of a file through which a test can check something without an assertion of its own. */
export interface Helpers {
  /** Those with a name. */
  functions: (TextRange & { name: string; asserts: boolean })[];
  /** The statements that call a function, and are no assertion by their looks. */
  calls: (Assertion & { callee: string })[];
}

export function assertionsIn(root: Node, syntax: TestSyntax): Assertion[] {
  const nodes = assertionNodesIn(root, syntax);
  const optional = nodes.length > 0 ? optionalPartsOf(root, nodes) : [];
  return nodes.map((node) => assertionAt(node, optional));
}

export function helpersUnder(root: Node, syntax: TestSyntax): Helpers {
  const nodes = assertionNodesIn(root, syntax);
  const optional = optionalPartsOf(root, nodes);
  const assertions = nodes.map(rangeOf);
  const functions = root.descendantsOfType(FUNCTIONS).flatMap((node) => {
    const name = (field(node, "name") ?? field(node.parent, "name"))?.text;
    const range = rangeOf(node);
    return name ? { name, ...range, asserts: assertions.some((each) => startsWithin(range, each)) } : [];
  });
  const calls = root
    .descendantsOfType("expression_statement")
    .filter((node) => !liesInAny(assertions, rangeOf(node)) && field(unwrapped(node), "arguments"))
    .map((node) => ({ ...assertionAt(node, optional), callee: calleeOf(node).at(-1) ?? "" }));
  return { functions, calls };
}

function assertionAt(node: Node, optional: TextRange[]): Assertion {
  const { startIndex: start, endIndex: end, text } = node;
  const condition = isType(node, "assert_statement")
    ? childrenOf(node)[0]?.text
    : [field(node, "initializer"), field(node, "condition")].flatMap((part) => part?.text ?? []).join("; ");
  return {
    ...{ start, end, text, line: node.startPosition.row + 1 },
    condition: condition || text,
    isOptional: liesInAny(optional, { start, end }),
  };
}

function optionalPartsOf(root: Node, nodes: Node[]): TextRange[] {
  const assertions = nodes.map(rangeOf);
  const swallows = (handler: Node): boolean =>
    isType(handler, "catch_clause", "except_clause") &&
    handler.descendantsOfType(THROWS).length === 0 &&
    !assertions.some((assertion) => startsWithin(rangeOf(handler), assertion));
  return root
    .descendantsOfType([...IFS, "try_statement", "return_statement", "return_expression"])
    .flatMap((node) => {
      if (isType(node, "try_statement"))
        return childrenOf(node).some(swallows) ? rangeOf(field(node, "body") ?? node) : [];
      if (liesInAny(assertions, rangeOf(node))) return [];
      if (isType(node, ...IFS)) return rangeOf(node);
      return { start: node.endIndex, end: functionAround(node)?.endIndex ?? 0 };
    });
}

function rangeOf({ startIndex: start, endIndex: end }: Node): TextRange {
  return { start, end };
}

function liesInAny(ranges: TextRange[], inner: TextRange): boolean {
  return ranges.some((range) => startsWithin(range, inner));
}

function assertionNodesIn(root: Node, syntax: TestSyntax): Node[] {
  const found: Node[] = [];
  for (const candidate of root.descendantsOfType(syntax.assertionTypes)) {
    const node = isType(candidate, "arrow_function") ? field(candidate, "body") : candidate;
    if (node && node.startIndex >= (found.at(-1)?.endIndex ?? 0) && isAssertion(node, syntax))
      found.push(node);
  }
  return found;
}

function isAssertion(node: Node, syntax: TestSyntax): boolean {
  if (isType(node, "assert_statement")) return true;
  if (isType(node, "if_statement")) {
    const branch = field(node, "consequence");
    return branch !== undefined && syntax.statementsOf(branch).some(throwsOrFails);
  }
  const chain = calleeOf(node);
  // As in `expect.extend({…})`, and `require("chai").should()`.
  if (chain[1] === "extend" || chain.at(-1) === "should") return false;
  // Without a matcher it checks nothing.
  if (chain.join() === "expect" && argumentsOf(unwrapped(node)).length === 1) return false;
  return chain.some((name) => ASSERTS.test(name)) || STARTS_ASSERTION.test(chain.join("."));
}

export function skips(statement: Node): boolean {
  return SKIPS.test(calleeOf(statement).join(".")) && !isConditionalSkip(statement);
}

/** As in Playwright's `test.skip(isMobile, "why")`. */
function isConditionalSkip(statement: Node): boolean {
  const [first] = argumentsOf(unwrapped(statement));
  return (
    /^(test|ctx|context)$/.test(calleeOf(statement)[0] ?? "") &&
    first !== undefined &&
    !isType(first, "string")
  );
}

export function alwaysFails(statement: Node): boolean {
  if (throwsOrFails(statement)) return true;
  const code = statement.text.replace(/\s+/g, "").toLowerCase();
  return /^(assert(\.ok|\.?true)?\(?false\b(?![=!|])|expect\((true\)\.to\w+\(false|false\)\.to\w+\(true)\)|assert\.\w*equal\((true,false|false,true)\b)/.test(
    code,
  );
}

function throwsOrFails(statement: Node): boolean {
  return isType(statement, ...THROWS) || FAILS.test(calleeOf(statement).join("."));
}

/** F# calls without brackets. */
function calleeOf(statement: Node): string[] {
  let node: Node | undefined = statement;
  while (isType(node, "application_expression", "with_item", "as_pattern")) node = childrenOf(node)[0];
  return isType(node, "long_identifier_or_op") ? (node?.text.split(".") ?? []) : chainOf(node);
}
