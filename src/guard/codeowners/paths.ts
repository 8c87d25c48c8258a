// The paths that need an owner: the protected files, and examples of those that a change could add.

import type { ProtectedAs } from "../../core/guard/alarms.js";
import { unique } from "../../support/lists.js";
import { foldersAbove, nameOf, under } from "../../support/paths.js";
import type { Guard } from "../guard.js";
import { AT_THE_TOP, IN_THE_PROJECT, MOCKS } from "../protected/defaults.js";
import type { ProtectionRule } from "../protected/protected-set.js";
import { exampleOf, examplesOf } from "./globs.js";
import { isAnchored } from "./pattern.js";
import type { Codeowners } from "./rules.js";

/** GitHub reads the first of these that exists. */
export const PLACES = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"] as const;

/** Protected with all that they hold, anywhere in the project. */
export const BY_FOLDER_NAME: [ProtectedAs, string][] = [
  ["tool config", MOCKS],
  ["installed", "node_modules"],
];

const NEW_FILE: Partial<Record<ProtectedAs, string>> = { spec: "new.json", CI: "new.yml" };

export interface PathToOwn {
  path: string;
  reason: ProtectedAs;
  exists: boolean;
}

/** Those that exist come first. */
export function pathsToOwn(guard: Guard): PathToOwn[] {
  const { set, base } = guard;
  const reasons = new Map([...guard.scan().protectedFiles].sort(([a], [b]) => (a < b ? -1 : 1)));
  // Even if "protected" frees them: whoever can change one of these can drop every owner.
  for (const place of PLACES) reasons.set(place, "code owners");
  // --approved would let a changed statement through.
  for (const path of base.tree.entries.keys()) if (set.holdsProofs(path)) reasons.set(path, "theorem");
  const names = set.names().flatMap(([, globs]) => globs.flatMap(examplesOf));
  const folders = [base.prefix, under(base.prefix, "new"), ...foldersAbove(base.prefix)];
  const holders = new Set([...base.tree.entries.keys()].flatMap(foldersAbove));
  const examples = [
    ...set.rules.flatMap((rule) => examplesFor(rule, guard, holders)),
    ...set.files.keys(),
    ...folders.flatMap((folder) => names.map((name) => under(folder, name))),
    ...BY_FOLDER_NAME.map(([, name]) => under(base.prefix, name, "new.js")),
  ];
  for (const path of examples) {
    const reason = reasons.get(path) ?? set.reasonFor(path);
    if (reason && !holders.has(path)) reasons.set(path, reason);
  }
  return [...reasons]
    .map(([path, reason]) => ({ path, reason, exists: base.tree.entries.has(path) }))
    .sort((a, b) => Number(b.exists) - Number(a.exists));
}

/** A line with no owner may open a gap that no other example falls into, so each gets examples of its own. */
export function pathsInGaps({ set, base }: Guard, needs: PathToOwn[], codeowners: Codeowners): PathToOwn[] {
  const known = new Set(needs.map(({ path }) => path));
  const names = unique(needs.filter(({ exists }) => !exists).map(({ path }) => nameOf(path)));
  const folders = unique([base.prefix, ...set.rules.map(({ folder }) => folder)]).filter(
    (folder) => !known.has(folder),
  );
  return codeowners.rules.flatMap(({ pattern, owners }) => {
    if (owners.length > 0) return [];
    const example = exampleOf(pattern).replace(/^\/+/, "");
    const isRooted = isAnchored(pattern) && !pattern.startsWith("**/");
    const places = (isRooted ? [""] : ["", ...folders]).map((folder) => under(folder, example));
    const inside = places.filter((place) => !base.tree.entries.has(place) && !known.has(place));
    const namesFiles = /[^/]\.\w+$/.test(pattern);
    const path = [
      ...(pattern.endsWith("/") ? [] : inside),
      ...(namesFiles ? [] : inside).flatMap((place) => names.map((name) => `${place}/${name}`)),
    ].find((each) => set.reasonFor(each) && codeowners.ruleFor(each)?.owners.length === 0);
    if (path === undefined || known.size === known.add(path).size) return [];
    return { path, reason: set.reasonFor(path) as ProtectedAs, exists: false };
  });
}

function examplesFor(
  { reason, folder, glob }: ProtectionRule,
  { base, project }: Guard,
  holders: Set<string>,
): string[] {
  // Every glob has a second rule for a folder that matches it; "*.twin.ts" is hardly a folder's name.
  if (/\.\S*\/\*\*(\/\*\.[^/]+)?$/.test(glob) && !glob.startsWith(".")) return [];
  if (glob !== "**") return examplesOf(glob).map((example) => under(folder, example));
  if (base.tree.entries.has(folder)) return [];
  const inProject = [...IN_THE_PROJECT.flatMap(([, globs]) => globs), ...project.config.protected];
  const isFolder =
    reason === "spec" ||
    holders.has(folder) ||
    AT_THE_TOP.some(([, globs]) => globs.includes(`${folder}/**`)) ||
    inProject.some(
      (entry) => /\/(\*\*)?$/.test(entry) && under(base.prefix, entry.replace(/\*+$/, "")) === folder,
    );
  const name = NEW_FILE[reason] ?? "new.txt";
  return isFolder ? [under(folder, name), under(folder, "new", name)] : [folder];
}
