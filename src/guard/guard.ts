// Compares the protected set of a working tree with the base, by content.

import { lstatSync } from "node:fs";
import { relative, resolve } from "node:path";
import { LAKE_FILES, LAKE_PACKAGES } from "../config/lean.js";
import type { Project } from "../config/project.js";
import {
  leanEntriesIn,
  parityChecksIn,
  parityEntriesOf,
  RECORDING_FILE_PATTERN,
  TWIN_FILE_PATTERN,
  twinEntriesIn,
} from "../config/schema.js";
import { type Alarm, alarmsAmong, isAlarmIfTouched, type ProtectedAs } from "../core/guard/alarms.js";
import { specFilesOf } from "../spec/store.js";
import { mistake, unlessMistake } from "../support/errors.js";
import { exists, itemsIn, realPathOf } from "../support/files.js";
import { filesOf } from "../support/globs.js";
import type { TextOf } from "../support/imports.js";
import { unique } from "../support/lists.js";
import { folderOf, foldersAbove, isWithin, leadsOutside, nameOf, under } from "../support/paths.js";
import { quote } from "../support/text.js";
import { type Base, baseAsItIs, projectOf, type Workspace } from "./base.js";
import { isLocalConfig, isNpmConfig, isOnlyForInstalls } from "./protected/local-config.js";
import { ProtectedSet } from "./protected/protected-set.js";
import type { Disk } from "./trees/disk.js";
import { type IgnoreStatus, ignoreRulesIn } from "./trees/ignores.js";
import { followLinks } from "./trees/links.js";
import { type Listing, type ListingRules, list, seenIn, trackedAmong } from "./trees/listing.js";
import { changesBetween, type Entries, only, type Tree, textsOf } from "./trees/tree.js";

/** An ignored twin may import a further ignored file, so a guard is made anew up to so many times. */
export const MAX_ROUNDS = 5;

/** What an approval makes of the base's protected set. */
export interface Amendment {
  /** Takes the base's place as the source of the config and the protected files. */
  tree: Tree;
  approved: Alarm[];
  /** These stay alarms, even if the approved config no longer protects them. */
  refused: Alarm[];
}

/** The working tree at one moment. */
export interface Scan extends Listing {
  /** The protected files that exist. */
  protectedFiles: Map<string, ProtectedAs>;
  stamps: Map<string, string | undefined>;
  alarms: Alarm[];
}

export class Guard {
  readonly base: Base;
  /** With the base's config, or with the approved one. */
  readonly project: Project;
  /** With the base's own config, unless that cannot be read. */
  readonly projectAtBase: Project | undefined;
  /** The changes to protected files that are judged as the working tree has them. */
  readonly approved: Alarm[];
  readonly set: ProtectedSet;
  /** The base is the working tree itself, so there is nothing to compare. */
  isOnTrust = false;
  /** How the protected files have to be. */
  readonly trustedTree: Tree;
  readonly #refused: Alarm[];
  readonly #rules: ListingRules;
  /** Where Lake installs the dependencies of proofs. The listing does not look there, since git ignores it. */
  readonly #lakePackages: string[];
  readonly #isAgainstCommit: boolean;

