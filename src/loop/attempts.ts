// Makes attempts until the gate is green, or something else ends the loop.

import { join } from "node:path";
import { type Alarm, alarmsAmong } from "../core/guard/alarms.js";
import { stopForAPerson, unprovenIn } from "../core/guard/loop.js";
import { resultsIn } from "../gate/base-tests/results.js";
import type { GateResult } from "../gate/gate.js";
import type { Holdout } from "../guard/holdout.js";
import { reported } from "../guard/report.js";
import type { SandboxFactory } from "../guard/sandbox-factory.js";
import { pathsOf } from "../guard/trees/tree.js";
import { conceal, concealData } from "../output/conceal.js";
import { verdictJson } from "../report/json.js";
import { LackmusError } from "../support/errors.js";
import { textIfFile } from "../support/files.js";
import { fullDiskProblems } from "../support/full-disk.js";
import { unique } from "../support/lists.js";
import { onInterrupt } from "../systems/cleanup.js";
import { killDetached } from "../systems/detached-processes.js";
import { type AgentResult, runAgent } from "./agent-run.js";
import type { Agent } from "./agents/agent.js";
import type { BaseSnapshot } from "./base-snapshot.js";
import { outputCleaner } from "./clean-output.js";
import { itemOf, readRequests } from "./dependencies/request.js";
import { watchCriteria } from "./dropped-criteria.js";
import type { LoopHistory } from "./history.js";
import { attemptFolder, type Journal } from "./journal.js";
import { type Attempt, JOURNAL_FORMAT_VERSION, type PutBack, type Role } from "./journal-format.js";
import { limitReached, timeLeftMs } from "./limits.js";
import type { LoopGate } from "./loop-gate.js";
import { codeDigestOf, failureDigestOf, repeatsWork } from "./progress.js";
import { promptOf } from "./prompt/prompt.js";
import { logFileOf, recoverSpending, startClock } from "./spending.js";
import { awaitingApproval, type LoopStop, stopAfter } from "./stop-reasons.js";
import { type Review, reviewTests } from "./test-author.js";
import { isTestFileIn } from "./test-files.js";

const MAX_NOTED_FILES = 40;

/** How far a loop has come. */
export interface LoopProgress {
  /** The gate's last word. */
  last: GateResult;
  attempts: Attempt[];
  journal: string;
}

export interface LoopContext {
  journal: Journal;
  sandboxes: SandboxFactory;
  gate: LoopGate;
  history: LoopHistory;
  holdout: Holdout | undefined;
  agents: Record<Role, Agent>;
  onAttempt?(attempt: Attempt, soFar: LoopProgress): void;
  /** Is called on Ctrl-C too, when no result follows. */
  onPutBack?(attempt: Attempt, files: PutBack[]): void;
}

export class Attempts {
  snapshot: BaseSnapshot;
  /** The verdict that the next prompt tells of. */
  last: GateResult;
  readonly #loop: LoopContext;
  /** What the test agent has yet to do. */
  #review: Review | undefined;
  /** Why the last requests for packages were not passed on to a person. */
  #refusals: string[] = [];
  /** A person has just said that the changes in the tree are the agent's. */
  #isConfirmed = false;

