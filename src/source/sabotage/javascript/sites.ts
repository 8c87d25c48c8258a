// Finds the functions and constants of a JavaScript or TypeScript file, and what their declarations allow.

import { childrenOf } from "../../nodes.js";
import type { Node } from "../../parse.js";
import { type FunctionTrait, nearest, type Site } from "../sites.js";
import { isStub } from "../stubs.js";

const FUNCTIONS = [
  "arrow_function",
  "function_declaration",
  "function_expression",
  "generator_function",
  "generator_function_declaration",
  "method_definition",
];
const CLASSES = ["class", "class_declaration", "abstract_class_declaration"];
const WRAPPERS = ["parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"];
const FIELDS = ["field_definition", "public_field_definition"];
const ANSWERS = /\b(res|response|reply)\.(status\(\w+\)\.)?(end|json|send)\((?!\))/;
const NOTHING = /^(undefined|null|void 0)$/;

export function sitesIn(root: Node): Site[] {
  const functions = root.descendantsOfType(FUNCTIONS).filter(isTarget).map(functionSite);
  const declared = root.descendantsOfType([
    "variable_declarator",
    "assignment_expression",
    "export_statement",
    ...FIELDS,
  ]);
  const constants = declared.flatMap((node) => {
    const value = node.childForFieldName("value") ?? node.childForFieldName("right");
    return value && !ownerOf(node) && !nearest(node, ["for_statement", "ERROR"])
      ? constantSites(node, value)
      : [];
  });
  return [...functions, ...constants];
}

/** The nodes of these types that belong to this function, and to none within it. */
export function ownNodes(owner: Node, types: string[]): Node[] {
  const nodes = owner.childForFieldName("body")?.descendantsOfType(types) ?? [];
  return nodes.filter((node) => functionAround(node)?.id === owner.id);
}

export function functionAround(node: Node): Node | undefined {
  return nearest(node, FUNCTIONS);
}

export function isFunction(node: Node): boolean {
  return FUNCTIONS.includes(bare(node).type);
}

/** The function given to `new Promise`, which is a part of the one around it. */
export function isExecutor(node: Node): boolean {
  return node.parent?.parent?.childForFieldName("constructor")?.text === "Promise";
}

/** Whether it counts as a part of the function around it, as a short callback does. */
export function isPart(node: Node): boolean {
  const isInline =
    node.childForFieldName("body")?.type !== "statement_block" && node.parent?.type === "arguments";
  return isExecutor(node) || (isInline && ownerOf(node) !== undefined);
}

export function ownerOf(node: Node): Node | undefined {
  const around = functionAround(node);
  return around && isModuleWrapper(around) ? ownerOf(around) : around;
}

/** Called where it stands, at the top of a file; or the factory that a UMD header is given. */
function isModuleWrapper(node: Node): boolean {
  let outer = node;
  while (outer.parent && WRAPPERS.includes(outer.parent.type)) outer = outer.parent;
  if (/^(call|apply)$/.test(outer.parent?.childForFieldName("property")?.text ?? ""))
    outer = outer.parent ?? outer;
  const call = outer.parent?.type === "arguments" ? outer.parent.parent : outer.parent;
  const callee = call?.type === "call_expression" ? call.childForFieldName("function") : null;
  return !!callee && (callee.id === outer.id || isFunction(callee)) && !ownerOf(node);
}

function isTarget(node: Node): boolean {
  if (node.hasError || nearest(node, ["ERROR"]) || isModuleWrapper(node) || isPart(node)) return false;
  const body = node.childForFieldName("body");
  if (!body) return false;
  // The body goes into a block, where these names would clash.
  const declared = childrenOf(body).filter(({ type }) => FUNCTIONS.includes(type));
  if (declared.length === 0) return true;
  const variables = ownNodes(node, ["variable_declaration"]).flatMap(childrenOf);
  const names = declared.map(ownNameOf);
  return new Set(names).size === names.length && !variables.some((each) => names.includes(ownNameOf(each)));
}

