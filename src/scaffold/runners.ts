// The test runners that Lackmus can set up and write skeletons for, and how to tell which a project uses.

import { join } from "node:path";
import { type Config, REPORT_PLACEHOLDER } from "../config/schema.js";
import { exists } from "../support/files.js";
import { readJsonFile } from "../support/json.js";

const RUNNERS = ["vitest", "jest", "node"] as const;

export type Runner = (typeof RUNNERS)[number];

export const RUNNER_NAMES: Record<Runner, string> = { vitest: "Vitest", jest: "Jest", node: "node:test" };

export const TEST_COMMANDS: Record<Runner, string> = {
  vitest: `vitest run --reporter=junit --outputFile=${REPORT_PLACEHOLDER}`,
  // Without --passWithNoTests it writes no report then. An empty one is still red: no test ran.
  jest: `jest --ci --passWithNoTests --json --outputFile=${REPORT_PLACEHOLDER}`,
  node: `node --test --test-reporter=junit --test-reporter-destination=${REPORT_PLACEHOLDER}`,
};

export interface Manifest {
  isModule: boolean;
  packages: string[];
  testScript: string;
}

export function readManifest(root: string): Manifest {
  const path = join(root, "package.json");
  const { type, dependencies, devDependencies, scripts } = exists(path)
    ? Object(readJsonFile(path, "package.json").value)
    : Object();
  return {
    isModule: type === "module",
    packages: Object.keys({ ...dependencies, ...devDependencies }),
    testScript: String(scripts?.test ?? ""),
  };
}

/** What the checks run counts most, then the test script, then what is installed. Node's own needs nothing. */
export function detectRunner({ packages, testScript }: Manifest, checks: Config["checks"] = {}): Runner {
  const commands = [
    ...Object.values(checks).flatMap((check) => (check.kind === "tests" ? [check.run] : [])),
    testScript,
  ];
  return (
    commands.map(runnerIn).find(Boolean) ??
    RUNNERS.find((runner) => runner !== "node" && packages.includes(runner)) ??
    "node"
  );
}

function runnerIn(command: string): Runner | undefined {
  if (/\bvitest\b/.test(command)) return "vitest";
  if (/\bjest\b/.test(command)) return "jest";
  return /\s--test(\s|$)/.test(command) ? "node" : undefined;
}

/** A name that the runner finds by default, and that no file has yet. */
export function freeTestFile(root: string, runner: Runner): string {
  const extension = runner === "jest" ? "js" : "mjs";
  for (let number = 1; ; number++) {
    const file = join("test", `spec${number > 1 ? `-${number}` : ""}.test.${extension}`);
    if (!exists(join(root, file))) return file;
  }
}
