// What a project's loops hand on to the next one, whatever journal that keeps: the agents' work that no gate has
// accepted, so that it does not become a part of the base, and what a person has approved.

import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import type { JudgedNode } from "../gate/judgement/judgement.js";
import { namesId } from "../gate/reworded.js";
import type { Workspace } from "../guard/base.js";
import type { Guard } from "../guard/guard.js";
import { gitFolders } from "../guard/read-only.js";
import {
  changesBetween,
  contentIn,
  type Entries,
  isSame,
  overlaid,
  pathsOf,
  type Tree,
  treeInMemory,
} from "../guard/trees/tree.js";
import { unlessMistake } from "../support/errors.js";
import { exists, isFolder, textIfFile, writeWhole } from "../support/files.js";
import { readJsonFile } from "../support/json.js";
import { unique } from "../support/lists.js";
import { formatVersion, parseWith } from "../support/schema.js";
import { folderNameOf, stateHome } from "../support/state.js";
import { type Approved, approvedSchema, entrySchema } from "./journal-format.js";
import { codeDigestOf } from "./progress.js";
import { isTestFileIn } from "./test-files.js";

const MAX_KEPT_BYTES = 4 * 1024 * 1024;

const historySchema = z.object({
  version: formatVersion(1),
  /** Each file that the agents changed: what they left in it, and what it was before, in base64. */
  work: z.array(
    z.object({
      path: z.string(),
      left: z.string(),
      before: z.object({ kind: entrySchema.shape.kind, content: z.string() }).optional(),
    }),
  ),
  accepted: z.array(approvedSchema),
  /** The criteria that were last found not proven. */
  unproven: z.array(z.string()).default([]),
});

type Work = z.output<typeof historySchema>["work"];

export class LoopHistory {
  /** The items that a person has approved, and the criteria whose tests have been proven. */
  accepted: Approved[];
  #work: Work;
  #unproven: string[];
  readonly #workspace: Workspace;
  readonly #file: string;
  /** Outlives the loss of the state folder, and no commit takes it along. */
  readonly #spare: string | undefined;

  constructor(workspace: Workspace) {
    const name = folderNameOf(workspace.disk.pathOf(workspace.prefix));
    const git = gitFolders(workspace.disk.top).find(isFolder);
    this.#workspace = workspace;
    this.#file = join(stateHome(), name, "memory.json");
    this.#spare = git && join(git, `lackmus-${name}.json`);
    const file = [this.#spare, this.#file].find((each) => each && exists(each));
    const stored = file ? parseWith(historySchema, readJsonFile(file, file)) : undefined;
    this.#work = stored?.work ?? [];
    this.#unproven = stored?.unproven ?? [];
    this.accepted = stored?.accepted ?? [];
  }

  /** The tree that `guard` takes on trust, without the agents' work. Nothing if none of that is in question. */
  treeBefore({ base: { disk, tree }, set }: Guard): Tree | undefined {
    const isTestFile = isTestFileIn(this.#workspace);
    // A test file that a person has edited since is theirs, unless it still marks a criterion that is not proven.
    const isInQuestion = ({ path, left }: Work[number]): boolean =>
      codeDigestOf(disk, [path]) === left ||
      (isTestFile(path) && this.#unproven.some((id) => namesId(textIfFile(disk.pathOf(path)) ?? "", [id])));
    // Protected files and the statements of theorems are as a new loop finds them.
    const work = this.#work
      .filter(({ path }) => !set.reasonFor(path) && !set.holdsProofs(path))
      .filter((file) => !isTestFile(file.path) || isInQuestion(file));
    if (!work.some((file) => isTestFile(file.path) || (this.#unproven.length > 0 && isInQuestion(file))))
      return undefined;
    const earlier = work.flatMap(({ path, before }) =>
      before ? { path, kind: before.kind, content: Buffer.from(before.content, "base64") } : [],
    );
    return overlaid(tree, treeInMemory(earlier, tree.algorithm), pathsOf(work));
  }

  /** `handedOver` is the tree as a test agent left it. Its tests are no less to be kept than the base's. */
  noteWork(base: Tree, now: Entries, handedOver?: Tree): void {
    const { disk } = this.#workspace;
    const isTestFile = isTestFileIn(this.#workspace);
    const changed = [base, handedOver ?? base].flatMap(({ entries }) => changesBetween(entries, now));
    const paths = unique(pathsOf(changed));
    this.#work = (this.#unproven.length > 0 || paths.some(isTestFile) ? paths : []).flatMap((path) => {
      const isRewritten = isTestFile(path) && !isSame(handedOver?.entries.get(path), now.get(path));
      const tree = handedOver && isRewritten ? handedOver : base;
      const [kind, content] = [tree.entries.get(path)?.kind, unlessMistake(() => contentIn(tree, path))];
      if (kind && (!content || content.length > MAX_KEPT_BYTES)) return [];
      const before = kind && content && { kind, content: content.toString("base64") };
      return { path, left: codeDigestOf(disk, [path]), before };
    });
    this.save();
  }

  /** After sabotage. Of a criterion that `--criteria` left out, it has shown nothing. */
  noteUnproven(nodes: JudgedNode[]): void {
    const isOpen = ({ id, required, cause, evidence }: JudgedNode): boolean =>
      required ? cause === "not-proven" : evidence.length > 0 && this.#unproven.includes(id);
    this.#unproven = nodes.filter(isOpen).map(({ id }) => id);
  }

  /** After a green, the next loop may take the tree as its base. */
  acceptWork(): void {
    if (this.#unproven.length === 0) this.#work = [];
  }

  /** A place that cannot be written is passed over. */
  save(): void {
    const [work, accepted, unproven] = [this.#work, this.accepted, this.#unproven];
    const text = JSON.stringify({ version: 1, work, accepted, unproven });
    keep(this.#file, work.length + accepted.length > 0 ? text : undefined);
    if (this.#spare) keep(this.#spare, work.length > 0 ? text : undefined);
  }
}

function keep(file: string, text: string | undefined): void {
  try {
    if (text === undefined) rmSync(file, { force: true });
    else {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeWhole(file, text, 0o600);
    }
  } catch {
    // The next loop then doubts every test anew.
  }
}
