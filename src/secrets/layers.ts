// Writes a value under layers of escapes, and reads it back. The innermost layer comes first.

import { jsonEscaped, urlEncoded } from "../support/text.js";
import { tryJson } from "../support/try-json.js";
import { type EscapeLayer, withoutEntities } from "./escapes.js";

const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "#39" };

/** In UTF-16, a character of the result stands for one byte. */
export function underLayers(value: string, layers: readonly EscapeLayer[]): string {
  return layers.reduce(escaped, value);
}

/** Nothing if `text` is not written in that way. */
export function outOfLayer(text: string, layer: EscapeLayer): string | undefined {
  if (layer === "json") return tryJson(`"${text}"`) as string | undefined;
  if (layer === "url") return percentDecoded(text);
  if (layer === "xml")
    return /&(?!(?:amp|lt|gt|quot|apos);)[a-z]\w*;/i.test(text) ? undefined : withoutEntities(text).text;
  if (layer === "quote") return text.replaceAll("''", "'");
  if (layer === "csv") return text.replaceAll('""', '"');
  if (layer.startsWith("indent")) {
    const value = text.replaceAll(`\n${indentOf(layer)}`, "\n");
    return escaped(value, layer) === text ? value : undefined;
  }
  const bytes = Buffer.from(text, "latin1");
  if (bytes.length % 2 === 1) return undefined;
  return (layer === "utf16be" ? bytes.swap16() : bytes).toString("utf16le");
}

function escaped(value: string, layer: EscapeLayer): string {
  if (layer === "json") return jsonEscaped(value);
  if (layer === "url") return urlEncoded(value);
  if (layer === "xml") return value.replace(/[&<>"']/g, (character) => `&${ENTITIES[character]};`);
  if (layer === "quote") return value.replaceAll("'", "''");
  if (layer === "csv") return value.replaceAll('"', '""');
  if (layer.startsWith("indent")) return value.replace(/\n(?![\r\n])/g, `\n${indentOf(layer)}`);
  const bytes = Buffer.from(value, "utf16le");
  return (layer === "utf16be" ? bytes.swap16() : bytes).toString("latin1");
}

function indentOf(layer: EscapeLayer): string {
  return " ".repeat(Number(layer.slice("indent".length)));
}

function percentDecoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}
