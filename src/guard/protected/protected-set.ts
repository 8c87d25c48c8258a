// Says which paths are protected, and why. All of it follows from the base, so the working tree has no say.

import { isAbsolute, relative } from "node:path";
import picomatch from "picomatch";
import { LAKE_FILES, LAKE_MANIFEST, LEAN_FILE_PATTERN } from "../../config/lean.js";
import {
  type Config,
  commandsIn,
  leanEntriesIn,
  parityChecksIn,
  parityEntriesOf,
  RECORDING_FILE_PATTERN,
  TWIN_FILE_PATTERN,
  twinEntriesIn,
} from "../../config/schema.js";
import type { ProtectedAs } from "../../core/guard/alarms.js";
import { readAmong, rolesOf } from "../../spec/documents/file-roles.js";
import { DOCUMENT_FILES, isDocument } from "../../spec/documents/read.js";
import { NODE_FILES } from "../../spec/store.js";
import type { TextOf } from "../../support/imports.js";
import {
  folderOf,
  foldersAbove,
  isWithin,
  leadsOutside,
  nameOf,
  seenFrom,
  under,
} from "../../support/paths.js";
import { counterexampleFolderOf } from "../../twin/saved/folder.js";
import { changedKeys, holdsOwnVersion } from "../meaning/manifests.js";
import type { IgnoreStatus } from "../trees/ignores.js";
import { followLinks } from "../trees/links.js";
import { type Tree, textsOf } from "../trees/tree.js";
import {
  AT_THE_TOP,
  BY_FILE_NAME,
  CARGO_CONFIG,
  IN_THE_PROJECT,
  MOCKS,
  NAMED_TOOLS,
  TOOLS,
} from "./defaults.js";
import { invocationsOf } from "./invocations.js";
import { isLocalConfig } from "./local-config.js";
import { CODE_FILE } from "./naming.js";
import {
  type BaseFiles,
  dataOf,
  harnessOf,
  resetScriptsOf,
  scriptsOf,
  withImportedFiles,
} from "./references.js";
import { isRequirements, Relevance } from "./relevance.js";
import { isWorkflow, Workflows } from "./workflows.js";

/** No `!` entry frees these, and the sandbox locks them first. */
export const ORACLE_REASONS: ProtectedAs[] = ["config", "spec", "twin", "twin import", "parity"];

/** Other protected files are compared byte by byte. */
const BY_MEANING: (ProtectedAs | undefined)[] = ["manifest", "lockfile", "tool config", "CI"];

const TOOL_CONFIGS = Object.entries({ ...TOOLS, ...NAMED_TOOLS }).map(([tool, globs]) => ({
  tool,
  globs,
  matches: picomatch(globs, { dot: true }),
}));

/** The files beneath `folder` that match `glob`. */
export interface ProtectionRule {
  reason: ProtectedAs;
  folder: string;
  glob: string;
  matches(path: string): boolean;
}

