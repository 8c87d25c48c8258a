// The loop's base, as its journal keeps it. Tells what an attempt has changed, and undoes what it must not have.

import { appendFileSync, lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Alarm, alarmsAmong } from "../core/guard/alarms.js";
import type { CheckResult } from "../core/results/check.js";
import { BaseTests, inSeries } from "../gate/base-tests/base-tests.js";
import { resultsIn, type TestResult } from "../gate/base-tests/results.js";
import type { Baseline } from "../gate/base-tests/runs.js";
import type { Workspace } from "../guard/base.js";
import { diffsOf } from "../guard/diffs.js";
import { Guard } from "../guard/guard.js";
import { looseIgnoredFiles } from "../guard/project-copy.js";
import { patchOf } from "../guard/trees/patch.js";
import {
  type Change,
  changesBetween,
  type Entries,
  hashOfEntries,
  overlaid,
  pathsOf,
  type Tree,
} from "../guard/trees/tree.js";
import { removeWithEmptyFolders, writeFiles } from "../guard/trees/write.js";
import { isLackmusError } from "../support/errors.js";
import { itemsIn } from "../support/files.js";
import { cannotWrite, fullDiskProblems } from "../support/full-disk.js";
import { unique } from "../support/lists.js";
import { under } from "../support/paths.js";
import { noteDiffs } from "./alarm-diffs.js";
import { DependencySnapshot } from "./dependency-snapshot.js";
import type { LoopHistory } from "./history.js";
import { attemptFolder, type Journal } from "./journal.js";
import type { Attempt, BaseRecord, JournalState, PutBack } from "./journal-format.js";
import { isTestFileIn } from "./test-files.js";

const MAX_KEPT_BYTES = 64 * 1024 * 1024;
/** Putting back a folder can bring a further alarm to light. */
const RESTORE_ROUNDS = 3;

export interface RestoreResult {
  alarms: Alarm[];
  changes: Change[];
  /** The protected set is as at the base again. */
  isRestored: boolean;
}

type Stored = Omit<BaseRecord, "version">;
/** Runs the tests of a guard's base. */
type RunAtBase = (guard: Guard) => Promise<CheckResult[]>;

export class BaseSnapshot {
  readonly guard: Guard;
  readonly dependencies: DependencySnapshot;
  /** How each test ended on the base. */
  readonly results: TestResult[];
  /** The base's tests judge the code, and so do a test agent's as it handed them over. */
  readonly baseTests: Baseline;
  readonly #journal: Journal;
  readonly #record: Stored;
  readonly #handedOver: Tree | undefined;

