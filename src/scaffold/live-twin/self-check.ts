// Runs a draft with the old system on both sides, and mends it until that is green: it gets masks for what varies, and
// loses what the old system cannot take.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gapsIn } from "../../core/policy/twin.js";
import type { TwinResult } from "../../core/results/twin.js";
import * as library from "../../index.js";
import { LackmusError } from "../../support/errors.js";
import { createTempFolder } from "../../systems/temp-folder.js";
import { conclude } from "../../twin/conclude.js";
import type { Definition, Operation } from "../../twin/definition.js";
import { MaskLearner } from "../../twin/live/mask-learner.js";
import { loadTwins } from "../../twin/load.js";
import { runDefinition } from "../../twin/run.js";
import { WHOLE } from "./helpers.js";
import { type Draft, renderTwin } from "./render.js";

const MAX_ROUNDS = 100;
const LEAST_SHARE = 0.3;
const FURTHER_STEPS = 200;
const SHRINK_TIME_MS = 5000;
/** What the calls with one variant have to add up to. Each step is two calls. */
const CREDIT_NEEDED = 24;

/** A refusal has not reached far, and what fails with a 500 may crash in another state. */
function creditFor(status: number): number {
  return status >= 500 ? 1 : [401, 403, 404].includes(status) ? 2 : 4;
}

export interface Effort {
  steps: number;
  timeMs: number;
}

interface SentStep {
  operation: string;
  variant: string;
}

/** Changes the draft. Gives the result of its last whole run, with the steps of all runs. */
export async function selfCheck(draft: Draft, root: string, effort: Effort): Promise<TwinResult> {
  const check = new SelfCheck(draft, root);
  const deadline = performance.now() + effort.timeMs;
  // A run after a mended crash gets what is left, but enough to reach each operation.
  const left = (): Effort => ({
    steps: Math.ceil(Math.max(effort.steps - check.steps, effort.steps * LEAST_SHARE)),
    timeMs: Math.ceil(Math.max(deadline - performance.now(), effort.timeMs * LEAST_SHARE)),
  });
  let result: TwinResult;
  do result = await check.run(left(), false);
  while (check.mayGoOn);
  // Chance leaves some variants out, and the user's run would be the first to send them.
  while (result.verdict === "green" && check.hasRareVariants && performance.now() < deadline) {
    const further = await check.run({ ...left(), steps: Math.min(effort.steps, FURTHER_STEPS) }, true);
    if (check.hasFailed) result = further;
    if (!check.mayGoOn) break;
  }
  return { ...result, steps: check.steps };
}

class SelfCheck {
  /** The last run has changed the draft, or sent a rare variant. */
  mayGoOn = false;
  /** It has ended in a way that nothing here can mend. */
  hasFailed = false;
  steps = 0;
  readonly #draft: Draft;
  readonly #root: string;
  readonly #learner: MaskLearner;
  readonly #credit = new Map<string, number>();
  readonly #suspects = new Set<string>();
  #lastAnswered: SentStep | undefined;
  #unanswered: SentStep | undefined;
  #rounds = 0;

