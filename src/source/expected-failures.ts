// Says which tests of a JavaScript or TypeScript file are expected to fail, through any alias or wrapper of the runner.

import { ANY } from "./computed-names.js";
import {
  ancestorsOf,
  argumentsOf,
  CASTS,
  childrenOf,
  FUNCTIONS,
  field,
  functionAround,
  isType,
  stringOf,
} from "./nodes.js";
import { type Node, readTree } from "./parse.js";
import { rowTitleOf } from "./tests/javascript.js";

/** Whether a test is expected to fail. Only a run could tell with "maybe". */
export type FailureMark = "yes" | "maybe" | undefined;

export interface DeclaredTest {
  /** ANY stands for what is computed. */
  title: string;
  suites: string[];
  /** From the start of the call to its title. */
  lines: [first: number, last: number];
  mark: FailureMark;
}

export interface ExpectedFailures {
  tests: DeclaredTest[];
  /** The names that stand for a marked test function, a wrapper of one, or its options. */
  aliases: Map<string, FailureMark>;
}

const MARKER = /^(failing|fails|expectFailure)$/;
const TEST_FUNCTION = /\b[xf]?(test|it|describe|suite|context|specify)\b/;
/** A call of these gives a test function, and declares nothing. */
const BUILDER = /\.\s*(each|for|if|\w+If|extend|bind)$/;
const TABLE = /\.\s*(each|for)\b/;
const BINDERS = ["import_specifier", "export_specifier", "variable_declarator", "assignment_expression"];
/** `imported` are the aliases of other files. */
export function expectedFailuresIn(
  file: string,
  text: string,
  imported: Map<string, FailureMark>,
): ExpectedFailures {
  const reader = new MarkReader(imported);
  const tests = readTree(file, text, (root) => {
    for (const node of root.descendantsOfType(BINDERS)) reader.bind(node);
    const calls = root.descendantsOfType("call_expression");
    for (const call of calls) reader.bindWrapperAround(call);
    return calls.flatMap((call) => reader.declaredBy(call) ?? []);
  });
  return { tests: tests ?? [], aliases: reader.aliases };
}

class MarkReader {
  readonly aliases = new Map<string, FailureMark>();
  readonly #imported: Map<string, FailureMark>;
  readonly #declared = new Map<number, DeclaredTest>();

  constructor(imported: Map<string, FailureMark>) {
    this.#imported = imported;
  }

  bind(node: Node): void {
    const name = field(node, "name") ?? field(node, "left");
    const value = field(node, "value") ?? field(node, "right");
    if (!name) return;
    if (isType(node, "import_specifier", "export_specifier")) {
      const mark = this.aliases.get(name.text) ?? this.#imported.get(name.text);
      this.#alias(field(node, "alias") ?? name, mark);
    } else if (isType(name, "object_pattern")) {
      for (const part of childrenOf(name)) {
        const key = keyOf(part);
        this.#alias(field(part, "value") ?? part, MARKER.test(key) ? "yes" : this.#imported.get(key));
      }
    } else this.#alias(field(name, "property") ?? name, this.#markOf(value));
  }

  /** As in `function knownBug(title, body) { test.failing(title, body); }`. */
  bindWrapperAround(call: Node): void {
    const [title, ...rest] = argumentsOf(call);
    const mark = title && isType(title, "identifier") && this.#markOfCall(call, rest);
    const wrapper = mark && functionAround(call);
    if (!wrapper || !(field(wrapper, "parameters") ?? wrapper).text.includes(title.text)) return;
    this.#alias(field(wrapper, "name") ?? field(wrapper.parent, "name"), mark);
  }

  /** Calls come in the order of the text, so a suite before its tests. */
  declaredBy(call: Node): DeclaredTest | undefined {
    const callee = field(call, "function")?.text ?? "";
    const [first, ...rest] = argumentsOf(call);
    if (!first || isType(first, ...FUNCTIONS) || BUILDER.test(callee)) return undefined;
    const title = TABLE.test(callee) ? rowTitleOf(stringOf(first)) : stringOf(first);
    const mark = this.#markOfCall(call, rest);
    const isKnown = this.aliases.has(/^[\w$]*/.exec(callee)?.[0] ?? "") && mark !== undefined;
    const hasBody = rest.some((node) => mark || isType(node, ...FUNCTIONS));
    if (!isKnown && !(rest.length > 0 && TEST_FUNCTION.test(callee)) && !(hasBody && title !== ANY))
      return undefined;
    const suite = [...ancestorsOf(call)].map((node) => this.#declared.get(node.id)).find(Boolean);
    const test: DeclaredTest = {
      title,
      suites: suite ? [...suite.suites, suite.title] : [],
      lines: [call.startPosition.row + 1, first.startPosition.row + 1],
      mark: mark ?? suite?.mark,
    };
    this.#declared.set(call.id, test);
    return test;
  }

  #alias(name: Node | undefined, mark: FailureMark): void {
    if (name && mark) this.aliases.set(name.text, mark);
  }

  #markOfCall(call: Node, options: Node[]): FailureMark {
    const given = options.filter((node) => isType(node, "object", "identifier", "ternary_expression"));
    return [field(call, "function"), ...given].map((node) => this.#markOf(node)).find(Boolean);
  }

  #markOf(node: Node | undefined): FailureMark {
    if (!node) return undefined;
    if (isType(node, "identifier")) return this.aliases.get(node.text);
    if (isType(node, ...CASTS, "spread_element")) return this.#markOf(childrenOf(node)[0]);
    if (isType(node, "object"))
      return childrenOf(node)
        .map((part) => this.#markOfOption(part))
        .find(Boolean);
    if (isType(node, "member_expression", "subscript_expression")) {
      const member = keyOf(field(node, "property") ?? field(node, "index") ?? node);
      return MARKER.test(member)
        ? "yes"
        : (this.#markOf(field(node, "object")) ?? this.#imported.get(member));
    }
    if (isType(node, "call_expression")) {
      const callee = field(node, "function");
      return field(callee, "property")?.text === "failingIf"
        ? markWhen(argumentsOf(node)[0])
        : this.#markOf(callee);
    }
    const isChoice = isType(node, "ternary_expression", "binary_expression");
    return isChoice && childrenOf(node).some((part) => this.#markOf(part)) ? "maybe" : undefined;
  }

  #markOfOption(part: Node): FailureMark {
    if (isType(part, "spread_element")) return this.#markOf(part);
    return /^(fails|expectFailure)$/.test(keyOf(part)) ? markWhen(field(part, "value")) : undefined;
  }
}

function markWhen(condition: Node | undefined): FailureMark {
  if (condition && isType(condition, "false", "undefined")) return undefined;
  return condition && isType(condition, "true", "string", "regex", "object") ? "yes" : "maybe";
}

function keyOf(node: Node): string {
  return (field(node, "key") ?? node).text.replace(/^["'`]|["'`]$/g, "");
}
