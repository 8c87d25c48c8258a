// Watches a replay, and then shrinks the example of each group within one time limit.

import type { Group } from "../../core/results/replay.js";
import { isLackmusError, messageOf } from "../../support/errors.js";
import { count, duration } from "../../support/text.js";
import type { Recording } from "../recording/reader.js";
import { groupKeyOf } from "../replay/groups.js";
import type { Harness } from "../replay/harness.js";
import type { Played } from "../replay/played.js";
import type { PlayOptions } from "../replay/player.js";
import { recordedAt } from "../replay/tally.js";
import { ExampleSearch, type IndexedRecording, type TrialSetup } from "./example-search.js";
import { Excerpts } from "./excerpts.js";
import { IdIndex } from "./id-index.js";
import { type ShrunkFile, writeShrunk } from "./shrunk-file.js";
import { hashOfDifferences } from "./symptom.js";

const MAX_LISTED = 1000;
const NONE = new Uint32Array();
/** One example may take this part of the time that is left, while so many are waiting. */
const SHARES = 3;

export const NO_RESET_NOTE =
  "To shrink each difference to the few requests that show it, give a way to reset the system: --reset, or --start.";

class OutOfTime extends Error {}

export class Shrinker {
  readonly #options: PlayOptions;
  readonly #sources = new Map<Recording, IndexedRecording>();
  readonly #searches: ExampleSearch[] = [];
  readonly #claimed = new Set<Group>();
  readonly #errors = new Map<ExampleSearch | undefined, string>();

  constructor(options: PlayOptions) {
    this.#options = options;
  }

  /** After the tally has put the turn into `groups`. */
  watch(recording: Recording, played: Played, groups: Map<string, Group>): void {
    try {
      if (played.comparison.differences.length > 0) this.#keep(recording, played, groups);
    } catch (error) {
      this.#noteError(undefined, error);
    }
  }

  #keep(recording: Recording, played: Played, groups: Map<string, Group>): void {
    const source = this.#sources.get(recording) ?? {
      recording,
      excerpts: new Excerpts(recording),
      idIndex: new IdIndex(this.#options.rules, recording.exchanges),
      hashes: new Uint16Array(recording.exchanges),
    };
    this.#sources.set(recording, source);
    if (!played.isLate) source.hashes[played.turn.index] = hashOfDifferences(played);
    let search: ExampleSearch | undefined;
    for (const difference of played.comparison.differences) {
      const group = groups.get(groupKeyOf(played, difference));
      if (!group || this.#claimed.has(group)) continue;
      this.#claimed.add(group);
      search ??= new ExampleSearch(source, played);
      search.groups.push(group);
    }
    if (search) this.#searches.push(search);
  }

  /** Fills in each group's `shrunk`, and gives notes. It does not throw. */
  async shrink(harness: Harness, timeMs: number, out: ShrunkFile | undefined): Promise<string[]> {
    const end = performance.now() + timeMs;
    const setupFor = (shares: number): TrialSetup => {
      const until = performance.now() + (end - performance.now()) / shares;
      const checkTime = (): void => {
        if (performance.now() >= until) throw new OutOfTime();
      };
      return { harness, options: this.#options, checkTime };
    };
    const open = (): ExampleSearch[] =>
      this.#searches.filter((each) => !each.ending && !this.#errors.has(each));
    for (const source of this.#sources.values()) {
      const turns = source.recording.turns();
      for (const search of this.#searches.filter((each) => each.source === source)) {
        const setup = setupFor(1);
        await this.#guarded(search, async () => {
          while (source.idIndex.length <= search.index) {
            setup.checkTime();
            source.idIndex.add(turns.next().value);
          }
          await search.tryCore(setup);
        });
      }
      turns.return(undefined);
    }
    // The second round spends what the quick ones left over.
    for (const most of [SHARES, 1])
      for (const search of open()) {
        const setup = setupFor(Math.min(most, open().length));
        await this.#guarded(search, async () => {
          setup.checkTime();
          await search.search(setup);
        });
      }
    for (const { idIndex } of this.#sources.values()) idIndex.close();
    const notes = this.#notes(timeMs);
    await this.#guarded(undefined, async () => notes.push(...this.#publish(out)));
    return [...notes, ...new Set(this.#errors.values())];
  }

  async #guarded(search: ExampleSearch | undefined, work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof OutOfTime)) this.#noteError(search, error);
    }
  }

  #noteError(search: ExampleSearch | undefined, error: unknown): void {
    const cause = isLackmusError(error) ? error.problems[0]?.message : messageOf(error);
    this.#errors.set(search, `Shrinking met an error, which leaves the verdict as it is: ${cause}`);
  }

  #publish(out: ShrunkFile | undefined): string[] {
    const listed = this.#searches.filter(({ best }) => best && best.length <= MAX_LISTED);
    for (const { source, best = NONE, groups } of listed) {
      const shrunk = Array.from(source.excerpts.at(best), (turn) => recordedAt(source.recording.file, turn));
      for (const group of groups) group.shrunk = shrunk;
    }
    if (!out) return [];
    const [{ source, best = NONE } = {}] = listed;
    if (!source) return [`Nothing was shrunk, so ${out.file} was not written.`];
    writeShrunk(out, source.recording, [...source.excerpts.at(best)]);
    return [`Wrote ${count(best.length, "exchange")} to ${out.file}.`];
  }

  #notes(timeMs: number): string[] {
    const notes = this.#searches.flatMap(({ ending, best = NONE, groups }) => {
      const { request, file, line } = (groups[0] as Group).example;
      const name = `${request} (${file}:${line})`;
      if (best.length > MAX_LISTED)
        return `${name} was shrunk to ${count(best.length, "request")}, too many to list.`;
      if (ending === undefined || ending === "minimal") return [];
      return ending === "disturbed"
        ? `${name} was not shrunk: on the way to it from a reset, an exchange differed in a new way. That one is flaky, or the reset leaves something behind.`
        : `${name} is flaky: its difference did not come back from a reset. It still counts.`;
    });
    const cut = this.#searches.filter((each) => !each.ending && !this.#errors.has(each)).length;
    if (cut === 0) return notes;
    return [
      ...notes,
      `Shrinking stopped after ${duration(timeMs)}, with ${count(cut, "example")} unfinished. --shrink-time gives it longer.`,
    ];
  }
}
