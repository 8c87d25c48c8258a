// Which packages a workspace holds, by the rules of npm and Yarn, or of pnpm.

import picomatch from "picomatch";
import { messageOf, mistake, type Place } from "../../../support/errors.js";
import { type JsonFile, locate } from "../../../support/json.js";
import { unique } from "../../../support/lists.js";
import { isRecord } from "../../../support/objects.js";
import { folderOf, isWithin, leadsOutside, nameOf, seenFrom, under } from "../../../support/paths.js";
import type { PackageFiles } from "../sources.js";
import { type Override, overridesIn } from "./overrides.js";

export const MANIFEST = "package.json";
export const PNPM_FILE = "pnpm-workspace.yaml";
const OTHER_PNPM_MANIFESTS = ["package.yaml", "package.json5"];

export interface NpmWorkspace {
  folder: string;
  /** Their manifests. */
  members: string[];
  /** What `catalog:` stands for: by catalog, then by package. */
  catalogs: Record<string, unknown>;
  overrides: Override[];
}

interface Globs {
  included: string[];
  excluded: string[];
}

/** The workspace that `folder` declares, if any. pnpm's file comes first, since pnpm reads no other. */
export async function workspaceIn(
  sources: PackageFiles,
  folder: string,
  manifest: JsonFile | undefined,
): Promise<NpmWorkspace | undefined> {
  const pnpmFile = under(folder, PNPM_FILE);
  const pnpm = await readPnpmFile(sources, pnpmFile);
  const catalogs = { default: pnpm.catalog, ...(isRecord(pnpm.catalogs) && pnpm.catalogs) };
  const top = Object(manifest?.value);
  const overrides = overridesIn(top.overrides, top.resolutions, top.pnpm?.overrides, pnpm.overrides);
  if (pnpm.packages != null) {
    const globs = globsOfPnpm(listOfGlobs(pnpm.packages, "packages", () => ({ file: pnpmFile })));
    refuseOtherManifests(sources, folder, globs);
    return { folder, members: membersOf(sources, folder, globs), catalogs, overrides };
  }
  const declared = isRecord(manifest?.value) ? manifest.value.workspaces : undefined;
  if (!manifest || declared == null) return undefined;
  const given = isRecord(declared) ? (declared.packages ?? []) : declared;
  const globs = globsOfNpm(listOfGlobs(given, "workspaces", () => locate(manifest, ["workspaces"])));
  return { folder, members: membersOf(sources, folder, globs), catalogs, overrides };
}

async function readPnpmFile(sources: PackageFiles, file: string): Promise<Record<string, unknown>> {
  const content = sources.read(file);
  if (!content) return {};
  const { parse } = await import("yaml");
  let value: unknown;
  try {
    value = parse(content.text, { logLevel: "error" }) ?? {};
  } catch (error) {
    const cause = messageOf(error).split("\n")[0]?.replace(/:$/, "");
    const fix = "Correct the syntax. A glob that starts with * or ! needs quotes.";
    throw mistake(`Broken YAML: ${cause}.`, fix, { file });
  }
  if (isRecord(value)) return value;
  throw mistake("The file holds no settings.", 'List the globs under "packages:".', { file });
}

function listOfGlobs(value: unknown, field: string, place: () => Place): string[] {
  if (Array.isArray(value) && value.every((glob) => typeof glob === "string" && glob !== "")) return value;
  throw mistake(
    `"${field}" is not a list of globs.`,
    'Write it as ["packages/*"], quotes included.',
    place(),
  );
}

/** A later entry that a negated glob matches cancels that glob. */
function globsOfNpm(entries: string[]): Globs {
  const globs: Globs = { included: [], excluded: [] };
  for (const entry of entries) {
    const bare = entry.replace(/^!+/, "");
    const glob = normalized(bare);
    if ((entry.length - bare.length) % 2 === 1) globs.excluded.push(glob);
    else {
      globs.excluded = globs.excluded.filter((excluded) => !matcherOf([excluded])(under(glob, MANIFEST)));
      globs.included.push(glob);
    }
  }
  return globs;
}

function globsOfPnpm(entries: string[]): Globs {
  const negated = entries.filter((entry) => entry.startsWith("!")).map((entry) => entry.slice(1));
  return {
    included: entries.filter((entry) => !entry.startsWith("!")).map(normalized),
    excluded: [...negated, "**/bower_components/**"].map(normalized),
  };
}

function normalized(glob: string): string {
  return under(glob.replaceAll("\\", "/").replace(/^\/+/, ""));
}

function matcherOf(globs: string[], dot = false): (manifest: string) => boolean {
  return picomatch(
    globs.map((glob) => under(glob, MANIFEST)),
    { dot, nonegate: true },
  );
}

/** Takes the path of a package's folder. */
function selectorOf(top: string, { included, excluded }: Globs): (folder: string) => boolean {
  const [isIncluded, isExcluded] = [matcherOf(included), matcherOf(excluded, true)];
  return (folder) => {
    const manifest = under(seenFrom(top, folder), MANIFEST);
    return isWithin(top, folder) && isIncluded(manifest) && !isExcluded(manifest);
  };
}

function membersOf(sources: PackageFiles, top: string, globs: Globs): string[] {
  // A link to a folder is listed as a file.
  const folders = sources.files.map((file) => (nameOf(file) === MANIFEST ? folderOf(file) : file));
  const manifests = folders
    .filter(selectorOf(top, globs))
    .filter((folder) => sources.isFile(under(folder, MANIFEST)))
    .map((folder) => under(sources.withoutLinks(folder), MANIFEST));
  return unique(manifests).filter((file) => !leadsOutside(file) && file !== under(top, MANIFEST));
}

function refuseOtherManifests(sources: PackageFiles, top: string, globs: Globs): void {
  const isMember = selectorOf(top, globs);
  const file = sources.files.find(
    (path) =>
      OTHER_PNPM_MANIFESTS.includes(nameOf(path)) &&
      isMember(folderOf(path)) &&
      !sources.isFile(under(folderOf(path), MANIFEST)),
  );
  if (file) throw mistake("Of pnpm's manifests, only package.json is read.", "Convert it.", { file });
}
