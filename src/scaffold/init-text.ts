// Tells what init found, what it wrote, and what to do next.

import { join, relative } from "node:path";
import { count, firstFew, printable, shellQuote } from "../support/text.js";
import { EXAMPLE_TWIN } from "./example-twin.js";
import { FIRST_SPEC, type Initialised } from "./init.js";
import { RUNNER_NAMES } from "./runners.js";

export function renderInit(result: Initialised, cwd: string, twin: boolean): string {
  const lines = [
    ...(result.root === cwd ? [] : [`Project: ${result.root} (--here sets up this folder instead)`]),
    ...findings(result),
    ...result.created.map((file) => `created ${file}`),
    ...result.kept.map((file) => `kept ${file}, which exists already`),
    ...result.notes,
    ...nextSteps(result, twin ? shellQuote(relative(cwd, join(result.root, EXAMPLE_TWIN))) : undefined),
  ];
  return printable(lines.join("\n"));
}

function findings({
  runners,
  specs,
  workspace: { packages, solutions },
  packageManager,
}: Initialised): string[] {
  return [
    ...runners.map(
      ({ runner, folder }) => `Test runner: ${RUNNER_NAMES[runner]}${folder && ` in ${folder}`}`,
    ),
    ...(packages.length > 0
      ? [`Workspace: ${packageManager}, with ${count(packages.length, "package")}`]
      : []),
    ...(solutions.length > 0 ? [`Workspace: .NET, with ${firstFew(solutions)}`] : []),
    ...specs.map(
      ({ format, entries, files, criteria }) =>
        `Specs: ${format}, ${count(criteria, "criterion", "criteria")} in ${count(files, "file")} (${firstFew(entries)})`,
    ),
  ];
}

function nextSteps({ created, specs }: Initialised, twinFile: string | undefined): string[] {
  const step = created.includes(FIRST_SPEC.file)
    ? "put your criteria into the spec, then run `npx lackmus gate`."
    : specs.length > 0
      ? "see the ids with `npx lackmus list`, mark each test that covers one with [spot: ID], then run `npx lackmus gate`."
      : "run `npx lackmus gate`.";
  const twin = twinFile
    ? [`Try the twin: \`npx lackmus twin ${twinFile}\`. Its first lines say how to point it at your service.`]
    : [];
  return [...twin, `Next: ${step}`];
}
