// A place where checks run under guard: the working tree, or a private copy of it.

import { dirname, join, relative } from "node:path";
import type { CheckContext } from "../checks/context.js";
import { runCheck } from "../checks/run-check.js";
import type { CheckConfig } from "../config/schema.js";
import type { Alarm } from "../core/guard/alarms.js";
import type { CheckResult } from "../core/results/check.js";
import type { Approvals } from "../guard/approvals.js";
import type { Guard, Scan } from "../guard/guard.js";
import { allOf, installedPlaces, watchInstalled } from "../guard/installed.js";
import { copyIgnored, copyProject } from "../guard/project-copy.js";
import { belongsToTests, CODE_FILE } from "../guard/protected/naming.js";
import { cachesFor, locksOn, MAX_MOUNTS } from "../guard/read-only.js";
import type { SandboxAccess, SandboxFactory } from "../guard/sandbox-factory.js";
import { Disk } from "../guard/trees/disk.js";
import { makeRepository } from "../guard/trees/git-copy.js";
import { isSame, overlaid, pathsOf, type Tree } from "../guard/trees/tree.js";
import { under } from "../support/paths.js";
import { count } from "../support/text.js";
import { bytecodeIn, INSTALLED_BYTECODE, pythonPathIn } from "./python.js";
import type { CheckedTree } from "./run-checks.js";
import { withSandboxBlamed } from "./sandbox-blame.js";
import type { ScheduledContext } from "./schedule/scheduler.js";

/** What every checkout of one run shares. */
export interface GuardContext {
  guard: Guard;
  sandboxes: SandboxFactory;
  scan: Scan;
  approvals: Approvals;
  cwd: string;
}

export interface Checkout extends CheckedTree {
  top: string;
  notes: string[];
  run(
    name: string,
    check: CheckConfig,
    more?: ScheduledContext & Pick<CheckContext, "heldOut" | "statementsOnly">,
  ): Promise<CheckResult>;
  /** What the checks have done to the protected set so far. */
  alarms(): Alarm[];
  remove(): void;
}

export function inPlace(context: GuardContext): Checkout {
  const { guard, sandboxes, scan } = context;
  const isSandboxed = sandboxes.level === "sandbox";
  const locks = isSandboxed ? locksOn(guard, scan, "check") : undefined;
  const installedAlarms = watchInstalled(guard, scan, isSandboxed);
  return {
    ...checkoutAt(context, guard.base.disk.top, locks ?? {}, [...scan.protectedFiles.keys()]),
    notes: locks?.unlocked
      ? [`${count(locks.unlocked, "protected file")} past the sandbox's limit had the content checks alone.`]
      : [],
    alarms() {
      const now = guard.scan();
      return [...guard.alarmsBetween(scan, now), ...installedAlarms(now)];
    },
    remove: () => {},
  };
}

/** The working tree with the base's protected set. It is read anew, since the checks may have written to it. */
export function judgedTree({ guard, scan }: GuardContext, now = guard.workingTree()): Tree {
  return overlaid(now, guard.base.tree, pathsOf(scan.alarms));
}

export interface CopyOptions {
  /** Files that the checks must leave as they are. */
  locked?: string[];
  /** It holds the working tree's code, so the working tree's build, commit and index fit it. */
  withBuild?: boolean;
  isSealed?: boolean;
}

export function inCopy(
  context: GuardContext,
  tree: Tree,
  { locked = [], withBuild, isSealed }: CopyOptions = {},
): Checkout {
  const { guard, sandboxes, scan } = context;
  const folder = isSealed ? sandboxes.privateFolder() : sandboxes.folderForCopy();
  const top = copyProject(folder, guard, scan, tree);
  if (withBuild) copyIgnored(top, guard, scan);
  const { id, isCommit } = guard.base;
  makeRepository(top, guard.base.disk.top, isCommit && !withBuild ? id : undefined);
  const disk = new Disk(top);
  const stamps = new Map(locked.map((path) => [path, disk.stampOf(path)]));
  const mounted = [...disk.entriesOf(locked.slice(0, MAX_MOUNTS.check))].filter(
    ([, { kind }]) => kind !== "link",
  );
  const access = {
    isSealed,
    writable: [top],
    hidden: sandboxes.level === "sandbox" ? cachesFor(join(top, guard.base.prefix)) : [],
    readOnly: [
      ...[dirname(top), guard.base.disk.top, ...allOf(installedPlaces(guard, scan))],
      ...[...mounted.map(([path]) => path), ...scan.installed].map((path) => disk.pathOf(path)),
    ],
  };
  return {
    ...checkoutAt(context, top, access, locked),
    notes: [],
    alarms: () =>
      [...stamps]
        .filter(([path, stamp]) => disk.stampOf(path) !== stamp)
        .map(([path]) => ({ path, change: "touched", reason: guard.set.reasonFor(path) ?? "test" })),
    remove: () => (isSealed ? sandboxes.discard(folder) : sandboxes.discardLater(folder)),
  };
}

