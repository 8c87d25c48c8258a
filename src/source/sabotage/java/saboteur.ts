// Sabotage of Java. A body stays in its method, so that its checked exceptions, final fields and captures stay valid.

import { basename, join } from "node:path";
import type { Edits } from "../../edits.js";
import { ancestorsOf, childrenOf, field, isType, ownNodes } from "../../nodes.js";
import type { Node } from "../../parse.js";
import { asciiLiteral } from "../../quoting.js";
import type { SabotageKind, Saboteur } from "../saboteur.js";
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

const CONSTRUCTORS = ["constructor_declaration", "compact_constructor_declaration"];
const FIELDS = ["field_declaration", "constant_declaration"];
const PRIMITIVES = ["integral_type", "floating_point_type", "boolean_type"];
/** In a `try`, a statement with one of these might no longer declare or assign what later ones need. */
const BINDERS = ["assignment_expression", "instanceof_expression", "return_statement"];

interface Context {
  edits: Edits;
  /** The class at the end of the file. */
  link: string;
}

export const java: Saboteur = {
  targetsIn: targetsBy(sitesIn),

  rewrite({ files, folder }) {
    const texts = new Map<string, string>();
    const settings = [String(targetCountOf(files))];
    for (const { file, text, root, sites, fileId, edits } of parsedFiles(files, sitesIn)) {
      const context = { edits, link: `LackmusLink${fileId}` };
      for (const { id, rewrite } of sites) rewrite(id, context);
      const link = runtimeText("java", "Link.java")
        .replaceAll(/\bLackmusLink\b/g, context.link)
        .replaceAll("LACKMUS_FOLDER", () => asciiLiteral(folder));
      texts.set(file, edits.applyTo(text) + link);
      const name = childrenOf(childrenOf(root).find((part) => isType(part, "package_declaration"))).at(-1);
      settings.push(`${name?.text ?? ""}/${basename(file)}`);
    }
    // Without an ending, since a command may compile all that `find` finds.
    for (const name of ["Calls", "Values"])
      texts.set(join(folder, name), runtimeText("java", `${name}.java`));
    return texts.set(join(folder, "java-settings"), settings.join("\n"));
  },
};

function sitesIn(root: Node): TypedSite<Context>[] {
  return root
    .descendantsOfType(["method_declaration", ...CONSTRUCTORS, ...FIELDS])
    .filter((node) => !node.hasError)
    .flatMap((node) => {
      if (isType(node, ...FIELDS)) return constantSites(node);
      const body = field(node, "body");
      if (!body) return [];
      return isType(node, ...CONSTRUCTORS) ? constructorSites(node, body) : methodSites(node, body);
    });
}

function nameOf(node: Node): string {
  const named = [node, ...ancestorsOf(node)].filter((each) =>
    /_(declaration|declarator|constant)$/.test(each.type),
  );
  return named
    .flatMap((each) => field(each, "name")?.text ?? [])
    .reverse()
    .join(".");
}

function isStatic(node: Node): boolean {
  return (
    isType(node.firstChild, "modifiers") &&
    node.firstChild?.children.some(({ type }) => type === "static") === true
  );
}

function constantSites(node: Node): TypedSite<Context>[] {
  const type = field(node, "type");
  if (!type || isType(type, ...PRIMITIVES) || !(isStatic(node) || isType(node, "constant_declaration")))
    return [];
  return node.childrenForFieldName("declarator").flatMap((declarator) => {
    const value = field(declarator, "value");
    if (!value || field(declarator, "dimensions")) return [];
    // A `case` or an annotation may need it to stay a constant expression.
    if (/\bString$/.test(type.text) && value.descendantsOfType("method_invocation").length === 0) return [];
    // It starts empty, and as an argument Java 7 could not infer its type.
    if (/^null$|^new .*<>\(\)$/.test(value.text)) return [];
    const rewrite = (id: number, { edits, link }: Context): void => {
      const creation = isType(value, "array_initializer") ? `new ${onOneLine(type)} ` : "";
      edits.wrap(value, `${link}.<${onOneLine(type)}>constant(${id}, ${creation}`, ")");
    };
    return [{ target: constantAt(declarator, nameOf(declarator)), rewrite }];
  });
}

function methodSites(node: Node, body: Node): TypedSite<Context>[] {
  const type = field(node, "type");
  if (!type || field(node, "dimensions")) return [];
  const kinds = kindsOf(node, body);
  const rewrite = (id: number, context: Context): void => {
    const { edits, link } = context;
    const [made, error] = [`lackmusMade${id}`, `lackmusError${id}`];
    const isVoid = isType(type, "void_type");
    const classes = classesOf(type);
    const owner = field(node.parent?.parent, "name")?.text;
    const isChained = !isStatic(node) && classes.startsWith(`${owner}.class`) && !type.text.includes("<");
    const skip = `${link}.ask("skip", ${id}, null${isChained ? "" : `, ${classes}`})`;
    const standIn = isVoid ? "" : isChained ? "this" : `${link}.cast(${made})`;
    const skipping = `if (${link}.watches(${id}, lackmusCall${id})) { java.lang.Object ${made} = ${skip}; if (${made} != ${link}.NONE) return ${standIn}; }`;
    const swallowing = `java.lang.Object ${made} = ${link}.ask("swallow", ${id}, ${error}, ${classes}); if (${made} != ${link}.NONE) return ${link}.cast(${made});`;
    watchBody(
      body,
      body.startIndex + 1,
      id,
      context,
      kinds.includes("effect") ? skipping : "",
      kinds.includes("value") ? swallowing : "",
    );
    if (isVoid || kinds.length === 0) return;
    for (const statement of ownNodes(node, ["return_statement"])) {
      const result = `lackmusResult${id}`;
      edits.wrap(statement, "{ ", ` ${changing(result, id, link, classes)} return ${result}; }`);
      edits.replace(statement.firstChild ?? statement, `${onOneLine(type)} ${result} =`);
    }
  };
  return [{ target: targetAt(node, nameOf(node), kinds), rewrite }];
}

