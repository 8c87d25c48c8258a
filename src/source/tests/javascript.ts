// JavaScript and TypeScript: calls of test, it and describe.

import { ANY } from "../computed-names.js";
import { argumentsOf, chainOf, childrenOf, FUNCTIONS, field, isType, stringOf, unwrapped } from "../nodes.js";
import type { Node } from "../parse.js";
import type { TestNode, TestSyntax } from "./syntax.js";

const DECLARES = /^([xf]?(it|describe)|x?(test|context|specify)|suite)$/;
const GROUP = /^[xf]?(describe|suite|context)$/;
const MODIFIER =
  /^(only|skip|todo|fixme|fail|concurrent|sequential|shuffle|serial|parallel|fails|failing|expectFailure|describe)$/;
/** A call of these gives a test function, and declares nothing. */
const BUILDER = /^(each|for|if|\w+If|extend)$/;
const SKIPPED = /^(skip|todo|fixme|x(it|test|describe|context|specify))$/;
const RUNNER_PACKAGE =
  /^((node:)?(assert(\/strict)?|test)|bun:test|vitest|chai|expect|mocha|@jest\/globals|@playwright\/test)$/;

export const JAVASCRIPT: TestSyntax = {
  declarationsIn,
  statementsOf: (body) => (isType(body, "statement_block") ? childrenOf(body) : [body]),
  assertionTypes: ["expression_statement", "return_statement", "arrow_function", "if_statement"],
  runnerNames: {
    roots:
      /^(expect|assert|t|done|console|test|it|describe|undefined|Error|Math|ok|equal|strictEqual|deepEqual|deepStrictEqual)$/,
    members:
      /^(assert|ok|pass|plan|end|test|log|diagnostic|assertions|is|isTrue|isOk|true|false|truthy|(not|strict|deep|Strict|Deep)*[eE]qual|not|to|be|eql|toBe(Truthy|Falsy|Defined|Undefined|Null|(Greater|Less)Than(OrEqual)?)?|to(Strict)?Equal|toContain|toHaveLength|toThrow|doesNotThrow|length|max|min|abs)$/,
  },
  ownNamesIn,
  localsIn: (body) =>
    body.descendantsOfType(["variable_declarator", "pair"]).flatMap((node) => {
      const name = field(node, "name") ?? field(node, "key");
      return name && isType(name, "identifier", "property_identifier") ? [name] : [];
    }),
};

function declarationsIn(root: Node): TestNode[] {
  const aliases = aliasesIn(root);
  return root.descendantsOfType("call_expression").flatMap((call) => declaredBy(call, aliases) ?? []);
}

/** The file's own names for a test function, as after `const unix = isWindows ? it.skip : it`, with what each stands for. */
function aliasesIn(root: Node): Map<string, string> {
  const aliases = new Map<string, string>();
  for (const node of root.descendantsOfType(["import_specifier", "variable_declarator"])) {
    const isImport = isType(node, "import_specifier");
    const [name, value] = [
      field(node, isImport ? "alias" : "name"),
      unwrapped(field(node, isImport ? "name" : "value")),
    ];
    const choices = isType(value, "ternary_expression") ? childrenOf(value).slice(1) : [value];
    for (const choice of choices) {
      const [first = "", ...rest] = chainOf(choice);
      const word = aliases.get(first) ?? first;
      const isCalled = isType(choice, "call_expression") && !BUILDER.test(rest.at(-1) ?? "");
      if (name && DECLARES.test(word) && !isCalled && rest.every(isModifier))
        aliases.set(name.text, rest.includes("describe") ? "describe" : word);
    }
  }
  return aliases;
}

function isModifier(word: string): boolean {
  return MODIFIER.test(word) || BUILDER.test(word);
}

function declaredBy(call: Node, aliases: Map<string, string>): TestNode | undefined {
  const callee = field(call, "function");
  const [first = "", ...rest] = chainOf(callee);
  const isMethod = rest[0] === "test";
  const words = isMethod ? rest : [aliases.get(first) ?? first, ...rest];
  if (!DECLARES.test(words[0] ?? "") || !words.slice(1).every(isModifier)) return undefined;
  if (BUILDER.test(words.at(-1) ?? "") && !isType(callee, "call_expression")) return undefined;
  const [title, ...others] = argumentsOf(call);
  if (!title) return undefined;
  const written = isType(title, ...FUNCTIONS) ? (field(title, "name")?.text ?? ANY) : stringOf(title);
  const run = [title, ...others].find((node) => isType(node, ...FUNCTIONS)) ?? others.find(mayBeFunction);
  // As in `pattern.test(text)`, and Playwright's `test.skip(isMobile, "why")` in a test.
  if (!run && (isMethod || written === ANY)) return undefined;
  const hasRows = words.includes("each") || words.includes("for");
  const options = others.flatMap((node) => (isType(node, "object") ? childrenOf(node) : []));
  return {
    node: statementAround(call),
    name: hasRows ? rowTitleOf(written) : written,
    nameNode: run === title ? (field(title, "name") ?? callee ?? title) : title,
    kind: words.some((word) => GROUP.test(word)) ? "suite" : "test",
    body: isType(run, ...FUNCTIONS) ? field(run, "body") : run,
    isSkipped: !run || words.some((word) => SKIPPED.test(word)) || options.some(isSkipOption),
    hasFixtures: !isType(run, ...FUNCTIONS) || takesValues(run, hasRows),
  };
}

/** Fixtures, or a row under a name that is usually the runner's. */
function takesValues(run: Node | undefined, hasRows: boolean): boolean {
  const parameters = field(run, "parameters") ?? field(run, "parameter");
  const fixtures = parameters?.descendantsOfType("object_pattern").flatMap(childrenOf) ?? [];
  const names = hasRows ? (parameters?.descendantsOfType("identifier") ?? []) : [];
  return (
    fixtures.some(({ text }) => text !== "expect") ||
    names.some(({ text }) => JAVASCRIPT.runnerNames.roots.test(text))
  );
}

function mayBeFunction(node: Node): boolean {
  return !isType(node, "object", "number", "string", "template_string");
}

function isSkipOption(option: Node): boolean {
  return (
    /^(skip|todo)$/.test(field(option, "key")?.text ?? "") && isType(field(option, "value"), "true", "string")
  );
}

function statementAround(call: Node): Node {
  let node = call;
  while (
    node.parent &&
    isType(node.parent, "await_expression", "unary_expression", "expression_statement", "return_statement")
  )
    node = node.parent;
  return node;
}

/** Each row of a table fills in the title's placeholders. */
export function rowTitleOf(title: string): string {
  return title.replace(/%[%a-zO#$]|\$[\w.]+/g, (found) => (found === "%%" ? "%" : ANY));
}

function ownNamesIn(root: Node): string[] {
  const binders = root.descendantsOfType(["import_statement", "variable_declarator", "function_declaration"]);
  return binders.flatMap((node) => {
    const source = field(node, "source") ?? field(node, "value")?.descendantsOfType("string")[0];
    if (RUNNER_PACKAGE.test(stringOf(source))) return [];
    const names = field(node, "name") ?? node;
    return names
      .descendantsOfType(["identifier", "shorthand_property_identifier_pattern"])
      .map(({ text }) => text);
  });
}
