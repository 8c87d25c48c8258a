// Looks for a sabotage that a criterion's tests notice, in as few runs as it can.

import {
  type CodeUnit,
  nothingFound,
  type SabotageFinding,
  type SabotagePlan,
} from "../../core/guard/experiments.js";
import { mustRepeat, type Reaction, reactionOf } from "../../core/guard/noticing.js";
import type { CheckedEvidence } from "../../core/results/evidence.js";
import type { SabotageKind } from "../../source/sabotage/saboteur.js";
import { type JudgedCode, namedIn } from "./code.js";
import { type DoubtedCriterion, type DoubtedTest, testKeyOf } from "./doubted-tests.js";
import { isAssertionFailure } from "./failures.js";
import { type Control, faultIn, idIn, type SabotagedRun, type SabotageRuns } from "./runs.js";

/** The likeliest to be noticed first. */
const KINDS: SabotageKind[] = ["value", "effect", "output", "error", "echo", "more", "less", "order"];
const LIKELY = KINDS.slice(0, 2);
const MAX_RUNS = 16;
/** Fewer criteria are settled sooner one by one. */
const MIN_HALVED = 8;
const ERROR_WORD = /throw|raise|reject|error|exception/i;

type SearchedRuns = Pick<SabotageRuns, "control" | "sabotaged">;
type SearchedCode = Pick<JudgedCode, "units" | "textOf">;

export class SabotageSearch {
  readonly #runs: SearchedRuns;
  readonly #code: SearchedCode;
  readonly #done = new Map<Control, Map<string, SabotagedRun>>();

  constructor(runs: SearchedRuns, code: SearchedCode) {
    [this.#runs, this.#code] = [runs, code];
  }

  async among(
    criteria: DoubtedCriterion[],
    units: CodeUnit[],
  ): Promise<Map<DoubtedCriterion, SabotageFinding>> {
    const findings = new Map(criteria.map((criterion) => [criterion, nothingFound()]));
    // An error that one test expects spoils a run for the others, so such tests are kept together.
    const sorted = criteria.toSorted((a, b) => Number(expectError(a.tests)) - Number(expectError(b.tests)));
    await this.#together(sorted, units, findings);
    for (const [criterion, { isNoticed, unnoticed }] of findings)
      if (!isNoticed) findings.set(criterion, await this.#alone(criterion, units, unnoticed));
    return findings;
  }

  /** Several criteria share the runs that sabotage all functions at once, which settle most of them. */
  async #together(
    criteria: DoubtedCriterion[],
    units: CodeUnit[],
    findings: Map<DoubtedCriterion, SabotageFinding>,
  ): Promise<void> {
    if (criteria.length < 2) return;
    const control = await this.#runs.control(criteria.flatMap(({ tests }) => tests));
    const ran = units.filter(({ id }) => control.notes.ran.has(id));
    const spoiled = new Set<DoubtedCriterion>();
    const open = (): [DoubtedCriterion, SabotageFinding][] =>
      [...findings].filter(([criterion, { isNoticed }]) => criteria.includes(criterion) && !isNoticed);
    for (const plan of plansFor(ran, control, { singly: false })) {
      if (open().filter(([criterion]) => !spoiled.has(criterion)).length < 2) break;
      for (const [criterion, finding] of open()) {
        const reaction = await this.#confirmed(criterion, control, plan, finding);
        if (reaction === "noticed") findings.set(criterion, { ...finding, isNoticed: true, ran });
        if (reaction === "unnoticed") finding.unnoticed.push(plan);
        if (reaction === "spoiled") spoiled.add(criterion);
      }
    }
    const left = open().flatMap(([criterion]) => (spoiled.has(criterion) ? [criterion] : []));
    if (left.length < MIN_HALVED) return;
    for (const half of [left.slice(0, left.length >> 1), left.slice(left.length >> 1)])
      await this.#together(half, units, findings);
  }

  /** `shared` went unnoticed in the runs with other criteria. */
  async #alone(
    criterion: DoubtedCriterion,
    units: CodeUnit[],
    shared: SabotagePlan[],
  ): Promise<SabotageFinding> {
    const control = await this.#runs.control(criterion.tests);
    const loaded = units.filter(({ id }) => control.notes.ran.has(id));
    const ran = this.#inUse(loaded, criterion, control);
    const finding: SabotageFinding = { ...nothingFound(), ran };
    if (control.passed.size === 0) return { ...finding, fault: faultIn(control) };
    const waiting = plansFor(ran, control);
    // A constant may be read under another name.
    if (ran.length < loaded.length) waiting.push(possible(loaded, "value", control));
    const followed = new Set(loaded.map(({ id }) => id));
    for (let left = MAX_RUNS; left > 0 && waiting.length > 0; ) {
      const plan = waiting.shift() as SabotagePlan;
      const isSame = ({ units, kind }: SabotagePlan): boolean => {
        const own = units.filter((unit) => ran.includes(unit) || plan.units.includes(unit));
        return nameOf(possible(own, kind, control)) === nameOf(plan);
      };
      if (plan.units.length === 0 || finding.unnoticed.some((other) => settles(other, plan))) continue;
      const isKnown = shared.some((other) => isSame(other) || settles(other, plan));
      if (!isKnown) left--;
      const reaction = isKnown ? "unnoticed" : await this.#confirmed(criterion, control, plan, finding);
      if (reaction === "noticed") return { ...finding, isNoticed: true };
      if (reaction === "untouched" || plan.units.some((unit) => loaded.includes(unit) && !ran.includes(unit)))
        continue;
      finding[reaction].push(plan);
      if (reaction !== "spoiled") continue;
      // The sabotage reached the test as an error of the function that it calls. So it counts if the test checks that one.
      const errors = newErrorsIn(await this.#runOf(control, plan), control).map(idIn);
      const callers = this.#code.units.filter(({ id }) => errors.includes(id) && !followed.has(id));
      for (const { id } of callers) followed.add(id);
      waiting.unshift(...plansFor(callers, control).slice(0, LIKELY.length));
    }
    return finding;
  }

  /** Without the constants that neither the tests name, nor the code that they run. */
  #inUse(units: CodeUnit[], { tests }: DoubtedCriterion, { notes }: Control): CodeUnit[] {
    const { units: all, textOf } = this.#code;
    const used = all.filter(({ id, isConstant }) => notes.ran.has(id) && !isConstant);
    const texts = used.map(({ path, start, end }) => textOf(path)?.slice(start, end));
    const named = namedIn([...tests.map(({ text }) => text), ...texts].join("\n"), units);
    return units.filter((unit) => !unit.isConstant || named.includes(unit));
  }

