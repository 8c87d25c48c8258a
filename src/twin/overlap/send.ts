// Sends a group of steps from several clients at once, and notes when each was sent and answered.

import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { allEnded } from "../../support/deadline.js";
import { groupBy, unique } from "../../support/lists.js";
import type { PlannedStep } from "../draws.js";
import { isHang } from "../driver.js";
import type { SystemFailure } from "../failure.js";
import { operationNamed, type World } from "../model.js";
import type { Scene } from "../scene.js";
import { NO_ANSWER } from "../steps.js";
import { type Call, judgeGroup } from "./judge.js";
import { ModelReads } from "./reads.js";

const PROMISE_TURNS = 2;

export async function takeGroup(scene: Scene, group: PlannedStep[]): Promise<SystemFailure | undefined> {
  const sent = new Map<PlannedStep, Omit<Call, "index">>();
  let clock = 0;
  const client = async (steps: PlannedStep[]): Promise<void> => {
    for (const step of steps) {
      if (step.overlap?.lag) await holdBack(step.overlap.lag);
      const operation = operationNamed(scene.definition, step.operation);
      const reads = new ModelReads(scene.worlds[0] as World, step);
      const call: Omit<Call, "index"> = { operation, reads, began: clock++, actual: NO_ANSWER };
      const answer = scene.send(operation, step, reads);
      sent.set(step, call);
      try {
        call.actual = await answer;
        call.ended = clock++;
      } catch (error) {
        // This client's next step could overtake the one that timed out.
        if (isHang(error)) return;
        throw error;
      }
    }
  };
  const calls: Call[] = [];
  try {
    await allEnded([...groupBy(group, ({ overlap }) => overlap?.client).values()].map(client));
  } finally {
    for (const step of group) {
      const call = sent.get(step);
      if (!call) continue;
      const index = scene.steps.push({ ...step }) - 1;
      calls.push({ ...call, index });
      scene.spans.set(index, { began: call.began, ended: call.ended });
      scene.answers[index] = scene.worlds[0]?.ids.toModel(call.actual);
    }
    scene.criteria = unique(calls.flatMap(({ operation }) => operation.covers));
  }
  return judgeGroup(scene, calls);
}

async function holdBack(lag: number): Promise<void> {
  if (lag === 1) for (let turn = 0; turn < PROMISE_TURNS; turn++) await undefined;
  else await (lag === 2 ? nextTurn() : sleep(1));
}
