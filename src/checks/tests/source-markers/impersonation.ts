// Under guard, a file that the runner never loads could declare a protected test's name, with a marker above it.

import { join, relative } from "node:path";
import { belongsToTests } from "../../../guard/protected/naming.js";
import type { Declaration } from "../../../source/tests.js";
import { addTo } from "../../../support/lists.js";
import type { Declared } from "./declaration-index.js";
import type { ProjectContext } from "./files.js";
import type { MarkedSource } from "./source.js";

/** Says why a declaration may not be the one that ran, where the report names no file. */
export type ImpersonationCheck = (declared: Declared) => string | undefined;

export function impersonationCheck(
  { root, isolation }: ProjectContext,
  sources: MarkedSource[],
): ImpersonationCheck {
  const protectedFiles = isolation?.fileTrust?.protectedFiles ?? [];
  // Where no test is protected, the author could as well add a marked test.
  if (!protectedFiles.some((path) => belongsToTests(relative(root, path)))) return () => undefined;
  const trusted = new Set([...protectedFiles, ...(isolation?.oldTestCode ?? [])]);
  const filesByOwner = new Map<string, string[]>();
  for (const source of sources) {
    const owners = [...source.keys.keys()].flatMap((each) => [each.path, ownerOf(each)]);
    if (source.scheme.hasImportedTests) owners.push([]);
    for (const key of new Set(owners.flatMap(source.keysOf))) addTo(filesByOwner, key, source.file);
  }
  return ({ source, declaration }) => {
    if (trusted.has(join(root, source.file))) return undefined;
    const subject = "Its file is new or changed, the report names no file";
    if (source.scheme.isByTitle) return `${subject}, and a protected test may have the same name.`;
    if (source.scheme.hasNoInheritance && !declaration.parent) return undefined;
    const rival = source
      .keysOf(ownerOf(declaration))
      .flatMap((key) => filesByOwner.get(key) ?? [])
      .find((file) => file !== source.file);
    return rival && `${subject}, and ${rival} declares the same class, module or parent test.`;
  };
}

function ownerOf({ path }: Declaration): string[] {
  return path.slice(0, -1);
}