  /** Takes the working tree on trust as it is now, with the protected files that git ignores. */
  static asItIs(workspace: Workspace): Guard {
    let guard = new Guard(baseAsItIs(workspace));
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const scan = guard.scan();
      if (scan.alarms.length === 0) break;
      guard = new Guard({ ...guard.base, tree: guard.workingTree(scan) });
    }
    guard.isOnTrust = true;
    return guard;
  }

  /** Against a commit, `indexed` are the files in git's index, which count even if the base ignores them. */
  constructor(base: Base, indexed?: string[], amendment?: Amendment) {
    const { disk, prefix } = base;
    const { tree, approved = [], refused = [] } = { tree: base.tree, ...amendment };
    disk.remembers = true;
    this.base = base;
    this.#isAgainstCommit = indexed !== undefined;
    [this.trustedTree, this.approved, this.#refused] = [tree, approved, refused];
    this.project = projectOf({ ...base, tree });
    this.projectAtBase = amendment ? unlessMistake(() => projectOf(base)) : this.project;
    this.set = new ProtectedSet(disk.top, prefix, tree, this.project.config);
    const [entry] = this.set.outside;
    if (entry !== undefined) throw outsideError(entry);
    const lakefiles = leanEntriesIn(this.project.config).length > 0 ? [...tree.entries.keys()] : [];
    this.#lakePackages = unique(
      lakefiles
        .filter((path) => LAKE_FILES.includes(nameOf(path)))
        .map((path) => under(folderOf(path), LAKE_PACKAGES)),
    );
    this.#rules = {
      isIgnored: ignoreRulesIn(textsOf(base.tree)),
      isTracked: trackedAmong([...base.tree.entries.keys(), ...(indexed ?? [])]),
      mustEnter: (folder) => this.set.reaches(folder),
    };
  }

  scan(): Scan {
    const [{ disk }, tree] = [this.base, this.trustedTree];
    const relinked = this.#oraclesBehindNewLinks();
    const listing = list(disk, this.#rules);
    listing.installed.push(...this.#lakePackages.filter((path) => exists(disk.pathOf(path))));
    const protectedFiles = new Map<string, ProtectedAs>();
    const now = textsIn(disk, listing);
    const isIrrelevant = (path: string): boolean =>
      this.set.isIrrelevant(path, now) && (now(path) !== undefined || !listing.files.has(path));
    for (const [path, status] of listing.files) {
      const reason = this.#localReasonFor(path, status) ?? this.set.reasonFor(path, status);
      if (reason && !(reason === "CI" && isIrrelevant(path))) protectedFiles.set(path, reason);
    }
    // Taken before the content, so that a write in between shows later.
    const stamps = new Map([...protectedFiles.keys()].map((path) => [path, disk.stampOf(path)]));
    const before = only(
      tree.entries,
      (path) => protectedFiles.has(path) || (this.set.reasonFor(path) && !isIrrelevant(path)),
    );
    const changes = changesBetween(before, disk.entriesOf(protectedFiles.keys())).map(
      ({ path, change }): Alarm => {
        const isReadable = change === "deleted" || now(path) !== undefined;
        const reason = protectedFiles.get(path) ?? (this.set.reasonFor(path) as ProtectedAs);
        return { path, change, reason, keys: isReadable ? this.set.changedKeys(path, now) : undefined };
      },
    );
    const alarms = [
      ...this.#refused,
      ...changes,
      ...relinked,
      ...(this.#isAgainstCommit ? this.#shadowingPackages(listing) : []),
    ];
    return { ...listing, protectedFiles, stamps, alarms: alarmsAmong(alarms) };
  }

  /** What has happened to the protected set since `before`, in which it was as at the base. */
  alarmsBetween(before: Scan, { alarms, stamps }: Scan): Alarm[] {
    const touched = [...before.protectedFiles]
      .filter(([path, reason]) => stamps.get(path) !== before.stamps.get(path) && isAlarmIfTouched(reason))
      .map(([path, reason]): Alarm => ({ path, change: "touched", reason }));
    return alarmsAmong([...alarms, ...touched]);
  }

  /** All that the working tree holds, but for what the base ignores and does not protect. */
  entriesIn(scan = this.scan()): Entries {
    return this.base.disk.entriesOf(new Set([...seenIn(scan), ...scan.protectedFiles.keys()]));
  }

  workingTree(scan = this.scan()): Tree {
    return this.base.disk.treeOf(this.entriesIn(scan));
  }

  /** Whether this is config that differs on each machine, and so is no part of the project. */
  isLocal(path: string): boolean {
    return isLocalConfig(path) && this.#rules.isIgnored(path, false);
  }

  /** A snapshot holds such a file as it was. No commit does, so there only what it says can raise an alarm. */
  #localReasonFor(path: string, status: IgnoreStatus): ProtectedAs | undefined {
    if (status === "in-ignored-folder" || !this.isLocal(path) || !this.set.reasonFor(path)) return undefined;
    if (!isNpmConfig(path)) return this.#isAgainstCommit ? undefined : "installed";
    return this.#isAgainstCommit && isOnlyForInstalls(this.base.disk.pathOf(path))
      ? undefined
      : "tool config";
  }

  /** Specs, twins and recordings that the real readers find by a way which the base does not have, such as a new link. */
  #oraclesBehindNewLinks(): Alarm[] {
    const [{ disk }, tree] = [this.base, this.trustedTree];
    const { root, config } = this.project;
    const filesBy = {
      // The gate reports what cannot be read when it comes to it.
      spec: config.specs.flatMap((entry) => unlessMistake(() => specFilesOf(root, entry)) ?? []),
      twin: twinEntriesIn(config).flatMap((entry) => filesOf(root, entry, TWIN_FILE_PATTERN)),
      parity: parityChecksIn(config)
        .flatMap(parityEntriesOf)
        .flatMap((entry) => filesOf(root, entry, RECORDING_FILE_PATTERN)),
    };
    const alarmsOn = (file: string, reason: ProtectedAs): Alarm[] => {
      const path = relative(disk.top, resolve(root, file));
      const { target } = followLinks(tree, path);
      if (leadsOutside(target)) throw outsideError(file);
      if (realPathOf(disk.pathOf(path)) === disk.pathOf(target)) {
        this.set.add(reason, [path]);
        return [];
      }
      const link =
        [path, ...foldersAbove(path)].findLast((each) => lstatSync(disk.pathOf(each)).isSymbolicLink()) ??
        path;
      return [{ path: link, change: tree.entries.has(link) ? "changed" : "added", reason }];
    };
    return (["spec", "twin", "parity"] as const).flatMap((reason) =>
      filesBy[reason].flatMap((file) => alarmsOn(file, reason)),
    );
  }

  /** No installer puts packages where no package.json is, but Node looks there first. */
  #shadowingPackages({ installed }: Listing): Alarm[] {
    const [{ disk, prefix }, tree] = [this.base, this.trustedTree];
    return installed
      .filter((path) => path.endsWith("/node_modules") && isWithin(prefix, path) && folderOf(path) !== prefix)
      .filter((path) => !tree.entries.has(under(folderOf(path), "package.json")) && !this.set.isFreed(path))
      .filter((path) => !this.#rules.isTracked?.(path) && !this.approved.some((alarm) => alarm.path === path))
      .filter((path) => itemsIn(disk.pathOf(path)).some(({ name }) => !name.startsWith(".")))
      .map((path) => ({ path, change: "added", reason: "installed" }));
  }
}

/** Of the plain files in a listing. Each is read once. */
function textsIn(disk: Disk, { files }: Listing): TextOf {
  const texts = new Map<string, string | undefined>();
  return (path) => {
    if (!texts.has(path) && files.has(path)) {
      const entry = disk.entriesOf([path]).get(path);
      texts.set(
        path,
        entry && entry.kind !== "link" ? disk.contentIfSame(path, entry)?.toString() : undefined,
      );
    }
    return texts.get(path);
  };
}

function outsideError(entry: string): Error {
  return mistake(
    `${quote(entry)} lies outside the repository, so the base does not hold it and it cannot be guarded.`,
    "Move it into the repository, or give it with --holdout.",
  );
}
