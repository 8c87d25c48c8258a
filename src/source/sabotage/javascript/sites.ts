// Finds the functions and constants of a JavaScript or TypeScript file, and what their declarations allow.

import {
  CASTS,
  childrenOf,
  FUNCTIONS,
  field,
  functionAround,
  nearest,
  ownNodes,
  unwrapped,
} from "../../nodes.js";
import type { Node } from "../../parse.js";
import { isStub } from "../stubs.js";
import { type FunctionTrait, type ScriptSite, scriptSite } from "../traits.js";

const CLASSES = ["class", "class_declaration", "abstract_class_declaration"];
const FIELDS = ["field_definition", "public_field_definition"];
const ANSWERS = /\b(res|response|reply)\.(status\(\w+\)\.)?(end|json|send)\((?!\))/;
const NOTHING = /^(undefined|null|void 0)$/;

export function jsSitesIn(root: Node): ScriptSite[] {
  const functions = root.descendantsOfType(FUNCTIONS).filter(isTarget).map(functionSite);
  const declared = root.descendantsOfType([
    "variable_declarator",
    "assignment_expression",
    "export_statement",
    ...FIELDS,
  ]);
  const constants = declared.flatMap((node) => {
    const value = field(node, "value") ?? field(node, "right");
    return value && !ownerOf(node) && !nearest(node, ["for_statement", "ERROR"])
      ? constantSites(node, value)
      : [];
  });
  return [...functions, ...constants];
}

export function isFunction(node: Node): boolean {
  return FUNCTIONS.includes(bare(node).type);
}

/** The function given to `new Promise`, which is a part of the one around it. */
export function isExecutor(node: Node): boolean {
  return field(node.parent?.parent, "constructor")?.text === "Promise";
}

/** Whether it counts as a part of the function around it, as a short callback does. */
export function isPart(node: Node): boolean {
  const isInline = field(node, "body")?.type !== "statement_block" && node.parent?.type === "arguments";
  return isExecutor(node) || (isInline && ownerOf(node) !== undefined);
}

export function ownerOf(node: Node): Node | undefined {
  const around = functionAround(node);
  return around && isModuleWrapper(around) ? ownerOf(around) : around;
}

/** Called where it stands, at the top of a file; or the factory that a UMD header is given. */
function isModuleWrapper(node: Node): boolean {
  let outer = node;
  while (outer.parent && CASTS.includes(outer.parent.type)) outer = outer.parent;
  if (/^(call|apply)$/.test(field(outer.parent, "property")?.text ?? "")) outer = outer.parent ?? outer;
  const call = outer.parent?.type === "arguments" ? outer.parent.parent : outer.parent;
  const callee = call?.type === "call_expression" ? field(call, "function") : null;
  return !!callee && (callee.id === outer.id || isFunction(callee)) && !ownerOf(node);
}

function isTarget(node: Node): boolean {
  if (node.hasError || nearest(node, ["ERROR"]) || isModuleWrapper(node) || isPart(node)) return false;
  const body = field(node, "body");
  if (!body) return false;
  // The body goes into a block, where these names would clash.
  const declared = childrenOf(body).filter(({ type }) => FUNCTIONS.includes(type));
  if (declared.length === 0) return true;
  const variables = ownNodes(node, ["variable_declaration"]).flatMap(childrenOf);
  const names = declared.map(ownNameOf);
  return new Set(names).size === names.length && !variables.some((each) => names.includes(ownNameOf(each)));
}

function functionSite(node: Node): ScriptSite {
  const marks = node.children.map(({ type }) => type);
  const traits: FunctionTrait[] = [];
  if (marks.includes("async")) traits.push("async");
  if (marks.includes("*")) traits.push("generator");
  if (isConstructor(node)) traits.push("constructor");
  else if (resultsOf(node).some((result) => !NOTHING.test(result.text))) traits.push("gives");
  if (ANSWERS.test(node.text)) traits.push("answers");
  const name = nameOf(node);
  if (name === "main") traits.push("exits");
  const body = field(node, "body") ?? node;
  if (isStub(jsParametersOf(node), body.type === "statement_block" ? childrenOf(body) : [bare(body)]))
    traits.push("stub");
  return scriptSite(name, node, node, traits);
}