function checkoutAt(
  { guard, sandboxes, scan, approvals, cwd }: GuardContext,
  top: string,
  access: SandboxAccess,
  oracles: string[],
): Pick<Checkout, "top" | "project" | "run"> {
  const { disk, prefix } = guard.base;
  const project = { ...guard.project, root: join(top, prefix) };
  const fileTrust = {
    judged: [top, disk.top],
    trusted: [
      ...oracles.filter((path) => CODE_FILE.test(path)).map((path) => join(top, path)),
      ...allOf(installedPlaces(guard, scan)),
    ],
    protectedFiles: [...scan.protectedFiles.keys()].map((path) => join(top, path)),
  };
  const { entries } = guard.base.tree;
  const isTestCode = (path: string): boolean => CODE_FILE.test(path) && /test|spec/.test(path);
  const unchanged = [...disk.entriesOf([...entries.keys()].filter(isTestCode))].filter(([path, entry]) =>
    isSame(entry, entries.get(path)),
  );
  // A helper that replaces an assertion function is trusted once a person has read it.
  const helpers = [...scan.files.keys()].filter(
    (name) => isTestCode(name) && approvals.has({ kind: "helper", name }),
  );
  const oldTestCode = [...unchanged.map(([path]) => path), ...oracles.filter(isTestCode), ...helpers].map(
    (path) => join(top, path),
  );
  // A copy's path must not make a test look like another, or send a person to a folder that is gone.
  const asInWorkingTree = (text: string): string =>
    top === disk.top ? text : text.replaceAll(top, disk.top);
  const env = top === disk.top ? {} : pythonPathIn(top, scan.files.keys());
  return {
    top,
    project,
    async run(name, check, more) {
      const bytecode = check.kind === "tests" ? bytecodeIn(top, scan.files.keys()) : [];
      const canHide = bytecode.length <= (sandboxes.level === "sandbox" ? MAX_MOUNTS.check : 0);
      const hidden = [...(access.hidden ?? []), ...(canHide ? bytecode : [])];
      const quick =
        check.kind === "tests" && canHide
          ? { ...check, env: { ...INSTALLED_BYTECODE, ...check.env } }
          : check;
      const isChanged =
        check.kind === "twin"
          ? (await import("../guard/changed-lines.js")).changedSince(
              guard.base,
              (path) => scan.files.get(path) === "seen",
            )
          : undefined;
      const ran = await sandboxes.isolate({ ...access, hidden }, (isolation) =>
        runCheck(project, name, quick, {
          cwd: join(top, relative(disk.top, cwd)),
          isolation: { ...isolation, env: { ...isolation.env, ...env }, fileTrust, oldTestCode },
          isChanged,
          ...more,
        }),
      );
      const result = sandboxes.level === "sandbox" ? withSandboxBlamed(ran, [top, disk.top]) : ran;
      for (const { problem, isReplacement } of result.tampering ?? [])
        if (isReplacement && problem.file && belongsToTests(problem.file))
          approvals.ask({ kind: "helper", name: under(prefix, problem.file) });
      const evidence = result.evidence.map((item) => ({
        ...item,
        name: asInWorkingTree(item.name),
        message: item.message && asInWorkingTree(item.message),
      }));
      return { ...result, evidence, ...(result.output && { output: asInWorkingTree(result.output) }) };
    },
  };
}
