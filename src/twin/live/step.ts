// Takes one step on both systems: sends it, compares the answers, observes, and checks the invariants.

import type { IdTable } from "../../core/compare/id-table.js";
import { leavesOf } from "../../core/values/copy.js";
import { isHttpAnswer } from "../../core/values/http-answer.js";
import { Thrown } from "../../core/values/markers.js";
import { idsIn } from "../../core/values/model-ids.js";
import { isLackmusError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { quote } from "../../support/text.js";
import type { Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import type { SystemFailure } from "../failure.js";
import { checkInvariants } from "../invariants.js";
import { initialWorld, operationNamed } from "../model.js";
import { unboundId } from "../observe.js";
import { outcomeOf } from "../outcome.js";
import { mayUseArgument } from "../source/functions.js";
import type { Vocabulary } from "../source/vocabulary.js";
import { NO_ANSWER } from "../steps.js";
import type { Capture } from "./capture.js";
import { type Duel, isBound, type LiveWorld } from "./duel.js";
import { look } from "./look.js";
import { declaredMove, modelledMove } from "./moves.js";
import type { Answers } from "./sides.js";

const NOTHING: Capture = { value: undefined, parts: [], origins: [], sent: "" };

/** With no model to say what a reset leaves, two systems that differ there have simply diverged. */
export async function beginDuel(duel: Duel): Promise<SystemFailure | undefined> {
  const { scene } = duel;
  const initial = initialWorld(scene.definition);
  const world = { ...initial, oldIds: initial.ids.clone() };
  scene.worlds = [world];
  await scene.driver.reset();
  const observation = await look(duel, world);
  scene.moveTo([{ world, observation }]);
  return observation?.mismatches.length ? scene.divergence([], observation, []) : undefined;
}

export async function takeLiveStep(duel: Duel, planned: PlannedStep): Promise<SystemFailure | undefined> {
  const { scene, comparer } = duel;
  const { coverage } = scene.options;
  const operation = operationNamed(scene.definition, planned.operation);
  const { name, isRestart } = operation;
  const from = scene.worlds[0] as LiveWorld;
  const about = idsIn(planned.args);
  const unbound = about.find((id) => !isBound(from, id));
  scene.isOver = unbound !== undefined && duel.isModelAstray;
  if (scene.isOver) return undefined;
  const step = { ...planned };
  const index = scene.steps.push(step) - 1;
  [scene.answers[index], scene.criteria] = [NO_ANSWER, [...operation.covers]];
  if (unbound) throw unboundId(unbound, `The operation ${quote(name)}`);
  coverage?.noteSent(name);
  comparer.noteSent(leavesOf(step.args));
  const answers = await send(duel, operation, step, from);
  const [old, now] = answers;

  const move = operation.isDeclared
    ? declaredMove(duel, operation, step, from, [old.value, now.value])
    : modelledMove(duel, operation, step, from, old.value);
  const { branch, prediction } = move;
  [step.makes, scene.criteria] = [branch.made, unique([...operation.covers, ...branch.hits])];
  const gone = from.ids
    .entries()
    .flatMap(([id, { retired }]) => (!retired && branch.world.ids.isRetired(id) ? id : []));
  for (const id of gone) comparer.retire(id, String(from.oldIds.toReal(id)));
  const verdict = duel.judge({ name, where: "answer", about, prediction }, answers, from, branch.world);
  duel.settle(name, verdict);
  const inAnswer = [...move.mismatches, ...verdict.mismatches];
  const { seen, mayHoldRealIds } = verdict.now;
  if (!isRestart) scene.answers[index] = seen;
  if (move.lost && inAnswer.length === 0) throw move.lost;

  const lastSeen = branch.made.length === 0 ? gone.filter((id) => isBound(from, id)) : [];
  const observation = await look(duel, verdict.world, lastSeen).catch((error) => {
    // The divergence stands, whatever else goes wrong with the twin after it.
    if (inAnswer.length === 0 || !isLackmusError(error)) throw error;
    return undefined;
  });
  const taken = { operation: name, args: step.args, answer: seen instanceof Thrown ? seen.error : seen };
  const invariants = checkInvariants(
    scene.definition,
    scene.observationIn(from),
    observation,
    { step: taken, lacks: isRestart ? "answer" : undefined },
    mayHoldRealIds,
  );
  if (inAnswer.length > 0 || observation?.mismatches.length || invariants.some(({ broken }) => broken))
    return scene.divergence(inAnswer, observation, invariants);
  const error = observation?.unbound ?? invariants.find((check) => check.error)?.error;
  if (error) throw error;
  scene.moveTo([{ world: verdict.world, observation }]);
  if (!coverage) return undefined;
  const answer = { ...verdict.now, compared: verdict.compared, unchecked: [] };
  const outcome = isRestart ? undefined : kindOfAnswer(old.value, coverage.vocabulary);
  scene.noteAgreed({ operation, branch, answer, outcome, hits: branch.hits, observation, invariants });
  return undefined;
}

async function send(
  duel: Duel,
  { real, isRestart }: Operation,
  { args }: PlannedStep,
  { model, ids, oldIds }: LiveWorld,
): Promise<Answers> {
  if (isRestart) return duel.scene.driver.restart().then(() => [NOTHING, NOTHING]);
  const using = (table: IdTable): ((handle: unknown) => unknown) => {
    const seen = mayUseArgument(real, 2) ? table.toReal(model, idsIn(args)) : undefined;
    return (handle) => real(handle, table.toReal(args), seen);
  };
  const key = String(duel.scene.steps.length);
  return (await duel.call([{ key, onOld: using(oldIds), onNew: using(ids) }]))[0] as Answers;
}

function kindOfAnswer(answer: unknown, vocabulary: Vocabulary): string {
  if (answer instanceof Thrown)
    return `throws ${answer.error instanceof Error ? answer.error.name : ""}`.trimEnd();
  if (isHttpAnswer(answer, true)) return String(answer.status);
  return outcomeOf(answer, vocabulary).replace(/^\{\}$/, "an object");
}
