// The oracle of a live twin: the new system must answer as the old one does. A model only says where the ids stand.

import type { IdTable } from "../../core/compare/id-table.js";
import { match } from "../../core/compare/match.js";
import { anything } from "../../core/compare/matchers.js";
import { nameOfReading } from "../../core/step/observers.js";
import type {
  AnswerCheck,
  Branch,
  Oracle,
  ReadRequest,
  StepExplanation,
  StepWithIds,
} from "../../core/step/oracle.js";
import type { Observer } from "../../core/step/parts.js";
import { isBound, type World } from "../../core/step/world.js";
import { leavesOf } from "../../core/values/copy.js";
import { isHttpAnswer } from "../../core/values/http-answer.js";
import { Thrown } from "../../core/values/markers.js";
import { idsIn, kindOfId } from "../../core/values/model-ids.js";
import { errorCodeIn, operationOf } from "../../parity/operations/operation.js";
import type { Rules } from "../../parity/rules/rules.js";
import type { Coverage } from "../coverage.js";
import type { Definition, Operation } from "../definition.js";
import type { Driver } from "../driver.js";
import { argumentsOfReal, expectedReading, initialWorld, operationNamed, stepModel } from "../model.js";
import { outcomeOf } from "../outcome.js";
import type { Vocabulary } from "../source/vocabulary.js";
import type { AnswerPair, OldAnswers, PairedCall } from "./calls.js";
import { asRecorded, type Capture } from "./capture.js";
import { type IdPair, LiveComparer } from "./comparer.js";
import { type DeclaredIds, declaredIds } from "./declared-ids.js";
import type { EffectWatcher } from "./effects.js";
import { ReissuedTokens } from "./reissued-tokens.js";

/** `ids` holds the new system's values. */
type LiveWorld = World & Required<Pick<World, "oldIds">>;

const NO_CAPTURE: Capture = { value: undefined, parts: [], origins: [], sent: "", takenMs: 0 };

export interface LiveSetup {
  definition: Definition;
  driver: Driver;
  rules: Rules;
  effects: Pick<EffectWatcher, "forget">;
  /** Makes the calls on both systems, and adds what the old one answers to `oldAnswers`. */
  call(calls: PairedCall[], oldAnswers: OldAnswers): Promise<AnswerPair[]>;
}

/** One call of an operation or an observer. */
interface Question {
  name: string;
  where: string;
  /** The ids that it is about. */
  about: string[];
  /** Absent without a model. */
  prediction: { expected: unknown } | undefined;
}

export class LiveOracle implements Oracle<AnswerPair> {
  readonly oldAnswers: OldAnswers = new Map();
  mayHoldUnboundIds = false;
  readonly #setup: LiveSetup;
  readonly #coverage: Coverage | undefined;
  readonly #comparer: LiveComparer;
  readonly #tokens = { old: new ReissuedTokens(), now: new ReissuedTokens() };
  #stepsSent = 0;

  constructor(setup: LiveSetup, coverage: Coverage | undefined) {
    this.#setup = setup;
    this.#coverage = coverage;
    this.#comparer = new LiveComparer(setup.rules, setup.definition.learner);
  }

