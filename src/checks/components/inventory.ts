// Finds the packages that a project consists of, and which of them each component names.

import { relative, resolve } from "node:path";
import type { NodeOf } from "../../spec/nodes.js";
import { groupBy } from "../../support/lists.js";
import { folderOf, nameOf, under } from "../../support/paths.js";
import { dotnetProjectsIn, PROJECT_FILE } from "./dotnet/projects.js";
import { npmPackagesIn } from "./npm/packages.js";
import { MANIFEST } from "./npm/workspaces.js";
import { isAmongTests, type Package } from "./package.js";
import type { PackageFiles } from "./sources.js";

export type Component = NodeOf<"component">;

export interface Inventory {
  packages: Package[];
  /** One package for a component with code; none, or several if its name or path is ambiguous. */
  named: Map<Component, Package[]>;
}

type NameOf = (found: Package) => string | undefined;

const fullName: NameOf = ({ name }) => name;
const withoutScope: NameOf = ({ name }) => name?.replace(/^@[^/]+\//, "");
/** The folder of a test project is often called after what it tests. */
const folderName: NameOf = ({ file, exemption }) =>
  exemption === "tests" ? undefined : nameOf(folderOf(file));

export async function inventoryOf(sources: PackageFiles, components: Component[]): Promise<Inventory> {
  const pointedAt = new Map(components.map((component) => [component, manifestsAt(component, sources)]));
  const also = [...pointedAt.values()].flat();
  const found = [
    ...(await npmPackagesIn(
      sources,
      also.filter((file) => !PROJECT_FILE.test(file)),
    )),
    ...dotnetProjectsIn(
      sources,
      also.filter((file) => PROJECT_FILE.test(file)),
    ),
  ];
  const byFile = new Map(found.map((each) => [each.file, each]));
  const named = new Map(
    [...pointedAt].map(([component, files]) => [component, files.flatMap((file) => byFile.get(file) ?? [])]),
  );
  const own = new Set<Package>();
  const include = includerOf(own, byFile);
  // With the workspace unknown, any package may be in it.
  const mayBeOwn = ({ exemption, file }: Package): boolean =>
    exemption !== "outside the workspaces" ||
    (byFile.get(MANIFEST)?.unreadable !== undefined && !isAmongTests(file));
  include([...found.filter(mayBeOwn), ...[...named.values()].flat()]);

  const nameAmong = (isTop: boolean): void => {
    const candidates = [...own].filter(({ exemption }) => (exemption === "top") === isTop);
    for (const keyOf of [fullName, withoutScope, folderName]) nameBy(keyOf, candidates, named);
  };
  // The top often shares its name with the main package beneath it, which is then the one that is meant.
  nameAmong(false);
  nameAmong(true);
  // A package that is taken out of "workspaces" is still compared, as long as it has its name.
  const others = found.filter((each) => !own.has(each) && !isAmongTests(each.file));
  include(nameBy(fullName, others, named));
  let reached: Package[];
  do {
    nameAmong(false);
    reached = reachedByName([...named.values()].flat(), own, others);
    for (const each of reached) each.exemption = undefined;
    include(reached);
  } while (reached.length > 0);

  const packages = [...own].sort((a, b) => (a.file < b.file ? -1 : 1));
  const [sole, ...more] = packages.filter(({ exemption }) => exemption !== "tests");
  if (sole && more.length === 0) sole.exemption = undefined;
  return { packages, named };
}

/** A package brings along its workspace, and the packages that it depends on by path. */
function includerOf(own: Set<Package>, byFile: Map<string, Package>): (packages: Package[]) => void {
  const headOf = new Map(
    [...byFile.values()].flatMap((head) => head.members?.map((file) => [file, head]) ?? []),
  );
  return (packages) => {
    const queue = new Set(packages);
    for (const next of queue) {
      own.add(next);
      const head = headOf.get(next.file);
      if (head) queue.add(head);
      const byPath = next.dependencies.flatMap(({ on, isForDevelopment }) =>
        "file" in on && !(isForDevelopment && isAmongTests(on.file)) ? on.file : [],
      );
      for (const reached of [...(next.members ?? []), ...byPath].flatMap((file) => byFile.get(file) ?? [])) {
        if (reached.exemption === "outside the workspaces") reached.exemption = undefined;
        queue.add(reached);
      }
    }
  };
}

/** Outside a workspace, tools such as Lerna link packages by their names. */
function reachedByName(compared: Package[], own: Set<Package>, others: Package[]): Package[] {
  const inWorkspaces = new Set([...own].flatMap(({ file, members }) => (members ? [file, ...members] : [])));
  const wanted = new Set<string | undefined>(
    compared
      .filter(({ file }) => !inWorkspaces.has(file))
      .flatMap(({ dependencies }) => dependencies.flatMap(({ on }) => ("name" in on ? on.name : []))),
  );
  for (const { givenName, exemption } of own) if (exemption !== "top") wanted.delete(givenName);
  return others.filter((each) => !own.has(each) && wanted.has(each.givenName));
}

/** Gives each component that is still without code the free packages of its name, and returns those. */
function nameBy(keyOf: NameOf, packages: Package[], named: Inventory["named"]): Package[] {
  const taken = new Set([...named.values()].flat());
  const free = groupBy(
    packages.filter((each) => !taken.has(each)),
    keyOf,
  );
  const open = [...named].filter(([{ path }, code]) => path === undefined && code.length === 0);
  return open.flatMap(([component]) => {
    const code = free.get(component.name.trim()) ?? [];
    named.set(component, code);
    return code;
  });
}

function manifestsAt({ path }: Component, sources: PackageFiles): string[] {
  if (typeof path !== "string") return [];
  const place = sources.withoutLinks(
    relative(sources.root, resolve(sources.root, path.replaceAll("\\", "/"))),
  );
  const candidates = sources.isFile(place)
    ? [place]
    : [
        under(place, MANIFEST),
        ...sources.files.filter((file) => folderOf(file) === place && PROJECT_FILE.test(file)),
      ];
  return candidates.filter(
    (file) => (nameOf(file) === MANIFEST || PROJECT_FILE.test(file)) && sources.isFile(file),
  );
}
