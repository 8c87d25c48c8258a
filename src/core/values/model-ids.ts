// How a model writes an id that the system will choose: `<order#1>`, alone or inside a longer string.

import { type KeepKeys, mapLeaves } from "./copy.js";

const MODEL_ID = /(<[^<>#]+#\d+>)/;

export type RealId = string | number | bigint;

/** The brackets let an id be found inside a longer string, and keep `#1` apart from `#10`. */
export function modelId(kind: string, number: number): string {
  return `<${kind}#${number}>`;
}

export function kindOfId(value: unknown): string | undefined {
  return typeof value === "string" && value.startsWith("<")
    ? /^<([^<>#]+)#\d+>$/.exec(value)?.[1]
    : undefined;
}

export function canBeId(value: unknown): value is RealId {
  return (typeof value === "string" && value !== "") || Number.isFinite(value) || typeof value === "bigint";
}

/** Text cut at each id: even indexes hold the text between them, odd ones the ids. */
export function splitAtIds(text: string): string[] {
  return text.includes("<") ? text.split(MODEL_ID) : [text];
}

export function idsIn(value: unknown): string[] {
  const found: string[] = [];
  replaceIds(value, (id) => {
    found.push(id);
    return id;
  });
  return found;
}

/** A copy with each id replaced: by the value itself where it stands alone, by its text inside a string. */
export function replaceIds<T>(value: T, replace: (id: string) => RealId, keep?: KeepKeys): T {
  return mapLeaves(
    value,
    (leaf) => {
      if (typeof leaf !== "string" || !leaf.includes("<")) return leaf;
      if (kindOfId(leaf) !== undefined) return replace(leaf);
      return splitAtIds(leaf)
        .map((part, index) => (index % 2 === 1 ? replace(part) : part))
        .join("");
    },
    keep,
  );
}
