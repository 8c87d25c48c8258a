// Finds the folder that a new lackmus.json belongs in, and tells of a larger project around it.

import { homedir, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { PROJECT_FILE } from "../../checks/components/dotnet/projects.js";
import { CONFIG_FILE } from "../../config/schema.js";
import { DEFAULT_SPEC_FOLDER } from "../../spec/nodes.js";
import { exists, foldersUpFrom, realPathOf } from "../../support/files.js";
import { filesNamed } from "../nearby.js";
import { SOLUTION_FILE } from "./dotnet-suites.js";
import { JAVA_BUILD, PYTHON_PROJECT } from "./other-suites.js";
import { scanProject } from "./project-scan.js";
import { detectSpecs } from "./specs.js";

const MANIFESTS = [
  /^(package\.json|pnpm-workspace\.yaml|go\.(mod|work)|Cargo\.toml|Gemfile|composer\.json|deno\.jsonc?)$/,
  PYTHON_PROJECT,
  JAVA_BUILD,
  PROJECT_FILE,
  SOLUTION_FILE,
];
/** These tools keep their specs at the top of all that the specs are about. */
const SPEC_HOMES = [".kiro/specs", ".specify", "openspec"];

/** The nearest folder that is set up or has a manifest; else the repository, if it holds specs; else `cwd`. */
export async function findProjectRoot(cwd: string): Promise<string> {
  const folders = foldersInReach(cwd);
  const nearest = folders.find((folder) => isSetUp(folder) || hasManifest(folder));
  if (nearest !== undefined) return nearest;
  const repository = folders.slice(1).find(isRepository);
  if (repository === undefined || isSpecHome(cwd)) return cwd;
  return detectSpecs(await scanProject(repository)).found.length > 0 ? repository : cwd;
}

/** For a new project in `root`, whose gate sees neither the tests nor the specs around it. */
export function notesOnProjectAbove(root: string): string[] {
  const above = foldersInReach(root).slice(1);
  const setUp = above.find(isSetUp);
  if (setUp !== undefined)
    return [`The project in ${setUp} is set up already. Run Lackmus there for its specs and checks.`];
  const outer = above.findLast((folder) => hasManifest(folder) || isSpecHome(folder));
  if (outer === undefined) return [];
  return [
    `This folder lies in the workspace or project ${outer}. To cover all of it, run \`npx lackmus init\` there.`,
  ];
}

/** A stray manifest, or a repository of dotfiles, does not make the home folder a project. */
function foldersInReach(cwd: string): string[] {
  const shared = [homedir(), tmpdir(), "/"].map(realPathOf);
  const folders: string[] = [];
  for (const folder of foldersUpFrom(cwd)) {
    if (folder !== cwd && shared.includes(folder)) break;
    folders.push(folder);
    if (isRepository(folder)) break;
  }
  return folders;
}

function isRepository(folder: string): boolean {
  return exists(join(folder, ".git"));
}

function isSetUp(folder: string): boolean {
  return [CONFIG_FILE, DEFAULT_SPEC_FOLDER].some((name) => exists(join(folder, name)));
}

function isSpecHome(folder: string): boolean {
  return SPEC_HOMES.some((home) => exists(join(folder, home)));
}

/** Python's requirements are also kept beside docs and tests. */
function hasManifest(folder: string): boolean {
  const isPart = /^(docs?|tests?)$/i.test(basename(folder));
  return MANIFESTS.flatMap((name) => filesNamed(folder, name)).some(
    (file) => !(isPart && file.endsWith(".txt")),
  );
}
