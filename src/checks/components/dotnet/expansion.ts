// Replaces `$(…)` in MSBuild's text, as far as the files alone decide it.

import { dirname, join, resolve } from "node:path";
import { foldersUpFrom } from "../../../support/files.js";

const MAX_LENGTH = 10_000;
const MAX_DEPTH = 20;

/** Throughout, `undefined` is a value that only a build would know. */
export interface Scope {
  property(name: string): string | undefined;
  /** Absolute: the folder of the file that is being read. */
  folder: string;
  /** Takes a path that is absolute, or relative to the project file. */
  exists(path: string): boolean;
}

type Call = (args: string[], scope: Scope) => string | undefined;

const fullPath: Call = (parts, { property }) =>
  resolve(property("MSBuildProjectDirectory") ?? "", ...parts.map(withSlashes));

const FUNCTIONS: Record<string, Call> = {
  getpathoffileabove: ([file = "", start], scope) => fileAbove(start ?? scope.folder, file, scope) ?? "",
  getdirectorynameoffileabove([start = "", file = ""], scope) {
    const found = fileAbove(start, file, scope);
    return found === undefined ? "" : dirname(found);
  },
  normalizepath: fullPath,
  getfullpath: fullPath,
  normalizedirectory: (parts, scope) => `${fullPath(parts, scope)}/`,
  combine: (parts) => join(...parts.map(withSlashes)),
};

const METHODS: Record<string, (text: string, part: string) => boolean> = {
  startswith: (text, part) => text.startsWith(part),
  endswith: (text, part) => text.endsWith(part),
  contains: (text, part) => text.includes(part),
};

export function withSlashes(path: string): string {
  return path.replaceAll("\\", "/");
}

export function expandProperties(text: string, scope: Scope, depth = 0): string | undefined {
  if (depth > MAX_DEPTH || /[@%]\(/.test(text)) return undefined;
  let [expanded, from] = ["", 0];
  for (let start = text.indexOf("$("); start >= 0; start = text.indexOf("$(", from)) {
    const end = endOfGroup(text, start + 1);
    const value = end === undefined ? end : valueOfGroup(text.slice(start + 2, end - 1).trim(), scope, depth);
    if (end === undefined || value === undefined) return undefined;
    expanded += text.slice(from, start) + value;
    if (expanded.length > MAX_LENGTH) return undefined;
    from = end;
  }
  return expanded + text.slice(from);
}

/** The index past the bracket that closes the one at `open`. */
export function endOfGroup(text: string, open: number): number | undefined {
  for (let [index, depth] = [open, 0]; index < text.length; index++) {
    if (text[index] === "(") depth++;
    else if (text[index] === ")" && --depth === 0) return index + 1;
  }
  return undefined;
}

function valueOfGroup(inner: string, scope: Scope, depth: number): string | undefined {
  if (/^[\w-]+$/.test(inner)) return scope.property(inner);
  const call = /^(?:\[(?:MSBuild|System\.IO\.Path)\]::|([\w-]+)\.)(\w+)(\(.*)$/is.exec(inner);
  const [, property, name = "", list = ""] = call ?? [];
  if (endOfGroup(list, 0) !== list.length) return undefined;
  const args = argumentsIn(list.slice(1, -1)).map((arg) => expandProperties(arg, scope, depth + 1));
  if (!args.every((arg) => arg !== undefined)) return undefined;
  const known = property === undefined ? FUNCTIONS : METHODS;
  if (!Object.hasOwn(known, name.toLowerCase())) return undefined;
  if (property === undefined) return FUNCTIONS[name.toLowerCase()]?.(args, scope);
  const subject = scope.property(property);
  if (subject === undefined || args.length !== 1) return undefined;
  return String(METHODS[name.toLowerCase()]?.(subject, args[0] as string));
}

function argumentsIn(list: string): string[] {
  const args: string[] = [];
  let [from, quote] = [0, ""];
  for (let index = 0; index < list.length; index++) {
    const character = list.charAt(index);
    if (character === "(") index = (endOfGroup(list, index) ?? list.length) - 1;
    else if (character === quote) quote = "";
    else if (quote === "" && "'\"`".includes(character)) quote = character;
    else if (quote === "" && character === ",") {
      args.push(list.slice(from, index));
      from = index + 1;
    }
  }
  return [...args, list.slice(from)].map((arg) => arg.trim().replace(/^(['"`])(.*)\1$/s, "$2"));
}

function fileAbove(start: string, name: string, scope: Scope): string | undefined {
  const folders = [...foldersUpFrom(fullPath([start], scope) as string)];
  return folders.map((folder) => join(folder, name)).find(scope.exists);
}
