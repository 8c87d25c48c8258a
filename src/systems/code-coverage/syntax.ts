// Small questions to a syntax tree.

import type { AnyNode, Function as FunctionNode } from "acorn";

export function isFunction(node: AnyNode): node is AnyNode & FunctionNode {
  return /^(Arrow)?Function/.test(node.type);
}

/** Also the names of fields, which acorn-walk leaves out. */
export function childrenOf(node: AnyNode): AnyNode[] {
  const children: AnyNode[] = [];
  for (const field of Object.values(node)) {
    if (Array.isArray(field)) for (const item of field) item && children.push(item);
    else if (field?.type) children.push(field);
  }
  return children;
}

/** Of a variable or a key; of `a.b`, the last part. */
export function nameOf(node: AnyNode): string | undefined {
  if (node.type === "MemberExpression") return node.computed ? undefined : nameOf(node.property);
  if (node.type === "Literal") return String(node.value);
  return node.type === "Identifier" || node.type === "PrivateIdentifier" ? node.name : undefined;
}