  async #confirmed(
    criterion: DoubtedCriterion,
    control: Control,
    plan: SabotagePlan,
    { unnoticed }: SabotageFinding,
  ): Promise<Reaction> {
    const reaction = await this.#reactionOf(criterion, control, plan);
    return mustRepeat(reaction, unnoticed.length)
      ? this.#reactionOf(criterion, control, plan, "again")
      : reaction;
  }

  async #reactionOf(
    { tests }: DoubtedCriterion,
    control: Control,
    plan: SabotagePlan,
    turn = "first",
  ): Promise<Reaction> {
    const own = new Set(tests.map(testKeyOf).filter((key) => control.passed.has(key)));
    const ended = ({ evidence }: SabotagedRun, outcome: CheckedEvidence["outcome"]): CheckedEvidence[] =>
      evidence.filter((item) => item.outcome === outcome && own.has(testKeyOf(item)));
    const passes = (run: SabotagedRun): boolean =>
      ended(run, "failed").length === 0 && ended(run, "passed").length >= own.size;
    const run = await this.#runOf(control, plan, turn);
    const { did, threw } = run.notes;
    // The notes do not tell in which test an error was thrown. One that another test expects may have hit this one.
    const isAlone = control.evidence.every((item) => item.outcome === "skipped" || own.has(testKeyOf(item)));
    const isCause = (error: string): boolean => [...did].some((id) => id !== idIn(error));
    return reactionOf({
      tookEffect: did.size > 0,
      passed: passes(run),
      codeThrew: newErrorsIn(run, control).length > 0 || (!isAlone && [...threw].some(isCause)),
      failedByAssertion: ended(run, "failed").some(isAssertionFailure),
      failAnyway: async () =>
        control.leavesFiles && !passes(await this.#runOf(control, { ...plan, units: [] })),
    });
  }

  async #runOf(control: Control, plan: SabotagePlan, turn = "first"): Promise<SabotagedRun> {
    const done = this.#done.get(control) ?? new Map<string, SabotagedRun>();
    const name = `${turn} ${nameOf(plan)}`;
    const run = done.get(name) ?? (await this.#runs.sabotaged(control, plan.units, plan.kind));
    this.#done.set(control, done.set(name, run));
    return run;
  }
}

/** All at once first. Then one by one, since two wrongs may cancel, or one may crash the test. */
function plansFor(units: CodeUnit[], control: Control, { singly = true } = {}): SabotagePlan[] {
  const { tests } = control.selection;
  const named = namedIn(tests.map(({ text }) => text).join("\n"), units);
  const singles = singly ? [...named, ...units].map((unit) => [unit]) : [];
  const each = (groups: CodeUnit[][], kinds: SabotageKind[]): SabotagePlan[] =>
    groups.flatMap((group) => kinds.map((kind) => possible(group, kind, control)));
  // A test that expects an error notices first that nothing is thrown.
  const likely = control.notes.threw.size > 0 && expectError(tests) ? LIKELY.toReversed() : LIKELY;
  const others = KINDS.slice(LIKELY.length);
  const plans = [
    ...each([named, units], likely),
    ...each(singles.slice(0, 2), likely),
    ...each([named, units], others),
    ...likely.flatMap((kind) => each(singles, [kind])),
    ...each(singles, others),
  ].filter(({ units }) => units.length > 0);
  return [...new Map(plans.map((plan) => [nameOf(plan), plan])).values()];
}

function expectError(tests: DoubtedTest[]): boolean {
  return tests.every(({ text }) => ERROR_WORD.test(text));
}

/** In those of the functions where the control has shown that it would change something. */
function possible(units: CodeUnit[], kind: string, { notes }: Control): SabotagePlan {
  return {
    kind,
    units: units.filter(({ id, kinds }) => kinds.includes(kind) && notes.can.has(`${id} ${kind}`)),
  };
}

/** Of several that went unnoticed together, only wrong values are worth trying apart: a test may compare two. */
function settles(unnoticed: SabotagePlan, { units, kind }: SabotagePlan): boolean {
  return kind !== "value" && kind === unnoticed.kind && units.every((unit) => unnoticed.units.includes(unit));
}

function nameOf({ units, kind }: SabotagePlan): string {
  return `${kind} ${units.map(({ id }) => id)}`;
}

function newErrorsIn({ notes }: SabotagedRun, control: Control): string[] {
  return [...notes.threw].filter((error) => !control.notes.threw.has(error));
}
