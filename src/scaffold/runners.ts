// The test runners that Lackmus can set up and write skeletons for, and how to tell them in a command.

import { type Config, NODE_REPORTER_PLACEHOLDER, REPORT_PLACEHOLDER } from "../config/schema.js";
import { readShell } from "../source/shell.js";
import { under } from "../support/paths.js";

export const NODE_RUNNERS = ["vitest", "jest", "mocha", "node"] as const;

export type NodeRunner = (typeof NODE_RUNNERS)[number];
export type Runner = NodeRunner | "pytest" | "dotnet" | "maven" | "gradle" | "go" | "cargo" | "playwright";

export const RUNNER_NAMES: Record<Runner, string> = {
  vitest: "Vitest",
  jest: "Jest",
  mocha: "Mocha",
  node: "node:test",
  pytest: "pytest",
  dotnet: "dotnet test",
  maven: "Maven",
  gradle: "Gradle",
  go: "Go",
  cargo: "cargo test",
  playwright: "Playwright",
};

/** What makes each write a report. Most also print for a person, which the gate shows beside a failure. */
export const REPORT_FLAGS: Record<NodeRunner, string> = {
  vitest: `--reporter=default --reporter=junit --outputFile=${REPORT_PLACEHOLDER}`,
  // Without --passWithNoTests it writes no report then. An empty one is still red: no test ran.
  jest: `--passWithNoTests --json --outputFile=${REPORT_PLACEHOLDER}`,
  mocha: `--forbid-only --reporter=xunit --reporter-option output=${REPORT_PLACEHOLDER}`,
  node: `--test-reporter=spec --test-reporter-destination=stdout --test-reporter=${NODE_REPORTER_PLACEHOLDER} --test-reporter-destination=${REPORT_PLACEHOLDER}`,
};

export const TEST_COMMANDS: Record<NodeRunner, string> = {
  vitest: `vitest run ${REPORT_FLAGS.vitest}`,
  jest: `jest ${REPORT_FLAGS.jest}`,
  mocha: `mocha ${REPORT_FLAGS.mocha}`,
  node: `node --test ${REPORT_FLAGS.node}`,
};

/** The first that fits counts. */
const SIGNS: [Runner, RegExp][] = [
  ["vitest", /\bvitest\b/],
  ["jest", /\bjest\b|\b(react-scripts|craco) test\b/],
  ["node", /\s--test(\s|$)/],
  ["mocha", /\bmocha\b/],
  ["playwright", /\bplaywright test\b/],
  ["pytest", /\bpy\.?test\b/],
  ["dotnet", /\bdotnet\b/],
  ["maven", /\bmvn[wd]?\b/],
  ["gradle", /\bgradlew?\b/],
  ["go", /\bgotestsum\b|\bgo test\b/],
  ["cargo", /\bcargo (\+\S+ )?(test|nextest)\b/],
];

export function runnerIn(command: string): Runner | undefined {
  return SIGNS.find(([, sign]) => sign.test(command))?.[0];
}

export function isNodeRunner(runner: string | undefined): runner is NodeRunner {
  return NODE_RUNNERS.some((name) => name === runner);
}

export interface RunnerAt {
  runner: Runner;
  /** Relative to the project, with "" for its top. */
  folder: string;
}

/** What the tests checks run, and where, in the order of the file. */
export function runnersInChecks(checks: Config["checks"]): RunnerAt[] {
  return Object.values(checks).flatMap((check) => {
    if (check.kind !== "tests") return [];
    const [first] = check.run.startsWith("cd ") ? readShell(check.run).commands : [];
    const runner = runnerIn(check.run.slice(first?.text.length));
    const folder = first?.words[1] ?? "";
    return runner ? [{ runner, folder: under(/^cd ["$]/.test(check.run) ? "" : folder) }] : [];
  });
}
