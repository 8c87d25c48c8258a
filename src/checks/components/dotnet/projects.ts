// Reads the project's .NET projects and their references.

import { basename, extname } from "node:path";
import { mistake, problemsIn } from "../../../support/errors.js";
import { groupBy } from "../../../support/lists.js";
import { leadsOutside } from "../../../support/paths.js";
import { quote } from "../../../support/text.js";
import { isAmongTests, isBuildOutput, type Package } from "../package.js";
import type { PackageFiles } from "../sources.js";
import { both, decide, type Truth } from "./conditions.js";
import { Evaluation, type Load, type MsbuildItem } from "./evaluation.js";
import { expandProperties } from "./expansion.js";
import { type MsbuildElement, parseProject } from "./xml.js";

export const PROJECT_FILE = /\.(cs|fs|vb)proj$/i;
/** These make a project one that `dotnet test` runs. An assertion library alone does not. */
const TEST_RUNNER = /^(Microsoft\.NET\.Test\.Sdk|MSTest(\.Sdk(\/.*)?)?|TUnit|xunit\.v3)$/i;

interface Reader {
  sources: PackageFiles;
  load: Load;
  /** The file that a path means to Windows and macOS, which ignore case. */
  spelling(file: string): string;
  /** By its NuGet id in lower case, each project that has been read. */
  published: Map<string, string>;
  /** The NuGet packages that projects use, any of which may be one of those. */
  used: { by: Package; id: string; declaredIn: string }[];
}

/** Each project that is listed, is among `also`, or that one of those refers to. */
export function dotnetProjectsIn(sources: PackageFiles, also: string[]): Package[] {
  const listed = sources.files.filter((file) => PROJECT_FILE.test(file) && !isBuildOutput(file));
  const existing = listed.filter(sources.isFile).map(sources.withoutLinks);
  const byLowerCase = groupBy(existing, (file) => file.toLowerCase());
  const reader: Reader = {
    sources,
    load: loaderOf(sources),
    published: new Map(),
    used: [],
    spelling(file) {
      const [only, ...others] = byLowerCase.get(file.toLowerCase()) ?? [];
      return only !== undefined && others.length === 0 ? only : file;
    },
  };
  const wanted = new Set([...existing.filter((file) => !leadsOutside(file)), ...also]);
  const projects: Package[] = [];
  for (const file of wanted) {
    const project = readProject(file, reader);
    projects.push(project);
    for (const { on } of project.dependencies) if ("file" in on) wanted.add(on.file);
  }
  for (const { by, id, declaredIn } of reader.used) {
    const file = reader.published.get(id);
    if (file !== undefined && file !== by.file) by.dependencies.push({ on: { file }, declaredIn });
  }
  return projects;
}

/** Many projects share one Directory.Build.props. */
function loaderOf(sources: PackageFiles): Load {
  const loaded = new Map<string, MsbuildElement | undefined>();
  return (file) => {
    if (!loaded.has(file)) {
      const content = sources.read(file);
      loaded.set(file, content && parseProject(content.text, file));
    }
    return loaded.get(file);
  };
}

function readProject(file: string, reader: Reader): Package {
  const project: Package = {
    file,
    name: basename(file, extname(file)),
    exemption: isAmongTests(file) ? "tests" : undefined,
    dependencies: [],
    unresolved: [],
  };
  try {
    const top = reader.load(file) as MsbuildElement;
    const evaluation = new Evaluation(reader.sources, reader.load, file, top);
    const runsTests = hasTestRunner(top, evaluation);
    evaluation.setDefault("IsTestProject", runsTests ? "true" : "");
    // A test runner may turn a library into a program.
    if (runsTests) evaluation.leaveOpen("OutputType");
    if (evaluation.property("IsTestProject") === "true") project.exemption = "tests";
    project.unresolved.push(...evaluation.problems);
    notePackages(project, evaluation, reader);
    for (const item of evaluation.items.filter(({ element }) => element.name === "projectreference")) {
      try {
        applyReference(item, project, evaluation, reader);
      } catch (error) {
        project.unresolved.push(...problemsIn(error));
      }
    }
  } catch (error) {
    // Its name is known all the same, so the other projects can still be compared.
    project.unresolved.push(...problemsIn(error));
  }
  return project;
}

function notePackages(project: Package, evaluation: Evaluation, { published, used }: Reader): void {
  const own = evaluation.property("PackageId") || evaluation.property("AssemblyName") || project.name;
  if (own && evaluation.property("IsPackable") !== "false") published.set(own.toLowerCase(), project.file);
  for (const item of evaluation.items.filter(({ element }) => element.name === "packagereference")) {
    if (holdsInSomeBuild(item, evaluation) === false) continue;
    const { attributes, place } = item.element;
    const ids = expandProperties(attributes.Include ?? "", evaluation.scopeAt(item.element, "open")) ?? "";
    for (const id of ids.split(";"))
      used.push({ by: project, id: id.trim().toLowerCase(), declaredIn: place.file });
  }
}

function holdsInSomeBuild(item: MsbuildItem, evaluation: Evaluation): Truth {
  return both(item.reach.withSwitches, applies(item, evaluation, evaluation.unsetAt(item.element)));
}

function hasTestRunner(top: MsbuildElement, evaluation: Evaluation): boolean {
  const isRunner = (item: MsbuildItem): boolean =>
    item.element.name === "packagereference" &&
    TEST_RUNNER.test(item.element.attributes.Include ?? "") &&
    both(item.reach.byDefault, applies(item, evaluation, "empty")) === true;
  return TEST_RUNNER.test(top.attributes.Sdk ?? "") || evaluation.items.some(isRunner);
}

function applies({ element, groups }: MsbuildItem, evaluation: Evaluation, unset: "empty" | "open"): Truth {
  const scope = evaluation.scopeAt(element, unset);
  return [...groups, element].map(({ attributes }) => decide(attributes.Condition, scope)).reduce(both);
}

/** A reference counts if some build may have it, and is removed only if every build removes it. */
function applyReference(item: MsbuildItem, project: Package, evaluation: Evaluation, reader: Reader): void {
  const { element } = item;
  const { place } = element;
  const holds = holdsInSomeBuild(item, evaluation);
  if (holds === false) return;
  const filesIn = (attribute: string): string[] =>
    evaluation.filesIn(element, attribute).map((file) => reader.sources.withoutLinks(reader.spelling(file)));
  if (holds && element.attributes.Remove !== undefined) {
    const removed = filesIn("Remove");
    project.dependencies = project.dependencies.filter(
      ({ on }) => !("file" in on && removed.includes(on.file)),
    );
  }
  const excluded = [project.file, ...filesIn("Exclude")];
  const included = filesIn("Include").filter((file) => !excluded.includes(file));
  const present = included.filter(reader.sources.isFile);
  for (const file of present.filter((each) => PROJECT_FILE.test(each) && !leadsOutside(each)))
    project.dependencies.push({ on: { file }, declaredIn: place.file });
  const absent = included.find((file) => !present.includes(file));
  if (absent !== undefined)
    throw mistake(`The project ${quote(absent)} does not exist.`, "Correct or remove the reference.", place);
}