  async reset(): Promise<World> {
    const world = initialWorld(this.#setup.definition);
    await this.#setup.driver.reset();
    await this.#setup.effects.forget();
    return { ...world, oldIds: world.ids.clone() };
  }

  predict(step: StepWithIds, from: World, reserved: ReadonlySet<string>): Branch[] {
    const branches = stepModel(operationNamed(this.#setup.definition, step.operation), step, from, reserved);
    return this.mayHoldUnboundIds ? branches.map((branch) => ({ ...branch, hits: [] })) : branches;
  }

  async send(step: StepWithIds, [world]: [LiveWorld]): Promise<AnswerPair> {
    const { definition, driver, effects } = this.#setup;
    const operation = operationNamed(definition, step.operation);
    const key = String(++this.#stepsSent);
    if (operation.isRestart) {
      await driver.restart();
      await effects.forget();
      return [NO_CAPTURE, NO_CAPTURE];
    }
    this.#comparer.noteSent(leavesOf(step.args));
    const [answers] = await this.#call([pairedCall(key, operation, [step.args], world)]);
    return answers as AnswerPair;
  }

  explain(step: StepWithIds, answers: AnswerPair, branches: Branch[]): StepExplanation[] {
    const { definition } = this.#setup;
    const operation = operationNamed(definition, step.operation);
    const { name, isDeclared, isRestart } = operation;
    const [old, now] = answers.map(({ value }) => value);
    const { branch, mismatches, lost }: DeclaredIds = isDeclared
      ? declaredIds(definition, operation, step, branches[0] as Branch, [old, now])
      : { branch: this.#branchTakenBy(old, branches), mismatches: [] };
    const { from, world, made, expected } = branch as Branch & Record<"from" | "world", LiveWorld>;
    const retired = from.ids
      .entries()
      .flatMap(([id, was]) => (!was.retired && world.ids.isRetired(id) ? id : []));
    for (const id of retired) this.#comparer.retire(id, String(from.oldIds.toReal(id)));
    const prediction = isDeclared ? undefined : { expected };
    const question = { name, where: "answer", about: idsIn(step.args), prediction };
    const { isAmbiguous, ...answer } = this.#check(question, answers, from, world);
    answer.commit?.();
    answer.mismatches.unshift(...mismatches);
    if (lost && answer.mismatches.length === 0) throw lost;
    // A new id may have the value of a retired one.
    const gone = made.length === 0 ? retired.filter((id) => isBound(from, id)) : [];
    const outcome = isRestart
      ? undefined
      : this.#coverage && outcomeOfOld(answers[0], this.#coverage.vocabulary);
    return [{ branch, answer, gone, isAmbiguous, outcome }];
  }

  read(requests: ReadRequest[], world: LiveWorld): Promise<AnswerPair>[] {
    // A counterexample's ids are renumbered, so a key has the position of an id and not its name.
    const inOrder = world.ids.entries().map(([id]) => id);
    const calls = requests.map(({ observer, id }) => {
      const key = `${this.#stepsSent} ${inOrder.indexOf(id ?? "")} ${observer.name}`;
      return pairedCall(key, observer, id === undefined ? [] : [id], world);
    });
    const readings = this.#call(calls);
    return calls.map(async (_, index) => (await readings)[index] as AnswerPair);
  }

  checkReading(request: ReadRequest, readings: AnswerPair, world: LiveWorld): AnswerCheck {
    const { observer, id } = request;
    const prediction = observer.model && { expected: expectedReading(request, world) };
    const question = {
      name: observer.name,
      where: nameOfReading(request),
      about: id ? [id] : [],
      prediction,
    };
    return this.#check(question, readings, world, world);
  }

  close(): void {
    this.#comparer.close();
  }

  async #call(calls: PairedCall[]): Promise<AnswerPair[]> {
    const answers = await this.#setup.call(calls, this.oldAnswers);
    // With `onTime` both clocks stand at one instant, and an earlier token may have expired.
    if (this.#setup.definition.onTime) return answers;
    const tokens = this.#tokens;
    return answers.map(([old, now]) => [tokens.old.withFirstTokens(old), tokens.now.withFirstTokens(now)]);
  }

  /** The branch that comes closest to the old system's answer. */
  #branchTakenBy(old: unknown, branches: Branch[]): Branch {
    const [closest, second] = branches
      .map((branch) => ({ branch, ...match(branch.expected, old, branch.world.oldIds) }))
      .sort((a, b) => a.differences.length - b.differences.length);
    const { branch, differences, ids } = closest as NonNullable<typeof closest>;
    if (differences.length === 0 && second?.differences.length !== 0) return branch;
    this.mayHoldUnboundIds = true;
    // The old system refused what the model allows, so the model must not go on with ids that nothing will bind.
    const wasRefused =
      differences.length > 0 && branch.made.length > 0 && !branch.made.some((id) => ids.bindingOf(id));
    return { ...branch, hits: [], ...(wasRefused && { world: branch.from, made: [] }) };
  }

  /** One system may repeat an id where the other does not, if a second ends between their calls. It is gone in both. */
  #retireReplaced(before: LiveWorld, world: LiveWorld): void {
    for (const [id, { repeatGroup, retired }] of before.ids.entries()) {
      if (repeatGroup === undefined || retired || !(world.ids.isRetired(id) || world.oldIds.isRetired(id)))
        continue;
      this.#comparer.retire(id, String(before.oldIds.toReal(id)));
      [world.ids, world.oldIds] = [world.ids.clone(), world.oldIds.clone()];
      for (const table of [world.ids, world.oldIds]) table.retire(id);
    }
  }

  /** `before` tells which ids are new. `after` may have some of them bound already. */
  #check(
    { name, where, about, prediction }: Question,
    [old, now]: AnswerPair,
    before: LiveWorld,
    after: LiveWorld,
  ): AnswerCheck & { isAmbiguous: boolean } {
    const { expected } = prediction ?? { expected: anything() };
    const [onOld, onNew] = [match(expected, old.value, after.oldIds), match(expected, now.value, after.ids)];
    const world = { model: after.model, oldIds: onOld.ids, ids: onNew.ids };
    // Most readings bind nothing, and there is one for each id, so the search for new ids is spared there.
    const hasBound = world.ids !== before.ids || world.oldIds !== before.oldIds;
    if (hasBound) this.#retireReplaced(before, world);
    const made = hasBound ? pairsIn(world, (id) => !isBound(before, id)) : [];
    const named = [...about, ...idsIn(expected)];
    const scoped = pairsIn(world, (id, scope) => scope !== undefined && named.includes(id));
    const kind = made[0]?.kind ?? kindOfId(named[0]) ?? onlyKindOf(pairsIn(world, () => true));
    const call = { name, where, kind, old, now, made, scoped };
    const { mismatches, compared, used } = this.#comparer.compare(call);
    const wasPredicted = !prediction || onOld.differences.length === 0;
    // An id that the new system gives twice may happen to equal the old system's new one.
    for (const { path, expected: id, actual, cause } of wasPredicted ? onNew.differences : [])
      if (cause?.kind === "taken" && mismatches.length === 0)
        mismatches.push({ where, path, expected: onOld.ids.toReal(id), actual, cause, mask: "" });
    const hasAnswered = !(old.value instanceof Thrown) || (prediction !== undefined && wasPredicted);
    return {
      mismatches,
      world,
      seen: onNew.seen,
      compared,
      unchecked: [],
      mayHoldRealIds: onNew.mayHoldRealIds,
      alternatives: () => [],
      isAmbiguous: !onOld.alternatives().next().done,
      // Two systems that have both yet to settle agree too. Only a model can tell.
      isUnsettled: !wasPredicted && !this.mayHoldUnboundIds,
      commit: () => {
        this.mayHoldUnboundIds ||= !wasPredicted;
        this.#coverage?.noteOld(name, hasAnswered, wasPredicted);
        for (const { data } of used) this.#coverage?.noteRule(data);
      },
    };
  }
}

function pairedCall(
  key: string,
  part: Operation | Observer,
  inputs: unknown[],
  world: LiveWorld,
): PairedCall {
  const using = (ids: IdTable): PairedCall["onOld"] => {
    const args = argumentsOfReal(part, inputs, world.model, ids);
    return (handle) => part.real(handle, ...args);
  };
  return { key, onOld: using(world.oldIds), onNew: using(world.ids) };
}

/** The wanted ids that both systems have given a value. */
function pairsIn({ ids, oldIds }: LiveWorld, isWanted: (id: string, scope?: string) => boolean): IdPair[] {
  const wanted = ids.entries().filter(([id, { scope }]) => isWanted(id, scope));
  return wanted.flatMap(([id, { kind, binding }]) => {
    const old = oldIds.bindingOf(id);
    return old && binding ? { id, kind, old: String(old.real), now: String(binding.real) } : [];
  });
}

function onlyKindOf(pairs: IdPair[]): string | undefined {
  return pairs.every(({ kind }) => kind === pairs[0]?.kind) ? pairs[0]?.kind : undefined;
}

function outcomeOfOld({ value: answer, parts: [part] }: Capture, vocabulary: Vocabulary): string {
  if (answer instanceof Thrown)
    return `throws ${answer.error instanceof Error ? answer.error.name : ""}`.trimEnd();
  const operation = part?.request && operationOf(asRecorded(part.request));
  if (operation && part.isHttp) {
    const code = errorCodeIn(part.json.body);
    return `${operation.name}: ${part.json.status}${code === undefined ? "" : ` error ${code}`}`.trimEnd();
  }
  if (isHttpAnswer(answer, true)) return String(answer.status);
  return outcomeOf(answer, vocabulary).replace(/^\{\}$/, "an object");
}