function resultsOf(node: Node): Node[] {
  const body = field(node, "body");
  if (body && body.type !== "statement_block") return [body];
  return ownNodes(node, ["return_statement"]).flatMap(childrenOf);
}

function isConstructor(node: Node): boolean {
  const name = ownNameOf(node) ?? ownNameOf(node.parent) ?? "";
  if (node.type === "method_definition") return name === "constructor";
  if (node.type === "arrow_function" || !/^[A-Z]/.test(name)) return false;
  const assigned = ownNodes(node, ["assignment_expression"]).map((each) => field(each, "left"));
  return assigned.some((left) => field(left, "object")?.type === "this");
}

function constantSites(declaration: Node, value: Node): ScriptSite[] {
  const inner = bare(value);
  const name = nameOf(value);
  if (declaration.hasError || field(declaration, "name")?.type.endsWith("_pattern")) return [];
  const holdsCode = inner.descendantsOfType([...FUNCTIONS, ...CLASSES]).length > 0;
  // Node finds the names that CommonJS exports in the text. And a test of one method says nothing of the others.
  if (inner.type === "object" && (holdsCode || name === "module.exports"))
    return childrenOf(inner).flatMap((pair) => {
      const part = field(pair, "value");
      return part ? constantSites(pair, part) : [];
    });
  const isAlias = /^(identifier|member_expression|assignment_expression|this|null|undefined)$/.test(
    inner.type,
  );
  if (holdsCode || isAlias || /^(await\s+)?(require|import|Symbol)\b/.test(inner.text)) return [];
  if (name === "module.exports" && inner.type === "call_expression") return [];
  return [scriptSite(name, declaration, value, ["constant", "gives"])];
}

function nameOf(node: Node): string {
  const names: string[] = [];
  for (let each: Node | null = node; each; each = each.parent) {
    const isValue = each.id === node.id && !FUNCTIONS.includes(node.type);
    const name = isValue ? undefined : ownNameOf(each);
    if (name && name !== names[0]) names.unshift(name);
  }
  const callee = node.parent?.type === "arguments" && node.parent.parent?.firstNamedChild;
  const called = callee && (field(callee, "property") ?? callee);
  if (called && /identifier$/.test(called.type)) names.push(`(callback of ${called.text})`);
  return (
    names
      .join(".")
      .replace(".(", " (")
      .replace(/^(module\.)?exports\.|\.prototype(?=\.)/, "") || "default"
  );
}

function ownNameOf(node: Node | null | undefined): string | undefined {
  if (!node) return undefined;
  const fields: Record<string, string> = {
    assignment_expression: "left",
    pair: "key",
    field_definition: "property",
  };
  const isNamed = [...FUNCTIONS, ...CLASSES, ...FIELDS, "variable_declarator"].includes(node.type);
  const key = fields[node.type] ?? (isNamed ? "name" : undefined);
  return key && field(node, key)?.text.replace(/\s+/g, " ").slice(0, 80);
}

function bare(node: Node): Node {
  return unwrapped(node, CASTS) ?? node;
}

export function jsParametersOf(owner: Node): string[] {
  const bound = (node: Node | null | undefined): string[] => {
    if (!node) return [];
    if (node.type === "identifier" || node.type === "shorthand_property_identifier_pattern")
      return [node.text];
    const inner = ["pattern", "left", "value"].map((key) => field(node, key)).find(Boolean);
    if (inner) return bound(inner);
    return /_pattern$|^formal_parameters$/.test(node.type) ? childrenOf(node).flatMap(bound) : [];
  };
  return bound(field(owner, "parameters") ?? field(owner, "parameter"));
}
