// The tests of Python, Java, Go and Rust projects.

import { statSync } from "node:fs";
import { join } from "node:path";
import { looksLikeTest } from "../../checks/tests/source-markers/files.js";
import { REPORT_PLACEHOLDER } from "../../config/schema.js";
import { isWithin, under } from "../../support/paths.js";
import { findProgram } from "../../support/programs.js";
import { foldersWith, outermost, ownersOf, type ProjectScan } from "./project-scan.js";
import type { Suite } from "./suite.js";

export const PYTHON_PROJECT =
  /^(pyproject\.toml|\.?pytest\.(ini|toml)|setup\.(cfg|py)|tox\.ini|Pipfile|requirements[\w.-]*\.txt)$/;
export const JAVA_BUILD = /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$/;

const PYTHON_TEST = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const PYTEST_SETTINGS = [
  "pyproject.toml",
  "pytest.ini",
  ".pytest.ini",
  "pytest.toml",
  "setup.cfg",
  "tox.ini",
];
/** By the file that shows it, how pytest is started in the project's own environment. */
const PYTEST_CALLS = {
  "uv.lock": "uv run pytest",
  "poetry.lock": "poetry run pytest",
  Pipfile: "pipenv run pytest",
  ".venv/bin/pytest": ".venv/bin/pytest",
  "venv/bin/pytest": "venv/bin/pytest",
};

export function pythonSuites(scan: ProjectScan): Suite[] {
  const tests = scan.files.filter((file) => PYTHON_TEST.test(file));
  const inProjects = ownersOf(tests, foldersWith(scan, PYTHON_PROJECT));
  // pytest collects the tests of the projects beneath its folder too.
  const withTests = inProjects.size > 0 ? outermost([...inProjects]) : tests.length > 0 ? [""] : [];
  const isAtTop = scan.files.some((file) => PYTHON_PROJECT.test(file) || file === "conftest.py");
  const folders = withTests.length > 0 ? withTests : isAtTop ? [""] : foldersWith(scan, /^pyproject\.toml$/);
  const orphan = tests.find((file) => !folders.some((folder) => isWithin(folder, file)));
  return folders.map((folder) => {
    const call =
      Object.entries(PYTEST_CALLS).find(([file]) => scan.has(under(folder, file)))?.[1] ?? "pytest";
    return {
      runner: "pytest",
      folder,
      // The default dialect has no place for a case's properties or file, and warns of each marker.
      command: `${call} -o junit_family=xunit1 --junitxml=${REPORT_PLACEHOLDER}`,
      env: pythonEnv(scan, folder),
      hasTests: tests.length > 0,
      isRunnerAlone: true,
      advice: [
        !call.includes("/") && adviceOn(call.split(" ")[0] ?? ""),
        orphan &&
          `No check runs the tests that lie in no Python project, such as ${orphan}. Add one to lackmus.json.`,
      ],
    };
  });
}

function pythonEnv(scan: ProjectScan, folder: string): Record<string, string> | undefined {
  const setsPath = PYTEST_SETTINGS.some((file) => /^\s*pythonpath\s*=/m.test(scan.text(under(folder, file))));
  const hasSourceFolder = scan.files.some(
    (file) => isWithin(under(folder, "src"), file) && file.endsWith(".py"),
  );
  return setsPath ? undefined : { PYTHONPATH: hasSourceFolder ? ".:src" : "." };
}

export function javaSuites(scan: ProjectScan): Suite[] {
  const builds = outermost(foldersWith(scan, JAVA_BUILD));
  const owners = ownersOf(
    scan.files.filter((file) => /(^|\/)src\/\w*[tT]est\/.*\.(java|kt|groovy|scala)$/s.test(file)),
    builds,
  );
  return builds.map((folder) => {
    const isMaven = scan.has(under(folder, "pom.xml"));
    const [program, wrapper] = isMaven ? ["mvn", "mvnw"] : ["gradle", "gradlew"];
    const call = callOfWrapper(scan, folder, wrapper);
    // Gradle writes no report for tests that it takes to be up to date, or finds in its cache.
    const goals = isMaven ? "--batch-mode --fail-at-end test" : "cleanTest test --no-build-cache --continue";
    return {
      runner: isMaven ? "maven" : "gradle",
      folder,
      command: `${call ?? program} ${goals}`,
      reports: isMaven ? "**/target/surefire-reports/TEST-*.xml" : "**/build/test-results/**/TEST-*.xml",
      hasTests: owners.has(folder),
      advice: [!call && adviceOn(program)],
    };
  });
}

/** A wrapper that was committed from Windows is not executable. */
function callOfWrapper({ root }: ProjectScan, folder: string, wrapper: string): string | undefined {
  const stats = statSync(join(root, folder, wrapper), { throwIfNoEntry: false });
  return stats && (stats.mode & 0o100 ? `./${wrapper}` : `sh ./${wrapper}`);
}

const GET_GOTESTSUM = "`go test` writes no report itself. Run `go install gotest.tools/gotestsum@latest`.";

export function goSuites(scan: ProjectScan): Suite[] {
  const modules = foldersWith(scan, /^go\.mod$/);
  const owners = ownersOf(
    scan.files.filter((file) => file.endsWith("_test.go")),
    modules,
  );
  return modules.map((folder) => ({
    runner: "go",
    folder,
    // Without -count, Go repeats cached results.
    command: `gotestsum --junitfile ${REPORT_PLACEHOLDER} -- -count=1 ./...`,
    hasTests: owners.has(folder),
    isRunnerAlone: true,
    advice: [adviceOn("gotestsum", GET_GOTESTSUM)],
  }));
}

export function rustSuites(scan: ProjectScan): Suite[] {
  const crates = foldersWith(scan, /^Cargo\.toml$/);
  const isWorkspace = (folder: string): boolean =>
    /^\[workspace\b/m.test(scan.text(under(folder, "Cargo.toml")));
  const workspaces = crates.filter(isWorkspace);
  const homes = crates.filter(
    (crate) => isWorkspace(crate) || !workspaces.some((top) => isWithin(top, crate)),
  );
  const owners = ownersOf(
    scan.files.filter((file) => file.endsWith(".rs") && looksLikeTest(file, scan.text(file))),
    homes,
  );
  return homes.map((folder) => ({
    runner: "cargo",
    folder,
    // Only stderr says which crate a test is of.
    command: `cargo test --workspace --no-fail-fast > ${REPORT_PLACEHOLDER} 2>&1`,
    hasTests: owners.has(folder),
    advice: [adviceOn("cargo")],
  }));
}

export function adviceOn(
  program: string,
  fix = "Install it, or name it in lackmus.json.",
): string | undefined {
  return findProgram(program) ? undefined : `${program} is not on the PATH. ${fix}`;
}
