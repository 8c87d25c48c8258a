// Sabotage of C#. A body stays in its member, so that `async`, `yield`, `ref` and `out` keep their meaning.

import { posix } from "node:path";
import type { Edits } from "../../edits.js";
import { ancestorsOf, childrenOf, field, isType, ownNodes } from "../../nodes.js";
import { type Node, parse } from "../../parse.js";
import { asciiLiteral } from "../../quoting.js";
import type { Rewrite, SabotageKind, Saboteur } from "../saboteur.js";
import {
  constantAt,
  declaredParametersOf,
  onOneLine,
  parsedFiles,
  runtimeText,
  type TypedSite,
  targetAt,
  targetCountOf,
  targetsBy,
} from "../sites.js";
import { isStub } from "../stubs.js";

const MEMBERS = [
  "method_declaration",
  "local_function_statement",
  "operator_declaration",
  "conversion_operator_declaration",
  "constructor_declaration",
  "accessor_declaration",
  "property_declaration",
  "indexer_declaration",
];
/** The ref structs of .NET that code often gives. No generic method can take one. */
const REF_STRUCTS =
  /\b((ReadOnly)?Span<|Utf8JsonReader|SequenceReader<|Value\w*Enumerator|Span\w*Enumerator|TypedReference)/;
const SPAN = /^(System\.)?(ReadOnly)?Span<.*>$/;
/** It ends every warning, also of analyzers and nullable types, and keeps the numbers of the lines. */
const NO_WARNINGS = "#pragma warning disable\n#line 1\n";

interface Context {
  edits: Edits;
  /** The runtime's `Call`, by its full name. */
  runtime: string;
  /** Those that the project declares. */
  refStructs: Set<string>;
}

interface Member {
  node: Node;
  /** A block, or `=> …`. */
  body: Node;
  /** Of what `return` or `yield return` takes. */
  result: Node | undefined;
  outs: Node[];
  isAsync: boolean;
  isIterator: boolean;
}

export const csharp: Saboteur = {
  targetsIn: targetsBy(sitesIn),

  rewrite({ files, folder, textOf }) {
    const texts = new Map<string, string>();
    const hosts = new Map<string, string>();
    const refStructs = new Set([...files].flatMap(([file, { text }]) => refStructsIn(file, text)));
    for (const { file, text, root, sites, fileId, edits } of parsedFiles(files, sitesIn)) {
      const project = projectOf(posix.dirname(file), textOf);
      const host = project === undefined ? file : posix.join(project, "LackmusSabotage.g.cs");
      const space = hosts.get(host) ?? `LackmusSabotage${fileId}`;
      hosts.set(host, space);

      edits.insert(text.startsWith("\uFEFF") ? 1 : 0, NO_WARNINGS);
      for (const { id, rewrite } of sites)
        rewrite(id, { edits, runtime: `global::${space}.Call`, refStructs });
      // No other namespace may follow one that has the whole file.
      const whole =
        host === file && root.descendantsOfType("file_scoped_namespace_declaration")[0]?.lastChild;
      if (whole) edits.replace(whole, " {");
      texts.set(file, edits.applyTo(text) + (whole ? "\n}" : ""));
    }
    for (const [host, space] of hosts) {
      const runtime = (runtimeText("csharp", "Calls.cs") + runtimeText("csharp", "Values.cs"))
        .replaceAll("LackmusSabotage", space)
        .replace("LACKMUS_TARGET_COUNT", String(targetCountOf(files)))
        .replace("LACKMUS_FOLDER", () => asciiLiteral(folder));
      texts.set(host, `${texts.get(host) ?? ""}\n#pragma warning disable${runtime}`);
    }
    return texts;
  },
};

/** The folder of a project that is sure to compile a new file. In any other, each file gets its own runtime. */
function projectOf(folder: string, textOf: Rewrite["textOf"]): string | undefined {
  const project = textOf(posix.join(folder, `${posix.basename(folder)}.csproj`));
  if (project !== undefined)
    return /<Project\s+Sdk=/.test(project) && !project.includes("Compile") ? folder : undefined;
  return folder === "." ? undefined : projectOf(posix.dirname(folder), textOf);
}

function refStructsIn(file: string, text: string): string[] {
  if (!/\bref\s+(partial\s+)?struct\b/.test(text)) return [];
  const structs = parse(file, text)?.descendantsOfType("struct_declaration") ?? [];
  return structs.flatMap((node) => (hasWord(node, "ref") ? (field(node, "name")?.text ?? []) : []));
}

function hasWord(node: Node | null | undefined, word: string): boolean {
  // The length first, since getting a node's text is slow.
  const isWord = (child: Node): boolean =>
    child.endIndex - child.startIndex === word.length && child.text === word;
  return node?.children.some(isWord) ?? false;
}

