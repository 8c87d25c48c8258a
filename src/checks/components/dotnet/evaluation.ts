// MSBuild's first pass over a project: follows its imports, sets its properties, and collects its items.

import { basename, dirname, extname, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { mistake, type Problem } from "../../../support/errors.js";
import { foldersUpFrom } from "../../../support/files.js";
import { quote } from "../../../support/text.js";
import { problemsIn } from "../package.js";
import type { Sources } from "../sources.js";
import { both, decide, not, type Truth } from "./conditions.js";
import { expand, type Scope, withSlashes } from "./expansion.js";
import type { Element } from "./xml.js";

/** The command line or the SDK sets these, so that they are not empty where no file does. */
const SET_BY_THE_BUILD =
  /^(configuration|platform|os$|targetframework|targetplatform|runtimeidentifier|solution|msbuild|netcoresdk|visualstudio|building|designtime|usingmicrosoft|language$|outputtype$|assemblyname$|rootnamespace$|projectdir$|projectname$|istestproject$|ci$|continuousintegration)/;
/** Imports from these places belong to the tools or to NuGet packages. */
const TOOLCHAIN =
  /\$\((MSBuild(Tools|Bin|Extensions|SDKs|ProgramFiles)\w*|VSToolsPath|FSharpTargetsPath|NuGetPackageRoot|NetCoreRoot|Pkg\w+)\)/i;

/** An item, and the groups around it, whose conditions wait until all properties are known. */
export interface Item {
  element: Element;
  groups: Element[];
  /** Whether the imports and choices that lead to it are taken. */
  isReached: Truth;
}

export type Load = (file: string) => Element | undefined;

export class Evaluation {
  readonly items: Item[] = [];
  readonly problems: Problem[] = [];
  readonly #properties = new Map<string, string | undefined>();
  readonly #imported = new Set<string>();
  readonly #sources: Sources;
  readonly #load: Load;
  /** Absolute. */
  readonly #path: string;

  constructor(sources: Sources, load: Load, file: string, project: Element) {
    [this.#sources, this.#load, this.#path] = [sources, load, resolve(sources.root, file)];
    this.#imported.add(file);
    this.#importNearest("Directory.Build.props");
    this.#read(project, true);
    if (this.property("ImportDirectoryBuildTargets") !== "false")
      this.#importNearest("Directory.Build.targets");
  }

  property(name: string): string | undefined {
    return this.#properties.get(name.toLowerCase())?.toLowerCase();
  }

  /** For a property that the SDK would set. */
  setDefault(name: string, value: string): void {
    if (!this.#properties.has(name.toLowerCase())) this.#properties.set(name.toLowerCase(), value);
  }

  /** To MSBuild a property that nothing sets is empty; but the command line may set any. */
  scopeAt({ place }: Element, unset: "empty" | "open"): Scope {
    const thisFile = resolve(this.#sources.root, place.file);
    const reserved = reservedProperties(this.#path, thisFile);
    return {
      folder: dirname(thisFile),
      property: (given) => {
        const name = given.toLowerCase();
        if (reserved.has(name)) return reserved.get(name);
        if (this.#properties.has(name)) return this.#properties.get(name);
        return unset === "empty" && !SET_BY_THE_BUILD.test(name) ? "" : undefined;
      },
      exists: (path) => {
        const file = this.fileAt(path);
        return this.#sources.isFile(file) || this.#sources.isFolder(file);
      },
    };
  }

  /** Relative to the Lackmus project. */
  fileAt(path: string, from = dirname(this.#path)): string {
    return relative(this.#sources.root, resolve(from, withSlashes(path)));
  }

  /** What the paths in an attribute name. Only a path with a wildcard may name nothing. */
  filesIn(element: Element, attribute: string, from?: string): string[] {
    const written = element.attributes[attribute] ?? "";
    const list = expand(written, this.scopeAt(element, "open"));
    if (list === undefined) {
      const fix =
        "Write a relative path, or one from $(MSBuildThisFileDirectory) or from a property that is set in one way only.";
      throw mistake(`Only a build could tell where ${quote(written)} leads.`, fix, element.place);
    }
    const paths = list.split(";").flatMap((path) => path.trim() || []);
    return paths.flatMap((path) => {
      const file = this.fileAt(unescaped(path), from);
      if (!/[*?]/.test(path)) return file;
      const glob = file.replace(/[()[\]{}!+@|]/g, "\\$&");
      return this.#sources.files.filter((each) => picomatch.isMatch(each, glob, { dot: true, nocase: true }));
    });
  }

  #holds(element: Element): Truth {
    return decide(element.attributes.Condition, this.scopeAt(element, "empty"));
  }

  #read({ children }: Element, isReached: Truth): void {
    for (const element of children) {
      if (element.name === "itemgroup") this.#collect(element, [], isReached);
      else if (element.name === "target") this.#collectInTarget(element, isReached);
      else if (element.name === "choose") this.#choose(element, isReached);
      const holds = both(isReached, this.#holds(element));
      if (holds === false) continue;
      if (element.name === "propertygroup") this.#set(element, holds);
      else if (element.name === "importgroup") this.#read(element, holds);
      else if (element.name === "import") this.#import(element, holds);
    }
  }

  #collect(group: Element, outer: Element[], isReached: Truth): void {
    for (const element of group.children) this.items.push({ element, groups: [...outer, group], isReached });
  }

  /** Whether a target runs is up to the build. */
  #collectInTarget(target: Element, isReached: Truth): void {
    for (const group of target.children.filter(({ name }) => name === "itemgroup"))
      this.#collect(group, [target], both(isReached, undefined));
  }

  #choose({ children }: Element, isReached: Truth): void {
    let isLeft = isReached;
    for (const branch of children) {
      const holds = this.#holds(branch);
      if (both(isLeft, holds) !== false) this.#read(branch, both(isLeft, holds));
      isLeft = both(isLeft, not(holds));
    }
  }

  #set({ children }: Element, isReached: Truth): void {
    for (const element of children) {
      const holds = both(isReached, this.#holds(element));
      if (holds === false) continue;
      const value = expand(element.text.trim(), this.scopeAt(element, "empty"));
      const isCertain = holds || this.#properties.get(element.name) === value;
      this.#properties.set(element.name, isCertain ? value : undefined);
    }
  }

  #import(element: Element, isReached: Truth): void {
    const { Project: written = "", Sdk } = element.attributes;
    if (Sdk !== undefined || TOOLCHAIN.test(written)) return;
    try {
      const from = dirname(resolve(this.#sources.root, element.place.file));
      for (const file of this.filesIn(element, "Project", from)) {
        // One that is imported only in some builds may be generated by them.
        if (!this.#include(file, isReached) && isReached)
          throw mistake(`The import ${quote(written)} leads to no file.`, "Correct the path.", element.place);
      }
    } catch (error) {
      this.problems.push(...problemsIn(error));
    }
  }

  #importNearest(name: string): void {
    const candidates = [...foldersUpFrom(dirname(this.#path))].map((folder) =>
      this.fileAt(join(folder, name)),
    );
    const file = candidates.find(this.#sources.isFile);
    try {
      if (file !== undefined) this.#include(file, true);
    } catch (error) {
      this.problems.push(...problemsIn(error));
    }
  }

  /** False if there is no such file. */
  #include(file: string, isReached: Truth): boolean {
    const project = this.#load(file);
    if (!project) return false;
    const real = this.#sources.withoutLinks(file);
    if (this.#imported.has(real)) return true;
    this.#imported.add(real);
    this.#read(project, isReached);
    return true;
  }
}

function reservedProperties(project: string, thisFile: string): Map<string, string> {
  return new Map([
    ["msbuildprojectdirectory", dirname(project)],
    ["msbuildprojectfullpath", project],
    ["msbuildprojectfile", basename(project)],
    ["msbuildprojectname", basename(project, extname(project))],
    ["msbuildprojectextension", extname(project)],
    ["msbuildthisfiledirectory", `${dirname(thisFile)}/`],
    ["msbuildthisfilefullpath", thisFile],
    ["msbuildthisfile", basename(thisFile)],
  ]);
}

function unescaped(path: string): string {
  return path.replace(/%([0-9a-f]{2})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}
