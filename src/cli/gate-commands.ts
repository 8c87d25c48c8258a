// The commands that run the checks.

import { join, relative, resolve } from "node:path";
import { NO_TEST_RAN } from "../checks/tests.js";
import { openProject, type Project } from "../config/project.js";
import type { GuardFlags } from "../gate/against-base.js";
import { type Gated, type GateOptions, runGate } from "../gate/gate.js";
import { renderChanges } from "../report/graph-text.js";
import { changesJson, verdictJson } from "../report/json.js";
import { renderVerdict } from "../report/verdict-text.js";
import { detectRunner, freeTestFile, type Runner, readManifest } from "../scaffold/runners.js";
import { renderSkeletons, uncoveredNodes } from "../scaffold/skeletons.js";
import { noteConvergence } from "../spec/derive.js";
import { applyChanges } from "../spec/store.js";
import { mistake } from "../support/errors.js";
import { createFile, exists } from "../support/files.js";
import { count, printable, quote, shellQuote } from "../support/text.js";
import { type Outcome, tell } from "./outcome.js";

type GateFlags = Pick<GateOptions, "criteria" | "only" | "failFast" | "jobs">;

const onCheck = process.stderr.isTTY ? (name: string): void => tell(`Running ${name} …`) : undefined;

export async function gateCommand(flags: GuardFlags & GateFlags, onlyOpen = false): Promise<Outcome> {
  if (flags.approved && flags.base === undefined)
    throw mistake("--approved needs --base.", "Give the commit that the change was reviewed against.");
  if (flags.reveal && flags.holdout === undefined)
    throw mistake("--reveal needs --holdout.", "Give its folder.");
  if (flags.base === undefined && flags.holdout === undefined && (flags.sandbox ?? "off") === "off") {
    const project = openProject(process.cwd());
    return outcomeOf(project, await measure(project, flags), onlyOpen);
  }
  const { runGuardedGate } = await import("../gate/against-base.js");
  const { project, ...gated } = await runGuardedGate({ ...flags, cwd: process.cwd(), onCheck });
  return outcomeOf(project, gated, onlyOpen);
}

export async function syncTestsCommand({ write = false }: { write?: boolean }): Promise<Outcome> {
  const project = openProject(process.cwd());
  const gated = await measure(project);
  const { graph, judgement } = gated;
  const outcome = outcomeOf(project, gated, false);
  if (judgement.checks.some(({ verdict }) => verdict === "unknown")) {
    return {
      ...outcome,
      text: `${outcome.text}\nA check could not run, so nothing was written.`,
      json: { ...outcome.json, ...changesJson([], false) },
    };
  }
  const changes = noteConvergence(
    graph,
    new Map(judgement.nodes.map(({ id, convergence }) => [id, convergence])),
  );
  if (write) applyChanges(project.root, changes);
  return {
    ...outcome,
    text: `${outcome.text}\n\n${renderChanges(changes, write)}`,
    json: { ...outcome.json, ...changesJson(changes, write) },
  };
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

function measure(project: Project, flags: GateFlags = {}): ReturnType<typeof runGate> {
  return runGate(project, { ...flags, cwd: process.cwd(), onCheck });
}

function outcomeOf({ root, config }: Project, gated: Gated, onlyOpen: boolean): Outcome {
  const skeletonCommand = (): string => {
    const file = freeTestFile(root, detectRunner(readManifest(root), config.checks));
    return `npx lackmus derive-code --out ${shellQuote(relative(process.cwd(), join(root, file)))}`;
  };
  return {
    verdict: gated.judgement.verdict,
    text: renderVerdict(gated, { onlyOpen, skeletonCommand }),
    json: verdictJson(gated),
  };
}
