// A package, whichever tool builds it: an npm package or a .NET project.

import type { Problem } from "../../support/errors.js";

export interface Package {
  /** Its manifest, which also tells it from every other. */
  file: string;
  /** Nothing for a package.json at the project's top that gives none. */
  name: string | undefined;
  /** The name that its package.json gives, without which no dependency by name can mean it. */
  givenName?: string;
  /** Why it needs no node, if it needs none. */
  exemption?: "tests" | "top" | "outside the workspaces";
  /** The manifests of all packages in the workspace that it heads. */
  members?: string[];
  dependencies: PackageDependency[];
  /** References that could not be followed. */
  unresolved: Problem[];
  /** Why its manifest cannot be read at all. */
  unreadable?: Problem[];
}

export interface PackageDependency {
  /** A manifest; or an npm name, which counts only if a package of the project has it. */
  on: { file: string } | { name: string };
  /** The file that declares it. */
  declaredIn: string;
  isForDevelopment?: boolean;
}

const TEST_FOLDER = /(^|\/)(tests?|__tests__|fixtures|__fixtures__|testdata)\//i;

export function isAmongTests(file: string): boolean {
  return TEST_FOLDER.test(file);
}

export function isBuildOutput(file: string): boolean {
  return /(^|\/)(bin|obj)\//i.test(file);
}
