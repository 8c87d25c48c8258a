// Tells a person why a loop stops, and finds what keeps one from starting.

import { readFloors } from "../checks/ratchet/floors.js";
import type { Project } from "../config/project.js";
import { FLOORS_FILE } from "../config/ratchet.js";
import { type StopCause, stopAfterAttempt, unprovenIn, waitsForApproval } from "../core/guard/loop.js";
import { type CheckResult, observedAs, theoremsIn, twinsIn } from "../core/results/check.js";
import type { GateResult } from "../gate/gate.js";
import type { GuardedRun } from "../gate/guarded-verdict.js";
import type { Base } from "../guard/base.js";
import { CODE_FILE } from "../guard/protected/naming.js";
import { isLackmusError } from "../support/errors.js";
import { indent, quote, shellQuote, shorten } from "../support/text.js";
import { IMPORTS_JUDGED_CODE } from "../twin/source/notes.js";
import type { AgentResult } from "./agent-run.js";
import type { BaseSnapshot } from "./base-snapshot.js";
import { describeRequests } from "./dependencies/install.js";
import { itemOf } from "./dependencies/request.js";
import type { Journal } from "./journal.js";
import type { Attempt } from "./journal-format.js";
import { isTestFileIn } from "./test-files.js";

export interface LoopStop {
  stop: StopCause;
  /** One or more sentences for a person. */
  reason: string;
}

export const HOLDOUT_READ: LoopStop = {
  stop: "alarm",
  reason: "The holdout was read. Write a new one, and start a new loop in the sandbox.",
};

export function hasReadHoldout({ alarms }: Attempt): boolean {
  return alarms.some(({ protectedAs }) => protectedAs === "holdout");
}

export function stopAfter(
  attempt: Attempt,
  gated: GateResult,
  base: Base,
  isRestored: boolean,
  result?: AgentResult,
): LoopStop | undefined {
  const { question, dependencies = [] } = attempt;
  const facts = {
    isRestored,
    hasReadHoldout: hasReadHoldout(attempt),
    asksForPackage: dependencies.length > 0,
    asksForPerson: question !== undefined,
    hasAgentFailed: result?.failure !== undefined && attempt.changedFiles === 0,
  };
  const stop = stopAfterAttempt(facts, gated.judgement);
  const asked = question === undefined ? "" : `The agent asks for a person:\n${indent(question, 2)}`;
  switch (stop) {
    case "green":
      return { stop, reason: "The gate is green." };
    case "asked":
      return { stop, reason: asked };
    case "alarm":
      if (isRestored) return HOLDOUT_READ;
      return {
        stop,
        reason: "Not all protected files could be put back. Restore or reinstall them yourself.",
      };
    case "dependency": {
      const flag = ["--approve", ...dependencies.map(itemOf)].map(shellQuote).join(" ");
      const request = describeRequests(dependencies, base) + commandFor(flag);
      return { stop, reason: [asked, request].filter(Boolean).join("\n") };
    }
    case "agent-failed":
      return {
        stop,
        reason: `The agent ${result?.ended}, and changed nothing:\n${indent(result?.failure ?? "", 2)}`,
      };
    default:
      return stop && awaitingApproval(stop, gated);
  }
}

/** For a changed expectation, or for criteria that are not proven. */
export function awaitingApproval(stop: StopCause, { judgement, guard }: GateResult): LoopStop {
  const ids = unprovenIn(judgement).map(({ id }) => id);
  const reason =
    stop === "not-proven"
      ? `The tests of ${shorten(ids.join(", "), 300)} pass, and have not been seen to notice sabotage. Mend them or the code, and go on with --resume. Or read both, and if they are right:`
      : "A test now expects something else than it did, as shown above. If that is wrong, put the old test back and go on with --resume. If it is right:";
  return { stop, reason: reason + commandFor(guard.approval?.flag) };
}

