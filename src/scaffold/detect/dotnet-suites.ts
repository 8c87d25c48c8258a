// The tests of .NET solutions, and of test projects that no solution lists.

import { PROJECT_FILE } from "../../checks/components/dotnet/projects.js";
import { isBuildOutput } from "../../checks/components/package.js";
import { REPORT_PLACEHOLDER } from "../../config/schema.js";
import { folderOf, foldersAbove, nameOf, under } from "../../support/paths.js";
import { adviceOn } from "./other-suites.js";
import type { ProjectScan } from "./project-scan.js";
import { pathWord, type Suite } from "./suite.js";

export const SOLUTION_FILE = /\.slnx?$/i;

const TEST_PACKAGE =
  /(Include|Sdk)\s*=\s*["'](Microsoft\.NET\.Test\.Sdk|MSTest(\.Sdk[^"']*)?|TUnit|xunit(\.v3)?|NUnit)["']|<IsTestProject>\s*true/i;
const TEST_NAME = /(Tests?|Specs?)\.\w+$/;

export interface Solution {
  file: string;
  projects: string[];
}

/** The largest first. */
export function solutionsIn(scan: ProjectScan): Solution[] {
  // Windows and macOS ignore the case of a path, so a solution may spell it in its own way.
  const known = new Map(
    scan.allFiles.filter((file) => PROJECT_FILE.test(file)).map((file) => [file.toLowerCase(), file]),
  );
  return scan.files
    .filter((file) => SOLUTION_FILE.test(file) && !isBuildOutput(file))
    .map((file) => ({
      file,
      projects: projectsListedIn(scan.text(file)).flatMap(
        (path) => known.get(under(folderOf(file), path).toLowerCase()) ?? [],
      ),
    }))
    .sort((a, b) => b.projects.length - a.projects.length);
}

/** Both formats put each project's path in quotes. */
function projectsListedIn(solution: string): string[] {
  const paths = solution.match(/(?<=")[^"\r\n]+\.(cs|fs|vb)proj(?=")/gi) ?? [];
  return paths.map((path) => path.replaceAll("\\", "/").replaceAll("&amp;", "&"));
}

export function dotnetSuites(scan: ProjectScan): Suite[] {
  const projects = scan.files.filter((file) => PROJECT_FILE.test(file) && !isBuildOutput(file));
  const solutions = solutionsIn(scan);
  const open = new Set(projects.filter((file) => isTestProject(scan, file)));
  if (open.size === 0)
    return [solutions[0]?.file ?? projects[0] ?? []].flat().map((file) => suiteOf(scan, file, false));
  const needed = solutions.filter(
    (solution) => solution.projects.filter((file) => open.delete(file)).length > 0,
  );
  return [...needed.map(({ file }) => file), ...open].map((file) => suiteOf(scan, file, true));
}

/** Shared settings often add the test packages to each project that is named like one. */
function isTestProject(scan: ProjectScan, file: string): boolean {
  const inherits = (folder: string): boolean =>
    TEST_PACKAGE.test(scan.text(under(folder, "Directory.Build.props")));
  return TEST_PACKAGE.test(scan.text(file)) || (TEST_NAME.test(file) && foldersAbove(file).some(inherits));
}

function suiteOf(scan: ProjectScan, file: string, hasTests: boolean): Suite {
  const usesPlatform = foldersAbove(file).some((folder) =>
    /"runner"\s*:\s*"Microsoft\.Testing\.Platform"/i.test(scan.text(under(folder, "global.json"))),
  );
  const target = pathWord(nameOf(file));
  const call = usesPlatform
    ? `${SOLUTION_FILE.test(file) ? "--solution" : "--project"} ${target} --report-trx`
    : `${target} --logger trx`;
  return {
    runner: "dotnet",
    folder: folderOf(file),
    // A folder, since under one file name each project's report would replace the last.
    command: `dotnet test ${call} --results-directory ${REPORT_PLACEHOLDER}`,
    hasTests,
    advice: [
      adviceOn("dotnet") ??
        (usesPlatform &&
          "--report-trx needs the package Microsoft.Testing.Extensions.TrxReport in each test project."),
    ],
  };
}
