// Matches a path as GitHub matches a CODEOWNERS pattern: much as .gitignore does, but `docs/*` is not recursive.

const ANY = Symbol("any number of items");

type PatternSteps<Item> = (typeof ANY | ((item: Item) => boolean))[];

/** Why GitHub skips a line with this pattern, if it does. */
export function faultOf(pattern: string): string | undefined {
  const unescaped = pattern.replace(/\\./gs, "x");
  if (pattern.startsWith("!")) return '"!" does not negate';
  if (pattern.startsWith("\\#")) return '"\\#" does not escape';
  if (/[[\]]/.test(unescaped)) return '"[ ]" is no range';
  if (unescaped.includes("***")) return '"***" is no wildcard';
  return unescaped.endsWith("\\") ? "a backslash escapes nothing" : undefined;
}

/** The matcher takes the names of a path. It never backtracks far, whatever the pattern. */
export function matcherOf(pattern: string): (names: string[]) => boolean {
  const parts = pattern.split("/").filter(Boolean);
  if (parts.length === 0) return () => false;
  const steps: PatternSteps<string> = parts.map((part) => (part === "**" ? ANY : nameMatcherOf(part)));
  if (!isAnchored(pattern)) steps.unshift(ANY);
  if (pattern.endsWith("/") || parts.at(-1) === "**") steps.push(() => true);
  if (!pattern.endsWith("/*")) steps.push(ANY);
  return (names) => fits(steps, names);
}

export function isAnchored(pattern: string): boolean {
  return pattern.slice(0, -1).includes("/");
}

/** A "#" may start a comment and a line break ends the line, so `?` stands in for them. */
export function escaped(path: string): string {
  return path.replace(/[\\*?[\] ]/g, "\\$&").replace(/[#\p{Cc}]/gu, "?");
}

function nameMatcherOf(part: string): (name: string) => boolean {
  if (!/[\\*?]/.test(part)) return (name) => name === part;
  const steps: PatternSteps<string> = (part.match(/\\?./gs) ?? []).map((token) =>
    token === "*" ? ANY : (character) => token === "?" || character === token.at(-1),
  );
  return (name) => fits(steps, name);
}

function fits<Item>(steps: PatternSteps<Item>, items: ArrayLike<Item>): boolean {
  let [next, lastAny, resumeAt] = [0, -1, 0];
  for (let index = 0; index < items.length; ) {
    const step = steps[next];
    if (step === ANY) [lastAny, resumeAt] = [next++, index];
    else if (step?.(items[index] as Item)) [next, index] = [next + 1, index + 1];
    else if (lastAny >= 0) [next, index] = [lastAny + 1, ++resumeAt];
    else return false;
  }
  while (steps[next] === ANY) next++;
  return next === steps.length;
}
