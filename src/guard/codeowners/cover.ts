// Finds few CODEOWNERS patterns that cover the whole protected set.

import type { ProtectedAs } from "../../core/guard/alarms.js";
import { groupBy, unique } from "../../support/lists.js";
import { folderOf, foldersAbove, nameOf } from "../../support/paths.js";
import type { Guard } from "../guard.js";
import { patternsOf } from "./globs.js";
import { BY_FOLDER_NAME, type PathToOwn } from "./paths.js";
import { escaped, matcherOf } from "./pattern.js";

/** CODEOWNERS has no braces, so each of these saves lines. */
const WIDER_NAMES = [
  ...["*.config.*", ".*rc", ".*rc.*", "*.lock", "*.gradle*", "*.??proj", "Directory.*.*s", "*floors.json"],
  ...["*rules.json", "?sconfig*.json", "deno.json*", "biome.json*", "phpunit.xml*", "*akefile", "?ustfile"],
  ...["*customize.py", "*pytest.ini", "*pytest.toml"],
];

export interface CoveringPattern {
  reason: ProtectedAs;
  pattern: string;
}

/** A wider pattern is taken only if it catches no file that is there and unprotected. */
export function coveringPatterns(guard: Guard, needs: PathToOwn[]): CoveringPattern[] {
  const needed = new Set(needs.map(({ path }) => path));
  const free = [...guard.base.tree.entries.keys()].filter((path) => !needed.has(path)).map(namesOf);
  const isHarmless = (pattern: string): boolean => !free.some(matcherOf(pattern));
  const covers = [...byRule(guard), ...byName(guard, isHarmless)];
  const matchers = covers.map(({ pattern }) => matcherOf(pattern));
  const rest = needs.filter(({ path }) => !matchers.some((matches) => matches(namesOf(path))));
  const all = [...covers, ...byPath(rest, isHarmless)];
  return [...groupBy(all, ({ pattern }) => pattern).values()].map(([first]) => first as CoveringPattern);
}

function byRule({ set }: Guard): CoveringPattern[] {
  const covers = set.rules.flatMap(({ reason, folder, glob }) =>
    (glob === "**" && folder !== ""
      ? [`/${escaped(folder)}`]
      : patternsOf(glob).map((pattern) => `${startOf(folder)}${pattern}`)
    ).map((pattern) => ({ reason, pattern })),
  );
  const recursive = new Set(covers.map(({ pattern }) => pattern).filter((each) => !each.endsWith("/*")));
  return covers.filter(({ pattern }) => !foldersAbove(pattern).some((folder) => recursive.has(folder)));
}

function byName(
  { set, base: { prefix } }: Guard,
  isHarmless: (pattern: string) => boolean,
): CoveringPattern[] {
  const namesAt = (start: string): CoveringPattern[] => {
    const wider = WIDER_NAMES.filter((name) => isHarmless(start + name));
    return set.names().flatMap(([reason, globs]) =>
      globs.flatMap(patternsOf).map((name) => ({
        reason,
        pattern: start + (wider.find((each) => matcherOf(each)([name])) ?? name),
      })),
    );
  };
  const anywhere = prefix === "" ? "" : `${startOf(prefix)}**/`;
  return [
    ...namesAt(anywhere),
    ...BY_FOLDER_NAME.map(([reason, name]) => ({ reason, pattern: anywhere + name })),
    ...foldersAbove(prefix)
      .map(startOf)
      .flatMap((start): CoveringPattern[] =>
        isHarmless(`${start}*`) ? [{ reason: "tool config", pattern: `${start}*` }] : namesAt(start),
      ),
  ];
}

/** An import protects its path with every ending that a loader tries, and counterexamples come in numbers. */
function byPath(needs: PathToOwn[], isHarmless: (pattern: string) => boolean): CoveringPattern[] {
  const widerOf = ({ path, reason }: PathToOwn): string =>
    startOf(folderOf(path)) +
    (reason === "counterexample" ? "*" : `${escaped(nameOf(path).replace(/(?<=.)\.[^.]*$/, ""))}.*`);
  return [...groupBy(needs, widerOf)].flatMap(([wider, group]) => {
    const matches = matcherOf(wider);
    const isWorthIt = group.length > 1 && isHarmless(wider);
    const patterns = group.map(({ path }) =>
      isWorthIt && matches(namesOf(path)) ? wider : `/${escaped(path)}`,
    );
    return unique(patterns).map((pattern) => ({ reason: (group[0] as PathToOwn).reason, pattern }));
  });
}

function startOf(folder: string): string {
  return folder === "" ? "/" : `/${escaped(folder)}/`;
}

function namesOf(path: string): string[] {
  return path.split("/");
}
