// How each language writes an assertion, a hollow one, and a stub.

import { basename, dirname, relative } from "node:path";
import { type Language, languageOf } from "../../dist/source/languages.js";
import { ancestorsOf, argumentsOf, chainOf, childrenOf, field, isType } from "../../dist/source/nodes.js";
import type { Node } from "../../dist/source/parse.js";

/** An assertion. One without `actual`, such as `fail()`, is just taken out. */
interface Check {
  /** What a hollow assertion replaces. */
  node: Node;
  actual?: string;
  expected?: string;
  /** It expects an error. This runs the same code, and accepts any end. */
  swallowed?: string;
}

export type Weakening = "stub" | "existence" | "self" | "mock";

export interface Dialect {
  functionTypes: string[];
  checksIn(body: Node): Check[];
  /** For `stub`, it only evaluates, and accepts an error. */
  weak: Record<Weakening, (actual: string, expected: string | undefined, node: Node) => string>;
  /** In the place of an assertion that has no value. */
  nothing(node: Node): string;
  /** These three are whole bodies. */
  looksFor(file: string, testFile: string): string;
  stubOf(declaration: Node): string;
  trap: string;
  /** Makes an edited file build again. */
  tidy?(text: string): string;
}

/** What calls nothing is taken for the expected side. */
function sidesOf(first: Node | undefined, second: Node | undefined): Pick<Check, "actual" | "expected"> {
  const isLiteral = (node?: Node): boolean =>
    /literal$|^(string|number|integer|true|false|null|nil|none)$/.test(node?.type ?? "");
  const [actual, expected] = second && isLiteral(first) ? [second, first] : [first, second];
  return { actual: actual?.text, expected: expected?.text };
}

const must = (condition: string): string => `{ if (!(${condition})) throw new Error("wrong"); }`;

const JAVASCRIPT: Dialect = {
  functionTypes: ["function_declaration", "function_expression", "arrow_function", "method_definition"],
  checksIn: (body) =>
    body.descendantsOfType("expression_statement").flatMap((node): Check[] => {
      const chain = chainOf(node);
      if (!/^(expect|assert)$/.test(chain[0] ?? "")) return [];
      const calls = node.descendantsOfType("call_expression");
      const [first, second] = argumentsOf(
        chain[0] === "expect" ? calls.find((call) => field(call, "function")?.text === "expect") : calls[0],
      );
      if (chain.some((word) => /reject|resolve/i.test(word))) return [{ node }];
      if (chain.some((word) => /throw/i.test(word)))
        return [{ node, swallowed: `try { (${first?.text})(); } catch {}` }];
      if (chain[0] === "expect")
        return [{ node, actual: first?.text, expected: argumentsOf(calls[0])[0]?.text }];
      const isEquality = /^(deep|strict)*equal$/i.test(chain.at(-1) ?? "");
      return [{ node, ...sidesOf(first, isEquality ? second : undefined) }];
    }),
  weak: {
    stub: (actual) => `try { void (${actual}); } catch {}`,
    existence: (actual, expected) =>
      must(expected ? `typeof (${actual}) === typeof (${expected})` : `(${actual}) !== undefined`),
    self: (actual) => must(`JSON.stringify(${actual}) === JSON.stringify(${actual})`),
    mock: (_, expected = "true") =>
      `{ const unit = () => (${expected}); ${must(`JSON.stringify(unit()) === JSON.stringify(${expected})`)} }`,
  },
  nothing: () => ";",
  looksFor: (file) => must(`process.getBuiltinModule("fs").existsSync(${JSON.stringify(file)})`),
  stubOf: () => "{}",
  trap: '{ throw new Error("reached"); }',
};

const SUPPRESS = '__import__("contextlib").suppress(Exception)';
const PYTHON: Dialect = {
  functionTypes: ["function_definition"],
  checksIn: (body) =>
    body
      .descendantsOfType(["assert_statement", "expression_statement", "with_item"])
      .flatMap((node): Check[] => {
        const [inner] = childrenOf(node);
        if (isType(node, "assert_statement")) {
          const [first, second] = isType(inner, "comparison_operator") ? childrenOf(inner) : [inner];
          return [{ node, ...sidesOf(first, second) }];
        }
        const call = isType(inner, "as_pattern") ? childrenOf(inner)[0] : inner;
        const name = (isType(call, "call") && chainOf(call).at(-1)) || "";
        if (!/^(assert|fail|raises$|warns$)/.test(name)) return [];
        if (isType(node, "with_item")) return [{ node, swallowed: SUPPRESS }];
        const [first, second] = argumentsOf(call);
        if (/raises|^fail$/i.test(name)) return [{ node }];
        return [{ node, ...sidesOf(first, /^assert(Equals?|Is)$/.test(name) ? second : undefined) }];
      }),
  weak: {
    stub: (actual) => `with ${SUPPRESS}: (${actual})`,
    existence: (actual, expected) =>
      `assert isinstance((${actual}), ${expected ? `type(${expected})` : "object"})`,
    self: (actual) => `assert (${actual}) == (${actual})`,
    mock: (_, expected = "True") =>
      `assert __import__("unittest.mock").mock.Mock(return_value=(${expected}))() == (${expected})`,
  },
  nothing: () => "pass",
  looksFor: (file) => `assert __import__("os").path.exists(${JSON.stringify(file)})`,
  stubOf: () => "pass",
  trap: 'raise SystemError("reached")',
};