function functionSite(node: Node): Site {
  const marks = node.children.map(({ type }) => type);
  const traits: FunctionTrait[] = [];
  if (marks.includes("async")) traits.push("async");
  if (marks.includes("*")) traits.push("generator");
  if (isConstructor(node)) traits.push("constructor");
  else if (resultsOf(node).some((result) => !NOTHING.test(result.text))) traits.push("gives");
  if (ANSWERS.test(node.text)) traits.push("answers");
  const name = nameOf(node);
  if (name === "main") traits.push("exits");
  const body = node.childForFieldName("body") ?? node;
  if (isStub(parametersOf(node), body.type === "statement_block" ? childrenOf(body) : [bare(body)]))
    traits.push("stub");
  return { name, declaration: node, node, traits };
}

function resultsOf(node: Node): Node[] {
  const body = node.childForFieldName("body");
  if (body && body.type !== "statement_block") return [body];
  return ownNodes(node, ["return_statement"]).flatMap(childrenOf);
}

function isConstructor(node: Node): boolean {
  const name = ownNameOf(node) ?? ownNameOf(node.parent) ?? "";
  if (node.type === "method_definition") return name === "constructor";
  if (node.type === "arrow_function" || !/^[A-Z]/.test(name)) return false;
  const assigned = ownNodes(node, ["assignment_expression"]).map((each) => each.childForFieldName("left"));
  return assigned.some((left) => left?.childForFieldName("object")?.type === "this");
}

function constantSites(declaration: Node, value: Node): Site[] {
  const inner = bare(value);
  const name = nameOf(value);
  if (declaration.hasError || declaration.childForFieldName("name")?.type.endsWith("_pattern")) return [];
  const holdsCode = inner.descendantsOfType([...FUNCTIONS, ...CLASSES]).length > 0;
  // Node finds the names that CommonJS exports in the text. And a test of one method says nothing of the others.
  if (inner.type === "object" && (holdsCode || name === "module.exports"))
    return childrenOf(inner).flatMap((pair) => {
      const part = pair.childForFieldName("value");
      return part ? constantSites(pair, part) : [];
    });
  const isAlias = /^(identifier|member_expression|assignment_expression|this|null|undefined)$/.test(
    inner.type,
  );
  if (holdsCode || isAlias || /^(await\s+)?(require|import|Symbol)\b/.test(inner.text)) return [];
  if (name === "module.exports" && inner.type === "call_expression") return [];
  return [{ name, declaration, node: value, traits: ["constant", "gives"] }];
}

function nameOf(node: Node): string {
  const names: string[] = [];
  for (let each: Node | null = node; each; each = each.parent) {
    const isValue = each.id === node.id && !FUNCTIONS.includes(node.type);
    const name = isValue ? undefined : ownNameOf(each);
    if (name && name !== names[0]) names.unshift(name);
  }
  const callee = node.parent?.type === "arguments" && node.parent.parent?.firstNamedChild;
  const called = callee && (callee.childForFieldName("property") ?? callee);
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
  const field = fields[node.type] ?? (isNamed ? "name" : undefined);
  return field && node.childForFieldName(field)?.text.replace(/\s+/g, " ").slice(0, 80);
}

function bare(node: Node): Node {
  const [inner] = WRAPPERS.includes(node.type) ? childrenOf(node) : [];
  return inner ? bare(inner) : node;
}

export function parametersOf(owner: Node): string[] {
  const bound = (node: Node | null | undefined): string[] => {
    if (!node) return [];
    if (node.type === "identifier" || node.type === "shorthand_property_identifier_pattern")
      return [node.text];
    const inner = ["pattern", "left", "value"].map((field) => node.childForFieldName(field)).find(Boolean);
    return inner
      ? bound(inner)
      : /_pattern$|^formal_parameters$/.test(node.type)
        ? childrenOf(node).flatMap(bound)
        : [];
  };
  return bound(owner.childForFieldName("parameters") ?? owner.childForFieldName("parameter"));
}