  constructor(draft: Draft, root: string) {
    [this.#draft, this.#root] = [draft, root];
    this.#learner = new MaskLearner(new Map(draft.operations.map(({ name, route }) => [name, route])));
  }

  get hasRareVariants(): boolean {
    return this.#missingCredit() > 0;
  }

  async run(effort: Effort, favoursRare: boolean): Promise<TwinResult> {
    const draft = this.#draft;
    const missing = this.#missingCredit();
    const loaded = await loadOldAgainstOld(draft);
    const chosen = favoursRare
      ? loaded.operations.flatMap((each) => this.#withRare(each))
      : loaded.operations;
    const operations = chosen.map((each) => this.#watched(each));
    this.#unanswered = undefined;
    const record = await runDefinition(
      { ...loaded, operations, learner: this.#learner },
      {
        root: this.#root,
        budget: { seed: ++this.#rounds, shrinkTimeMs: SHRINK_TIME_MS, ...effort },
        repeat: () => "",
      },
    );
    const result = conclude(record);
    if (record.runs === 0 && !record.isComplete && !this.#unanswered) throw new LackmusError(result.problems);
    this.steps += result.steps;
    draft.masks = this.#learner.masks;
    const fatal = record.isComplete ? undefined : this.#unanswered;
    if (fatal) this.#blame(fatal);
    const gaps = record.isComplete && !favoursRare ? gapsIn(record.tally, false) : [];
    const kinds = gaps.flatMap((each) => (each.gap === "ref-never-made" ? each.kind : []));
    for (const domain of draft.domains) if (kinds.includes(domain.name)) draft.unmade.add(domain);
    const hasProgressed =
      fatal !== undefined || kinds.length > 0 || (favoursRare && this.#missingCredit() < missing);
    this.mayGoOn = hasProgressed && this.#rounds < MAX_ROUNDS;
    this.hasFailed = !record.isComplete && !fatal;
    return result;
  }

  /** A system may crash just after it has answered a variant. So a whole request is blamed only once it has been near two crashes. */
  #blame(step: SentStep): void {
    const before = this.#lastAnswered;
    const suspects = before && before.variant !== WHOLE ? [step, before] : [step];
    const culprit = step.variant === WHOLE ? suspects.find((each) => this.#suspects.has(nameOf(each))) : step;
    if (culprit) leaveOut(culprit, this.#draft);
    for (const each of culprit ? [] : suspects) {
      this.#suspects.add(nameOf(each));
      this.#credit.delete(nameOf(each));
    }
  }

  #missingCreditOf(step: SentStep): number {
    return Math.max(0, CREDIT_NEEDED - (this.#credit.get(nameOf(step)) ?? 0));
  }

  #missingCredit(): number {
    return this.#draft.operations
      .flatMap(({ name, variants }) =>
        variants.map((variant) => this.#missingCreditOf({ operation: name, variant })),
      )
      .reduce((sum, credit) => sum + credit, 0);
  }

  /** Nothing for a read that has no rare variant, and gives no id. */
  #withRare(operation: Operation): Operation[] {
    const { variants = [], method } =
      this.#draft.operations.find(({ name }) => name === operation.name) ?? {};
    const rare = variants.filter(
      (variant) => this.#missingCreditOf({ operation: operation.name, variant }) > 0,
    );
    if (rare.length === 0 && method === "GET" && !operation.makes) return [];
    if (variants.length === 0) return [operation];
    const { constant, constantFrom, oneof } = library.fc;
    const variant = oneof(constant(WHOLE), constantFrom(rare[0] ?? WHOLE, ...rare.slice(1)));
    return [{ ...operation, args: { ...operation.args, variant } }];
  }

  #watched(operation: Operation): Operation {
    const real: Operation["real"] = async (handle, args, ...rest) => {
      const step = { operation: operation.name, variant: Object(args).variant ?? WHOLE };
      this.#unanswered = step;
      const answer = (await operation.real(handle, args, ...rest)) as library.HttpAnswer;
      [this.#unanswered, this.#lastAnswered] = [undefined, step];
      this.#credit.set(nameOf(step), (this.#credit.get(nameOf(step)) ?? 0) + creditFor(answer.status));
      return answer;
    };
    return { ...operation, real };
  }
}

async function loadOldAgainstOld(draft: Draft): Promise<Definition> {
  const { oracle } = draft.commands;
  const folder = createTempFolder();
  try {
    const file = join(folder.path, "draft.twin.ts");
    writeFileSync(file, renderTwin({ ...draft, masks: [], commands: { oracle, system: oracle } }));
    return (await loadTwins(file, library))[0] as Definition;
  } finally {
    await folder.remove();
  }
}

function nameOf({ operation, variant }: SentStep): string {
  return variant === WHOLE ? operation : `${operation} with ${variant}`;
}

/** As little as may do: the variant, else the ids that do not exist, else the whole operation. */
function leaveOut(step: SentStep, draft: Draft): void {
  const note = (what: string): void => void draft.leftOut.set(what, "the old system crashed or hung on it");
  draft.operations = draft.operations.flatMap((operation) => {
    if (operation.name !== step.operation) return operation;
    if (step.variant !== WHOLE) {
      note(nameOf(step));
      return { ...operation, variants: operation.variants.filter((each) => each !== step.variant) };
    }
    const withUnknownId = `${operation.name} with an id that does not exist`;
    if (!operation.takesOnlyKnownIds && operation.domains.size > 0) {
      note(withUnknownId);
      return { ...operation, takesOnlyKnownIds: true };
    }
    draft.leftOut.delete(withUnknownId);
    note(operation.name);
    return [];
  });
}
