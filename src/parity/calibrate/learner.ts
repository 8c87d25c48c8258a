// Goes through the answers of one run after another, binds the ids in them as they come, and gathers the cases for and against each mask.

import { groupBy } from "../../support/lists.js";
import { SpillMap } from "../../support/spill-map.js";
import { type AnswerJson, recordedJson } from "../comparison/answer-json.js";
import type { Comparer } from "../comparison/comparer.js";
import { credentialsIn, learnSecretsOf } from "../comparison/credentials/find.js";
import { fieldAt } from "../rules/paths.js";
import { ClockDetector } from "./clock.js";
import { type AnswerFindings, read, type VaryingField } from "./findings.js";
import { type Environment, type Guess, guessesOf } from "./guesses.js";
import type { IdFields } from "./id-fields.js";
import { bindId, kindInField } from "./ids.js";
import { MaskCases } from "./mask-cases.js";
import type { RecordedValues } from "./recorded-values.js";
import { exactPathNoter, type PlayedAnswer, sampleOf, targetKeyOf, targetOf } from "./targets.js";
import { EMPTY_SAMPLE, type Sample, variationOf } from "./variation.js";

const SAMPLES_IN_MEMORY = 500;
const MAX_ID_PLACES = 50;
const MAX_ASKS = 6;

interface LearnerInput extends PlayedAnswer {
  comparer: Comparer;
  /** For a read, where there is no reset. */
  askAgain: (() => Promise<AnswerJson | undefined>) | undefined;
}

interface Setting {
  canReset: boolean;
  env: Environment;
}

export class Learner {
  readonly cases = new MaskCases();
  runs = 0;
  readonly #samples = new SpillMap<Sample>(SAMPLES_IN_MEMORY);
  readonly #clock: ClockDetector;
  readonly #recordedValues: RecordedValues;
  readonly #fields: IdFields;
  readonly #setting: Setting;

  constructor(
    recordedValues: RecordedValues,
    fields: IdFields,
    setting: Setting,
    clock = new ClockDetector(),
  ) {
    [this.#recordedValues, this.#fields, this.#setting, this.#clock] = [
      recordedValues,
      fields,
      setting,
      clock,
    ];
  }

  /** Without what it has seen so far. */
  anew(): Learner {
    this.close();
    return new Learner(this.#recordedValues, this.#fields, this.#setting, this.#clock);
  }

  async learn(input: LearnerInput): Promise<void> {
    const { key, played } = input;
    const stored = this.#samples.get(key);
    const earlier = stored ?? (this.runs > 0 ? EMPTY_SAMPLE : undefined);
    const { differences, unjudged } = played.comparison;
    if (differences.length + unjudged.length === 0 && !stored) return;
    const first = this.#read(input, played.actual);
    const others = earlier ? [earlier] : await this.#askAgain(input, first);
    const { guesses, unclear } = this.#bindIds(input, first);
    const sample = sampleOf(input, guesses, unclear);
    const targets = guesses.map((guess) => targetOf(this.cases, input, guess));
    const noteExactPaths = exactPathNoter(this.cases, played, guesses);
    for (const [at, { finding, reason, isRefuted }] of guesses.entries()) {
      const [target, candidate] = [targets[at], sample.candidates[finding.key]];
      if (!target || !candidate) continue;
      const varied = others.map((other) => variationOf(finding.key, candidate, other)).find(Boolean);
      const given = isRefuted ? undefined : (reason ?? varied);
      this.cases.note(target, candidate.as, candidate.name, given);
      if (candidate.as === "ignored") noteExactPaths(target, finding);
    }
    // What differed last time and is as recorded now has varied too.
    for (const [at, candidate] of Object.entries(earlier?.candidates ?? {})) {
      const [target, reason] = [this.cases.targets.get(candidate.target), variationOf(at, candidate, sample)];
      if (target && reason && !sample.candidates[at] && candidate.as !== "timestamp")
        this.cases.note(target, candidate.as, candidate.name, reason);
    }
    if (this.#setting.canReset) this.#samples.set(key, sample);
  }

  close(): void {
    this.#samples.close();
    this.cases.close();
  }

  #read({ played, comparer }: LearnerInput, actual: AnswerJson | undefined): AnswerFindings {
    // It may have learnt a field since the request was sent.
    const context = comparer.contextOf(played.turn);
    const { response, events } = played.turn;
    // The recorded documents were opened beside the first answer.
    const recorded =
      actual === played.actual ? played.recorded : recordedJson(response, events, comparer.rules.headers);
    return read(recorded, actual ?? {}, { ...context, messages: played.context.messages }, comparer);
  }

  #guesses({ played: { turn, context } }: LearnerInput, findings: VaryingField[]): Guess[] {
    return guessesOf(
      findings,
      { turn, context, recordedValues: this.#recordedValues, canReset: this.#setting.canReset },
      this.#clock,
      this.#setting.env,
    );
  }

  /** Until all that is in doubt has been seen to vary. */
  async #askAgain(input: LearnerInput, first: AnswerFindings): Promise<Sample[]> {
    if (!input.askAgain) return [];
    const doubtful = this.#guesses(input, first.findings).filter(({ reason }) => reason === undefined);
    let open = Object.entries(sampleOf(input, doubtful, []).candidates);
    const others: Sample[] = [];
    while (open.length > 0 && others.length < MAX_ASKS) {
      const answer = await input.askAgain();
      learnSecretsOf(JSON.stringify(input.played.recorded), credentialsIn(answer ?? {}));
      input.comparer.ids.table.trial(() => {
        const { findings, unclear } = this.#read(input, answer);
        others.push(sampleOf(input, this.#guesses(input, findings), unclear));
        return false;
      });
      open = open.filter(([key, candidate]) => !variationOf(key, candidate, others.at(-1) as Sample));
    }
    return others;
  }

  /** One place at a time, the likeliest first, since each id that is bound explains its echoes. */
  #bindIds(input: LearnerInput, first: AnswerFindings): { guesses: Guess[]; unclear: string[] } {
    const { played, comparer } = input;
    const { context } = played;
    const bound: Guess[] = [];
    for (let [reading, round] = [first, 0]; ; round++) {
      const guesses = this.#guesses(input, reading.findings);
      const rank = ({ finding, reason }: Guess): number =>
        (reason ? 0 : 1000) +
        (finding.pattern ? 100 : 0) +
        (finding.location[0] === "body" ? 0 : 50) +
        finding.location.length;
      const ids = guesses.filter(({ id }) => id?.isCarried).sort((a, b) => rank(a) - rank(b));
      const [next = []] = groupBy(ids, (guess) => targetKeyOf(played, guess)).values();
      let hasLearnt = false;
      for (const guess of next) {
        if (!guess.id || !bindId(guess.finding, guess.id, context, true)) continue;
        const kind = context.ids.kindOf(String(guess.finding.recorded), String(guess.finding.actual));
        if (kind) this.#fields.noteGiver(kind, context.route, guess.finding.path);
        hasLearnt = bound.push(guess) > 0;
      }
      for (const finding of hasLearnt ? [] : reading.findings) {
        const kind = kindInField(finding, context);
        if (kind && this.#fields.add(kind, fieldAt(finding.location), context.route, finding, comparer))
          hasLearnt = true;
      }
      if (!hasLearnt || round >= MAX_ID_PLACES)
        return { guesses: [...bound, ...guesses], unclear: [...first.unclear, ...reading.unclear] };
      reading = this.#read(input, played.actual);
    }
  }
}
