// Records what a run really reaches on the system.

import type { Unchecked } from "../core/compare/diff.js";
import type { Match } from "../core/compare/match.js";
import { hasReadSomething } from "../core/policy/twin.js";
import type { TwinTally } from "../core/results/twin-tally.js";
import { kindOfId } from "../core/values/model-ids.js";
import type { Problem } from "../support/errors.js";
import { quote } from "../support/text.js";
import type { Definition, Operation } from "./definition.js";
import { fieldName, fieldsUnder } from "./fields.js";
import type { InvariantCheck } from "./invariants.js";
import type { Branch, World } from "./model.js";
import type { Observation } from "./observe.js";
import { outcomeOf } from "./outcome.js";
import { Vocabulary } from "./source/vocabulary.js";

/** Data that looks like outcomes or fields must not grow the tally without end. */
const MAX_OUTCOMES = 16;
const MAX_UNCHECKED = 24;

/** A step on which model and system agreed. */
export interface AgreedStep {
  operation: Operation;
  branch: Branch;
  answer: Match;
  /** The default is the kind of the model's answer. */
  outcome?: string;
  hits: string[];
  observation: Observation | undefined;
  invariants: InvariantCheck[];
}

export class Coverage {
  readonly tally: TwinTally;
  readonly vocabulary: Vocabulary;
  /** Calls of observers, which are most of what a step costs. */
  readings = 0;
  readonly #conditions = new Map<string, TwinTally["conditions"][number]>();
  readonly #unknowns = new Map<string, Set<string>>();
  readonly #rules = new Map<object, { wasMet: boolean }>();

  constructor(definition: Definition) {
    const part = ({
      name,
      covers,
    }: Pick<Operation, "name" | "covers">): { name: string; covers: string[] } => ({
      name,
      covers: [...covers],
    });
    const unread = { atAnswer: false, atObservation: false, atContent: false };
    this.vocabulary = new Vocabulary(definition);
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
      ...(definition.oracle && { live: { rules: [], answered: [], mispredicted: [] } }),
    };
  }

  expectRules(rules: [rule: object, text: string][]): void {
    for (const [rule, text] of rules) {
      const entry = { text, wasMet: false };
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
    named(this.tally.operations, operation).sent++;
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

  noteAgreed(step: AgreedStep): void {
    const { operation, branch, answer, hits, observation, invariants } = step;
    const { kindsMade } = this.tally;
    const own = named(this.tally.operations, operation.name);
    for (const kind of branch.made.map((id) => kindOfId(id) ?? ""))
      if (!kindsMade.includes(kind)) kindsMade.push(kind);
    const outcome =
      step.outcome ?? (operation.isRestart ? "done" : outcomeOf(branch.expected, this.vocabulary));
    countOutcome(own.outcomes, outcome);
    noteUnchecked(own.unchecked, answer.unchecked, outcome);
    const comparedInReadings = observation !== undefined && this.#noteObservation(observation);
    for (const { invariant, looked } of invariants) {
      const ever = named(this.tally.invariants, invariant.name);
      for (const what of ["atAnswer", "atObservation", "atContent"] as const) ever[what] ||= looked[what];
    }
    if (
      answer.compared === 0 &&
      !comparedInReadings &&
      !invariants.some(({ looked }) => hasReadSomething(looked))
    )
      return;
    own.isProven = true;
    for (const id of hits) this.noteCriterion(id).operation ??= operation.name;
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
  #noteObservation({ compared, unchecked, size }: Observation): boolean {
    this.readings += size;
    for (const [observer, values] of compared) {
      const own = named(this.tally.observers, observer.name);
      own.wasRead = true;
      own.isProven ||= values > 0;
      if (observer.model) noteUnchecked(own.unchecked, unchecked.get(observer) ?? []);
    }
    return [...compared.values()].some(Boolean);
  }
}

function named<Part extends { name: string }>(parts: Part[], name: string): Part {
  return parts.find((part) => part.name === name) as Part;
}

function countOutcome(outcomes: TwinTally["operations"][number]["outcomes"], outcome: string): void {
  const known = outcomes.find((each) => each.outcome === outcome) ?? outcomes[MAX_OUTCOMES];
  if (known) known.steps++;
  else outcomes.push({ outcome: outcomes.length < MAX_OUTCOMES ? outcome : "other", steps: 1 });
}

function noteUnchecked(names: string[], parts: Unchecked[], outcome?: string): void {
  for (const field of parts.flatMap(({ path, actual }) => fieldsUnder(actual, path))) {
    const name = fieldName(field.name, outcome);
    if (names.length <= MAX_UNCHECKED && !names.includes(name))
      names.push(names.length < MAX_UNCHECKED ? name : "…");
  }
}
