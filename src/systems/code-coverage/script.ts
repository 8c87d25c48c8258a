// Reads a script as V8 compiled it: its functions, their blocks and constants, and what it imports.
// V8 reports ranges, which it joins where the counts are equal. Only the syntax gives a block an identity.

import { type AnyNode, type Function as FunctionNode, parse, type Statement } from "acorn";
import { addTo } from "../../support/lists.js";
import { type Constant, Definitions, type Mentions } from "./constants.js";
import { childrenOf, isFunction, nameOf } from "./syntax.js";

export const MAX_SCRIPT_CHARS = 4_000_000;
/** What follows one of these has a count of its own. */
const MAY_LEAVE = /^(If|For|ForIn|ForOf|While|DoWhile|Switch|Try|Labeled)Statement$/;
/** Compilers add functions with such names. */
const HELPER =
  /^(_(interop|getRequireWildcard|applyDec|initializer|defineProperty$|toPr(opertyKey|imitive)$)|cov_)/;
const MAX_INTEROP_CHARS = 400;

export interface Span {
  start: number;
  end: number;
}

interface Block extends Span {
  /** Where the `if` starts, if it has no `else`: to pass the block by is a branch too. */
  guard?: number;
}

export interface ScriptFunction extends Span, Mentions {
  /** Without those of the functions inside it. */
  blocks: Block[];
}

export interface Script {
  path: string;
  source: string;
  /** In the order of the text, without those that only wrap the module. */
  functions: ScriptFunction[];
  /** By where they end, the outermost first. */
  endingAt: Map<number, ScriptFunction[]>;
  /** The constants of its module-level names. */
  named: Map<string, Constant[]>;
  /** The paths in its imports. */
  imports: string[];
}

/** Nothing if it is too large, or cannot be parsed. */
export function readScript(path: string, source: string): Script | undefined {
  for (const sourceType of source.length > MAX_SCRIPT_CHARS ? [] : (["module", "commonjs"] as const)) {
    try {
      return { path, source, ...partsOf(parse(source, { ecmaVersion: "latest", sourceType }), source) };
    } catch {
      // V8 does not say which kind it is.
    }
  }
  return undefined;
}

function partsOf(program: AnyNode, source: string): Omit<Script, "path" | "source"> {
  const definitions = new Definitions();
  const blocksByFunction = new Map<FunctionNode, Block[]>();
  const imports: string[] = [];
  /** `owner` is absent in code that runs as the module loads. */
  const visit = (node: AnyNode, parent: AnyNode, owner: FunctionNode | undefined): void => {
    if (isFunction(node) && (owner || !wrapsModule(node, parent))) {
      if (isMadeByCompiler(node, source)) return;
      blocksByFunction.set(node, []);
      owner = node;
    }
    if (owner) blocksByFunction.get(owner)?.push(...blocksOf(node));
    definitions.note(node, owner);
    const imported = importedBy(node);
    if (imported?.type === "Literal" && /^[./]/.test(String(imported.value)))
      imports.push(String(imported.value));
    for (const child of childrenOf(node)) visit(child, node, owner);
  };
  visit(program, program, undefined);

  const endingAt = new Map<number, ScriptFunction[]>();
  const functions = [...blocksByFunction].map(([node, blocks]) => {
    const each = { start: node.start, end: node.end, blocks, ...definitions.mentionsIn(node) };
    addTo(endingAt, each.end, each);
    return each;
  });
  return { functions, endingAt, named: definitions.atModuleLevel(), imports };
}

function blocksOf(node: AnyNode): Block[] {
  switch (node.type) {
    case "IfStatement":
    case "ConditionalExpression":
      return node.alternate
        ? [spanOf(node.consequent), spanOf(node.alternate)]
        : [{ ...spanOf(node.consequent), guard: node.start }];
    case "LogicalExpression":
      return [spanOf(node.right)];
    case "ForStatement":
    case "ForInStatement":
    case "ForOfStatement":
    case "WhileStatement":
    case "CatchClause":
      return [spanOf(node.body)];
    case "SwitchCase":
      return [spanOf(node), ...continuationsIn(node.consequent)];
    case "BlockStatement":
      return continuationsIn(node.body);
    default:
      return [];
  }
}

/** Each reaches to the end of the list, or to a function that is declared there, which may run without it. */
function continuationsIn(statements: Statement[]): Span[] {
  const spans: Span[] = [];
  let end: number | undefined;
  for (const [at, statement] of [...statements.entries()].reverse()) {
    end = statement.type === "FunctionDeclaration" ? undefined : (end ?? statement.end);
    if (end !== undefined && MAY_LEAVE.test(statements[at - 1]?.type ?? ""))
      spans.push({ start: statement.start, end });
  }
  return spans;
}

/** As loaders and bundlers wrap it: a bare function, one that is called at once or handed to such a one, or Jest's. */
function wrapsModule(node: AnyNode, parent: AnyNode): boolean {
  if (parent.type === "CallExpression") return isFunction(parent.callee);
  if (parent.type === "Property") return nameOf(parent.key) === "Object.<anonymous>";
  return (
    parent.type === "ExpressionStatement" || (parent.type === "MemberExpression" && parent.object === node)
  );
}

/** A helper, or the getter of an export. */
function isMadeByCompiler({ id, params, body, start, end }: FunctionNode, source: string): boolean {
  if (end - start < MAX_INTEROP_CHARS && source.slice(start, end).includes("__esModule")) return true;
  if (id && HELPER.test(id.name)) return true;
  const result = resultOf(body);
  const owner = result?.type === "MemberExpression" ? result.object : result;
  return !id && params.length === 0 && owner?.type === "Identifier";
}

/** What a body gives at once. Vite puts a `try` around it. */
function resultOf(node: AnyNode | null | undefined): AnyNode | null | undefined {
  if (node?.type === "BlockStatement") return resultOf(node.body[0]);
  if (node?.type === "TryStatement") return resultOf(node.block);
  return node?.type === "ReturnStatement" ? node.argument : node;
}

function importedBy(node: AnyNode): AnyNode | null | undefined {
  if (node.type !== "CallExpression") return "source" in node ? node.source : undefined;
  return /require|import/i.test(nameOf(node.callee) ?? "") ? node.arguments[0] : undefined;
}

function spanOf({ start, end }: Span): Span {
  return { start, end };
}
