// Proposes a file for new tests: one that the project's runner finds by default.

import { join } from "node:path";
import type { Config } from "../config/schema.js";
import { exists, isFolder } from "../support/files.js";
import { folderOf, under } from "../support/paths.js";
import { declaredRunner, readManifest } from "./manifest.js";
import { pathsBelow, textOrEmpty } from "./nearby.js";
import { type RunnerAt, runnersInChecks } from "./runners.js";

type NameWith = (number: string) => string;

/** For the first runner that the checks name. */
export function proposedTestFile(root: string, checks: Config["checks"]): string {
  const [first] = runnersInChecks(checks);
  return freeTestFile(root, first ?? { runner: declaredRunner(readManifest(root)) ?? "node", folder: "" });
}

export function freeTestFile(root: string, at: RunnerAt): string {
  const nameWith = namingOf(join(root, at.folder), at);
  for (let number = 1; ; number++) {
    const file = under(at.folder, nameWith(number > 1 ? String(number) : ""));
    if (!exists(join(root, file))) return file;
  }
}

function namingOf(folder: string, { runner }: RunnerAt): NameWith {
  switch (runner) {
    case "pytest": {
      const model = pathsBelow(folder, "**/{test_*,*_test}.py")[0] ?? "tests/test_a.py";
      const tests = ["tests", "test"].find((name) => isFolder(join(folder, name))) ?? folderOf(model);
      return (number) => under(tests, `test_spec${number}.py`);
    }
    case "go":
      return (number) =>
        under(folderOf(pathsBelow(folder, "**/*_test.go")[0] ?? ""), `spec${number}_test.go`);
    case "cargo": {
      const crate = pathsBelow(folder, "**/src/{lib,main}.rs")[0] ?? "";
      return (number) => under(folderOf(folderOf(crate)), `tests/spec${number}.rs`);
    }
    case "playwright": {
      const isOwn = (file: string): boolean => textOrEmpty(join(folder, file)).includes("@playwright/test");
      return likeTest(
        pathsBelow(folder, "**/*.{test,spec}.{js,mjs,ts,mts}").find(isOwn) ?? "tests/a.spec.js",
      );
    }
    case "maven":
    case "gradle": {
      const tests = folderOf(pathsBelow(folder, "**/src/test/java/**/*.java")[0] ?? "") || "src/test/java";
      return (number) => `${tests}/Spec${number}Test.java`;
    }
    case "dotnet": {
      const projects = pathsBelow(folder, "**/*.{cs,fs}proj");
      const project =
        projects.find((file) => /(^|[/._-])(test|spec)s?[/._-]|Tests?\b/i.test(file)) ?? projects[0];
      const extension = project?.endsWith(".fsproj") ? "fs" : "cs";
      return (number) => under(folderOf(project ?? ""), `Spec${number}Tests.${extension}`);
    }
    default:
      return likeOtherTests(folder, `test/a.test.${runner === "jest" ? "js" : "mjs"}`);
  }
}

/** A runner's config or script may take only files that lie and end as the present ones do. */
function likeOtherTests(folder: string, byDefault: string): NameWith {
  const isUnitTest = (file: string): boolean => !/(^|\/)(e2e|playwright|cypress)\//.test(file);
  const find = (glob: string): string | undefined =>
    pathsBelow(folder, `${glob}.{js,cjs,mjs,jsx,ts,cts,mts,tsx}`).find(isUnitTest);
  return likeTest(
    find("**/*.{test,spec}") ?? find("{test,**/__tests__}/*")?.replace(/\.\w+$/, ".test$&") ?? byDefault,
  );
}

function likeTest(model: string): NameWith {
  const ending = /\.\w+\.\w+$/.exec(model)?.[0];
  return (number) => under(folderOf(model), `spec${number && `-${number}`}${ending}`);
}
