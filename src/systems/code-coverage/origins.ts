// Finds the place in the original file for a place in a compiled script.

import { SourceMap } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { textIfFile } from "../../support/files.js";
import { firstIndex } from "../../support/lists.js";
import { pathOf } from "./paths.js";
import type { Script } from "./script.js";

const MAP_COMMENT = /\/\/[#@] sourceMappingURL=([^\s'"`]+)\s*$/gm;
const INLINE_MAP = /^data:[^,]*base64,/;

export interface Origin {
  path: string;
  /** Counted from 1. */
  line: number;
  column: number;
}

/** The result gives nothing for code that a compiler added. Without a map, the script is the original. */
export function originsOf({ path, source }: Script): (offset: number) => Origin | undefined {
  const starts = [
    0,
    ...Array.from(source.matchAll(/\r\n?|[\n\u2028\u2029]/g), (end) => end.index + end[0].length),
  ];
  const found = mapOf(source, pathToFileURL(path));
  return (offset) => {
    const line = firstIndex(starts, (start) => start > offset) - 1;
    const column = offset - (starts[line] as number);
    if (!found) return { path, line: line + 1, column };
    const entry = found.map.findEntry(line, column);
    if (!("originalSource" in entry) || entry.generatedLine !== line) return undefined;
    const original = found.pathOfSource(entry.originalSource);
    const isPlace = entry.originalLine >= 0 && entry.originalColumn >= 0;
    return original && isPlace
      ? { path: original, line: entry.originalLine + 1, column: entry.originalColumn }
      : undefined;
  };
}

function mapOf(
  source: string,
  script: URL,
): { map: SourceMap; pathOfSource(name: string): string | undefined } | undefined {
  const [, address] = [...source.matchAll(MAP_COMMENT)].at(-1) ?? [];
  if (address === undefined) return undefined;
  try {
    const isInline = INLINE_MAP.test(address);
    const url = isInline ? script : new URL(address, script);
    const payload = JSON.parse(
      isInline
        ? Buffer.from(address.replace(INLINE_MAP, ""), "base64").toString()
        : (textIfFile(fileURLToPath(url)) ?? ""),
    );
    const prefix = payload.sourceRoot ? String(payload.sourceRoot).replace(/\/?$/, "/") : "";
    const pathOfSource = (name: string): string | undefined => {
      const whole = prefix + name;
      if (whole.startsWith("/")) return whole;
      return URL.canParse(whole, url.href) ? pathOf(new URL(whole, url).href) : undefined;
    };
    return { map: new SourceMap(payload), pathOfSource };
  } catch {
    // The script's own lines are still true of it.
    return undefined;
  }
}