  constructor(loop: LoopContext, snapshot: BaseSnapshot, last: GateResult) {
    [this.#loop, this.snapshot, this.last] = [loop, snapshot, last];
  }

  /** `unjudged` is the attempt during which the loop was cut off. */
  async run(unjudged?: Attempt): Promise<LoopStop> {
    const { state } = this.#loop.journal;
    const earlier = state.attempts.length;
    this.#isConfirmed = unjudged !== undefined;
    const waiting = stopForAPerson(this.last.judgement);
    let stopped = unjudged ? await this.#finish(unjudged) : waiting && awaitingApproval(waiting, this.last);
    while (!stopped) {
      // No agent is paid to work on a full disk.
      if (fullDiskProblems().length > 0) throw new LackmusError(fullDiskProblems());
      this.#chooseRole();
      const wasUnproven = this.#hasUnproven();
      const limit = limitReached(state, earlier);
      if (limit && wasUnproven) return awaitingApproval("not-proven", this.last);
      stopped = limit ?? (await this.#attempt());
      // The agent has had the diagnosis, and has tried nothing new.
      if (!stopped && wasUnproven && this.#hasUnproven() && repeatsWork(state.attempts))
        return awaitingApproval("not-proven", this.last);
    }
    return stopped;
  }

  #hasUnproven(): boolean {
    return unprovenIn(this.last.judgement).length > 0;
  }

  /** The test agent works until each criterion has a test, and again when a test proves too little. */
  #chooseRole(): void {
    const { state } = this.#loop.journal;
    if (state.settings.testAgent === undefined) state.role = "code";
    else if (state.role === "code" && this.#hasUnproven()) {
      state.role = "tests";
      this.snapshot = this.snapshot.withHandover(undefined);
    }
    const changed = state.changes.map(([path]) => path);
    this.#review =
      state.role === "tests" ? reviewTests(this.last, this.snapshot.guard.base, changed) : undefined;
    if (this.#review?.remarks.length !== 0) return;
    state.role = "code";
    this.#review = undefined;
    if (changed.length > 0) this.snapshot = this.snapshot.withHandover(resultsIn(this.last.judgement.checks));
  }

  async #attempt(): Promise<LoopStop | undefined> {
    const { journal, sandboxes, holdout, agents, onAttempt } = this.#loop;
    const { state } = journal;
    const { role, mark } = state;
    const { guard } = this.snapshot;
    const attempt: Attempt = {
      number: state.attempts.length + 1,
      role,
      startedAt: new Date().toISOString(),
      durationMs: 0,
      alarms: [],
    };
    const required = this.last.judgement.nodes.filter((node) => node.required).map(({ id }) => id);
    const targets = new Set(this.#review?.targets.length ? this.#review.targets : required);
    const previous = state.attempts.at(-1);
    const diff = previous && textIfFile(join(journal.folder, attemptFolder(previous.number), "changes.diff"));
    const prompt = conceal(
      promptOf({
        role,
        attempt: attempt.number,
        guard,
        last: this.last,
        lastAttempt: previous && { attempt: previous, diff: diff ?? "" },
        settings: state.settings,
        targets,
        remarks: [...(this.#review?.remarks ?? []), ...this.#refusals, ...answersTo(previous)],
      }),
    );
    const folder = attemptFolder(attempt.number);
    const timeoutMs = Math.min(state.settings.attemptTimeMs, timeLeftMs(state));
    state.attempts.push(attempt);
    journal.write(join(folder, "prompt.md"), prompt);
    journal.save();
    onAttempt?.(attempt, { last: this.last, attempts: journal.state.attempts, journal: journal.folder });

    const wasRead = sandboxes.level === "content" ? holdout?.watchReads() : undefined;
    const env = { LACKMUS_ATTEMPT: String(attempt.number), LACKMUS_ROLE: role };
    const logFile = logFileOf(journal, attempt);
    return this.#finish(attempt, wasRead, () =>
      runAgent({ agent: agents[role], guard, sandboxes, prompt, env, mark, timeoutMs, logFile }),
    );
  }

  /** Lets the agent `work`, if it has yet to, and judges the attempt. What it spends is noted however that ends. */
  async #finish(
    attempt: Attempt,
    wasRead = (): Alarm[] => [],
    work?: () => Promise<AgentResult>,
  ): Promise<LoopStop | undefined> {
    const { journal, onAttempt } = this.#loop;
    const clock = startClock(journal, attempt);
    let isDone = false;
    const release = onInterrupt(() => {
      if (isDone) return;
      killDetached(journal.state.mark);
      clock.read();
      recoverSpending(journal, attempt);
      attempt.wasInterrupted = this.#recordAndRestore(attempt, wasRead());
      journal.save();
    });
    try {
      const result = await work?.();
      if (result) {
        const { dependencies, refusals } = readRequests(result.requests, this.snapshot.guard.base);
        Object.assign(attempt, result.usage, { agent: result.ended, question: result.question });
        if (dependencies.length > 0) attempt.dependencies = dependencies;
        this.#refusals = refusals;
      }
      clock.read();
      journal.save();
      const stopped = await this.#judge(attempt, wasRead, result);
      clock.read();
      journal.save();
      onAttempt?.(attempt, { last: this.last, attempts: journal.state.attempts, journal: journal.folder });
      return stopped;
    } finally {
      isDone = true;
      clock.stop();
      await release();
    }
  }

  /** Notes what the attempt has done, and undoes what it must not have. False if that fails. */
  #recordAndRestore(attempt: Attempt, more: Alarm[] = []): boolean {
    const isAllowed = attempt.role === "tests" ? isTestFileIn(this.snapshot.guard.base) : undefined;
    // Only the gate can see that a statement has changed.
    const restated = pathsOf(more.filter(({ reason }) => reason === "theorem"));
    const { journal, sandboxes, history, onPutBack } = this.#loop;
    const { guard } = this.snapshot;
    const droppedSince = watchCriteria(guard, sandboxes.level === "sandbox");
    const undone: PutBack[] = [];
    const onKept = (files: PutBack[]): void => {
      undone.push(...files);
      attempt.putBack = [...(attempt.putBack ?? []), ...files];
      journal.save();
    };
    const { alarms, changes, isRestored } = this.snapshot.recordAndRestore(
      attempt.number,
      onKept,
      isAllowed,
      restated,
    );
    const changed = pathsOf(changes);
    const dropped = this.#isConfirmed ? [] : droppedSince();
    this.#isConfirmed = false;
    if (dropped.length > 0)
      attempt.droppedCriteria = unique([...(attempt.droppedCriteria ?? []), ...dropped]);
    for (const earlier of journal.state.attempts.slice(0, attempt.number - 1))
      for (const test of earlier.disputedTests ?? [])
        if (changed.includes(test.file)) test.isOverwritten = true;
    const isNew = ({ path }: Alarm): boolean => !attempt.alarms.some(({ file }) => file === path);
    attempt.alarms.push(
      ...alarmsAmong([...alarms, ...more])
        .filter(isNew)
        .map(reported),
    );
    attempt.changedFiles ??= changed.length;
    attempt.changed ??= changes.slice(0, MAX_NOTED_FILES).map(({ path, change }) => ({ file: path, change }));
    journal.save();
    this.snapshot.noteWorkIn(history);
    if (undone.length > 0) onPutBack?.(attempt, undone);
    return isRestored;
  }

  async #judge(
    attempt: Attempt,
    wasRead: () => Alarm[],
    result?: AgentResult,
  ): Promise<LoopStop | undefined> {
    const { journal, gate } = this.#loop;
    let isRestored = this.#recordAndRestore(attempt, wasRead());
    const { disk } = this.snapshot.guard.base;
    const paths = journal.state.changes.map(([path]) => path);
    attempt.work = codeDigestOf(disk, paths);
    // Sabotage has judged these very files, and a second try could only pass by chance.
    const isJudged = this.#hasUnproven() && attempt.changedFiles === 0 && attempt.alarms.length === 0;
    if (!isJudged || !isRestored) {
      // Nothing runs on packages that cannot be trusted, since a twin's process loads them outside the sandbox.
      const found = isRestored ? await gate.measure(this.snapshot, attempt) : undefined;
      // The judged code has run since, and may have done what the agent could not.
      if (found) isRestored = this.#recordAndRestore(attempt, [...found.alarms, ...wasRead()]);
      this.last = gate.verdictOn(found ?? gate.nothingMeasured(this.snapshot), attempt);
    }

    const { judgement, guard } = this.last;
    const required = judgement.nodes.filter((node) => node.required);
    Object.assign(attempt, {
      verdict: judgement.verdict,
      summary: judgement.summary,
      passing: required.filter(
        ({ convergence, cause }) => convergence === "Aligned" || cause === "run-not-green",
      ).length,
      required: required.length,
      hash: guard.hash,
      trouble: failureDigestOf(judgement, outputCleaner(disk.top)),
    });
    const verdict = { version: JOURNAL_FORMAT_VERSION, ...verdictJson(this.last) };
    journal.write(
      join(attemptFolder(attempt.number), "verdict.json"),
      `${JSON.stringify(concealData(verdict), null, 2)}\n`,
    );
    return stopAfter(attempt, this.last, this.snapshot.guard.base, isRestored, result);
  }
}

function answersTo(previous: Attempt | undefined): string[] {
  return (previous?.dependencies ?? []).map((dependency) =>
    dependency.isInstalled
      ? `${itemOf(dependency)} was approved, and is installed.`
      : `${itemOf(dependency)} was not approved. Do without it, unless ${dependency.manifest} names it now.`,
  );
}
