// A sequence whose oracle follows a script, on a clock that moves only by sleeping.

import { IdTable } from "../../../src/core/compare/id-table.js";
import { anything } from "../../../src/core/compare/matchers.js";
import { checkAnswer } from "../../../src/core/step/answer.js";
import { LinearizabilityCheck } from "../../../src/core/step/linearizability.js";
import { nameOfReading } from "../../../src/core/step/observers.js";
import { NO_ANSWER, SequenceState } from "../../../src/core/step/sequence-state.js";
import { checkReset, checkStep } from "../../../src/core/step/step.js";
import { kindOfId } from "../../../src/core/values/model-ids.js";

export const [A, B, C] = ["<item#1>", "<item#2>", "<item#3>"];

const OPERATIONS = [
  { name: "act", covers: ["ACT"] },
  { name: "other", covers: ["OTHER"] },
  { name: "restart", covers: ["RESTART"], isRestart: true },
];

/** `ways` gives the branches, each as { model, expected, hits, made, retired }. */
export function step(answer, ways = [{ expected: answer }], more = {}) {
  return { operation: "act", args: {}, makes: [], answer, ways, ...more };
}

export const observer = (name, options) => ({ name, covers: [`OF-${name}`], takesModel: false, ...options });
export const invariant = (name, holds) => ({ name, covers: [`OF-${name}`], holds });

/** `bound` has the real value of each id, or undefined. */
export function worldWith(bound = {}, model = 0) {
  const ids = new IdTable();
  for (const [id, real] of Object.entries(bound)) {
    ids.add(id, kindOfId(id));
    if (real !== undefined) ids.bind(id, { real, textual: false });
  }
  return { model, ids };
}

export function fakeClock() {
  const pauses = [];
  const now = () => pauses.reduce((sum, pause) => sum + pause, 1000);
  return { pauses, now, sleep: async (ms) => pauses.push(ms) };
}

export function scriptedOracle(changes) {
  const batches = [];
  return {
    batches,
    reset: async () => worldWith(),
    predict({ ways, makes }, from, reserved) {
      const given = typeof ways === "function" ? ways(from.model, makes, reserved) : ways;
      return given.map(({ model = from.model, expected, hits = [], made = [], retired = [] }) => {
        const ids = from.ids.clone();
        for (const id of made) ids.add(id, kindOfId(id));
        for (const id of retired) ids.retire(id);
        return { from, world: { model, ids }, expected, hits, made };
      });
    },
    send: async ({ answer }) => (typeof answer === "function" ? answer() : answer),
    explain: ({ extra }, answer, branches) =>
      branches.map((branch) => ({
        branch,
        answer: checkAnswer(branch.expected, answer, branch.world, "answer"),
        ...extra,
      })),
    read(requests, { model, ids }) {
      if (requests.length > 0) batches.push(requests.map(nameOfReading).join(" "));
      return requests.map(async ({ observer, id }) => observer.real(ids.toReal(id), model));
    },
    checkReading(request, reading, world) {
      const { model = anything } = request.observer;
      return checkAnswer(model(world.model, request.id), reading, world, nameOfReading(request));
    },
    ...changes,
  };
}

/** After its reset. `counted` holds what the coverage was told. */
export async function sequence({ observers = [], invariants = [], oracle, ...options } = {}) {
  const counted = { sent: [], agreed: [], overlaps: 0 };
  const failures = [];
  const coverage = {
    noteSent: (name) => counted.sent.push(name),
    noteAgreed: (agreed) => counted.agreed.push(agreed),
    noteFailure: (failed) => failures.push(failed),
    noteOverlap: () => counted.overlaps++,
  };
  const clock = fakeClock();
  const parts = { operations: OPERATIONS, observers, invariants };
  const state = new SequenceState(parts, scriptedOracle(oracle), {
    clock,
    reserved: new Set(),
    coverage,
    ...options,
  });
  const afterReset = await checkReset(state);
  const take = (each) => checkStep(state, each);
  /** Each step may have a `span` and `isAllowedIn`. By default all overlap, and are allowed. */
  const overlap = (...steps) => {
    const calls = steps.map(({ span, isAllowedIn = () => true, isRepeatIn = () => false, ...own }, index) => {
      state.answers[state.steps.push(own) - 1] = NO_ANSWER;
      return {
        step: own,
        answer: own.answer,
        isAllowedIn,
        isRepeatIn,
        ...(span ?? { began: index, ended: 100 + index }),
      };
    });
    return new LinearizabilityCheck(state, calls).run();
  };
  const models = () => state.worlds.map(({ model }) => model);
  return { state, counted, failures, clock, afterReset, take, overlap, models };
}

/** Gives these values in turn, and then the last one for ever. */
export const inTurn =
  (...values) =>
  () =>
    values.length > 1 ? values.shift() : values[0];

export function throwing(error) {
  return () => {
    throw error;
  };
}
