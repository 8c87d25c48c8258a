// Where the dependencies in a package.json lead.

import { relative, resolve } from "node:path";
import { mistake, type Problem, problemsIn } from "../../../support/errors.js";
import { type JsonFile, locate } from "../../../support/json.js";
import { isRecord } from "../../../support/objects.js";
import { folderOf, leadsOutside, under } from "../../../support/paths.js";
import { quote } from "../../../support/text.js";
import type { Package, PackageDependency } from "../package.js";
import type { PackageFiles } from "../sources.js";
import { MANIFEST, type NpmWorkspace } from "./workspaces.js";

const FIELDS = ["dependencies", "peerDependencies", "optionalDependencies", "devDependencies"];
const PATH = /^(?:(?:file|link|portal):(.*)|(?:workspace:)?((?:\.{1,2}(?:[/\\].*)?|\/.*)))$/s;
/** Yarn's form, which starts at the top of the workspace. */
const PATH_FROM_TOP = /^workspace:([^@]+\/[^@]*)$/;
const ALIAS = /^(?:npm|workspace):((?:@[^/@]+\/)?[^/@]+)@|^npm:((?:@[^/@]+\/)?[^/@]+)$/;
const TARBALL = /\.(tgz|tar\.gz|tar)$/i;

export interface ManifestContext {
  sources: PackageFiles;
  workspace: NpmWorkspace | undefined;
  /** Whether `workspace:` can mean this name. */
  isInWorkspace(name: string): boolean;
}

export function dependenciesOf(
  manifest: JsonFile,
  context: ManifestContext,
): Pick<Package, "dependencies" | "unresolved"> {
  const dependencies: PackageDependency[] = [];
  const unresolved: Problem[] = [];
  for (const field of FIELDS) {
    const entries = (manifest.value as Record<string, unknown>)[field] ?? {};
    if (!isRecord(entries)) {
      const fix = 'Write it as { "name": "range" }.';
      unresolved.push({ ...locate(manifest, [field]), message: `"${field}" is not an object.`, fix });
      continue;
    }
    for (const [name, spec] of Object.entries(entries)) {
      try {
        const on =
          replacementFor(name, manifest, context) ?? targetOf(name, spec, folderOf(manifest.file), context);
        if (on)
          dependencies.push({ on, declaredIn: manifest.file, isForDevelopment: field === FIELDS.at(-1) });
      } catch (error) {
        unresolved.push(
          ...problemsIn(error).map((each) => ({ ...each, ...locate(manifest, [field, name]) })),
        );
      }
    }
  }
  return { dependencies, unresolved };
}

/** The other package that the workspace installs under this name. A mere version changes nothing. */
function replacementFor(
  key: string,
  manifest: JsonFile,
  context: ManifestContext,
): PackageDependency["on"] | undefined {
  const { overrides = [], folder = "" } = context.workspace ?? {};
  const own = Object(manifest.value).name;
  return overrides
    .filter(({ name, parent = own }) => name === key && parent === own)
    .map(({ spec }) => targetOf(key, spec, folder, context))
    .findLast((on) => on && !("name" in on && on.name === key));
}

/** Nothing if it lies outside the project. The version range plays no part: a published copy is the same package. */
function targetOf(
  key: string,
  given: unknown,
  folder: string,
  { sources, workspace, isInWorkspace }: ManifestContext,
): PackageDependency["on"] | undefined {
  if (typeof given !== "string") throw mistake(`The version of ${quote(key)} is no string.`, "Give a range.");
  const spec = throughCatalog(key, given.trim(), workspace?.catalogs ?? {});
  const path = PATH.exec(spec)?.slice(1).find(Boolean);
  if (path !== undefined && !TARBALL.test(path)) return packageAt(key, path, folder, sources);
  const fromTop = PATH_FROM_TOP.exec(spec)?.[1];
  if (fromTop && workspace) return packageAt(key, fromTop, workspace.folder, sources);
  const name = ALIAS.exec(spec)?.slice(1).find(isAName) ?? key;
  if (spec.startsWith("workspace:") && !isInWorkspace(name)) {
    const fix = "Correct the name, or add the package's folder to the workspace.";
    throw mistake(`${quote(name)} is to come from the workspace, which has no such package.`, fix);
  }
  return { name };
}

/** Yarn writes `npm:^1.2.0` for a plain range. */
function isAName(word: string | undefined): boolean {
  return word !== undefined && !/^([\^~<>=*]|v?\d+(\.|$)|latest$)/.test(word);
}

function throughCatalog(name: string, spec: string, catalogs: Record<string, unknown>): string {
  if (!spec.startsWith("catalog:")) return spec;
  const catalog = catalogs[spec.slice("catalog:".length) || "default"];
  const entry = isRecord(catalog) ? catalog[name] : undefined;
  // Yarn and Bun keep their catalogs elsewhere, and then the name has to do.
  return typeof entry === "string" ? entry : spec;
}

function packageAt(
  key: string,
  path: string,
  from: string,
  sources: PackageFiles,
): { file: string } | undefined {
  const written = relative(sources.root, resolve(sources.root, from, path.replaceAll("\\", "/")));
  const folder = sources.withoutLinks(written);
  const file = under(folder, MANIFEST);
  if (!sources.isFolder(folder)) {
    const message = `${quote(key)} is to come from ${quote(path)}, which is no folder.`;
    throw mistake(message, "Correct the path.");
  }
  // `link:` may also give a name to a plain folder, such as a package's own src.
  const isOurs = sources.isFile(file) && !leadsOutside(file) && !/(^|\/)node_modules\//.test(file);
  return isOurs ? { file } : undefined;
}
