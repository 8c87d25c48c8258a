// Reads a user's function: its syntax tree, and the outside values that it names.

import { type Function as FunctionNode, type Node, parseExpressionAt } from "acorn";
import { findNodeAfter, full } from "acorn-walk";
import * as matchers from "../../core/compare/matchers.js";
import { closureOf, userFileOf } from "./inspector.js";

/** Bounds the work where a model calls into a large body of code. */
const MAX_FUNCTIONS = 200;
const MATCHERS: unknown[] = Object.values(matchers);

export type AnyFunction = (...args: never[]) => unknown;

export interface Parsed {
  /** An expression that gives the function. */
  text: string;
  tree: Node;
}

/** An outside variable, or with `member` one field of it, as a name imported by compiled code is. */
interface OuterReference {
  name: string;
  member?: string;
  value: unknown;
}

export interface UserFunction {
  code: AnyFunction;
  script: string | undefined;
  parsed: Parsed | undefined;
  references: OuterReference[];
}

const trees = new WeakMap<AnyFunction, Parsed | undefined>();
const functions = new WeakMap<AnyFunction, UserFunction>();

/** Nothing for native or bound code. */
function parse(code: AnyFunction): Parsed | undefined {
  if (!trees.has(code)) {
    const source = Function.prototype.toString.call(code);
    // The second form is a method's.
    const forms = [`(${source}\n)`, `Object.values({${source}\n})[0]`];
    trees.set(code, forms.map(parseWhole).find(Boolean));
  }
  return trees.get(code);
}

function parseWhole(text: string): Parsed | undefined {
  try {
    return { text, tree: parseExpressionAt(text, 0, { ecmaVersion: "latest", checkPrivateFields: false }) };
  } catch {
    return undefined;
  }
}

/** False only if the function certainly ignores its argument at `index`. */
export function mayUseArgument(code: AnyFunction, index: number): boolean {
  if (code.length > index) return true;
  const parsed = parse(code);
  const own = parsed && findNodeAfter(parsed.tree, 0, "Function")?.node;
  if (!own || /\barguments\b/.test(parsed.text)) return true;
  const { params } = own as FunctionNode;
  return params.length > index || params.some(({ type }) => type === "RestElement");
}

export function readFunction(code: AnyFunction): UserFunction {
  const known = functions.get(code);
  if (known) return known;
  const parsed = parse(code);
  const { script, scopes } = closureOf(code);
  const references = new Map<string, OuterReference>();
  const scopeOf = (name: string): Record<string, unknown> | undefined => scopes.find((all) => name in all);
  if (parsed) {
    full(parsed.tree, (node) => {
      const name = node.type === "Identifier" ? node.name : undefined;
      if (name && scopeOf(name)) references.set(name, { name, value: scopeOf(name)?.[name] });
      if (node.type !== "MemberExpression" || node.computed) return;
      if (node.object.type !== "Identifier" || node.property.type !== "Identifier") return;
      const [owner, member] = [node.object.name, node.property.name];
      const value = exported(scopeOf(owner)?.[owner], member);
      if (value !== undefined) references.set(`${owner}.${member}`, { name: owner, member, value });
    });
  }
  const result = { code, script, parsed, references: [...references.values()] };
  functions.set(code, result);
  return result;
}

/** A field or a method. Only a module's getters are run, since they have no effects. */
function exported(owner: unknown, member: string): unknown {
  if ((typeof owner !== "object" && typeof owner !== "function") || owner === null) return undefined;
  try {
    const isModule = "__esModule" in owner || Reflect.get(owner, Symbol.toStringTag) === "Module";
    if (isModule) return Reflect.get(owner, member);
    const describe = (object: object | null): PropertyDescriptor | undefined =>
      object ? Object.getOwnPropertyDescriptor(object, member) : undefined;
    return (describe(owner) ?? describe(Object.getPrototypeOf(owner)))?.value;
  } catch {
    return undefined;
  }
}

/** These functions and all that they name, as far as the user wrote them. */
export function reachedFrom(roots: (AnyFunction | undefined)[]): UserFunction[] {
  const reached = new Map(
    roots.filter((root) => root !== undefined).map((root) => [root, readFunction(root)]),
  );
  for (const { script, references } of reached.values()) {
    for (const { name, value } of references) {
      // Istanbul's counters differ from run to run.
      if (name.startsWith("cov_")) continue;
      // An instance stands for its class.
      const code: AnyFunction =
        typeof value === "object" && value ? Object.getPrototypeOf(value)?.constructor : value;
      if (typeof code !== "function" || reached.has(code) || MATCHERS.includes(code)) continue;
      if (reached.size >= MAX_FUNCTIONS) break;
      const next = readFunction(code);
      if (next.script !== undefined && (next.script === script || userFileOf(next.script)))
        reached.set(code, next);
    }
  }
  return [...reached.values()];
}
