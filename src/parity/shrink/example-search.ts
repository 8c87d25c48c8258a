// The search for the few exchanges that still show one exchange's differences.

import { createHash } from "node:crypto";
import type { Group } from "../../core/results/replay.js";
import { minimize } from "../../support/minimize.js";
import type { Recording, Turn } from "../recording/reader.js";
import type { Harness } from "../replay/harness.js";
import type { Played } from "../replay/played.js";
import { Player, type PlayOptions } from "../replay/player.js";
import { type Causes, causesOf, hintsOf } from "./causes.js";
import type { Excerpts } from "./excerpts.js";
import type { IdIndex } from "./id-index.js";
import { flagsFor, type Indexes, indexesWhere } from "./indexes.js";
import type { Hint } from "./relation.js";
import { hashOfDifferences, type Symptom, symptomOf } from "./symptom.js";

/** Past so many, neighbours are taken out together. */
const MAX_UNITS = 2048;

/** What the failures of one recording share. */
export interface IndexedRecording {
  recording: Recording;
  excerpts: Excerpts;
  idIndex: IdIndex;
  /** For each exchange, where it differed in the whole replay. */
  hashes: Uint16Array;
}

export interface TrialSetup {
  harness: Harness;
  options: PlayOptions;
  /** Throws once the time is up. */
  checkTime(): void;
}

/** "disturbed": an earlier exchange differs as it did not before. */
type TrialOutcome = "shown" | "other values" | "absent" | "disturbed";

export class ExampleSearch {
  readonly source: IndexedRecording;
  readonly index: number;
  readonly groups: Group[] = [];
  /** The fewest exchanges that have shown it. */
  best: Indexes | undefined;
  ending: "minimal" | Exclude<TrialOutcome, "shown"> | undefined;
  readonly #isLate: boolean;
  readonly #symptom: Symptom;
  readonly #hints: Hint[];
  /** The places whose new value is another in each run. */
  readonly #varying = new Set<string>();
  readonly #tried = new Map<string, TrialOutcome>();
  #latest: Symptom | undefined;
  #causes: Causes | undefined;

  constructor(source: IndexedRecording, played: Played) {
    [this.source, this.index, this.#isLate] = [source, played.turn.index, played.isLate === true];
    [this.#symptom, this.#hints] = [symptomOf(played), hintsOf(played)];
  }

  /** One trial, which most failures need no more than. */
  async tryCore(setup: TrialSetup): Promise<void> {
    if (await this.#shows(this.#core(setup), setup)) this.ending = "minimal";
  }

  async search(setup: TrialSetup): Promise<void> {
    const core = this.#core(setup);
    if (!this.best) await this.#widen(core, setup);
    if (!this.best) return;
    const { idIndex } = this.source;
    const isFixed = flagsFor(this.index + 1, core);
    const unitOf = (index: number, span: number): number =>
      this.#causes?.isSummary && idIndex.isWrite(index)
        ? -1 - idIndex.routeOf(index)
        : Math.floor(index / span);
    const units = (span: number): number[] => {
      const found = new Set<number>();
      for (const index of this.best ?? [])
        if (!isFixed[index] && found.size <= MAX_UNITS) found.add(unitOf(index, span));
      return [...found];
    };
    const finestSpan = (): number => {
      let span = 1;
      while (span <= this.index && units(span).length > MAX_UNITS) span *= 2;
      return span;
    };
    for (let [span, before] = [finestSpan(), Infinity]; span < before; [span, before] = [finestSpan(), span])
      await minimize(units(span), async (part) => {
        const [dropped, isKept] = [new Set(part), new Uint8Array(this.index + 1)];
        for (const index of this.best ?? [])
          isKept[index] = Number(isFixed[index] || !dropped.has(unitOf(index, span)));
        return (await this.#shows(idIndex.withoutOrphans(isKept), setup)) ? units(span) : undefined;
      });
    this.ending = "minimal";
  }

  /** What every candidate keeps. */
  #core({ checkTime }: TrialSetup): Indexes {
    const { idIndex, excerpts } = this.source;
    if (!this.#causes) {
      const [failing] = excerpts.at(Uint32Array.of(this.index), checkTime);
      const writes = excerpts.at(
        indexesWhere(this.index, (index) => idIndex.isWrite(index)),
        checkTime,
      );
      this.#causes = causesOf(failing as Turn, this.#hints, idIndex, writes);
    }
    return idIndex.withGivers(this.index, ...this.#causes.pinned, [this.index]);
  }

  /** Tries the likely answers, the smaller ones first. */
  async #widen(core: Indexes, setup: TrialSetup): Promise<void> {
    const { idIndex } = this.source;
    const [isUsed, routes] = [new Uint8Array(idIndex.thingCount), new Set<number>()];
    for (const index of core) {
      for (const thing of idIndex.usesOf(index)) isUsed[thing] = 1;
      routes.add(idIndex.routeOf(index));
    }
    const likely: ((write: number) => boolean)[] = [
      () => false,
      (write) => !this.#causes?.isSummary && idIndex.usesOf(write).some((thing) => isUsed[thing]),
      (write) => routes.has(idIndex.routeOf(write)),
      () => true,
    ];
    for (const isLikely of likely) {
      const more = indexesWhere(this.index, (index) => idIndex.isWrite(index) && isLikely(index));
      if (await this.#shows(idIndex.withGivers(this.index, core, more), setup)) return;
    }
    const all = indexesWhere(this.index + 1, (index) => idIndex.isSent(index));
    // Not from memory: the values of this very run are needed.
    const outcome = await this.#play(all, setup);
    if (outcome === "shown") this.best = all;
    else if (outcome !== "other values" || this.#varying.size > 0) this.ending = outcome;
    else {
      const { places, values } = this.#symptom;
      for (const [at, place] of places.entries())
        if (values[at] !== this.#latest?.values[at]) this.#varying.add(place);
      this.#tried.clear();
      await this.#widen(core, setup);
    }
  }

  async #shows(candidate: Indexes, setup: TrialSetup): Promise<boolean> {
    const key = createHash("sha256").update(candidate).digest("base64");
    const outcome = this.#tried.get(key) ?? (await this.#play(candidate, setup));
    this.#tried.set(key, outcome);
    if (outcome === "shown") this.best = candidate;
    return outcome === "shown";
  }

  async #play(candidate: Indexes, { harness, options, checkTime }: TrialSetup): Promise<TrialOutcome> {
    checkTime();
    const { recording, excerpts, hashes } = this.source;
    const streams = recording.streams.filter(({ index }) => candidate.includes(index));
    let outcome: TrialOutcome = "absent";
    const player = await Player.start(recording, harness, options);
    await player.play(excerpts.at(candidate, checkTime), streams, (played) => {
      const { index } = played.turn;
      if (index === this.index && (played.isLate === true) === this.#isLate) {
        outcome = this.#judge(symptomOf(played));
        return true;
      }
      checkTime();
      if (played.comparison.differences.length > 0 && hashOfDifferences(played) !== hashes[index])
        outcome = "disturbed";
      return outcome === "disturbed";
    });
    return outcome;
  }

  #judge(seen: Symptom): TrialOutcome {
    this.#latest = seen;
    const { places, values } = this.#symptom;
    if (seen.places.join() !== places.join()) return "absent";
    const isSame = places.every((place, at) => this.#varying.has(place) || seen.values[at] === values[at]);
    return isSame ? "shown" : "other values";
  }
}
