// A loop's journal: a folder outside the workspace, with a copy of the base and all that each attempt did.

import { mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Workspace } from "../guard/base.js";
import { Disk, treeOnDisks } from "../guard/trees/disk.js";
import type { Entries, Tree } from "../guard/trees/tree.js";
import { concealData } from "../output/conceal.js";
import { isLackmusError, messageOf, mistake } from "../support/errors.js";
import { exists, itemsIn, writeWhole } from "../support/files.js";
import { cannotWrite, isFullDisk } from "../support/full-disk.js";
import { sha256 } from "../support/hash.js";
import { readJsonFile } from "../support/json.js";
import { isWithin } from "../support/paths.js";
import { parseWith } from "../support/schema.js";
import { folderNameOf, stateHome, whereItWouldLie } from "../support/state.js";
import { newMark } from "../systems/detached-processes.js";
import {
  type Attempt,
  type BaseRecord,
  baseSchema,
  JOURNAL_FORMAT_VERSION,
  type JournalState,
  journalSchema,
  type Settings,
} from "./journal-format.js";

const STATE_FILE = "journal.json";

/** The folder with the journals of one project. */
export function journalsFolderOf({ disk, prefix }: Workspace, given: string | undefined): string {
  const home = resolve(given ?? stateHome());
  const { real } = whereItWouldLie(home);
  if (isWithin(disk.top, real))
    throw mistake(
      `The journal would lie in ${home}, where the agent can write.`,
      "Give --journal a folder outside the repository.",
    );
  return join(real, folderNameOf(disk.pathOf(prefix)));
}

export class Journal {
  readonly folder: string;
  readonly state: JournalState;

  private constructor(folder: string, state: JournalState) {
    [this.folder, this.state] = [folder, state];
  }

  /** With `earlier`, that loop goes on from a new base: its attempts count on, and its failures are looked for again. */
  static begin(journals: string, root: string, settings: Settings, earlier?: JournalState): Journal {
    const startedAt = new Date().toISOString();
    const journal = new Journal(join(journals, startedAt.replaceAll(":", "-")), {
      version: JOURNAL_FORMAT_VERSION,
      root,
      startedAt,
      settings,
      mark: newMark(),
      role: settings.testAgent === undefined ? "code" : "tests",
      attempts: (earlier?.attempts ?? []).map((attempt) =>
        attempt.verdict ? attempt : { ...attempt, verdict: "unknown", summary: "cut off, and not judged" },
      ),
      changes: [],
      approvals: earlier?.approvals,
      failingSeeds: earlier?.failingSeeds ?? [],
      holdoutSeeds: earlier?.holdoutSeeds ?? [],
    });
    journal.save();
    return journal;
  }

  static latest(journals: string): Journal | undefined {
    const folder = itemsIn(journals)
      .map(({ name }) => join(journals, name))
      .sort()
      .findLast((each) => exists(join(each, STATE_FILE)));
    const file = folder && join(folder, STATE_FILE);
    return folder && file
      ? new Journal(folder, parseWith(journalSchema, readJsonFile(file, file)))
      : undefined;
  }

  /** The attempt during which the loop was killed or interrupted. */
  get unjudged(): Attempt | undefined {
    return this.state.attempts.find(({ verdict }) => verdict === undefined);
  }

  save(): void {
    const state = { ...this.state, attempts: concealData(this.state.attempts) };
    this.write(STATE_FILE, `${JSON.stringify(state, null, 2)}\n`);
  }

  /** Under its own hash, so that a kill between this and `save` leaves the earlier one whole. */
  saveBase(record: Omit<BaseRecord, "version">): void {
    const text = JSON.stringify({ version: JOURNAL_FORMAT_VERSION, ...record });
    this.state.seal = sha256(text);
    this.write(this.#baseFile(), text);
    this.save();
  }

  readBase(): BaseRecord {
    const file = join(this.folder, this.#baseFile());
    const json = readJsonFile(file, file);
    if (sha256(json.text) === this.state.seal) return parseWith(baseSchema, json);
    throw mistake(
      "The journal's record of the base has been changed.",
      "Review the protected files, then start a new loop with --approved.",
      { file },
    );
  }

  /** A tree whose files are in the copy of the base, or were kept from an attempt. */
  treeOf(entries: Entries, { disk }: Workspace): Tree {
    const copies = (): string[] => [
      "base",
      "earlier",
      ...this.state.attempts.map(({ number }) => join(attemptFolder(number), "files")).reverse(),
      ...itemsIn(join(this.folder, "resumed")).map(({ name }) => join("resumed", name)),
    ];
    return treeOnDisks(entries, () => [
      disk,
      ...copies().map((folder) => new Disk(join(this.folder, folder))),
    ]);
  }

  write(file: string, text: string): void {
    const path = join(this.folder, file);
    try {
      // The copies may hold secrets, such as a .env.
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeWhole(path, text, 0o600);
    } catch (error) {
      if (isLackmusError(error)) throw error;
      if (isFullDisk(error)) throw cannotWrite(path, error);
      throw mistake(
        `The journal cannot be written: ${messageOf(error)}`,
        "Give --journal a writable folder outside the repository.",
      );
    }
  }

  #baseFile(): string {
    return `base-${this.state.seal?.slice(0, 12)}.json`;
  }
}

export function attemptFolder(number: number): string {
  return join("attempts", String(number).padStart(3, "0"));
}
