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
const SHRINK_TIME_MS = 5000;
/** One try may be refused for another reason before the variant counts. Each is a call of both systems. */
const CALLS_OF_EACH_VARIANT = 2 * 3;

export interface Effort {
  steps: number;
  timeMs: number;
}

interface SentStep {
  operation: string;
  variant: string;
}

/** Changes the draft. Gives the result of its last whole run. */
export async function selfCheck(draft: Draft, root: string, effort: Effort): Promise<TwinResult> {
  const check = new SelfCheck(draft, root);
  const deadline = performance.now() + effort.timeMs;
  let result: TwinResult;
  do result = await check.run(effort, false);
  while (check.mayGoOn);
  // Chance leaves some variants out, and the user's run would be the first to send them.
  while (result.verdict === "green" && check.hasRareVariants && performance.now() < deadline) {
    const timeMs = Math.ceil(deadline - performance.now());
    const further = await check.run({ steps: Math.ceil(effort.steps / 4), timeMs }, true);
    if (check.hasFailed) return further;
    if (!check.mayGoOn) break;
  }
  return result;
}

class SelfCheck {
  /** The last run has changed the draft, or sent a rare variant. */
  mayGoOn = false;
  /** It has ended in a way that nothing here can mend. */
  hasFailed = false;
  readonly #draft: Draft;
  readonly #root: string;
  readonly #learner: MaskLearner;
  readonly #calls = new Map<string, number>();
  #unanswered: SentStep | undefined;
  #rounds = 0;

  constructor(draft: Draft, root: string) {
    [this.#draft, this.#root] = [draft, root];
    this.#learner = new MaskLearner(new Map(draft.operations.map(({ name, route }) => [name, route])));
  }

  get hasRareVariants(): boolean {
    return this.#missingCalls() > 0;
  }

  async run(effort: Effort, favoursRare: boolean): Promise<TwinResult> {
    const draft = this.#draft;
    const missing = this.#missingCalls();
    const loaded = await loadOldAgainstOld(draft);
    const operations = loaded.operations.map((each) =>
      this.#watched(favoursRare ? this.#withRare(each) : each),
    );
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
    draft.masks = this.#learner.masks;
    const fatal = record.isComplete ? undefined : this.#unanswered;
    if (fatal) leaveOut(fatal, draft);
    const gaps = record.isComplete && !favoursRare ? gapsIn(record.tally, false) : [];
    const kinds = gaps.flatMap((each) => (each.gap === "ref-never-made" ? each.kind : []));
    for (const domain of draft.domains) if (kinds.includes(domain.name)) draft.unmade.add(domain);
    const hasProgressed =
      fatal !== undefined || kinds.length > 0 || (favoursRare && this.#missingCalls() < missing);
    this.mayGoOn = hasProgressed && this.#rounds < MAX_ROUNDS;
    this.hasFailed = !record.isComplete && !fatal;
    return result;
  }

  #missingCallsOf(step: SentStep): number {
    return Math.max(0, CALLS_OF_EACH_VARIANT - (this.#calls.get(nameOf(step)) ?? 0));
  }

  #missingCalls(): number {
    return this.#draft.operations
      .flatMap(({ name, variants }) =>
        variants.map((variant) => this.#missingCallsOf({ operation: name, variant })),
      )
      .reduce((sum, calls) => sum + calls, 0);
  }

  #withRare(operation: Operation): Operation {
    const { variants = [] } = this.#draft.operations.find(({ name }) => name === operation.name) ?? {};
    if (variants.length === 0) return operation;
    const rare = variants.filter(
      (variant) => this.#missingCallsOf({ operation: operation.name, variant }) > 0,
    );
    return { ...operation, args: { ...operation.args, variant: library.fc.constantFrom(WHOLE, ...rare) } };
  }

  #watched(operation: Operation): Operation {
    const real: Operation["real"] = async (handle, args, ...rest) => {
      const step = { operation: operation.name, variant: Object(args).variant ?? WHOLE };
      this.#calls.set(nameOf(step), (this.#calls.get(nameOf(step)) ?? 0) + 1);
      this.#unanswered = step;
      const answer = await operation.real(handle, args, ...rest);
      this.#unanswered = undefined;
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

function leaveOut(step: SentStep, draft: Draft): void {
  draft.leftOut.set(nameOf(step), "the old system crashed or hung on it");
  draft.operations = draft.operations.flatMap((operation) => {
    if (operation.name !== step.operation) return operation;
    const variants = operation.variants.filter((each) => each !== step.variant);
    return step.variant === WHOLE ? [] : { ...operation, variants };
  });
}