function kindsOf(method: Node, body: Node): SabotageKind[] {
  if (isStub(declaredParametersOf(method), childrenOf(body))) return [];
  // A value that is compared with itself would notice an `equals` that says no. Without its body, it says yes.
  const isEquals = field(method, "name")?.text === "equals";
  return isEquals || isType(field(method, "type"), "void_type") ? ["effect"] : ["value", "effect"];
}

/** Final fields must be assigned, so a constructor has no `effect`. Its `value` is what it stores, and what it refuses. */
function constructorSites(node: Node, body: Node): TypedSite<Context>[] {
  const statements = childrenOf(body);
  const delegation = isType(statements[0], "explicit_constructor_invocation")
    ? statements.shift()
    : undefined;
  if (statements.every((statement) => isType(statement, "throw_statement"))) return [];
  const rewrite = (id: number, context: Context): void => {
    const { edits, link } = context;
    const [result, error] = [`lackmusResult${id}`, `lackmusError${id}`];
    const swallowing = (classes: string): string =>
      ` } catch (final java.lang.Throwable ${error}) { java.lang.Object lackmusMade${id} = ${link}.ask("swallow", ${id}, ${error}${classes}); if (lackmusMade${id} == ${link}.NONE) throw ${error};`;
    watchBody(body, delegation?.endIndex ?? body.startIndex + 1, id, context, "", "");
    for (const statement of statements) {
      const { place, type } = assignmentIn(statement, node) ?? {};
      if (place && type) {
        const classes = classesOf(type);
        const rest = `${result} = ${link}.cast(lackmusMade${id}); } ${changing(result, id, link, classes)} ${onOneLine(place)} = ${result}; }`;
        edits.wrap(
          statement,
          `{ ${onOneLine(type)} ${result}; try { `,
          `${swallowing(`, ${classes}`)} ${rest}`,
        );
        edits.replace(place, result);
      } else if (
        isType(statement, "if_statement", "expression_statement", "enhanced_for_statement") &&
        statement.descendantsOfType(BINDERS).length === 0
      )
        edits.wrap(statement, "try { ", `${swallowing("")} }`);
    }
  };
  return [{ target: targetAt(node, nameOf(node), ["value"]), rewrite }];
}

/** For `this.total = …`, where the class declares that field. */
function assignmentIn(statement: Node, method: Node): { place: Node; type: Node | undefined } | undefined {
  const [assignment] = isType(statement, "expression_statement") ? childrenOf(statement) : [];
  const place = field(assignment, "left");
  if (!place || field(assignment, "operator")?.text !== "=" || place.text.includes("\n")) return undefined;
  if (statement.descendantsOfType("assignment_expression").length > 1) return undefined;
  const isShadowed = method
    .descendantsOfType(["formal_parameter", "variable_declarator"])
    .some((local) => field(local, "name")?.text === place.text);
  const members = [
    ...childrenOf(method.parent).flatMap((member) => (isType(member, ...FIELDS) ? childrenOf(member) : [])),
    ...childrenOf(field(method.parent?.parent, "parameters")),
  ];
  const member = members.find((each) => field(each, "name")?.text === place.text.replace(/^this\./, ""));
  if (!member || isShadowed || field(member, "dimensions")) return undefined;
  return { place, type: field(member, "type") ?? field(member.parent, "type") };
}

/** javac knows that `throw` of a final catch parameter throws only what the body may. */
function watchBody(
  body: Node,
  start: number,
  id: number,
  { edits, link }: Context,
  first: string,
  onError: string,
): void {
  const error = `lackmusError${id}`;
  edits.wrap(
    { startIndex: start, endIndex: body.endIndex - 1 },
    ` final int lackmusCall${id} = ${link}.enter(${id}); ${first} try { `,
    ` } catch (final java.lang.Throwable ${error}) { ${onError} ${link}.ask("threw", ${id}, ${error}); throw ${error}; } `,
  );
}

function changing(variable: string, id: number, link: string, classes: string): string {
  return `if (${link}.watches(${id}, lackmusCall${id})) ${variable} = ${link}.leave(${id}, lackmusCall${id}, ${variable}, ${classes});`;
}

/** The class of a type, and those of its arguments, which the JVM does not know. */
function classesOf(type: Node): string {
  const variables = [...ancestorsOf(type)]
    .flatMap((outer) => childrenOf(field(outer, "type_parameters")))
    .map((parameter) => childrenOf(parameter).find((part) => isType(part, "type_identifier"))?.text);
  const classOf = (node: Node): string => {
    const erased = onOneLine(node).replace(/<.*>/, "").replace(/\s/g, "");
    const isKnown = /^[\w$.[\]]+$/.test(erased) && !variables.includes(erased.replace(/\[.*/, ""));
    return `${isKnown ? erased : "java.lang.Object"}.class`;
  };
  const parts = isType(type, "generic_type") ? childrenOf(type.lastNamedChild) : [];
  return [type, ...parts].map(classOf).join(", ");
}
