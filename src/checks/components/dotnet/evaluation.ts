// MSBuild's first pass over a project: follows its imports, sets its properties, and collects its items.

import { basename, dirname, extname, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { mistake, type Problem, problemsIn } from "../../../support/errors.js";
import { foldersUpFrom } from "../../../support/files.js";
import { quote } from "../../../support/text.js";
import type { PackageFiles } from "../sources.js";
import { both, decide, not, type Truth } from "./conditions.js";
import { expandProperties, type Scope, withSlashes } from "./expansion.js";
import type { MsbuildElement } from "./xml.js";

/** The command line or the SDK sets these, so that they are not empty where no file does. */
const SET_BY_THE_BUILD = [
  /^(configuration|platform|targetframework|targetplatform|runtimeidentifier|solution|msbuild|netcoresdk|visualstudio|building|designtime|usingmicrosoft|continuousintegration)/,
  /^(os|ci|language|langversion|defaultlanguagesourceextension|rootnamespace|project(dir|name|path|filename|ext))$/,
  /^(is(testproject|packable|publishable)|package(id|version)|version(prefix)?|assembly(name|title)|product|company|authors)$/,
  /^(outputtype|outdir|(base)?(intermediate)?outputpath|target(name|ext|dir|path|filename)|hasruntimeoutput|selfcontained|useapphost)$/,
  /^(defineconstants|debug(type|symbols)|optimize|deterministic|enabledefaultitems|generate(assemblyinfo|documentationfile|packageonbuild))$/,
];
/** Imports from these places belong to the tools or to NuGet packages. */
const TOOLCHAIN =
  /\$\((MSBuild(Tools|Bin|Extensions|SDKs|ProgramFiles)\w*|VSToolsPath|FSharpTargetsPath|NuGetPackageRoot|NetCoreRoot|Pkg\w+)\)/i;

const LIBRARY_SDK = /^Microsoft\.NET\.Sdk(\.(Razor|WindowsDesktop))?$/i;
const PROGRAM_SDK = /^Microsoft\.NET\.Sdk\.(Web|Worker|BlazorWebAssembly)$/i;

/** Whether the imports and choices that lead to an element are taken. */
interface Reachability {
  /** If the command line sets no switch. Properties follow this, so that a default stays known. */
  byDefault: Truth;
  /** If it may set those that the project's own file asks for. References follow this. */
  withSwitches: Truth;
}

const ALWAYS: Reachability = { byDefault: true, withSwitches: true };

/** An item, and the groups around it, whose conditions wait until all properties are known. */
export interface MsbuildItem {
  element: MsbuildElement;
  groups: MsbuildElement[];
  reach: Reachability;
}

export type Load = (file: string) => MsbuildElement | undefined;

export class Evaluation {
  readonly items: MsbuildItem[] = [];
  readonly problems: Problem[] = [];
  readonly #properties = new Map<string, string | undefined>();
  /** For each file, whether its properties were set too. */
  readonly #imported = new Map<string, boolean>();
  readonly #file: string;
  readonly #sources: PackageFiles;
  readonly #load: Load;
  /** Absolute. */
  readonly #path: string;

  constructor(sources: PackageFiles, load: Load, file: string, project: MsbuildElement) {
    [this.#sources, this.#load, this.#path] = [sources, load, resolve(sources.root, file)];
    this.#file = file;
    this.#imported.set(file, true);
    this.#importNearest("Directory.Build.props");
    this.#setAsTheSdk(project);
    this.#read(project, ALWAYS);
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

  /** For a property that a NuGet package may set. */
  leaveOpen(name: string): void {
    this.#properties.set(name.toLowerCase(), undefined);
  }

  /** To MSBuild a property that nothing sets is empty; but the command line may set any. */
  scopeAt({ place }: MsbuildElement, unset: "empty" | "open"): Scope {
    const thisFile = resolve(this.#sources.root, place.file);
    const reserved = reservedProperties(this.#path, thisFile);
    return {
      folder: dirname(thisFile),
      property: (given) => {
        const name = given.toLowerCase();
        if (reserved.has(name)) return reserved.get(name);
        if (this.#properties.has(name)) return this.#properties.get(name);
        return unset === "empty" && !SET_BY_THE_BUILD.some((names) => names.test(name)) ? "" : undefined;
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
  filesIn(element: MsbuildElement, attribute: string, from?: string): string[] {
    const written = element.attributes[attribute] ?? "";
    const list = expandProperties(written, this.scopeAt(element, "open"));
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

  /** A shared file's condition picks among the projects, while a project's own picks among its builds. */
  unsetAt({ place }: MsbuildElement): "empty" | "open" {
    return place.file === this.#file ? "open" : "empty";
  }

  /** Any other SDK may set anything, so with one the values stay open. */
  #setAsTheSdk({ attributes: { Sdk = "" }, children }: MsbuildElement): void {
    if (children.some(({ name }) => name === "sdk")) return;
    if (PROGRAM_SDK.test(Sdk)) this.#properties.set("outputtype", "Exe");
    else if (LIBRARY_SDK.test(Sdk)) this.setDefault("OutputType", "Library");
    else return;
    this.setDefault("AssemblyName", basename(this.#path, extname(this.#path)));
  }

  #holds(element: MsbuildElement): Reachability {
    const { Condition } = element.attributes;
    return {
      byDefault: decide(Condition, this.scopeAt(element, "empty")),
      withSwitches: decide(Condition, this.scopeAt(element, this.unsetAt(element))),
    };
  }

  #read({ children }: MsbuildElement, reach: Reachability): void {
    if (reach.withSwitches === false) return;
    for (const element of children) {
      if (element.name === "itemgroup") this.#collect(element, [], reach);
      else if (element.name === "target") this.#collectInTarget(element, reach);
      else if (element.name === "choose") this.#choose(element, reach);
      const holds = narrowed(reach, this.#holds(element));
      if (holds.withSwitches === false) continue;
      if (element.name === "propertygroup") this.#set(element, holds.byDefault);
      else if (element.name === "importgroup") this.#read(element, holds);
      else if (element.name === "import") this.#import(element, holds);
    }
  }

  #collect(group: MsbuildElement, outer: MsbuildElement[], reach: Reachability): void {
    for (const element of group.children) this.items.push({ element, groups: [...outer, group], reach });
  }

  /** Whether a target runs is up to the build. */
  #collectInTarget(target: MsbuildElement, reach: Reachability): void {
    for (const group of target.children.filter(({ name }) => name === "itemgroup"))
      this.#collect(group, [target], narrowed(reach, { byDefault: undefined, withSwitches: undefined }));
  }

  #choose({ children }: MsbuildElement, reach: Reachability): void {
    let left = reach;
    for (const branch of children) {
      const holds = this.#holds(branch);
      this.#read(branch, narrowed(left, holds));
      left = narrowed(left, { byDefault: not(holds.byDefault), withSwitches: not(holds.withSwitches) });
    }
  }

  #set({ children }: MsbuildElement, isReached: Truth): void {
    for (const element of children) {
      const holds = both(isReached, this.#holds(element).byDefault);
      if (holds === false) continue;
      const value = expandProperties(element.text.trim(), this.scopeAt(element, "empty"));
      const isCertain = holds || this.#properties.get(element.name) === value;
      this.#properties.set(element.name, isCertain ? value : undefined);
    }
  }

  #import(element: MsbuildElement, reach: Reachability): void {
    const { Project: written = "", Sdk } = element.attributes;
    if (Sdk !== undefined || TOOLCHAIN.test(written)) return;
    // A hook, whose file the command line names, is no part of the project.
    if (reach.byDefault === false && expandProperties(written, this.scopeAt(element, "empty")) === "") return;
    try {
      const from = dirname(resolve(this.#sources.root, element.place.file));
      for (const file of this.filesIn(element, "Project", from)) {
        // One that is imported only in some builds may be generated by them.
        if (!this.#include(file, reach) && reach.byDefault)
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
      if (file !== undefined) this.#include(file, ALWAYS);
    } catch (error) {
      this.problems.push(...problemsIn(error));
    }
  }

  /** False if there is no such file. */
  #include(file: string, reach: Reachability): boolean {
    const project = this.#load(file);
    if (!project) return false;
    const real = this.#sources.withoutLinks(file);
    const setsProperties = reach.byDefault !== false;
    if (this.#imported.get(real) || (this.#imported.has(real) && !setsProperties)) return true;
    this.#imported.set(real, setsProperties);
    this.#read(project, reach);
    return true;
  }
}

function narrowed(a: Reachability, b: Reachability): Reachability {
  return { byDefault: both(a.byDefault, b.byDefault), withSwitches: both(a.withSwitches, b.withSwitches) };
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
