// The constants that a function mentions: its literals, and those behind the names in it. They are only values for
// the search to try, so a name is looked up by its text, and a wrong guess costs a draw.

import type { AnyNode, Function as FunctionNode } from "acorn";
import { addTo } from "../../support/lists.js";
import { childrenOf, isFunction, nameOf } from "./syntax.js";

const MAX_CONSTANTS = 64;
const MAX_TEXT_CHARS = 64;
/** Shorter names are local, or minified. */
const MIN_SHARED_NAME = 3;
const MAX_EXPONENT = 1024;
const MAX_MAGNITUDE = 2 ** 256;

/** They work on two bigints as well. */
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => (Number(b) === 0 ? Number.NaN : a / b),
  "**": (a, b) => (b < 0 || b > MAX_EXPONENT ? Number.NaN : a ** b),
  "<<": (a, b) => (b < 0 || b > MAX_EXPONENT ? Number.NaN : a << b),
  ">>": (a, b) => (b < 0 ? Number.NaN : a >> b),
  "|": (a, b) => a | b,
  "&": (a, b) => a & b,
};

export type Constant = number | bigint | string;

export interface Mentions {
  constants: Constant[];
  /** Those that its script does not define. Another one may. */
  names: string[];
}

interface Definition {
  value: AnyNode;
  /** Absent at module level. */
  owner: FunctionNode | undefined;
}

/** What the names of one script stand for. */
export class Definitions {
  readonly #byName = new Map<string, Definition[]>();
  /** Variables that a function assigns to. */
  readonly #changing = new Set<string>();
  readonly #mentions = new Map<AnyNode, Mentions>();
  readonly #folded = new Map<AnyNode, Constant | undefined>();

  /** `owner` is the function that the node stands in. */
  note(node: AnyNode, owner: FunctionNode | undefined): void {
    const define = (target: AnyNode, value: AnyNode | null | undefined, scope?: FunctionNode): void => {
      const name = nameOf(target);
      if (name && value && !isFunction(value)) addTo(this.#byName, name, { value, owner: scope });
    };
    const target =
      node.type === "AssignmentExpression" ? node.left : node.type === "UpdateExpression" && node.argument;
    if (owner && target && target.type === "Identifier") this.#changing.add(target.name);
    if (node.type === "VariableDeclarator") define(node.id, node.init, owner);
    else if (node.type === "PropertyDefinition") define(node.key, node.value);
    else if (node.type === "Property" && !owner && !node.shorthand) define(node.key, node.value);
    else if (node.type === "AssignmentExpression" && !owner) define(node.left, node.right);
  }

  atModuleLevel(): Map<string, Constant[]> {
    const named = new Map<string, Constant[]>();
    for (const [name, definitions] of this.#byName) {
      const constants = definitions.flatMap(({ value, owner }) =>
        owner ? [] : this.mentionsIn(value).constants,
      );
      if (name.length >= MIN_SHARED_NAME && constants.length > 0)
        named.set(name, constants.slice(0, MAX_CONSTANTS));
    }
    return named;
  }

  /** Without the functions inside it. */
  mentionsIn(root: AnyNode | FunctionNode): Mentions {
    const known = this.#mentions.get(root as AnyNode);
    if (known) return known;
    // Stays empty while it is found, which ends a cycle of names.
    const mentions: Mentions = { constants: [], names: [] };
    this.#mentions.set(root as AnyNode, mentions);
    const [constants, names] = [new Set<Constant>(), new Set<string>()];
    const visit = (node: AnyNode, isFolded: boolean): void => {
      if ((node !== root && (isFunction(node) || node.type === "ClassBody")) || holdsNoData(node)) return;
      const value = this.#fold(node);
      if (value !== undefined && !isFolded) constants.add(value);
      if (node.type === "Identifier" || node.type === "PrivateIdentifier") {
        const values = this.#valuesOf(node);
        if (values.length === 0 && node.name.length >= MIN_SHARED_NAME) names.add(node.name);
        for (const each of values)
          for (const constant of this.mentionsIn(each).constants) constants.add(constant);
      }
      for (const child of childrenOf(node)) visit(child, isFolded || value !== undefined);
    };
    visit(root as AnyNode, false);
    return Object.assign(mentions, { constants: [...constants].slice(0, MAX_CONSTANTS), names: [...names] });
  }

  #valuesOf(use: AnyNode): AnyNode[] {
    const isInScope = ({ owner }: Definition): boolean =>
      !owner || (owner.start <= use.start && use.end <= owner.end);
    return (this.#byName.get(nameOf(use) ?? "") ?? []).filter(isInScope).map(({ value }) => value);
  }

  /** Nothing unless the expression is constant. */
  #fold(node: AnyNode): Constant | undefined {
    if (node.type === "Identifier" && this.#changing.has(node.name)) return undefined;
    if (!this.#folded.has(node)) {
      this.#folded.set(node, undefined);
      const value = this.#evaluate(node);
      const isUsable =
        typeof value === "string"
          ? value.length <= MAX_TEXT_CHARS
          : (typeof value === "number" || typeof value === "bigint") &&
            Math.abs(Number(value)) < MAX_MAGNITUDE;
      if (isUsable) this.#folded.set(node, value as Constant);
    }
    return this.#folded.get(node);
  }

  #evaluate(node: AnyNode): unknown {
    switch (node.type) {
      case "Literal":
        return node.value;
      case "TemplateLiteral":
        return node.expressions.length === 0 ? node.quasis[0]?.value.cooked : undefined;
      case "Identifier":
      case "MemberExpression":
        return this.#valuesOf(node)
          .map((value) => this.#fold(value))
          .findLast((value) => value !== undefined);
      case "AssignmentExpression":
        return node.operator === "=" ? this.#fold(node.right) : undefined;
      case "UnaryExpression": {
        const value = node.operator === "-" ? this.#fold(node.argument) : undefined;
        return value === undefined ? undefined : -value;
      }
      case "BinaryExpression":
        return this.#calculate(node.operator, [node.left, node.right]);
      case "CallExpression":
        return nameOf(node.callee) === "pow" ? this.#calculate("**", node.arguments) : undefined;
      default:
        return undefined;
    }
  }

  #calculate(operator: string, operands: AnyNode[]): unknown {
    const [a, b] = operands.map((operand) => this.#fold(operand));
    const areNumbers = typeof a === typeof b && (typeof a === "number" || typeof a === "bigint");
    return areNumbers ? ARITHMETIC[operator]?.(a as number, b as number) : undefined;
  }
}

/** A directive, the message of an error, the name of a type or a module, or the 0 of `void 0`. */
function holdsNoData(node: AnyNode): boolean {
  if (node.type === "BinaryExpression")
    return [node.left, node.right].some(
      (side) => side.type === "UnaryExpression" && side.operator === "typeof",
    );
  if (node.type === "UnaryExpression") return node.operator === "void";
  if (node.type === "NewExpression") return /Error$/.test(nameOf(node.callee) ?? "");
  if (node.type === "CallExpression") return /^require$|Import$|_import__$/.test(nameOf(node.callee) ?? "");
  return (
    node.type === "ImportExpression" || (node.type === "ExpressionStatement" && node.directive !== undefined)
  );
}
