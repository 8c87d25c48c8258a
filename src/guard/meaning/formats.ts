// Reads manifests and config files into plain data. Each reader throws on what a tool might read in another way.

import { type ParseError, parse as parseJsonc } from "jsonc-parser";
import { SaxesParser } from "saxes";
import { parse as parseToml } from "smol-toml";
import { parseDocument } from "yaml";

export type Data = Record<string, unknown>;

/** Some tools end a line at these, and some do not. */
const ODD_LINE_END = /[^\P{Cc}\n\r\t]|\r(?!\n)|[\u2028\u2029]/u;

export const isData = (value: unknown): value is Data =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);

export const json = (text: string): unknown => JSON.parse(text);

export const toml = (text: string): unknown => parseToml(text, { integersAsBigInt: true });

export function jsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
  if (errors.length > 0 || text.includes("__proto__") || ODD_LINE_END.test(text)) throw new SyntaxError();
  return value;
}

/** Scalars stay text, since `3.10` is not `3.1` to a version matrix, and `on` is true only in YAML 1.1. */
export function yaml(text: string): unknown {
  const document = parseDocument(text, { schema: "failsafe", merge: true });
  if (document.errors.length + document.warnings.length > 0 || ODD_LINE_END.test(text))
    throw new SyntaxError();
  return document.toJS();
}

function linesOf(text: string): string[] {
  if (ODD_LINE_END.test(text)) throw new SyntaxError();
  return text.split(/\r?\n/);
}

/** What Python's configparser and pytest's iniconfig agree on. A value is a list of its lines. */
export function ini(text: string): Data {
  const sections = new Map<string, Map<string, string[]>>();
  let section: Map<string, string[]> | undefined;
  let value: string[] | undefined;
  for (const line of linesOf(text).filter((each) => !/^[ \t]*([#;]|$)/.test(each))) {
    const [, name] = /^\[([^\]#;]+)\][ \t]*$/.exec(line) ?? [];
    const [, key, first] = /^([\w.*/-][^=:]*?)[ \t]*[=:](.*)$/.exec(line) ?? [];
    if (name !== undefined && !sections.has(name)) {
      [section, value] = [new Map(), undefined];
      sections.set(name, section);
    } else if (key !== undefined && section && !section.has(key)) {
      value = first?.trim() ? [first.trim()] : [];
      section.set(key, value);
    } else if (value && /^[ \t]/.test(line)) value.push(line.trim());
    else throw new SyntaxError();
  }
  return Object.fromEntries([...sections].map(([name, keys]) => [name, Object.fromEntries(keys)]));
}

/** pip's requirements, one to a key. Options keep their order, since a later one replaces an earlier. */
export function requirements(text: string): Data {
  // pip decodes the file as such a comment says, and joins lines before it drops comments.
  if (/coding[:=]|#.*\\\r?\n/.test(text)) throw new SyntaxError();
  const lines = linesOf(text.replace(/\\\r?\n/g, ""))
    .map((line) => line.replace(/(^|[ \t])#.*/, "").replace(/^[ \t]+|[ \t]+$/g, ""))
    .filter(Boolean);
  const isOption = (line: string): boolean => line.startsWith("-");
  return { ...setOf(lines.filter((line) => !isOption(line))), "(options)": lines.filter(isOption) };
}

/** go.mod and go.work: for each directive, the set of its lines. */
export function goModule(text: string): Data {
  const directives = new Map<string, string[]>();
  let block: string | undefined;
  for (const line of linesOf(text)) {
    const words = (/["`]/.test(line) ? line : line.replace(/\/\/.*/, "")).split(/[ \t]+/).filter(Boolean);
    if (words.length === 0) continue;
    if (block === undefined && words.length === 2 && words[1] === "(") block = words[0];
    else if (block !== undefined && words.join(" ") === ")") block = undefined;
    else {
      const directive = block ?? (words.shift() as string);
      directives.set(directive, [...(directives.get(directive) ?? []), words.join(" ")]);
    }
  }
  if (block !== undefined) throw new SyntaxError();
  // Of two of these for one thing, the later counts.
  const isOrdered = (name: string): boolean => name === "replace" || name === "godebug";
  return Object.fromEntries(
    [...directives].map(([name, lines]) => [name, isOrdered(name) ? lines : setOf(lines)]),
  );
}

export const lineSet = (text: string): Data => setOf(linesOf(text).filter(Boolean));

function setOf(items: string[]): Data {
  return Object.fromEntries(items.map((item) => [item, true]));
}

export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  text: string;
  children: XmlElement[];
}

export function xml(text: string): XmlElement {
  const top: XmlElement = { name: "", attributes: {}, text: "", children: [] };
  const open = [top];
  const parser = new SaxesParser();
  const addText = (more: string): void => {
    (open.at(-1) as XmlElement).text += more;
  };
  const refuse = (): never => {
    throw new SyntaxError();
  };
  parser.on("opentag", ({ name, attributes }) => {
    const element = { name, attributes: { ...attributes }, text: "", children: [] };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on("closetag", () => open.pop());
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("doctype", refuse);
  parser.on("processinginstruction", refuse);
  parser.on(
    "xmldecl",
    ({ encoding = "utf-8" }) => /^(utf-8|iso-8859-1|us-ascii)$/i.test(encoding) || refuse(),
  );
  parser.write(text).close();
  return top.children[0] as XmlElement;
}
