// Decides which test framework skeletons are written for, and for which place.

import { extname, join, relative } from "node:path";
import type { Project } from "../../config/project.js";
import { mistake } from "../../support/errors.js";
import { isWithin } from "../../support/paths.js";
import { quote } from "../../support/text.js";
import { scanProject } from "../detect/project-scan.js";
import { detectSuites } from "../detect/suites.js";
import { declaredRunner, readManifest } from "../manifest.js";
import { isNodeRunner, type NodeRunner, type Runner, type RunnerAt, runnersInChecks } from "../runners.js";
import { freeTestFile } from "../test-file.js";

export type Framework = NodeRunner | "pytest" | "xunit" | "junit" | "go" | "cargo" | "playwright";
export type RunnerFlag = Framework | Runner | "junit5";

/** `path` is absolute. Without `--out`, it is where the code would most likely be saved. */
export interface SkeletonTarget {
  framework: Framework;
  path: string;
}

const BY_EXTENSION: Record<string, Framework> = {
  ".py": "pytest",
  ".cs": "xunit",
  ".fs": "xunit",
  ".java": "junit",
  ".go": "go",
  ".rs": "cargo",
};
const JAVASCRIPT = /^\.[cm]?[jt]sx?$/;
const RUN_BY = { xunit: "dotnet", junit: "maven" } as const;

/** `--runner` counts most, then the extension of `out`, then what the checks run, then what the project has. */
export async function skeletonTargetOf(
  project: Project,
  out?: string,
  flag?: RunnerFlag,
): Promise<SkeletonTarget> {
  const extension = extname(out ?? "").toLowerCase();
  const named = flag ? frameworkOf(flag) : BY_EXTENSION[extension];
  const isJavaScript = JAVASCRIPT.test(extension);
  if (out !== undefined && named) return { framework: fitting(named, extension), path: out };

  const fits = ({ runner }: RunnerAt): boolean =>
    named ? frameworkOf(runner) === named : !isJavaScript || runsJavaScript(runner);
  const found = nearest(await runnersOf(project, fits), relative(project.root, out ?? project.root));
  const at = found ?? {
    runner: runnerOf(named ?? declaredRunner(readManifest(project.root)) ?? "node"),
    folder: "",
  };
  const framework = frameworkOf(at.runner);
  if (out !== undefined) return { framework: fitting(framework, extension), path: out };
  return { framework, path: join(project.root, freeTestFile(project.root, at)) };
}

async function runnersOf({ root, config }: Project, fits: (at: RunnerAt) => boolean): Promise<RunnerAt[]> {
  const inChecks = runnersInChecks(config.checks).filter(fits);
  return inChecks.length > 0 ? inChecks : detectSuites(await scanProject(root)).suites.filter(fits);
}

/** The runner of the innermost folder that holds the file, or else the first. */
function nearest(runners: RunnerAt[], file: string): RunnerAt | undefined {
  const around = runners.filter(({ folder }) => isWithin(folder, file));
  return around.sort((a, b) => b.folder.length - a.folder.length)[0] ?? runners[0];
}

function runsJavaScript(name: Framework | Runner): boolean {
  return isNodeRunner(name) || name === "playwright";
}

function frameworkOf(name: RunnerFlag): Framework {
  if (name === "dotnet") return "xunit";
  return name === "maven" || name === "gradle" || name === "junit5" ? "junit" : name;
}

function runnerOf(framework: Framework): Runner {
  return framework === "xunit" || framework === "junit" ? RUN_BY[framework] : framework;
}

/** Code in one language under the extension of another would break the project's build. */
function fitting(framework: Framework, extension: string): Framework {
  const isOtherLanguage = JAVASCRIPT.test(extension)
    ? !runsJavaScript(framework)
    : /^\.(kt|scala|groovy|vb|rb|php)$/.test(extension) ||
      (BY_EXTENSION[extension] ?? framework) !== framework;
  if (!isOtherLanguage) return framework;
  throw mistake(
    `Skeletons for ${framework} do not belong in a ${quote(extension)} file.`,
    "Give --out the extension of the runner's language: .js, .mjs or .ts; .py; .cs or .fs; .java; .go; .rs.",
  );
}
