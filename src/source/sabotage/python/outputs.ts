// What a function hands out by another way than `return`, or inside a response of some framework.

import { childrenOf, field, functionAround, ownNodes } from "../../nodes.js";
import type { Node } from "../../parse.js";
import type { Output } from "../traits.js";
import { pythonParametersOf } from "./sites.js";

/** Besides the methods of parameters. */
const SINKS = /\.(append|extend|insert|add|write)$/;
const PRINTS = /^(p?print|sys\.stdout\.write|(click|typer)\.s?echo)$/;
const EXITS = /^((sys\.)?exit|SystemExit)$/;
const MESSAGES = /^(warnings\.)?warn$|^_?(logg(ing|er)|log)\./i;
/** These count wherever their result goes. */
const RESPONSES = /(^|\.)(jsonify|\w*[rR]esponse)$/;
/** A client could not read the answer at all, or some other process would be hit. */
const UNTOUCHABLE = /^[^{]*(content-(type|length)|kill)/i;

export function pythonOutputsOf(owner: Node): Output[] {
  const receivers = new Set<string>();
  for (let each: Node | undefined = owner; each; each = functionAround(each))
    for (const name of pythonParametersOf(each)) receivers.add(name);
  const stored = ownNodes(owner, ["assignment"])
    .filter((node) => /^(attribute|subscript)$/.test(field(node, "left")?.type ?? ""))
    .flatMap((node) => field(node, "right") ?? [])
    .filter(({ type }) => type !== "assignment");
  const calls = ownNodes(owner, ["call"]);
  const passed = calls.flatMap((call) => (shownBy(call).length > 0 ? [] : passedBy(call, receivers)));
  return [...[...stored, ...passed].map((node): Output => [node, "passes"]), ...calls.flatMap(shownBy)];
}

/** Those outside any function. */
export function pythonTopLevelOutputs(root: Node): Output[] {
  return root
    .descendantsOfType("call")
    .flatMap(shownBy)
    .filter(([node]) => !functionAround(node) && !node.hasError);
}

function shownBy(call: Node): Output[] {
  const callee = field(call, "function")?.text ?? "";
  const way = PRINTS.test(callee) ? "prints" : EXITS.test(callee) ? "exits" : undefined;
  const last = way && argumentsIn(call).findLast(isPositional);
  return way && last ? [[last, way]] : [];
}

function argumentsIn(call: Node): Node[] {
  const list = field(call, "arguments");
  return list?.type === "argument_list" ? childrenOf(list) : [];
}

function isPositional({ type }: Node): boolean {
  return !/splat|keyword/.test(type);
}

function passedBy(call: Node, receivers: Set<string>): Node[] {
  const callee = field(call, "function")?.text ?? "";
  const all = argumentsIn(call);
  const args = all.filter(isPositional);
  if (UNTOUCHABLE.test(`${callee}(${args[0]?.text}`)) return [];
  if (RESPONSES.test(callee)) {
    const named = all.filter((each) => !/type|headers/.test(field(each, "name")?.text ?? "type"));
    return [...args, ...named.flatMap((each) => field(each, "value") ?? [])];
  }
  const user = call.parent?.type === "await" ? call.parent.parent : call.parent;
  if (user?.type !== "expression_statement") return [];
  if (MESSAGES.test(callee)) return args.slice(0, 1);
  if (receivers.has(/^\w*/.exec(callee)?.[0] ?? "") || SINKS.test(callee)) return args.slice(-1);
  // As in `reply(handler, 200, body)`.
  return receivers.has(args[0]?.text ?? "") ? args.slice(1) : [];
}
