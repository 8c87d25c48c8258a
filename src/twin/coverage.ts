// Records what a run really reaches on the system.

import type { Unchecked } from "../core/compare/difference.js";
import { hasReadSomething } from "../core/policy/twin.js";
import type { Condition, Step } from "../core/results/twin.js";
import type { TwinPart, TwinTally } from "../core/results/twin-tally.js";
import type { Observation } from "../core/step/observers.js";
import type { AgreedStep } from "../core/step/sequence-state.js";
import type { World } from "../core/step/world.js";
import { copy } from "../core/values/copy.js";
import { kindOfId } from "../core/values/model-ids.js";
import type { Problem } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { quote } from "../support/text.js";
import type { Definition, Operation } from "./definition.js";
import { EchoedFields } from "./echoed-fields.js";
import { fieldName, fieldsUnder } from "./fields.js";
import { Vocabulary } from "./source/vocabulary.js";

/** Data that looks like outcomes or fields must not grow the tally without end. */
const MAX_OUTCOMES = 16;
const MAX_UNCHECKED = 24;
const OTHER = "other";

type OutcomeRow = TwinTally["operations"][number]["outcomes"][number];

export class Coverage {
  readonly tally: TwinTally;
  readonly vocabulary: Vocabulary;
  readonly echoes: EchoedFields;
  /** Calls of observers, which are most of what a step costs. */
  readings = 0;
  readonly #conditions = new Map<string, TwinTally["conditions"][number]>();
  readonly #unknowns = new Map<string, Set<string>>();
  readonly #rules = new Map<object, { wasMet: boolean }>();
  /** An expected answer for each row of outcomes, to name it anew when an echo is found. */
  readonly #samples = new Map<OutcomeRow, unknown>();
  /** Those of the sequence under way. */
  readonly #restarts: AgreedStep[] = [];

  constructor(definition: Definition) {
    const part = ({
      name,
      covers,
      declaredAt,
    }: Pick<Operation, "name" | "covers" | "declaredAt">): TwinPart => ({
      name,
      covers: [...covers],
      declaredAt,
    });
    const unread = { atAnswer: false, atObservation: false, atContent: false };
    this.vocabulary = new Vocabulary(definition);
    this.echoes = new EchoedFields(this.vocabulary);
    this.tally = {
      operations: definition.operations.map((each) => ({
        ...part(each),
        isProven: false,
        unchecked: [],
        sent: 0,
        outcomes: [],
      })),
      observers: definition.observers.map((each) => ({
        ...part(each),
        isProven: false,
        unchecked: [],
        each: each.each,
        wasRead: false,
      })),
      invariants: definition.invariants.map((each) => ({ ...part(each), ...unread })),
      hits: [...this.vocabulary.criteria].map((id) => ({ id })),
      kindsMade: [],
      refs: [],
      conditions: [],
      groups: 0,
      tried: { failures: 0, kills: 0, instants: 0, instances: 0 },
      notTried: {},
      ...(definition.oracle && { live: { rules: [], answered: [], mispredicted: [] } }),
    };
  }

  expectRules(rules: [rule: object, text: string, isOwn: boolean][]): void {
    for (const [rule, text, isOwn] of rules) {
      const entry = { text, wasMet: false, ...(isOwn && { isOwn }) };
      this.tally.live?.rules.push(entry);
      this.#rules.set(rule, entry);
    }
  }

  noteRule(rule: object): void {
    const entry = this.#rules.get(rule);
    if (entry) entry.wasMet = true;
  }

  /** What the old system did for an operation or an observer. */
  noteOld(name: string, hasAnswered: boolean, wasPredicted: boolean): void {
    const { answered = [], mispredicted = [] } = this.tally.live ?? {};
    if (hasAnswered && !answered.includes(name)) answered.push(name);
    if (!wasPredicted && !mispredicted.includes(name)) mispredicted.push(name);
  }

  timesSent(operation: string): number {
    return named(this.tally.operations, operation).sent;
  }

  noteSent(operation: string): void {
    // A reading is no operation, even where it is a step.
    const own = this.tally.operations.find(({ name }) => name === operation);
    if (own) own.sent++;
  }

  noteFailure({ failure }: Step): void {
    this.tally.tried.failures++;
    if (failure?.kind === "kill") this.tally.tried.kills++;
  }

  noteNotTried(condition: Condition, why: string): void {
    const { notTried } = this.tally;
    notTried[condition] = unique([...(notTried[condition] ?? []), why]);
  }

  noteOverlap(): void {
    this.tally.groups++;
  }