  constructor(journal: Journal, workspace: Workspace, record: Stored) {
    const files: Entries = new Map(record.files);
    const { handover } = record;
    [this.#journal, this.#record] = [journal, record];
    this.guard = new Guard({
      ...workspace,
      tree: journal.treeOf(files, workspace),
      id: hashOfEntries(files),
    });
    this.dependencies = new DependencySnapshot(journal, record.installed);
    this.results = record.results ?? [];
    this.#handedOver = handover && journal.treeOf(withChanges(files, handover.changes), workspace);
    const ofBase = new BaseTests(this.results);
    this.baseTests = handover
      ? inSeries(ofBase, new BaseTests(handover.results, { tree: this.#handedOver }))
      : ofBase;
  }

  /** Copies the tree that `guard` sees into the journal. It becomes the base, unless an `earlier` one is given. */
  static take(
    journal: Journal,
    guard: Guard,
    results: TestResult[],
    isSandboxed: boolean,
    earlier?: Tree,
  ): BaseSnapshot {
    const { disk } = guard.base;
    const scan = guard.scan();
    const copy = join(journal.folder, "base");
    const now = guard.entriesIn(scan);
    writeFiles(disk.treeOf(now), copy);
    writeFiles(looseIgnoredFiles(disk, scan), copy);
    const undone = earlier ? changesFrom(now, earlier.entries) : [];
    if (earlier)
      writeFiles(
        earlier,
        join(journal.folder, "earlier"),
        undone.map(([path]) => path),
      );
    const files = withChanges(now, undone);
    const record = {
      files: [...files],
      results,
      installed: DependencySnapshot.take(journal, guard, scan, isSandboxed).record,
    };
    journal.state.changes = changesFrom(files, now);
    journal.saveBase(record);
    return new BaseSnapshot(journal, guard.base, record);
  }

  /** With the `results` of the tests as they are now, the other agent must keep these. Without, it no longer must. */
  withHandover(results: TestResult[] | undefined): BaseSnapshot {
    return this.#with({ handover: results && { changes: this.#journal.state.changes, results } });
  }

  /** A journal may hold the names of the base's tests, and no results. */
  async withResults(runAtBase: RunAtBase): Promise<BaseSnapshot> {
    return this.#record.results ? this : this.#with({ results: resultsIn(await runAtBase(this.guard)) });
  }

  withDependencies(isSandboxed: boolean): BaseSnapshot {
    return this.#with({
      installed: DependencySnapshot.take(this.#journal, this.guard, this.guard.scan(), isSandboxed).record,
    });
  }

  /**
   * For --resume. What has changed since the loop stopped is the user's: it is copied, and its tests join the base.
   * While the loop `isWaiting` for an approval, an edit does not make the agent's version of a file the user's.
   */
  async withEdits(isWaiting: boolean, runAtBase: RunAtBase): Promise<BaseSnapshot> {
    const { base } = this.guard;
    const { state, folder } = this.#journal;
    const now = this.guard.workingTree();
    const edited = pathsOf(changesBetween(this.#lastEntries(), now.entries));
    writeFiles(now, join(folder, "resumed", String(Date.now())), edited);
    const inQuestion = new Set(isWaiting ? state.changes.map(([path]) => path) : []);
    const adopted = new Set(edited.filter((path) => isTestFileIn(base)(path) && !inQuestion.has(path)));
    const isAdopted = (path: string): boolean => adopted.has(path);
    const files = overlaid(base.tree, now, [...adopted]).entries;
    state.changes = changesFrom(files, now.entries);
    for (const attempt of state.attempts)
      attempt.disputedTests &&= attempt.disputedTests.filter(({ file }) => !isAdopted(file));
    if (adopted.size === 0) return this;

    const others = (results: TestResult[]): TestResult[] =>
      results.filter(({ file }) => file !== undefined && !isAdopted(under(base.prefix, file)));
    const fresh = resultsIn(await runAtBase(new Guard({ ...base, tree: this.#journal.treeOf(files, base) })));
    const known = others(this.results);
    const knownFiles = new Set(known.map(({ file }) => file));
    const { handover } = this.#record;
    return this.#with({
      files: [...files],
      results: [...known, ...fresh.filter(({ file }) => !knownFiles.has(file))],
      handover: handover && {
        changes: handover.changes.filter(([path]) => !isAdopted(path)),
        results: others(handover.results),
      },
    });
  }

  /** Tells later loops how the tree differs from the base now. */
  noteWorkIn(history: LoopHistory): void {
    history.noteWork(this.guard.base.tree, this.guard.entriesIn(), this.#handedOver);
  }

  /** The files with proofs that differ from the base. It takes a run of the gate to tell a new proof from a new statement. */
  touchedProofs(): string[] {
    return this.#changedSince(this.guard.base.tree.entries).filter((path) =>
      this.guard.set.holdsProofs(path),
    );
  }

  /** After a kill, nothing has been undone yet, so packages and what a test agent may not change are in doubt too. */
  disputedFiles(wasKilled: boolean): string[] {
    const { guard } = this;
    const isTestFile = isTestFileIn(guard.base);
    const isForbidden = (path: string): boolean => this.#journal.state.role === "tests" && !isTestFile(path);
    return unique([
      ...pathsOf(guard.scan().alarms),
      ...(wasKilled ? this.#changedSince(this.#lastEntries()).filter(isForbidden) : []),
      ...(wasKilled ? this.dependencies.changedFiles(guard) : []),
    ]);
  }

  /** Notes the test files that were written after the killed loop's last sign of life. `recordAndRestore` makes their copies. */
  disputeTests(killed: Attempt): void {
    const { base } = this.guard;
    const isTestFile = isTestFileIn(base);
    const lastAlive = Date.parse(killed.startedAt) + (killed.durationMs ?? 0);
    const isLate = (path: string): boolean =>
      (lstatSync(join(base.disk.top, path), { throwIfNoEntry: false })?.ctimeMs ?? 0) >= lastAlive;
    const copies = join(this.#journal.folder, attemptFolder(killed.number), "files");
    killed.disputedTests = unique([
      ...(killed.disputedTests ?? []).map(({ file }) => file),
      ...this.#changedSince(this.#lastEntries()).filter((path) => isTestFile(path) && isLate(path)),
    ]).map((file) => ({ file, copy: join(copies, file) }));
  }

  /**
   * Writes what has changed into the journal, and only then undoes what is protected, `unwanted`, or not `isAllowed`.
   * `onKept` hears of files when their copy is made, before they are undone.
   */
  recordAndRestore(
    attempt: number,
    onKept: (files: PutBack[]) => void,
    isAllowed: (path: string) => boolean = () => true,
    unwanted: string[] = [],
  ): RestoreResult {
    const { guard } = this;
    const { disk, tree } = guard.base;
    const folder = join(this.#journal.folder, attemptFolder(attempt));
    const scan = guard.scan();
    const now = disk.treeOf(new Map([...guard.entriesIn(scan), ...disk.entriesOf(pathsOf(scan.alarms))]));
    const before = this.#journal.treeOf(this.#lastEntries(), guard.base);
    const changes = changesBetween(before.entries, now.entries);
    const changed = pathsOf(changes);
    const patch = patchOf(changes, before, now);
    try {
      mkdirSync(folder, { recursive: true });
      appendFileSync(join(folder, "changes.diff"), patch, { mode: 0o600 });
    } catch (error) {
      throw cannotWrite(join(folder, "changes.diff"), error);
    }
    const restated = unwanted.map((path) => ({ path, change: "changed", reason: "theorem" }) as const);
    noteDiffs(folder, diffsOf([...scan.alarms, ...restated], guard.base));
    writeFiles(
      now,
      join(folder, "files"),
      changed.filter((path) => disk.sizeOf(path) <= MAX_KEPT_BYTES),
    );

    // A file may be put back more than once in an attempt, and each version is kept.
    const keepIn = (): string =>
      join(folder, "put-back", String(itemsIn(join(folder, "put-back")).length + 1));
    const isProtected = (path: string): boolean => scan.alarms.some((alarm) => alarm.path === path);
    // Back to how the attempt found them, which may be the other agent's work.
    const forbidden = changed.filter((path) => !isAllowed(path) && !isProtected(path));
    let isRestored = this.#putBack(forbidden, before, keepIn, onKept);
    isRestored = this.#restore(unwanted, keepIn, onKept) && isRestored;
    const installed = this.dependencies.restore(guard, keepIn(), onKept);
    isRestored &&= installed.isRestored;
    this.#journal.state.changes = changesFrom(tree.entries, guard.entriesIn());
    return { alarms: alarmsAmong([...scan.alarms, ...installed.alarms]), changes, isRestored };
  }

  #changedSince(before: Entries): string[] {
    return pathsOf(changesBetween(before, this.guard.entriesIn()));
  }

  #with(fields: Partial<Stored>): BaseSnapshot {
    const record = { ...this.#record, ...fields };
    this.#journal.saveBase(record);
    return new BaseSnapshot(this.#journal, this.guard.base, record);
  }

  #lastEntries(): Entries {
    return withChanges(this.guard.base.tree.entries, this.#journal.state.changes);
  }

  #restore(unwanted: string[], keepIn: () => string, onKept: (files: PutBack[]) => void): boolean {
    for (let round = 0; round <= RESTORE_ROUNDS; round++) {
      const paths = unique([...pathsOf(this.guard.scan().alarms), ...(round === 0 ? unwanted : [])]);
      if (paths.length === 0) return true;
      this.#putBack(paths, this.guard.base.tree, keepIn, onKept);
    }
    return false;
  }

  #putBack(paths: string[], tree: Tree, keepIn: () => string, onKept: (files: PutBack[]) => void): boolean {
    if (paths.length === 0) return true;
    const { disk } = this.guard.base;
    try {
      const [now, folder] = [disk.entriesOf(paths), keepIn()];
      writeFiles(disk.treeOf(now), folder);
      onKept(
        paths.map((file) => ({
          file,
          copy: (now.get(file)?.kind ?? "other") !== "other" ? join(folder, file) : undefined,
        })),
      );
      for (const path of paths.filter((each) => !tree.entries.has(each)))
        removeWithEmptyFolders(disk.top, path);
      writeFiles(tree, disk.top, paths);
      return true;
    } catch (error) {
      // On a full disk the attempt stays unjudged, so that no new loop takes its changes as the base.
      if (fullDiskProblems().length > 0 || (!isLackmusError(error) && !Object(error).code)) throw error;
      return false;
    }
  }
}

function changesFrom(base: Entries, now: Entries): JournalState["changes"] {
  return changesBetween(base, now).map(({ path }) => [path, now.get(path) ?? null]);
}

function withChanges(base: Entries, changes: JournalState["changes"]): Entries {
  const entries = new Map(base);
  for (const [path, entry] of changes)
    if (entry) entries.set(path, entry);
    else entries.delete(path);
  return entries;
}
