// Finds the functions and constants of a Python file, and what their declarations allow.

import { childrenOf, FUNCTIONS, field, functionAround, nearest, ownNodes } from "../../nodes.js";
import type { Node } from "../../parse.js";
import { isStub } from "../stubs.js";
import { type FunctionTrait, type ScriptSite, scriptSite } from "../traits.js";

const CONSTRUCTORS = ["__init__", "__post_init__"];
/** These compile the function's source, or its bytecode. */
const COMPILERS = /\b(n?jit|(gu)?vectorize|script|kernel|cfunc|compile)\b/;

export function pythonSitesIn(root: Node): ScriptSite[] {
  const functions = root.descendantsOfType(FUNCTIONS).filter(isTarget).map(functionSite);
  return [...functions, ...root.descendantsOfType("assignment").flatMap(constantSites)];
}

/** Without the docstring. */
export function statementsOf(block: Node | null | undefined): Node[] {
  const statements = childrenOf(block);
  const [first] = statements;
  const isDocstring = first?.type === "expression_statement" && /string$/.test(first.firstChild?.type ?? "");
  return isDocstring ? statements.slice(1) : statements;
}

function isTarget(node: Node): boolean {
  if (!node.isNamed || node.hasError) return false;
  if (node.type === "lambda") return !functionAround(node);
  // The runtime may be gone by the time that it is called.
  if (field(node, "name")?.text === "__del__") return false;
  const decorators = childrenOf(node.parent).filter(({ type }) => type === "decorator");
  if (decorators.some((each) => COMPILERS.test(each.text.split("(")[0] ?? ""))) return false;
  // These would see a variable more.
  return !ownNodes(node, ["call"]).some(({ text }) => /^(locals|vars)\(\)$/.test(text));
}

function functionSite(node: Node): ScriptSite {
  const traits: FunctionTrait[] = [];
  if (node.firstChild?.type === "async") traits.push("async");
  if (ownNodes(node, ["yield"]).length > 0) traits.push("generator");
  const results = node.type === "lambda" ? [node] : ownNodes(node, ["return_statement"]).flatMap(childrenOf);
  if (CONSTRUCTORS.includes(field(node, "name")?.text ?? "")) traits.push("constructor");
  else if (results.some(({ type }) => type !== "none")) traits.push("gives");
  if (/^__(eq|ne)__$/.test(field(node, "name")?.text ?? "")) traits.push("equality");
  if (field(node, "name")?.text === "main") traits.push("exits");
  const body = field(node, "body");
  if (isStub(pythonParametersOf(node), node.type === "lambda" && body ? [body] : statementsOf(body)))
    traits.push("stub");
  const declaration = node.parent?.type === "decorated_definition" ? node.parent : node;
  return scriptSite(nameOf(node), declaration, node, traits);
}

function constantSites(declaration: Node): ScriptSite[] {
  const [left, node] = [field(declaration, "left"), field(declaration, "right")];
  if (!node || left?.type !== "identifier" || declaration.hasError || functionAround(declaration)) return [];
  // Python itself reads such names.
  if (/^__(?!version__).*__$|^_.*[^_]_$/.test(left.text)) return [];
  const isAlias = /^(identifier|attribute|subscript|assignment|none|ellipsis)$/.test(node.type);
  // As in `state: State = State.NEW`, which may be all the code that a data class has.
  const isDefault =
    node.type === "attribute" && field(declaration, "type") && nearest(node, ["class_definition"]);
  if ((isAlias && !isDefault) || node.descendantsOfType("lambda").length > 0) return [];
  return [scriptSite(nameOf(declaration), declaration, node, ["constant", "gives"])];
}

function nameOf(node: Node): string {
  const names: string[] = [];
  const fields: Record<string, string> = {
    function_definition: "name",
    class_definition: "name",
    assignment: "left",
    pair: "key",
  };
  for (let each: Node | null = node; each; each = each.parent) {
    const name = field(each, fields[each.type] ?? "")?.text;
    if (name) names.unshift(name.replace(/\s+/g, " ").slice(0, 80));
  }
  return names.join(".") || "lambda";
}

export function pythonParametersOf(owner: Node): string[] {
  const bound = (node: Node | undefined): string[] =>
    !node ? [] : node.type === "identifier" ? [node.text] : bound(childrenOf(node)[0]);
  return childrenOf(field(owner, "parameters")).flatMap(bound);
}
