// The path for a mask. Like elements of a page, or the lines of a text, are no list of like things, as an array's are.

import type { Json } from "../../support/exact-json.js";
import { isDocumentKey } from "./document-keys.js";
import { compilePath, type Location, pathText } from "./paths.js";

/** Gives the function that finds a location's widest path which selects nothing but what `mayCover` allows. */
export function narrowPaths(
  root: Json,
  mayCover: (location: Location, value: Json) => boolean,
): (location: Location) => string {
  const verdicts = new Map<string, boolean>();
  const isSafe = (path: string): boolean => {
    let verdict = verdicts.get(path);
    if (verdict !== undefined) return verdict;
    verdict = true;
    compilePath(path).select(root, (location, value) => {
      verdict &&= mayCover(location, value);
    });
    verdicts.set(path, verdict);
    return verdict;
  };
  return (location) => {
    const isPart = location.at(-1) === "body" && isDocumentKey(location.at(-2));
    if (!(isPart || isDocumentKey(location.at(-1))) || isSafe(pathText(location))) return pathText(location);
    const numbered = new Set(location.keys());
    const path = (): string => pathText(location, (depth) => numbered.has(depth));
    for (const depth of location.keys()) {
      const before = path();
      numbered.delete(depth);
      if (path() !== before && !isSafe(path())) numbered.add(depth);
    }
    return path();
  };
}