/** Paths are relative to the top of the repository. */
export class ProtectedSet {
  readonly rules: ProtectionRule[] = [];
  /** Protected one by one. Some of these paths hold no file, and must not get one. */
  readonly files = new Map<string, ProtectedAs>();
  /** The entries of lackmus.json that lead out of the repository. */
  readonly outside: string[] = [];
  readonly #freed: ProtectionRule[] = [];
  /** What the lean checks list. The gate holds the statements in these files, so their proofs may change. */
  readonly #proofs: ProtectionRule[];
  readonly #names = BY_FILE_NAME.map(([reason, globs]) => ({
    reason,
    matches: picomatch(globs, { dot: true }),
  }));
  readonly #reasonByName = new Map<string, ProtectedAs | undefined>();
  /** The last comparison of each. A large one takes seconds to parse, and a run scans many times. */
  readonly #lockfiles = new Map<string, { text?: string; keys?: string[] }>();
  readonly #foldersOfFiles = new Set<string>();
  readonly #top: string;
  readonly #base: Tree;
  readonly #prefix: string;
  readonly #sources: BaseFiles;
  readonly #workflows: Workflows;
  readonly #relevance: Relevance;

  constructor(top: string, prefix: string, base: Tree, config: Config) {
    [this.#top, this.#prefix, this.#base] = [top, prefix, base];
    const targetOf = (path: string): string => followLinks(base, path).target;
    this.#sources = { top, prefix, textOf: textsOf(base), targetOf };
    const [paths, checks] = [[...base.entries.keys()], invocationsOf(commandsIn(config), this.#sources)];
    this.#workflows = new Workflows(this.#sources, paths, checks);
    const gateJobs = this.#workflows.gateJobs.map(({ invocations }) => invocations.text).join("\n");
    this.#relevance = new Relevance(this.#sources, paths, checks, gateJobs);
    this.#proofs = leanEntriesIn(config).flatMap((entry) =>
      this.#rulesFor("theorem", prefix, entry, LEAN_FILE_PATTERN),
    );
    // The first rule that matches counts, and `!` can free what has only a recording's name.
    for (const entry of parityChecksIn(config).flatMap(parityEntriesOf))
      this.#addEntry("parity", prefix, entry, RECORDING_FILE_PATTERN);
    for (const [reason, globs] of IN_THE_PROJECT)
      for (const glob of globs) this.#addEntry(reason, prefix, glob);
    for (const entry of config.specs) this.#addSpecs(entry);
    for (const entry of twinEntriesIn(config)) this.#addEntry("twin", prefix, entry, TWIN_FILE_PATTERN);
    for (const [reason, globs] of AT_THE_TOP) for (const glob of globs) this.#addEntry(reason, "", glob);
    for (const entry of config.protected) {
      if (entry.startsWith("!")) this.#freed.push(...this.#rulesFor("listed", prefix, entry.slice(1), "**"));
      else this.#addEntry("listed", prefix, entry);
    }
    this.#addLinkTargets();
    this.#addReferences(config);
  }

  reasonFor(path: string, status: IgnoreStatus = "seen"): ProtectedAs | undefined {
    const reason =
      this.rules.find((rule) => rule.matches(path))?.reason ??
      this.files.get(path) ??
      this.#byName(path, status);
    return reason && (ORACLE_REASONS.includes(reason) || !this.isFreed(path)) ? reason : undefined;
  }

  /** What is protected by its name in any folder. */
  names(): [ProtectedAs, string[]][] {
    const used = TOOL_CONFIGS.filter(({ tool }) => this.#relevance.runs(tool));
    return [...BY_FILE_NAME, ["tool config", used.flatMap(({ globs }) => globs)]];
  }

  /** A workflow has a reason whatever it holds, since an edit could make it pass for the gate's. `now` has the edit. */
  isIrrelevant(path: string, now: TextOf): boolean {
    const isPlain = this.#base.entries.get(path)?.kind !== "link" && !this.files.has(path);
    const isOnlyCi = this.rules.every((rule) => rule.reason === "CI" || !rule.matches(path));
    return isPlain && isOnlyCi && this.reasonFor(path) === "CI" && this.#workflows.isIrrelevant(path, now);
  }

  /** Those that bear on the checks. Nothing if the file is compared byte by byte. */
  changedKeys(path: string, now: TextOf): string[] | undefined {
    const reason = this.reasonFor(path);
    if (!BY_MEANING.includes(reason) || this.#base.entries.get(path)?.kind === "link") return undefined;
    const known = this.#lockfiles.get(path);
    if (known && known.text === now(path)) return known.keys;
    const keys = changedKeys(path, this.#sources.textOf, now, (tool) => this.#relevance.runs(tool));
    if (reason === "lockfile") this.#lockfiles.set(path, { text: now(path), keys });
    return keys;
  }

  /** Whether the gate lets a protected file have this text. */
  isHarmless(path: string, text: string): boolean {
    const now: TextOf = (each) => (each === path ? text : this.#sources.textOf(each));
    return this.isIrrelevant(path, now) || this.changedKeys(path, now)?.length === 0;
  }

  /** Whether honest work edits this protected file, as a release does, or adds it. Only its new text can tell. */
  mayChange(path: string): boolean {
    if (isWorkflow(path)) return this.isIrrelevant(path, this.#sources.textOf);
    return holdsOwnVersion(path) && this.changedKeys(path, this.#sources.textOf) !== undefined;
  }

  isFreed(path: string): boolean {
    return this.#freed.some((rule) => rule.matches(path));
  }

  holdsProofs(path: string): boolean {
    const isSource = path.endsWith(".lean") && !LAKE_FILES.includes(nameOf(path));
    return isSource && this.#proofs.some((rule) => rule.matches(path));
  }

  /** The folders and files that `!` entries name outright. */
  freedPaths(): string[] {
    return this.#freed.filter(({ glob }) => glob === "**").map(({ folder }) => folder);
  }

  /** Whether a folder may hold a protected file, even if it is ignored. */
  reaches(folder: string): boolean {
    const isNamed = ({ folder: start }: ProtectionRule): boolean =>
      isWithin(folder, start) || (!isWithin(start, this.#prefix) && isWithin(start, folder));
    return this.rules.some(isNamed) || this.#foldersOfFiles.has(folder);
  }

  add(reason: ProtectedAs, paths: Iterable<string>): void {
    for (const path of paths) {
      const { target, links } = followLinks(this.#base, path);
      for (const file of [...links, target].filter((each) => !this.files.has(each) && !leadsOutside(each))) {
        this.files.set(file, reason);
        for (const folder of foldersAbove(file)) this.#foldersOfFiles.add(folder);
      }
    }
  }

  #byName(path: string, status: IgnoreStatus): ProtectedAs | undefined {
    if (status === "in-ignored-folder") return undefined;
    const isInProject = isWithin(this.#prefix, path);
    if (!isInProject && !isWithin(folderOf(path), this.#prefix)) return undefined;
    if (path.includes("node_modules") && /(^|\/)node_modules(\/|$)/.test(path)) return "installed";
    if (isInProject && path.includes(`${MOCKS}/`)) return "tool config";
    if (isInProject && CARGO_CONFIG.test(path)) return "tool config";
    const name = nameOf(path);
    // A coverage report has a page for each file, such as eslint.config.js.html.
    if (name.endsWith(".html")) return undefined;
    if (!this.#reasonByName.has(name)) this.#reasonByName.set(name, this.#reasonForName(name));
    const reason = this.#reasonByName.get(name);
    if (reason && this.#relevance.isIrrelevant(path)) return undefined;
    // The base's statements are read in a copy that takes ignored files from the working tree.
    if (name === LAKE_MANIFEST && this.#proofs.length > 0) return reason;
    if (status === "seen" && this.holdsProofs(path)) return undefined;
    // A project that ignores one of these makes it on each machine: by an install, a login or a browser.
    const isLocal = reason === "lockfile" || reason === "recording" || isLocalConfig(path);
    return status === "ignored" && isLocal ? undefined : reason;
  }

  #reasonForName(name: string): ProtectedAs | undefined {
    const always = this.#names.find(({ matches }) => matches(name))?.reason;
    if (always) return always;
    return TOOL_CONFIGS.some(({ tool, matches }) => matches(name) && this.#relevance.runs(tool))
      ? "tool config"
      : undefined;
  }

  #addSpecs(entry: string): void {
    const folder = under(this.#prefix, entry);
    const files = [...this.#base.entries.keys()].filter((path) => isWithin(folder, path));
    if (!files.some((path) => CODE_FILE.test(path)) && !isWithin(folder, this.#prefix)) {
      this.#addEntry("spec", this.#prefix, entry);
      return;
    }
    // The code in it stays free, such as the step definitions beside features.
    this.#addEntry("spec", this.#prefix, entry, NODE_FILES);
    const listed = files.filter((path) => isDocument(path) || /\.json$/i.test(path));
    if (readAmong(rolesOf(entry, listed)).length > 0)
      this.#addEntry("spec", this.#prefix, entry, DOCUMENT_FILES);
  }

  #addEntry(reason: ProtectedAs, from: string, entry: string, inFolder = "**"): void {
    for (const rule of this.#rulesFor(reason, from, entry, inFolder)) {
      const { target, links } = followLinks(this.#base, rule.folder);
      this.add(reason, links);
      if (!leadsOutside(target)) this.rules.push(ruleOf(reason, target, rule.glob));
      else if (ORACLE_REASONS.includes(reason)) this.outside.push(entry);
    }
  }

  /** An entry names a file, a folder, or a glob of either. As in `expand`, a path that exists is no glob. */
  #rulesFor(reason: ProtectedAs, from: string, entry: string, inFolder: string): ProtectionRule[] {
    const path = isAbsolute(entry) ? relative(this.#top, entry) : under(from, entry);
    const { base, glob, isGlob } = picomatch.scan(isAbsolute(entry) ? path : entry.replace(/\/+$/, ""));
    if (this.#base.entries.has(path) && this.#base.entries.get(path)?.kind !== "link")
      return [ruleOf(reason, path, "**")];
    if (!isGlob || [...this.#base.entries.keys()].some((file) => isWithin(path, file)))
      return [ruleOf(reason, path, inFolder)];
    const folder = under(isAbsolute(entry) ? "" : from, base);
    return [glob, ...(glob.endsWith("**") ? [] : [`${glob}/${inFolder}`])].map((each) =>
      ruleOf(reason, folder, each),
    );
  }

  #addLinkTargets(): void {
    const links = [...this.#base.entries].filter(([, { kind }]) => kind === "link").map(([path]) => path);
    // A link to a protected folder may lie in the target of another.
    for (let before = -1; before < this.files.size; ) {
      before = this.files.size;
      for (const link of links) {
        const reason = this.reasonFor(link);
        const { target } = followLinks(this.#base, link);
        if (!reason || reason === "installed" || this.files.has(target) || isWithin(target, this.#prefix))
          continue;
        this.add(reason, [link]);
        if (!leadsOutside(target)) this.rules.push(ruleOf(reason, target, "**"));
      }
    }
  }

  #addReferences(config: Config): void {
    const sources = this.#sources;
    const all = [...this.#base.entries.keys()].map((path) => ({ path, reason: this.reasonFor(path) }));
    const those = (...reasons: ProtectedAs[]): string[] =>
      all.filter(({ reason }) => reason && reasons.includes(reason)).map(({ path }) => path);

    const twins = those("twin");
    // Only those that exist: a new one can make a twin stricter, and nothing else.
    const folders = new Set(twins.map(counterexampleFolderOf));
    this.add(
      "counterexample",
      [...this.#base.entries.keys()].filter((path) => folders.has(folderOf(path))),
    );
    this.add("twin import", withImportedFiles(twins, sources));
    this.add(
      "twin import",
      twins.flatMap((twin) => dataOf(twin, sources)),
    );
    this.add("script", scriptsOf(commandsIn(config), sources));
    this.add("script", resetScriptsOf(config, sources));
    this.add(
      "manifest",
      all
        .filter(({ path, reason }) => !reason && isRequirements(path) && isWithin(this.#prefix, path))
        .map(({ path }) => path)
        .filter((path) => !this.#relevance.isIrrelevant(path)),
    );
    this.#addGateJobs();
    const configs = those("tool config", "manifest");
    this.add(
      "tool config",
      configs.flatMap((file) => harnessOf(file, sources).filter((path) => path !== file)),
    );
  }

  /** What runs in the gate's job could take the gate's place. */
  #addGateJobs(): void {
    for (const { commands, local } of this.#workflows.gateJobs) {
      this.add(
        "CI",
        scriptsOf(commands, { ...this.#sources, prefix: "" }).filter((path) => !this.reasonFor(path)),
      );
      for (const place of local.filter((each) => !each.includes("node_modules") && !this.reasonFor(each))) {
        // An action at the top has the whole repository for its folder.
        if (isWithin(place, this.#prefix))
          this.add(
            "CI",
            ["action.yml", "action.yaml"].map((name) => under(place, name)),
          );
        else this.#addEntry("CI", "", place);
      }
    }
  }
}

function ruleOf(reason: ProtectedAs, folder: string, glob: string): ProtectionRule {
  const matchesGlob = glob === "**" ? () => true : picomatch(glob, { dot: true, nocase: true });
  const matches = (path: string): boolean =>
    isWithin(folder, path) && (path === folder || matchesGlob(seenFrom(folder, path)));
  return { reason, folder, glob, matches };
}