function sitesIn(root: Node): TypedSite<Context>[] {
  return root
    .descendantsOfType([...MEMBERS, "variable_declarator"])
    .filter((node) => !node.hasError)
    .flatMap((node) => {
      const body = field(node, "body") ?? field(node, "value");
      if (body && isType(body, "block", "arrow_expression_clause")) return [memberSite(memberOf(node, body))];
      if (body) return constantSites(node, field(node, "type"), body);
      const isStaticField =
        isType(node.parent?.parent, "field_declaration") && hasWord(node.parent?.parent, "static");
      return isStaticField && hasWord(node, "=")
        ? constantSites(node, field(node.parent, "type"), childrenOf(node).at(-1))
        : [];
    });
}

function nameOf(node: Node): string {
  return [node, ...ancestorsOf(node)]
    .filter((each) => !each.type.includes("namespace"))
    .flatMap((each) => {
      if (isType(each, "indexer_declaration")) return "this[]";
      if (each.type.endsWith("operator_declaration"))
        return `operator ${(field(each, "operator") ?? field(each, "type"))?.text}`;
      return /_(declaration|declarator|statement)$/.test(each.type) ? (field(each, "name")?.text ?? []) : [];
    })
    .reverse()
    .join(".");
}

function constantSites(node: Node, type: Node | undefined, value: Node | undefined): TypedSite<Context>[] {
  if (!type || !value || !canHold(type, new Set()) || /^(null|default)!?$/.test(value.text)) return [];
  const rewrite = (id: number, { edits, runtime }: Context): void => {
    const text = onOneLine(type);
    const creation = isType(value, "initializer_expression") ? `new ${text.replace(/\?$/, "")} ` : "";
    edits.wrap(value, `${runtime}.Constant<${text}>(${id}, ${creation}`, ")");
  };
  return [{ target: constantAt(node, nameOf(node)), rewrite }];
}

/** Whether it can be a type argument. */
function canHold(type: Node, refStructs: Set<string>): boolean {
  const names = type.descendantsOfType("identifier").map(({ text }) => text);
  const mayBeRefStruct = [...ancestorsOf(type)].some((outer) =>
    outer.namedChildren.some(
      (part) => isType(part, "type_parameter_constraints_clause") && part.text.includes("allows"),
    ),
  );
  return (
    !isType(type, "ref_type") &&
    !/\*|^dynamic\??$/.test(type.text) &&
    !REF_STRUCTS.test(type.text) &&
    !names.some((name) => refStructs.has(name)) &&
    !mayBeRefStruct
  );
}

function memberOf(node: Node, body: Node): Member {
  const isAccessor = isType(node, "accessor_declaration");
  const typed = isAccessor ? (hasWord(node, "get") ? node.parent?.parent : undefined) : node;
  const declared = field(typed, "returns") ?? field(typed, "type");
  const isAsync = hasWord(node, "async");
  const isIterator = body.text.includes("yield") && ownNodes(node, ["yield_statement"]).length > 0;
  const [argument] = childrenOf(declared?.descendantsOfType("type_argument_list")[0]);
  const result = isAsync || isIterator ? argument : declared?.text === "void" ? undefined : declared;
  const outs = childrenOf(field(node, "parameters")).filter((parameter) => hasWord(parameter, "out"));
  return { node, body, result, outs, isAsync, isIterator };
}

function kindsOf({ node, body, result, outs, isIterator }: Member): SabotageKind[] {
  if (isStub(declaredParametersOf(node), childrenOf(body))) return [];
  if (isIterator || outs.length > 0 || isType(node, "constructor_declaration")) return ["value"];
  // A value that is compared with itself would notice an `Equals` that says no. Without its body, it says yes.
  const name = (field(node, "name") ?? field(node, "operator"))?.text;
  return !result || name === "Equals" || name === "==" ? ["effect"] : ["value", "effect"];
}

function memberSite(member: Member): TypedSite<Context> {
  const kinds = kindsOf(member);
  const rewrite = (id: number, context: Context): void => rewriteMember(member, kinds, id, context);
  return { target: targetAt(member.node, nameOf(member.node), kinds), rewrite };
}

