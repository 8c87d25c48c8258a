// Finds the folder that a new lackmus.json belongs in, from anywhere inside the project.

import { homedir, tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { PROJECT_FILE } from "../../checks/components/dotnet/projects.js";
import { MANIFEST, PNPM_FILE } from "../../checks/components/npm/workspaces.js";
import { findRoot } from "../../config/project.js";
import { exists, foldersUpFrom, realPathOf } from "../../support/files.js";
import { folderOf, isWithin, under } from "../../support/paths.js";
import { filesIn, textOf } from "../nearby.js";
import { projectsListedIn, SOLUTION_FILE } from "./dotnet-suites.js";
import { JAVA_BUILD, PYTHON_PROJECT } from "./other-suites.js";
import { surveyOf } from "./survey.js";

const PROJECT_SIGNS = [
  /^(package\.json|pnpm-workspace\.yaml|go\.(mod|work))$/,
  PYTHON_PROJECT,
  JAVA_BUILD,
  PROJECT_FILE,
  SOLUTION_FILE,
];
/** These tools keep their specs at the top of all that the specs are about. */
const SPEC_HOMES = [".kiro/specs", ".specify", "openspec"];

/** A project that is set up already; else the nearest one, or whatever that is a part of; else the repository. */
export async function findTop(cwd: string): Promise<string> {
  const existing = findRoot(cwd);
  if (existing !== undefined) return existing;
  const folders = foldersInReach(cwd);
  let top: string | undefined;
  for (const folder of folders) {
    const isTop = top === undefined ? isProject(folder) : await includes(folder, top);
    if (isTop || SPEC_HOMES.some((home) => exists(join(folder, home)))) top = folder;
  }
  return top ?? folders.find(isRepository) ?? cwd;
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

/** Requirements alone are also kept beside docs and tests. */
function isProject(folder: string): boolean {
  return PROJECT_SIGNS.flatMap((sign) => filesIn(folder, sign)).some((file) => !file.endsWith(".txt"));
}

async function includes(outer: string, inner: string): Promise<boolean> {
  const holds = (folder: string, name: RegExp): boolean => filesIn(folder, name).length > 0;
  const path = relative(outer, inner);
  const lists = (solution: string): boolean =>
    projectsListedIn(textOf(solution)).some((file) =>
      isWithin(inner.toLowerCase(), resolve(outer, folderOf(under(file))).toLowerCase()),
    );
  if (filesIn(outer, SOLUTION_FILE).some(lists)) return true;
  if (holds(outer, JAVA_BUILD) && holds(inner, JAVA_BUILD) && !holds(inner, /^settings\.gradle/)) return true;
  if (exists(join(outer, "go.work")) && exists(join(inner, "go.mod"))) return true;
  if (/^\[tool\.uv\.workspace\]/m.test(textOf(join(outer, "pyproject.toml"))))
    return exists(join(inner, "pyproject.toml"));
  const hasWorkspace =
    exists(join(outer, PNPM_FILE)) || textOf(join(outer, MANIFEST)).includes('"workspaces"');
  return hasWorkspace && (await surveyOf(outer)).members.some((member) => isWithin(member, path));
}