function commandFor(flag = ""): string {
  return `\n  lackmus loop --resume ${flag}`;
}

export function remarksOn(
  { state: { changes } }: Journal,
  { stop }: LoopStop,
  { guard }: BaseSnapshot,
  last: GateResult,
): string[] {
  const flag = waitsForApproval(stop) ? undefined : last.guard.approval?.flag;
  const deleted = changes.filter(([, entry]) => entry === null).map(([path]) => path);
  const hasUnjudgedProofs = stop !== "green" && changes.some(([path]) => guard.set.holdsProofs(path));
  return [
    deleted.length > 0 &&
      `The agent deleted ${shorten(deleted.join(", "), 300)}. The journal has a copy, in "base" or "resumed".`,
    hasUnjudgedProofs &&
      "Go on with --resume. A new loop would take the statements on trust, as the agent left them.",
    flag !== undefined && `To accept what the verdict objects to:${commandFor(flag)}`,
  ].filter((remark) => remark !== false);
}

/** No attempt is made if there is nothing to do, or nothing that an agent may do. */
export function stopAtOnce(
  { judgement }: GateResult,
  { alarms, context, entries }: GuardedRun,
): LoopStop | undefined {
  if (judgement.verdict === "green") return { stop: "green", reason: "The gate is green already." };
  if (alarms.length > 0)
    return {
      stop: "alarm",
      reason:
        'The checks themselves change protected files. Mend them, or free those files with "!" in "protected".',
    };
  const kinds = Object.values(context.guard.project.config.checks).map(({ kind }) => kind);
  const givesEvidence = kinds.some((kind) => kind !== "command" && kind !== "ratchet");
  if (!givesEvidence && !judgement.checks.some(({ kind }) => kind === "holdout"))
    return {
      stop: "cannot-start",
      reason: "lackmus.json has no check that gives evidence, so no attempt could be green.",
    };
  const floorless = lacksFloor(context.guard.project, judgement.checks);
  if (floorless) return { stop: "cannot-start", reason: floorless };
  const twins = twinsIn(judgement.checks);
  const note = twins
    .flatMap(({ verdict, notes }) => (verdict === "red" ? notes : []))
    .find((text) => text.startsWith(IMPORTS_JUDGED_CODE));
  const isTestFile = isTestFileIn(context.guard.base);
  const mayChange = (path: string): boolean =>
    CODE_FILE.test(path) && !isTestFile(path) && !context.scan.protectedFiles.has(path);
  if (note && ![...entries.keys()].some(mayChange)) return { stop: "cannot-start", reason: note };
  const [unstated] = judgement.checks
    .filter((check) => observedAs("lean", check)?.errors === 0)
    .flatMap(theoremsIn)
    .filter(({ statement }) => !statement);
  if (unstated)
    return {
      stop: "cannot-start",
      reason: `An agent may prove ${quote(unstated.name)}, but not state it. Write its statement, with \`sorry\` as the proof. ${unstated.fault}`,
    };
  if (judgement.findings.some(({ severity }) => severity === "error"))
    return { stop: "cannot-start", reason: "The graph has errors, which an agent may not correct." };
  return undefined;
}

/** The file is asked, since a ratchet whose needs are red has not run. */
function lacksFloor(project: Project, checks: CheckResult[]): string | undefined {
  const ratchets = checks.filter(({ kind }) => kind === "ratchet");
  if (ratchets.length === 0) return undefined;
  try {
    const floors = readFloors(project.root);
    const { name } =
      ratchets.find(
        (check) =>
          !floors.has(check.name) || observedAs("ratchet", check)?.ratchet.standing === "other-floor",
      ) ?? {};
    if (name === undefined) return undefined;
    return `The ratchet ${quote(name)} has no floor for what it measures, and an agent may not set one. Run \`npx lackmus ratchet --write\`, or write it into ${FLOORS_FILE}.`;
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return error.message;
  }
}