function rewriteMember(member: Member, kinds: SabotageKind[], id: number, context: Context): void {
  const { node, body, result, outs, isAsync, isIterator } = member;
  const { edits, runtime, refStructs } = context;
  const call = `lackmusCall${id}`;
  const type = result && onOneLine(result);
  const isHeld = result !== undefined && kinds.length > 0 && canHold(result, refStructs);
  const canSuspend = isAsync || isIterator;
  const standIn = isHeld ? `${runtime}.StandIn<${type}>()` : "default";
  const isConstructor = isType(node, "constructor_declaration");
  const owner = [...ancestorsOf(node)].find((outer) => isType(field(outer, "body"), "declaration_list"));
  const isInStruct = hasWord(owner, "struct");

  let skipping = "";
  if (kinds.includes("effect")) {
    const isChained =
      isType(node, "method_declaration") &&
      !hasWord(node, "static") &&
      !isAsync &&
      type === field(owner, "name")?.text;
    if (!result) skipping = `if (${call}.Skips()) return;`;
    else if (isHeld && isChained) skipping = `if (${call}.Skips()) return this;`;
    else if (isHeld)
      skipping = `if (${call}.Skips<${type}>(out var lackmusMade${id})) return lackmusMade${id};`;
  }
  const canSwallow = kinds.includes("value") && !isType(result, "ref_type") && !(isConstructor && isInStruct);
  const recovery = canSwallow
    ? `${outs.map((out) => `${field(out, "name")?.text} = default;`).join(" ")} return ${result ? standIn : ""};`
    : "throw;";
  const opening = ` var ${call} = new ${runtime}(${id}, ${canSuspend}); ${isIterator ? "" : `try { ${skipping} `}`;
  const catching = `catch (global::System.Exception lackmusError${id}) when (${call}.Swallows(lackmusError${id}, ${canSwallow})) { ${recovery} }`;
  const closing = isIterator ? "" : ` } ${catching} ${canSuspend ? "" : `finally { ${call}.Leave(); }`} `;

  const changingOuts = outs
    .filter((out) => canHold(field(out, "type") ?? out, refStructs))
    .map((out) => `${field(out, "name")?.text} = ${call}.Value(${field(out, "name")?.text});`)
    .join(" ");
  const [beforeResult, afterResult] = aroundResult(member, id, isHeld, changingOuts);

  if (isType(body, "block")) {
    const inside = { startIndex: body.startIndex + 1, endIndex: body.endIndex - 1 };
    edits.wrap(inside, opening, `${result || isIterator ? "" : ` ${changingOuts}`}${closing}`);
    for (const statement of ownNodes(node, [isIterator ? "yield_statement" : "return_statement"])) {
      const [value] = childrenOf(statement);
      if (isIterator) {
        if (value && isHeld) edits.wrap(value, ` ${call}.Value<${type}>(`, ")");
      } else if (!value) edits.wrap(statement, `{ ${changingOuts} `, " }");
      else if (afterResult) {
        edits.wrap(statement, "{ ", `${afterResult} }`);
        edits.replace(statement.firstChild ?? statement, beforeResult);
      }
    }
  } else {
    const isThrow = isType(childrenOf(body)[0], "throw_expression");
    const isGetter = isType(node, "property_declaration", "indexer_declaration");
    const [before, after] = isThrow ? ["", ""] : result ? [beforeResult, afterResult] : ["", changingOuts];
    edits.wrap(
      { startIndex: body.startIndex, endIndex: node.endIndex },
      `${isGetter ? "{ get " : ""}{${opening}`,
      `${after}${closing}}${isGetter ? " }" : ""}`,
    );
    edits.replace(body.firstChild ?? body, before);
  }
  if (isConstructor) changeStored(body, owner, call, context);
}

/** What stands for `return`, and what follows its statement. */
function aroundResult(
  { result, outs }: Member,
  id: number,
  isHeld: boolean,
  changingOuts: string,
): [string, string] {
  const [call, variable] = [`lackmusCall${id}`, `lackmusResult${id}`];
  const type = result ? onOneLine(result) : "";
  const before = `${type} ${variable} =`;
  if (SPAN.test(type))
    return [
      before,
      ` if (${call}.ChangesValue) return ${call}.Value(${variable}.ToArray()); return ${variable};`,
    ];
  if (!isHeld) return ["return", ""];
  const method = outs.length > 0 && type === "bool" ? "Success" : "Value";
  return [before, ` ${variable} = ${call}.${method}(${variable}); ${changingOuts} return ${variable};`];
}

/** A constructor's value is what it assigns to the fields and properties of its type. */
function changeStored(
  body: Node,
  owner: Node | undefined,
  call: string,
  { edits, refStructs }: Context,
): void {
  const types = new Map<string | undefined, Node | undefined>();
  for (const member of childrenOf(field(owner, "body"))) {
    if (isType(member, "property_declaration")) types.set(field(member, "name")?.text, field(member, "type"));
    const variables = isType(member, "field_declaration") ? childrenOf(member).at(-1) : undefined;
    for (const variable of childrenOf(variables).slice(1))
      types.set(field(variable, "name")?.text, field(variables, "type"));
  }
  const locals = body.parent
    ?.descendantsOfType(["parameter", "variable_declarator"])
    .map((each) => field(each, "name")?.text);
  for (const statement of childrenOf(body)) {
    const assignment = isType(statement, "expression_statement") ? childrenOf(statement)[0] : statement;
    const [place, value] = [field(assignment, "left")?.text, field(assignment, "right")];
    const type = place && !locals?.includes(place) ? types.get(place.replace(/^this\./, "")) : undefined;
    if (type && value && field(assignment, "operator")?.text === "=" && canHold(type, refStructs))
      edits.wrap(value, ` ${call}.Value<${onOneLine(type)}>(`, ")");
  }
}
