// TypeScript as a tree, whose lists are broken over lines where they do not fit on one.

import { utf16Literal } from "../../source/quoting.js";
import { ExactNumber, type Json } from "../../support/exact-json.js";
import { pascalCase, uniqueNames } from "../skeletons/names.js";

const LINE_WIDTH = 110;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const KEYWORDS =
  "arguments await break case catch class const continue debugger default delete do else enum eval export extends " +
  "false finally for function if implements import in instanceof interface let new null package private protected " +
  "public return static super switch this throw true try typeof undefined var void while with yield";

export type Code = string | Code[] | List | { hanging: Code };

interface List {
  open: string;
  items: Code[];
  close: string;
  isAlwaysBroken?: boolean;
}

export const call = (callee: string, ...items: Code[]): Code => ({ open: `${callee}(`, items, close: ")" });
export const array = (items: Code[]): Code => ({ open: "[", items, close: "]" });
export const object = (items: Code[], isAlwaysBroken = false): Code => ({
  open: "{",
  items,
  close: "}",
  isAlwaysBroken,
});

export const arrow = (parameters: Code, body: Code): Code => ["(", parameters, ") =>", { hanging: body }];

export function field(name: string, value: Code): Code {
  if (name === "__proto__") return ['["__proto__"]: ', value];
  if (!IDENTIFIER.test(name)) return [`${utf16Literal(name)}: `, value];
  return value === name ? name : [`${name}: `, value];
}

export function literal(value: Json): Code {
  if (typeof value === "string") return utf16Literal(value);
  if (value instanceof ExactNumber) return /^-?\d+$/.test(value.digits) ? `${value.digits}n` : value.digits;
  if (Array.isArray(value)) return array(value.map(literal));
  if (typeof value !== "object" || value === null) return String(value);
  return object(Object.entries(value).map(([name, part]) => field(name, literal(part))));
}

/** Texts and expressions in turn. */
export function templateLiteral(parts: (string | { expression: string })[]): string {
  const escaped = (text: string): string =>
    utf16Literal(text)
      .slice(1, -1)
      .replace(/\\.|`|\$(?=\{|$)/g, (found) =>
        found === '\\"' ? '"' : found.length > 1 ? found : `\\${found}`,
      );
  const written = parts.map((part) => (typeof part === "string" ? escaped(part) : `\${${part.expression}}`));
  return `\`${written.join("")}\``;
}

export function access(location: readonly (string | number)[]): string {
  const step = (key: string | number): string =>
    typeof key === "string" && IDENTIFIER.test(key) ? `.${key}` : `[${oneLineOf(literal(key))}]`;
  return location.map(step).join("");
}

/** Gives each wanted name as an identifier, and none twice. */
export function identifiers(taken: string[]): (wanted: string) => string {
  const unique = uniqueNames([...KEYWORDS.split(" "), ...taken]);
  return (wanted) => {
    const words = pascalCase(/^[^a-z]*$/.test(wanted) ? wanted.toLowerCase() : wanted).replace(
      /^Spec(?![a-z])/,
      "Value",
    );
    return unique(words.charAt(0).toLowerCase() + words.slice(1));
  };
}

export function oneLineOf(code: Code): string {
  if (typeof code === "string") return code;
  if (Array.isArray(code)) return code.map(oneLineOf).join("");
  if ("hanging" in code) return ` ${oneLineOf(code.hanging)}`;
  const space = code.open === "{" && code.items.length > 0 ? " " : "";
  return code.open + space + code.items.map(oneLineOf).join(", ") + space + code.close;
}

/** `line` is what stands before it on its first line. */
export function print(code: Code, indent = "", line = indent): string {
  if (typeof code === "string") return code;
  if (Array.isArray(code))
    return code.reduce<string>(
      (text, part) => text + print(part, indent, (line + text).replace(/^.*\n/s, "")),
      "",
    );
  const [flat, inner] = [oneLineOf(code), `${indent}  `];
  const fits = line.length + flat.length + 2 <= LINE_WIDTH;
  if ("hanging" in code) return fits ? flat : `\n${inner}${print(code.hanging, inner)}`;
  if (code.items.length === 0 || (fits && !code.isAlwaysBroken)) return flat;
  const lines = code.items.map((item) => `${inner}${print(item, inner)},`);
  const areTexts = code.items.every((item) => typeof item === "string" && item.startsWith('"'));
  return `${code.open}\n${(areTexts ? filled(lines) : lines).join("\n")}\n${indent}${code.close}`;
}

/** As many on each line as fit. */
function filled(lines: string[]): string[] {
  const result: string[] = [];
  for (const line of lines) {
    const joined = `${result.at(-1)} ${line.trimStart()}`;
    if (result.length > 0 && joined.length <= LINE_WIDTH) result.splice(-1, 1, joined);
    else result.push(line);
  }
  return result;
}
