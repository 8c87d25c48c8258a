// Sends a group of steps from several clients at once, and notes when each was sent and answered.

import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { SystemFailure } from "../../core/step/failure.js";
import { LinearizabilityCheck, type OverlappingCall } from "../../core/step/linearizability.js";
import { NO_ANSWER, type SequenceState } from "../../core/step/sequence-state.js";
import type { World } from "../../core/step/world.js";
import { allEnded } from "../../support/deadline.js";
import { groupBy, unique } from "../../support/lists.js";
import type { StepSender } from "../conditions/step-sender.js";
import type { Definition } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { Breakdown } from "../driver.js";
import { operationNamed } from "../model.js";
import { isAllowedAfter, retiresAgain } from "./allowed.js";

const PROMISE_TURNS = 2;

export async function checkGroup(
  definition: Definition,
  state: SequenceState,
  group: PlannedStep[],
  sender?: StepSender,
): Promise<SystemFailure | undefined> {
  const start = state.worlds[0] as World;
  const sent = new Map<PlannedStep, OverlappingCall>();
  let events = 0;
  const client = async (steps: PlannedStep[]): Promise<void> => {
    for (const step of steps) {
      if (step.overlap?.lag) await holdBack(step.overlap.lag);
      const operation = operationNamed(definition, step.operation);
      const isAllowedIn = (world: World): boolean => isAllowedAfter(operation, step, start, world);
      const isRepeatIn = (world: World): boolean => retiresAgain(operation, step, start, world);
      const call: OverlappingCall = {
        step: { ...step },
        isAllowedIn,
        isRepeatIn,
        began: events++,
        answer: NO_ANSWER,
      };
      const answer = state.send(call.step);
      sent.set(step, call);
      try {
        call.answer = await answer;
        call.ended = events++;
      } catch (error) {
        // This client's next step could overtake the one that timed out.
        if (error instanceof Breakdown && error.kind === "hang") return;
        throw error;
      }
    }
  };
  const calls: OverlappingCall[] = [];
  try {
    const clients = [...groupBy(group, ({ overlap }) => overlap?.client).values()];
    const held = clients.find((steps) => steps.some(({ overlap }) => overlap?.hold));
    const others = (): Promise<void> => allEnded(clients.filter((each) => each !== held).map(client));
    if (held && sender) await sender.interleave(() => client(held), others);
    else await allEnded(clients.map(client));
  } finally {
    calls.push(...group.flatMap((step) => sent.get(step) ?? []));
    for (const { step, answer, began, ended } of calls) {
      const index = state.steps.push(step) - 1;
      state.spans.set(index, { began, ended });
      state.answers[index] = start.ids.toModel(answer);
    }
    state.criteria = unique(calls.flatMap(({ step }) => state.operationOf(step).covers));
  }
  // The second step starts at once where the first has ended without coming to its hold, though its work may go on.
  const mayLag =
    definition.observers.some(({ eventually }) => eventually) && group.some(({ overlap }) => overlap?.hold);
  return new LinearizabilityCheck(
    state,
    mayLag ? calls.map((call, index) => ({ ...call, began: index - calls.length })) : calls,
  ).run();
}

async function holdBack(lag: number): Promise<void> {
  if (lag === 1) for (let turn = 0; turn < PROMISE_TURNS; turn++) await undefined;
  else await (lag === 2 ? nextTurn() : sleep(1));
}
