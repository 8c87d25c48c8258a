// Reads the project's npm packages.

import { mistake, problemsIn } from "../../../support/errors.js";
import { type JsonFile, parseJson } from "../../../support/json.js";
import { isRecord } from "../../../support/objects.js";
import { folderOf, nameOf, under } from "../../../support/paths.js";
import { isBuildOutput, type Package } from "../package.js";
import type { PackageFiles } from "../sources.js";
import { dependenciesOf } from "./dependencies.js";
import { MANIFEST, type NpmWorkspace, PNPM_FILE, workspaceIn } from "./workspaces.js";

interface ParsedManifest extends Pick<Package, "file" | "name" | "givenName" | "unreadable"> {
  manifest?: JsonFile;
  workspace?: NpmWorkspace;
}

/** Each package.json that is listed, is among `also`, or that one of those leads to. */
export async function npmPackagesIn(sources: PackageFiles, also: string[]): Promise<Package[]> {
  const listed = sources.files
    .filter((file) => [MANIFEST, PNPM_FILE].includes(nameOf(file)) && !isBuildOutput(file))
    .map((file) => under(folderOf(file), MANIFEST));
  const wanted = new Set([...listed, ...also]);
  const all = new Map<string, ParsedManifest>();
  const headOf = new Map<string, ParsedManifest>();
  const packages: Package[] = [];
  // A package's dependencies need its workspace, and may lead to further packages.
  while (all.size < wanted.size) {
    const fresh: ParsedManifest[] = [];
    for (const file of wanted) {
      if (all.has(file)) continue;
      const read = await readManifest(sources, file);
      all.set(file, read);
      fresh.push(read);
      for (const member of read.workspace?.members ?? []) {
        wanted.add(member);
        headOf.set(member, read);
      }
    }
    const names = new Set([...all.values()].map(({ name }) => name));
    for (const read of fresh.filter(
      ({ manifest, workspace, unreadable }) => manifest ?? workspace ?? unreadable,
    )) {
      const workspace = headOf.get(read.file)?.workspace ?? read.workspace;
      const found = packageOf(read, sources, workspace, names);
      packages.push(found);
      for (const { on } of found.dependencies) if ("file" in on) wanted.add(on.file);
    }
  }
  return packages;
}

function packageOf(
  { manifest, workspace: own, ...read }: ParsedManifest,
  sources: PackageFiles,
  workspace: NpmWorkspace | undefined,
  names: Set<string | undefined>,
): Package {
  // A project that is one package of a larger workspace has its siblings outside.
  const isInWorkspace = (name: string): boolean => names.has(name) || (sources.isNested && !workspace);
  const context = { sources, workspace, isInWorkspace };
  return {
    ...read,
    exemption: read.file === MANIFEST ? "top" : "outside the workspaces",
    members: own?.members,
    ...(manifest ? dependenciesOf(manifest, context) : { dependencies: [], unresolved: [] }),
  };
}

async function readManifest(sources: PackageFiles, file: string): Promise<ParsedManifest> {
  const read: ParsedManifest = { file, name: nameByFolder(folderOf(file)) };
  try {
    const content = sources.read(file);
    const manifest = content && parseJson(content, file);
    if (manifest && !isRecord(manifest.value))
      throw mistake("The file holds no JSON object.", "Write one.", { file });
    const name = (manifest?.value as { name?: unknown } | undefined)?.name;
    if (typeof name === "string" && name.trim() !== "") read.givenName = name.trim();
    read.name = read.givenName ?? read.name;
    return { ...read, manifest, workspace: await workspaceIn(sources, folderOf(file), manifest) };
  } catch (error) {
    return { ...read, unreadable: problemsIn(error) };
  }
}

/** As npm names a package that gives no name. The project's own folder is called whatever the clone is. */
function nameByFolder(folder: string): string | undefined {
  return /(?:^|\/)((?:@[^/]+\/)?[^/]+)$/.exec(folder)?.[1];
}
