// Reads the settings of a JavaScript tool, from a config in JavaScript, JSON or YAML.

import { parse as parseJson } from "jsonc-parser";
import { parseDocument } from "yaml";
import { settingsIn } from "../../source/literals.js";
import { SOURCE_FILE } from "../../support/imports.js";

const YAML_FILE = /rc(\.ya?ml)?$/;
/** In these parts of package.json, `require` leads to the judged code. */
const ENTRY_POINTS = ["exports", "imports"];
const MAX_DEPTH = 32;

/** For each setting at any depth whose key fits, all the strings in its value. */
export function toolSettingsIn(file: string, text: string, keys: RegExp): string[][] {
  if (SOURCE_FILE.test(file)) return settingsIn(file, text, keys);
  const isJson = /\.json[c5]?$/.test(file) || (YAML_FILE.test(file) && /^\s*[{/]/.test(text));
  return settingsAmong(isJson ? parseJson(text.trim()) : YAML_FILE.test(file) && yamlIn(text), keys);
}

export function stringsAmong(value: unknown, depth = 0): string[] {
  if (typeof value === "string") return [value];
  return entriesOf(value, depth).flatMap(([, inner]) => stringsAmong(inner, depth + 1));
}

function settingsAmong(value: unknown, keys: RegExp, depth = 0): string[][] {
  return entriesOf(value, depth)
    .filter(([key]) => !ENTRY_POINTS.includes(key))
    .flatMap(([key, inner]) =>
      keys.test(key) ? [stringsAmong(inner)] : settingsAmong(inner, keys, depth + 1),
    );
}

function entriesOf(value: unknown, depth: number): [string, unknown][] {
  return typeof value === "object" && value !== null && depth < MAX_DEPTH ? Object.entries(value) : [];
}

function yamlIn(text: string): unknown {
  try {
    return parseDocument(text).toJS();
  } catch {
    return undefined;
  }
}