  /** By its text, so that the operations which one function of the user's made count as one. */
  noteCondition(text: string, isTrue: boolean): void {
    const condition = this.#conditions.get(text) ?? { text, wasTrue: false, wasFalse: false };
    if (!this.#conditions.has(text)) this.tally.conditions.push(condition);
    this.#conditions.set(text, condition);
    condition[isTrue ? "wasTrue" : "wasFalse"] = true;
  }

  noteRef(operation: string, kind: string, unknown: unknown): void {
    if (!this.#unknowns.has(kind)) {
      this.#unknowns.set(kind, new Set());
      this.tally.refs.push({ kind, operation });
    }
    if (unknown !== undefined) this.#unknowns.get(kind)?.add(String(unknown));
  }

  /** The model hit this criterion, if only in a step that was tried and never sent. */
  noteCriterion(id: string): TwinTally["hits"][number] {
    const { hits } = this.tally;
    return hits.find((hit) => hit.id === id) ?? (hits[hits.push({ id }) - 1] as TwinTally["hits"][number]);
  }

  /** A restart has no answer to compare. Where no observer does, only later answers show what it kept. */
  noteAgreed(step: AgreedStep): void {
    if ("observer" in step.operation) return;
    if (step.operation.isRestart) {
      this.#restarts.push({ ...step, answer: { ...step.answer, compared: 0 } });
      return;
    }
    for (const { answer } of this.#restarts) answer.compared += step.answer.compared;
    this.#count(step);
  }

  noteSequenceEnd(steps: Step[]): void {
    this.tally.tried.instants += new Set(steps.flatMap(({ time }) => time ?? [])).size;
    for (const restart of this.#restarts.splice(0)) this.#count(restart);
  }

  #count(step: AgreedStep): void {
    const { operation, branch, answer, hits, observation, invariants } = step;
    const { kindsMade } = this.tally;
    const own = named(this.tally.operations, operation.name);
    for (const kind of branch.made.map((id) => kindOfId(id) ?? ""))
      if (!kindsMade.includes(kind)) kindsMade.push(kind);
    const given = step.outcome ?? (operation.isRestart ? "done" : undefined);
    if (given === undefined && this.echoes.learn(operation.name, step.args, branch.expected))
      this.#renameOutcomes();
    const outcome = given ?? this.echoes.outcomeOf(operation.name, branch.expected);
    const row = countOutcome(own.outcomes, outcome);
    if (given === undefined && row.steps === 1 && row.outcome === outcome)
      this.#samples.set(row, copy(branch.expected));
    noteUnchecked(own.unchecked, answer.unchecked, outcome);
    const comparedInReadings = observation !== undefined && this.#noteObservation(observation);
    for (const { invariant, reads } of invariants) {
      const ever = named(this.tally.invariants, invariant.name);
      for (const what of ["atAnswer", "atObservation", "atContent"] as const) ever[what] ||= reads[what];
    }
    if (
      answer.compared === 0 &&
      !comparedInReadings &&
      !invariants.some(({ reads }) => hasReadSomething(reads))
    )
      return;
    own.isProven = true;
    for (const id of hits) this.noteCriterion(id).operation ??= operation.name;
  }

  #renameOutcomes(): void {
    for (const own of this.tally.operations) {
      for (const row of own.outcomes.splice(0)) {
        const [was, sample] = [row.outcome, this.#samples.get(row)];
        const outcome = this.#samples.has(row) ? this.echoes.outcomeOf(own.name, sample) : was;
        const same = own.outcomes.find((other) => other.outcome === outcome);
        if (same) same.steps += row.steps;
        else own.outcomes.push(Object.assign(row, { outcome }));
        const ending = fieldName("", was);
        own.unchecked = unique(
          own.unchecked.map((name) =>
            name.endsWith(ending) ? fieldName(name.slice(0, -ending.length), outcome) : name,
          ),
        );
      }
    }
  }

  /** The system gave out the very value that a `ref` sends as an id that does not exist. */
  clashWithUnknown({ ids, oldIds = ids }: World): Problem | undefined {
    for (const [kind, unknowns] of this.#unknowns) {
      const real = ids
        .live(kind)
        .flatMap((id) => [ids, oldIds].map((table) => String(table.bindingOf(id)?.real)))
        .find((value) => unknowns.has(value));
      if (real === undefined) continue;
      return {
        message: `The system chose ${real} as an id, which is the unknown value of ref(${quote(kind)}).`,
        fix: "Use a value that is never an id.",
      };
    }
    return undefined;
  }

  /** Whether anything was compared. */
  #noteObservation({ checks }: Observation): boolean {
    this.readings += checks.length;
    // The last reading of an observer that left something unchecked stands for the others.
    const unchecked = new Map<string[], Unchecked[]>();
    for (const [observer, check] of checks) {
      const own = named(this.tally.observers, observer.name);
      own.wasRead = true;
      own.isProven ||= check.compared > 0;
      if (observer.model && check.unchecked.length > 0) unchecked.set(own.unchecked, check.unchecked);
    }
    for (const [names, parts] of unchecked) noteUnchecked(names, parts);
    return checks.some(([, { compared }]) => compared > 0);
  }
}

function named<Part extends { name: string }>(parts: Part[], name: string): Part {
  return parts.find((part) => part.name === name) as Part;
}

function countOutcome(rows: OutcomeRow[], outcome: string): OutcomeRow {
  const name = rows.length < MAX_OUTCOMES || rows.some((row) => row.outcome === outcome) ? outcome : OTHER;
  const row =
    rows.find((each) => each.outcome === name) ??
    (rows[rows.push({ outcome: name, steps: 0 }) - 1] as OutcomeRow);
  row.steps++;
  return row;
}

function noteUnchecked(names: string[], parts: Unchecked[], outcome?: string): void {
  for (const field of parts.flatMap(({ path, actual }) => fieldsUnder(actual, path))) {
    const name = fieldName(field.name, outcome);
    if (names.length <= MAX_UNCHECKED && !names.includes(name))
      names.push(names.length < MAX_UNCHECKED ? name : "…");
  }
}
