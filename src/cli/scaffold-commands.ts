// The commands that write a first config, twin or test.

import { resolve } from "node:path";
import { NO_TEST_RAN } from "../checks/tests.js";
import { openProject } from "../config/project.js";
import { init } from "../scaffold/init.js";
import { detectRunner, RUNNER_NAMES, type Runner, readManifest } from "../scaffold/runners.js";
import { renderSkeletons, uncoveredNodes } from "../scaffold/skeletons.js";
import { mistake } from "../support/errors.js";
import { createFile, exists } from "../support/files.js";
import { count, printable, quote } from "../support/text.js";
import { measure } from "./gate-commands.js";
import { type Outcome, tell } from "./outcome.js";

export function initCommand(): Outcome {
  const result = init(process.cwd());
  const lines = [
    `Test runner: ${RUNNER_NAMES[result.runner]}`,
    ...result.created.map((file) => `created ${file}`),
    ...result.kept.map((file) => `kept ${file}, which exists already`),
    ...(result.unknownScript === undefined
      ? []
      : [
          `The test script ${quote(result.unknownScript)} names no runner that Lackmus knows. Make "run" in lackmus.json run your tests, and write JUnit XML to {report}.`,
        ]),
    "Next: put your criteria into the spec, then run `npx lackmus gate`.",
  ];
  return { verdict: "green", text: lines.join("\n"), json: { ...result } };
}

export async function deriveCodeCommand({
  out,
  runner: chosen,
}: {
  out?: string;
  runner?: Runner;
}): Promise<Outcome> {
  const project = openProject(process.cwd());
  if (out !== undefined && exists(resolve(out))) {
    throw mistake("The file exists already and was left as it is.", "Give --out a new name.", { file: out });
  }
  const manifest = readManifest(project.root);
  const runner = chosen ?? detectRunner(manifest, project.config.checks);
  const { judgement } = await measure(project);
  const nodes = uncoveredNodes(judgement.nodes);
  const doubtful = judgement.checks.find(
    ({ kind, verdict, summary }) => kind !== "command" && verdict !== "green" && summary !== NO_TEST_RAN,
  );
  if (doubtful && nodes.length > 0) {
    tell(
      `The check ${quote(doubtful.name)} is ${doubtful.verdict}. If it did not load every file, some of these tests exist already.`,
    );
  }
  const code = nodes.length > 0 ? renderSkeletons(nodes, runner, manifest, out) : "";
  const written = out !== undefined && nodes.length > 0;
  const json = { runner, ids: nodes.map(({ id }) => id), code, file: written ? out : null };
  if (nodes.length === 0) tell("Every test node is covered, so there is nothing to write.");
  if (!written) return { verdict: "green", text: code.trimEnd(), json };
  createFile(resolve(out), code);
  const text = `created ${printable(out)} with ${count(nodes.length, "failing test")}\nNext: write the tests, then run \`npx lackmus gate\`.`;
  return { verdict: "green", text, json };
}