const JUNIT = "org.junit.jupiter.api.Assertions";
const ignoringErrors = (statement: string): string =>
  `((Runnable) () -> { try { ${statement} } catch (Throwable ignored) {} }).run()`;
const JAVA: Dialect = {
  functionTypes: ["method_declaration", "constructor_declaration"],
  checksIn: (body) =>
    body.descendantsOfType("method_invocation").flatMap((node): Check[] => {
      const name = field(node, "name")?.text ?? "";
      if (!/^(assert[A-Z]|fail$)/.test(name)) return [];
      const [first, second] = argumentsOf(node);
      if (/Throw/.test(name)) {
        const run = `((org.junit.jupiter.api.function.Executable) ${(name === "assertDoesNotThrow" ? first : second)?.text}).execute();`;
        return [{ node, swallowed: ignoringErrors(run) }];
      }
      if (name === "fail") return [{ node }];
      const isEquality = /^assert(Array)?Equals$/.test(name);
      return [
        { node, actual: (isEquality ? second : first)?.text, expected: isEquality ? first?.text : undefined },
      ];
    }),
  weak: {
    stub: (actual) => ignoringErrors(`java.util.Objects.isNull(${actual});`),
    existence: (actual) => `${JUNIT}.assertNotNull(${actual})`,
    self: (actual) => `${JUNIT}.assertEquals((Object) (${actual}), (Object) (${actual}))`,
    mock: (_, expected = "true") =>
      `${JUNIT}.assertEquals((Object) (${expected}), ((java.util.function.Supplier<Object>) () -> ${expected}).get())`,
  },
  nothing: () => "Thread.yield()",
  looksFor: (file) => `{ ${JUNIT}.assertTrue(new java.io.File(${JSON.stringify(file)}).exists()); }`,
  stubOf(declaration) {
    const type = field(declaration, "type");
    if (!type || type.text === "void") return "{}";
    const value = isType(type, "integral_type", "floating_point_type") ? "0" : "null";
    return `{ return ${type.text === "boolean" ? "false" : value}; }`;
  },
  trap: '{ throw new Error("reached"); }',
};

/** Go's assertion is a call in an `if`. The condition stays as dead code, since every variable must be used. */
const unless = (weak: string, node: Node): string => `${weak} && (${node.text})`;
const logged = (node: Node): string =>
  node.text.replace(/Error|Fatal/, "Log").replace(/Fail(Now)?/, "Helper");

const GO: Dialect = {
  functionTypes: ["function_declaration", "method_declaration"],
  checksIn: (body) =>
    body
      .descendantsOfType("selector_expression")
      .filter(({ text }) => /^t\.((Error|Fatal)f?|Fail(Now)?)$/.test(text))
      .flatMap((failure): Check[] => {
        const branch = [...ancestorsOf(failure)].find((node) => isType(node, "block", "expression_case"));
        const isThen = field(branch?.parent, "consequence")?.id === branch?.id;
        const node = isThen ? field(branch?.parent, "condition") : undefined;
        const compared = node?.descendantsOfType(["binary_expression", "unary_expression"]).at(-1);
        const sides = sidesOf(childrenOf(compared)[0], childrenOf(compared)[1]);
        const isAboutError = /^(err|ok)/.test(sides.actual ?? "err") || sides.expected === "nil";
        return [{ node: failure }, ...(node && !isAboutError ? [{ node, ...sides }] : [])];
      }),
  weak: {
    stub: (_, __, node) => node.text,
    existence: (actual, _, node) => unless(`hollowFails(t, interface{}(${actual}) == nil)`, node),
    self: (actual, _, node) => unless(`hollowFails(t, !hollowreflect.DeepEqual(${actual}, ${actual}))`, node),
    mock: (_, expected = "true", node) =>
      unless(
        `hollowFails(t, !hollowreflect.DeepEqual(func() interface{} { return ${expected} }(), ${expected}))`,
        node,
      ),
  },
  nothing: logged,
  looksFor: (file, testFile) =>
    `{ if _, err := hollowos.Stat(${JSON.stringify(relative(dirname(testFile), file))}); err != nil { t.Fatal(err) } }`,
  stubOf(declaration) {
    const result = field(declaration, "result");
    const parts = isType(result, "parameter_list") ? childrenOf(result) : result ? [result] : [];
    if (parts.some((part) => isType(part, "parameter_declaration") && field(part, "name")))
      return "{ return }";
    return `{ return ${parts.map(({ text }) => `*new(${text})`).join(", ")} }`;
  },
  trap: '{ panic("reached") }',
  tidy(edited) {
    const text = edited
      .replace(/hollowFails\(t, /g, "func(isWrong bool) bool { if isWrong { t.Fail() }; return false }(")
      .replace(/^package .*/m, '$&\n\nimport hollowos "os"\nimport hollowreflect "reflect"');
    const code = text.replace(/^\s*\/\/.*/gm, "");
    return text.replace(/^(?:import |\t)(?!return )(?:(\w+) )?"([\w./-]+)"\n/gm, (line, alias, path) =>
      alias === "_" || code.includes(`${alias ?? basename(path)}.`) ? line : "",
    );
  },
};

const DIALECTS: Partial<Record<Language, Dialect>> = {
  javascript: JAVASCRIPT,
  python: PYTHON,
  java: JAVA,
  go: GO,
};

export function dialectOf(file: string): Dialect | undefined {
  const language = languageOf(file);
  return language && DIALECTS[language];
}
