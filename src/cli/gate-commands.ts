// The commands that run the checks.

import { join, relative } from "node:path";
import { findRoot, openProject, type Project } from "../config/project.js";
import { type GateOptions, type GateResult, runGate } from "../gate/gate.js";
import type { GuardFlags } from "../gate/guarded-gate.js";
import { workspaceOf } from "../guard/base.js";
import { renderChanges } from "../report/graph-text.js";
import { changesJson, verdictJson } from "../report/json.js";
import { nextStepAfter } from "../report/next-step.js";
import { renderVerdict } from "../report/verdict-text.js";
import { proposedTestFile } from "../scaffold/test-file.js";
import { noteConvergence } from "../spec/derive.js";
import { applyChangesInTurn } from "../spec/node-files.js";
import { mistake } from "../support/errors.js";
import { under } from "../support/paths.js";
import { shellQuote } from "../support/text.js";
import { savingFailuresIfInterrupted } from "./interrupted-twins.js";
import { withCheckProgress } from "./progress.js";
import type { CommandResult } from "./result.js";

type GateFlags = Pick<GateOptions, "criteria" | "only" | "failFast" | "jobs"> & { progress?: boolean };

export async function gateCommand(flags: GuardFlags & GateFlags, onlyOpen = false): Promise<CommandResult> {
  if ((flags.approved || (flags.approve && !flags.litmus)) && flags.base === undefined)
    throw mistake(
      `${flags.approved ? "--approved" : "--approve"} needs --base.`,
      "Give the commit that the change was reviewed against.",
    );
  if (flags.reveal && flags.holdout === undefined)
    throw mistake("--reveal needs --holdout.", "Give its folder.");
  const needsCopies = flags.base !== undefined || flags.holdout !== undefined || flags.litmus;
  if (!needsCopies && (flags.sandbox ?? "off") === "off") {
    const project = openProject(process.cwd());
    return resultOf(project, await savingFailures(() => runPlainGate(project, flags)), onlyOpen);
  }
  const { runGuardedGate } = await import("../gate/guarded-gate.js");
  const { project, ...gated } = await savingFailures(() =>
    withCheckProgress(
      (listeners) => runGuardedGate({ ...flags, cwd: process.cwd(), ...listeners }),
      flags.progress,
    ),
  );
  return resultOf(project, gated, onlyOpen);
}

export async function syncTestsCommand({ write = false }: { write?: boolean }): Promise<CommandResult> {
  const project = openProject(process.cwd());
  const gated = await savingFailures(() => runPlainGate(project));
  const { graph, judgement } = gated;
  const result = resultOf(project, gated, false);
  if (judgement.checks.some(({ verdict }) => verdict === "unknown")) {
    return {
      ...result,
      text: `${result.text}\nA check could not run, so nothing was written.`,
      json: { ...result.json, ...changesJson([], false) },
    };
  }
  const changes = noteConvergence(
    graph,
    new Map(judgement.nodes.map(({ id, convergence }) => [id, convergence])),
  );
  if (write) {
    await applyChangesInTurn(project.root, changes);
    // These notes are no input to a verdict.
    const { disk, prefix } = workspaceOf(project.root);
    for (const noted of disk.entriesOf(changes.map(({ file }) => under(prefix, file))))
      gated.files.entries.set(...noted);
  }
  return {
    ...result,
    text: `${result.text}\n\n${renderChanges(changes, write)}`,
    json: { ...result.json, ...changesJson(changes, write) },
  };
}

export function runPlainGate(project: Project, flags: GateFlags = {}): ReturnType<typeof runGate> {
  return withCheckProgress(
    (listeners) => runGate(project, { ...flags, cwd: process.cwd(), ...listeners }),
    flags.progress,
  );
}

function savingFailures<Result>(run: () => Promise<Result>): Promise<Result> {
  return savingFailuresIfInterrupted({ home: findRoot(process.cwd()) }, run);
}

function resultOf(project: Project, gated: GateResult, onlyOpen: boolean): CommandResult {
  const { root, config } = project;
  const skeletonCommand = (): string => {
    const file = proposedTestFile(root, config.checks);
    return `npx lackmus derive-code --out ${shellQuote(relative(process.cwd(), join(root, file)))}`;
  };
  const next = nextStepAfter(gated, skeletonCommand);
  return {
    verdict: gated.judgement.verdict,
    text: renderVerdict(gated, { onlyOpen, next }),
    json: { ...verdictJson(gated), next },
    judged: { project, gated },
  };
}
