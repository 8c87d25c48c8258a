// The test runners that Lackmus can set up and write skeletons for, and how to tell which a project uses.

import { join } from "node:path";
import { type Config, NODE_REPORTER_PLACEHOLDER, REPORT_PLACEHOLDER } from "../config/schema.js";
import { exists } from "../support/files.js";
import { readJsonFile } from "../support/json.js";

const RUNNERS = ["vitest", "jest", "node"] as const;

export type Runner = (typeof RUNNERS)[number];

export const RUNNER_NAMES: Record<Runner, string> = { vitest: "Vitest", jest: "Jest", node: "node:test" };

const NODE_FLAGS = `--test-reporter=spec --test-reporter-destination=stdout --test-reporter=${NODE_REPORTER_PLACEHOLDER} --test-reporter-destination=${REPORT_PLACEHOLDER}`;

/** Each also prints for a person, which is what the gate shows beside a failure. */
export const TEST_COMMANDS: Record<Runner, string> = {
  vitest: `vitest run --reporter=default --reporter=junit --outputFile=${REPORT_PLACEHOLDER}`,
  // Without --passWithNoTests it writes no report then. An empty one is still red: no test ran.
  jest: `jest --passWithNoTests --json --outputFile=${REPORT_PLACEHOLDER}`,
  node: `node --test ${NODE_FLAGS}`,
};

/** A plain `node --test` script keeps its loader and its files. */
export function testCommand(runner: Runner, { testScript }: Manifest): string {
  const isPlain = runnerIn(testScript) === "node" && !/[&|;]|--test-reporter|--watch/.test(testScript);
  return runner === "node" && isPlain
    ? testScript.replace(/\s--test(?=\s|$)/, ` --test ${NODE_FLAGS}`)
    : TEST_COMMANDS[runner];
}

/** The project's test script, if it runs something that Lackmus does not know. */
export function unknownTestScript({ testScript }: Manifest): string | undefined {
  return testScript === "" || runnerIn(testScript) || testScript.includes("no test specified")
    ? undefined
    : testScript;
}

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
