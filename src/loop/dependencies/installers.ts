// For each kind of manifest: how a package is added without running any script of it, or of the project.

import { join } from "node:path";
import type { Base } from "../../guard/base.js";
import { belongsToTests } from "../../guard/protected/naming.js";
import { contentIn } from "../../guard/trees/tree.js";
import { exists } from "../../support/files.js";
import { folderOf, foldersAbove, isWithin, nameOf, seenFrom, under } from "../../support/paths.js";
import { shellQuote } from "../../support/text.js";
import type { Dependency } from "../journal-format.js";

export interface Installer {
  /** What the name of a package looks like. */
  name: RegExp;
  /** The line that the manifest gains. */
  entry(dependency: Dependency): string;
  /** Runs in the manifest's folder. */
  command(dependency: Dependency): string;
  /** The manifest's new text, where the command does not write it. */
  edit?(text: string, dependency: Dependency): string;
}

const PYTHON_NAME = /^[a-z\d]([\w.-]*[a-z\d])?$/i;
const REQUIREMENTS = /^requirements.*\.txt$/;
/** In the table `[project]`, which ends at the next one. */
const PROJECT_DEPENDENCIES = /^\[project\]\s*\n(?:(?!\[).*\n)*?dependencies\s*=\s*\[/m;
const PROJECT_TABLE = /^\[project\][^\n]*\n/m;

/** Those that an agent may ask to add to, relative to the project, the topmost first. */
export function manifestsIn(base: Base): string[] {
  return [...base.tree.entries]
    .filter(([path, { kind }]) => kind === "file" && isWithin(base.prefix, path) && installerFor(path, base))
    .map(([path]) => seenFrom(base.prefix, path))
    .filter((path) => !belongsToTests(path) && !path.includes("node_modules/"))
    .sort((a, b) => a.split("/").length - b.split("/").length || a.length - b.length);
}

export function installerFor(manifest: string, base: Base): Installer | undefined {
  const has = (name: string): boolean =>
    foldersAbove(manifest).some((folder) => base.tree.entries.has(under(folder, name)));
  const file = nameOf(manifest);
  if (file === "package.json") return forNode(has);
  if (file === "go.mod") return forGo(has("vendor/modules.txt"));
  if (REQUIREMENTS.test(file)) return forPip(manifest, base);
  if (file !== "pyproject.toml" || has("poetry.lock") || has("pdm.lock")) return undefined;
  if (has("uv.lock")) return UV;
  const text = String(contentIn(base.tree, manifest) ?? "");
  const isDynamic = /^dynamic\s*=\s*\[[^\]]*["']dependencies["']/m.test(text);
  if (!PROJECT_TABLE.test(text) || isDynamic) return undefined;
  return { ...forPip(manifest, base), entry: UV.entry, edit: withProjectDependency };
}

function forNode(has: (name: string) => boolean): Installer {
  const lockfiles = [
    ["pnpm-lock.yaml", "pnpm add --ignore-scripts --save-exact"],
    [".yarnrc.yml", "yarn add --mode=skip-build --exact"],
    ["yarn.lock", "yarn add --ignore-scripts --exact"],
    ["bun.lock", "bun add --ignore-scripts --exact"],
    ["bun.lockb", "bun add --ignore-scripts --exact"],
  ] as const;
  const add = lockfiles.find(([file]) => has(file))?.[1] ?? "npm install --ignore-scripts --save-exact";
  return {
    name: /^(@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*$/i,
    entry: ({ name, version, isDev }) =>
      `"${isDev ? "devDependencies" : "dependencies"}": { "${name}": "${version}" }`,
    command: ({ name, version, isDev }) => `${add}${isDev ? " -D" : ""} ${name}@${version}`,
  };
}

/** An agent can write to Go's cache of modules, so that is checked against go.sum. */
function forGo(isVendored: boolean): Installer {
  return {
    name: /^[a-z\d][a-z\d-]*(\.[a-z\d-]+)+(\/\w[\w.~-]*)*$/i,
    entry: ({ name, version }) => `require ${name} ${version}`,
    command: ({ name, version }) =>
      `go get ${shellQuote(`${name}@${version}`)} && go mod verify${isVendored ? " && go mod vendor" : ""}`,
  };
}

const pinned = ({ name, version }: Dependency): string => `${name}==${version}`;

const UV: Installer = {
  name: PYTHON_NAME,
  entry: (dependency) => `dependencies = ["${pinned(dependency)}"]`,
  command: (dependency) =>
    `uv add --no-sync --no-build${dependency.isDev ? " --dev" : ""} ${pinned(dependency)} && uv sync --inexact --no-install-workspace --no-build`,
};

/** A wheel runs no code when it is installed. `-I` keeps a `pip.py` in the project from standing in for pip. */
function forPip(manifest: string, { disk }: Base): Installer {
  const folder = disk.pathOf(folderOf(manifest));
  const python = [".venv/bin/python", "venv/bin/python"].find((path) => exists(join(folder, path)));
  return {
    name: PYTHON_NAME,
    entry: pinned,
    command: (dependency) =>
      `${python ?? "python3"} -I -m pip install --only-binary :all: ${pinned(dependency)}`,
    edit: (text, dependency) => `${text}${/(^|\n)$/.test(text) ? "" : "\n"}${pinned(dependency)}\n`,
  };
}

function withProjectDependency(text: string, dependency: Dependency): string {
  const entry = `"${pinned(dependency)}"`;
  return PROJECT_DEPENDENCIES.test(text)
    ? text.replace(PROJECT_DEPENDENCIES, (start) => `${start}\n    ${entry},`)
    : text.replace(PROJECT_TABLE, (header) => `${header}dependencies = [${entry}]\n`);
}
