// The commands that write a first config, twin or test.

import { resolve } from "node:path";
import { openProject } from "../config/project.js";
import { hasOnlyNoTests } from "../core/policy/check.js";
import { findProjectRoot } from "../scaffold/detect/project-root.js";
import { init } from "../scaffold/init.js";
import { renderInit } from "../scaffold/init-text.js";
import { type RunnerFlag, skeletonTargetOf } from "../scaffold/skeletons/framework.js";
import { renderSkeletons, uncoveredNodes } from "../scaffold/skeletons/skeletons.js";
import { mistake } from "../support/errors.js";
import { createFile, exists } from "../support/files.js";
import { count, printable, quote } from "../support/text.js";
import { runPlainGate } from "./gate-commands.js";
import { type CommandResult, log } from "./result.js";

export async function initCommand({ twin = false, here = false }): Promise<CommandResult> {
  const cwd = process.cwd();
  const result = await init(here ? cwd : await findProjectRoot(cwd), { twin });
  return { verdict: "green", text: renderInit(result, cwd, twin), json: { ...result } };
}

export async function deriveCodeCommand({
  out,
  runner: chosen,
}: {
  out?: string;
  runner?: RunnerFlag;
}): Promise<CommandResult> {
  const project = openProject(process.cwd());
  if (out !== undefined && exists(resolve(out))) {
    throw mistake("The file exists already and was left as it is.", "Give --out a new name.", { file: out });
  }
  const { framework, path } = await skeletonTargetOf(project, out === undefined ? out : resolve(out), chosen);
  const { judgement } = await runPlainGate(project);
  const nodes = uncoveredNodes(judgement.nodes);
  const notGreen = judgement.checks.find(
    (check) => check.kind !== "command" && check.verdict !== "green" && !hasOnlyNoTests(check),
  );
  if (notGreen && nodes.length > 0) {
    log(
      `The check ${quote(notGreen.name)} is ${notGreen.verdict}. If it did not load every file, some of these tests exist already.`,
    );
  }
  const { code, notes } =
    nodes.length > 0 ? renderSkeletons(nodes, framework, path) : { code: "", notes: [] };
  const written = out !== undefined && nodes.length > 0;
  const json = {
    runner: framework,
    ids: nodes.map(({ id }) => id),
    code,
    file: written ? out : null,
    notes: written ? notes : [],
  };
  if (nodes.length === 0) log("Every test node is covered, so there is nothing to write.");
  if (!written) return { verdict: "green", text: code.trimEnd(), isVerbatim: true, json };
  createFile(resolve(out), code);
  const lines = [
    `created ${out} with ${count(nodes.length, "failing test")}`,
    ...notes,
    "Next: write the tests, then run `npx lackmus gate`.",
  ];
  return { verdict: "green", text: printable(lines.join("\n")), json };
}
