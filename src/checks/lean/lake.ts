// Builds the listed files of a Lake project.

import * as fs from "node:fs";
import { basename, delimiter, dirname, join, relative, resolve } from "node:path";
import { LAKE_FILES, LAKE_MANIFEST, LAKE_PACKAGES } from "../../config/lean.js";
import { type LackmusError, mistake } from "../../support/errors.js";
import { exists, isFolder, realPathOf } from "../../support/files.js";
import { readJsonFile } from "../../support/json.js";
import { isWithin } from "../../support/paths.js";
import { oneLine, shorten } from "../../support/text.js";
import { type Build, type BuildContext, foldersUpToProject } from "./build.js";

const NOT_MIRRORED = new Set([".lake", ".git", "node_modules"]);
/** No cache may stand in for a build, and no other Lean for the one that audits it. */
const FLAGS = ["--no-ansi", "--no-cache", "--keep-toolchain"];
const ENV = { LAKE_ARTIFACT_CACHE: "false" };

/** The folder of the nearest lakefile. */
export function lakeProjectOf(file: string, root: string): string | undefined {
  return foldersUpToProject(file, root).find((folder) =>
    LAKE_FILES.some((name) => exists(join(folder, name))),
  );
}

/** `isFresh` builds in a folder of its own, so that nothing in `.lake/build` counts, and nothing is written there. */
export async function buildWithLake(
  project: string,
  files: string[],
  context: BuildContext,
  isFresh: boolean,
): Promise<Build> {
  const { lean } = context;
  const hasManifest = exists(join(project, LAKE_MANIFEST));
  // Lake would write a manifest, and finds no module for a link.
  const isMirrored = isFresh || !hasManifest || files.some((file) => fs.lstatSync(file).isSymbolicLink());
  const mirror = isMirrored ? mirrorOf(project, context) : undefined;
  const cwd = realPathOf(join(mirror ?? "/", project)) ?? project;
  const atHome = (log: string): string => (mirror ? log.replaceAll(mirror, "") : log);
  const failure = (stderr: string, fix: string): LackmusError =>
    mistake(`Lake says: ${shorten(oneLine(atHome(stderr)), 600)}`, fix, {
      file: relative(context.root, LAKE_FILES.map((name) => join(project, name)).find(exists) ?? project),
    });

  // Asked before any of the project's code has run.
  const loaded = await lean.run("lake", [...FLAGS, "env"], cwd, ENV);
  if (!loaded.isOk)
    throw failure(
      loaded.stderr,
      hasManifest
        ? "Make `lake build` work there."
        : `Run \`lake build\` there, and commit ${LAKE_MANIFEST}: without it no dependency is found.`,
    );
  const foldersIn = (variable: string): string[] =>
    (new RegExp(`^${variable}=(.*)$`, "m").exec(loaded.stdout)?.[1] ?? "")
      .split(delimiter)
      .filter(Boolean)
      .map((folder) => resolve(cwd, folder));
  const packages = join(cwd, LAKE_PACKAGES);
  const isTrusted = (folder: string): boolean =>
    [packages, realPathOf(packages) ?? packages, resolve(lean.library, "../../src/lean"), lean.library].some(
      (place) => isWithin(place, folder),
    );
  const build: Build = {
    files: [],
    own: foldersIn("LEAN_PATH").filter((folder) => !isTrusted(folder)),
    trusted: [lean.library, ...foldersIn("LEAN_PATH").filter(isTrusted)],
    roots: foldersIn("LEAN_SRC_PATH")
      .filter((folder) => !isTrusted(folder))
      .map((folder) => resolve(project, relative(cwd, folder))),
    errors: [],
  };

  const targets = files.map((file) => `./${relative(project, file)}:olean`);
  const built = await lean.run("lake", [...FLAGS, "query", "--text", ...targets], cwd, ENV);
  if (built.isOk)
    return {
      ...build,
      files: built.stdout
        .trim()
        .split("\n")
        .map((file) => resolve(cwd, file)),
    };
  if (!/^error: build failed$/m.test(built.stderr))
    throw failure(
      built.stderr,
      'List in "files" only what a library or an executable of this lakefile holds.',
    );
  return { ...build, errors: errorsIn(atHome(built.stderr), relative(context.root, project)) };
}

function errorsIn(log: string, folder: string): string[] {
  const entries = log.split(/^(?=(?:error|warning|info|trace): |[✔✖⚠ℹ] \[|Some required targets)/m);
  const errors = entries.filter((entry) => entry.startsWith("error: ")).map((entry) => entry.slice(7).trim());
  const placed = errors.filter((error) => /^.+?\.lean:\d+:\d+: /.test(error));
  return placed.length > 0 ? placed.map((error) => (folder === "" ? error : `${folder}/${error}`)) : errors;
}

/** Returns a folder that, put before a path of the project, gives the same place without what was built. */
function mirrorOf(project: string, context: BuildContext): string {
  const mirror = fs.mkdtempSync(join(context.temp, "lake"));
  const visit = (folder: string): void => {
    fs.mkdirSync(mirror + folder, { recursive: true });
    for (const item of fs.readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, item.name);
      if (NOT_MIRRORED.has(item.name) || exists(mirror + path)) continue;
      if (item.isDirectory()) visit(path);
      // Lake follows links to name a module, and rewrites its manifest.
      else if (/\.lean$|^lake/.test(basename(path)) && exists(path) && !isFolder(path))
        fs.copyFileSync(path, mirror + path);
      else fs.symlinkSync(path, mirror + path);
    }
  };
  for (const folder of [project, ...localDependenciesOf(project, context)].filter(isFolder)) visit(folder);
  const packages = join(project, LAKE_PACKAGES);
  if (exists(packages)) {
    fs.mkdirSync(dirname(mirror + packages));
    fs.symlinkSync(packages, mirror + packages);
  }
  return mirror;
}

function localDependenciesOf(project: string, { root }: BuildContext): string[] {
  const manifest = join(project, LAKE_MANIFEST);
  if (!exists(manifest)) return [];
  const { packages } = Object(readJsonFile(manifest, relative(root, manifest)).value);
  return (Array.isArray(packages) ? packages : []).flatMap((entry) =>
    entry?.type === "path" && typeof entry.dir === "string" ? resolve(project, entry.dir) : [],
  );
}
