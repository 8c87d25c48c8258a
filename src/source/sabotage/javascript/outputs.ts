// What a function hands out by another way than `return`.

import { argumentsOf, field, functionAround, ownNodes } from "../../nodes.js";
import type { Node } from "../../parse.js";
import type { Output } from "../traits.js";
import { isExecutor, isFunction, isPart, jsParametersOf, ownerOf } from "./sites.js";

/** Besides the methods of `this` and of parameters. */
const SINKS = /^console\.|\.(push|unshift|set|add|append|write)$/;
const PRINTS = /^(console\.(log|info|table)|process\.stdout\.write)$/;
const EXITS = /^process\.exit(Code)?$/;
const OUTLETS = ["assignment_expression", "call_expression", "new_expression"];
/** These count wherever their result goes. */
const RESPONSES = /^(Next)?Response(\.json)?$|\.(json|send|end)$/;
const STATUS = /\.(status|sendStatus|code|writeHead)$/;
/** A client could not read the answer at all, or some other process would be hit. */
const UNTOUCHABLE = /^[^{]*(content-(type|length)|\.type\(|kill)/i;

export function jsOutputsOf(owner: Node): Output[] {
  const parts = withParts(owner);
  const receivers = new Set(["this", ...parts.filter(isExecutor).flatMap(jsParametersOf)]);
  for (let each: Node | undefined = owner; each; each = functionAround(each))
    for (const name of jsParametersOf(each)) receivers.add(name);
  return parts.flatMap((each) => ownNodes(each, OUTLETS)).flatMap((node) => outputsAt(node, receivers));
}

/** Those outside any function. */
export function jsTopLevelOutputs(root: Node): Output[] {
  if (!/console\.|process\./.test(root.text)) return [];
  return root
    .descendantsOfType(OUTLETS)
    .filter((node) => /^(console|process)\./.test(node.text) && !node.hasError && !ownerOf(node))
    .flatMap((node) => outputsAt(node, new Set()))
    .map(([node, way]) => [node, way === "passes" && node.parent?.type === "arguments" ? "prints" : way]);
}

function withParts(owner: Node): Node[] {
  const parts = ownNodes(owner, ["arrow_function", "function_expression"]).filter(isPart);
  return [owner, ...parts.flatMap(withParts)];
}

function outputsAt(outlet: Node, receivers: Set<string>): Output[] {
  const place = outlet.firstNamedChild;
  const way = EXITS.test(place?.text ?? "") ? "exits" : PRINTS.test(place?.text ?? "") ? "prints" : "passes";
  const stored = /^(member|subscript)_/.test(place?.type ?? "") ? [field(outlet, "right") ?? []].flat() : [];
  const isCall = outlet.type !== "assignment_expression";
  return (!isCall ? stored : way === "passes" ? passedBy(outlet, receivers) : argumentsOf(outlet).slice(-1))
    .filter((node) => !isFunction(node) && node.type !== "spread_element")
    .map((node) => [node, way]);
}

function passedBy(call: Node, receivers: Set<string>): Node[] {
  const callee = (field(call, "function") ?? field(call, "constructor"))?.text ?? "";
  const args = argumentsOf(call);
  // In `res.type("html").send(page)`, the page is not untouchable.
  const lastLink = callee.slice(callee.lastIndexOf(")") + 1);
  if (args.some(isFunction) || UNTOUCHABLE.test(`${lastLink}(${args[0]?.text}`)) return [];
  const isOnReceiver = receivers.has(/^[\w$]*/.exec(callee)?.[0] ?? "");
  if (isOnReceiver && STATUS.test(callee)) return args.slice(0, 1);
  if (RESPONSES.test(callee) && (isOnReceiver || callee.includes("Response"))) return args;
  const user = call.parent?.type === "await_expression" ? call.parent.parent : call.parent;
  // A returned `text.split(",")` hands nothing out.
  const isReturned = /^(return_statement|arrow_function)$/.test(user?.type ?? "") && /^[\w$]+$/.test(callee);
  if (user?.type !== "expression_statement" && !isReturned) return [];
  if (isOnReceiver || SINKS.test(callee)) return args.slice(-1);
  // As in `reply(response, 200, body)`.
  return receivers.has(args[0]?.text ?? "") ? args.slice(1) : [];
}
