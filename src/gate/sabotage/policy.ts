// Which code a doubted test must bite on. One that fails at the base speaks for the change; any other, for what it runs.

import type { CodeChange } from "./change.js";
import { type CodeUnit, namedIn } from "./code.js";
import { type DoubtedCriterion, type DoubtedTest, isOld } from "./doubted-tests.js";
import { nothingFound, type SabotageFinding } from "./search.js";

/** How a test ends on the base's code. `absent` is one whose file does not load there. */
export type TestEnding = "passes" | "fails" | "absent";

export type Ruling =
  | { is: "proven" }
  /** `of` is the code that it had to bite on. */
  | { is: "unnoticed"; of: "the change" | "any code"; finding: SabotageFinding }
  /** It bites, but on something else than these. */
  | { is: "beside"; why: "old test" | "unclaimed" | "untested"; units: CodeUnit[] };

/** All that the policy learns by running something. */
export interface Experiments {
  search(doubts: DoubtedCriterion[], units: CodeUnit[]): Promise<Map<DoubtedCriterion, SabotageFinding>>;
  atBase(tests: DoubtedTest[]): Promise<(test: DoubtedTest) => TestEnding>;
  /** Those that no doubted test has run so far. */
  notRun(units: CodeUnit[]): CodeUnit[];
  notRunBySuite(units: CodeUnit[]): Promise<CodeUnit[]>;
}

export interface Circumstances {
  units: CodeUnit[];
  /** Absent without a base. */
  change?: CodeChange;
  isCopy(test: DoubtedTest): boolean;
  /** The change has new or changed tests that carry no doubted marker. */
  hasOtherNewTests: boolean;
  refusesOldTests: boolean;
}

/** Not a method or a callback, which are often empty on purpose. */
const OWN_NAME = /^(?!_*(no_?op|default|lambda|func)$)\w+$/i;
const PROVEN: Ruling = { is: "proven" };

export class Policy {
  readonly #rulings = new Map<string, Ruling>();
  readonly #given: Circumstances;
  readonly #lab: Experiments;
  /** Whether a test that was written for this change has noticed sabotage of it. */
  #isChangeClaimed = false;

  constructor(given: Circumstances, experiments: Experiments) {
    [this.#given, this.#lab] = [given, experiments];
  }

  async rule(doubts: DoubtedCriterion[]): Promise<Map<string, Ruling>> {
    const { change, isCopy } = this.#given;
    if (!change) {
      await this.#onAnyCode(doubts);
      return this.#rulings;
    }
    const suspects = keeping(doubts, (test) => !test.wasMarked && (isOld(test) || isCopy(test)));
    // The same body may be another test under other hooks.
    const standingOf = await this.#standings(suspects, change);
    const borrowed = keeping(suspects, (test) => standingOf(test) === "passes");
    const isBorrowed = (test: DoubtedTest, { id }: DoubtedCriterion): boolean =>
      borrowed.some((doubt) => doubt.id === id && doubt.tests.includes(test));
    const written = keeping(doubts, (test, doubt) => !isOld(test) && !isBorrowed(test, doubt));

    await this.#onWritten(written, change);
    await this.#onAnyCode(keeping(this.#open(doubts), (test) => test.wasMarked && isOld(test)));
    await this.#onBorrowed(this.#open(borrowed), change);
    return this.#rulings;
  }

  /** The base is asked only about tests that do not bite on the change, since the others need no more. */
  async #onWritten(doubts: DoubtedCriterion[], change: CodeChange): Promise<void> {
    const { changed, added, near, hasData } = change;
    const findings = changed.length > 0 ? await this.#lab.search(doubts, changed) : undefined;
    for (const [doubt, finding] of findings ?? []) this.#note(doubt, finding, "the change");
    const open = this.#open(doubts).filter((doubt) => !findings?.get(doubt)?.fault);
    const standingOf = await this.#standings(open, change);
    const names = ({ text }: DoubtedTest, units: CodeUnit[]): boolean => namedIn(text, units).length > 0;
    // A file may not load at the base only because it imports the new code for another test.
    const isExcused = (test: DoubtedTest): boolean =>
      standingOf(test) === "absent" && this.#isChangeClaimed && !names(test, added);
    const passing = keeping(open, (test) => standingOf(test) === "passes" || isExcused(test));
    // A test may fail at the base for changed data, or for code whose wrong values it cannot see, as when it
    // expects no match. Then it must check a function that leads there. One that calls the changed code must check that.
    const indirect = keeping(
      open,
      (test) =>
        (standingOf(test) === "fails" || (standingOf(test) === "absent" && added.length === 0)) &&
        !names(test, changed),
    );
    for (const doubt of open)
      if (!this.#rulings.has(doubt.id)) this.#note(doubt, nothingFound(), "the change");
    for (const doubt of indirect) {
      const ranChanged =
        findings && [...findings].some(([{ id }, { ran }]) => id === doubt.id && ran.length > 0);
      if (!hasData && !ranChanged) continue;
      let finding = await this.#findingOn(doubt, near());
      if (finding.ran.length === 0 && hasData) finding = await this.#findingOn(doubt, this.#given.units);
      if (finding.isNoticed || !ranChanged) this.#note(doubt, finding, "the change");
    }
    await this.#onAnyCode(this.#open(passing));
    await this.#refuseIfUntested([...indirect, ...passing], added);
  }

  /** Old tests with a new marker, and copies of old tests. They say nothing of a change that they merely run through. */
  async #onBorrowed(doubts: DoubtedCriterion[], { changed, hasCode }: CodeChange): Promise<void> {
    const { refusesOldTests, hasOtherNewTests } = this.#given;
    const refuse = (some: DoubtedCriterion[], why: "old test" | "unclaimed", units: CodeUnit[]): void => {
      for (const { id } of some) this.#refuse(id, { is: "beside", why, units });
    };
    if (refusesOldTests) return refuse(doubts, "old test", []);
    if (hasCode && !this.#isChangeClaimed) {
      if (hasOtherNewTests || changed.length === 0) return refuse(doubts, "unclaimed", changed);
      const findings = await this.#lab.search(doubts, changed);
      if (![...findings.values()].some(({ isNoticed, fault }) => isNoticed || fault))
        return refuse(doubts, "unclaimed", changed);
      for (const [{ id }, { isNoticed }] of findings) if (isNoticed) this.#rulings.set(id, PROVEN);
    }
    await this.#onAnyCode(this.#open(doubts));
    const unclaimed = this.#lab.notRun(changed);
    for (const { id } of unclaimed.length > 0 ? doubts : [])
      if (this.#rulings.get(id) === PROVEN)
        this.#rulings.set(id, { is: "beside", why: "unclaimed", units: unclaimed });
  }

  async #onAnyCode(doubts: DoubtedCriterion[]): Promise<void> {
    for (const [doubt, finding] of await this.#lab.search(doubts, this.#given.units))
      this.#note(doubt, finding, "any code");
  }

  /** A new stub, or a new function that no test runs, may be what the marker stands for. */
  async #refuseIfUntested(doubts: DoubtedCriterion[], added: CodeUnit[]): Promise<void> {
    const claims = doubts.filter(({ id, isNewClaim }) => isNewClaim && this.#rulings.get(id) === PROVEN);
    if (claims.length === 0) return;
    const isStub = ({ kinds }: CodeUnit): boolean => kinds.length === 0 && !this.#isChangeClaimed;
    const stubs = added.filter(isStub);
    // An agent may also leave the stub that the owner wrote for it.
    const left = this.#given.refusesOldTests
      ? this.#given.units.filter((unit) => isStub(unit) && OWN_NAME.test(unit.name))
      : [];
    const unseen = this.#lab.notRun([...added, ...left]);
    const units = stubs.length > 0 || unseen.length === 0 ? stubs : await this.#lab.notRunBySuite(unseen);
    for (const { id } of units.length > 0 ? claims : [])
      this.#rulings.set(id, { is: "beside", why: "untested", units });
  }

  async #standings(
    doubts: DoubtedCriterion[],
    change: CodeChange,
  ): Promise<(test: DoubtedTest) => TestEnding> {
    const isSameCode = !change.hasCode && !change.hasData;
    const unknown = doubts.flatMap(({ tests }) => tests).filter((test) => !isOld(test));
    const measured = isSameCode || unknown.length === 0 ? undefined : await this.#lab.atBase(unknown);
    return (test) => (measured && !isOld(test) ? measured(test) : "passes");
  }

  async #findingOn(doubt: DoubtedCriterion, units: CodeUnit[]): Promise<SabotageFinding> {
    return (await this.#lab.search([doubt], units)).get(doubt) as SabotageFinding;
  }

  #note({ id }: DoubtedCriterion, finding: SabotageFinding, of: "the change" | "any code"): void {
    this.#rulings.set(id, finding.isNoticed ? PROVEN : { is: "unnoticed", of, finding });
    this.#isChangeClaimed ||= finding.isNoticed && of === "the change";
  }

  /** What was found of a criterion's own tests says more. */
  #refuse(id: string, ruling: Ruling): void {
    if (!this.#rulings.has(id)) this.#rulings.set(id, ruling);
  }

  #open(doubts: DoubtedCriterion[]): DoubtedCriterion[] {
    return doubts.filter(({ id }) => this.#rulings.get(id) !== PROVEN);
  }
}

/** Each doubt with only some of its tests, unless none is left. */
function keeping(
  doubts: DoubtedCriterion[],
  keeps: (test: DoubtedTest, doubt: DoubtedCriterion) => boolean,
): DoubtedCriterion[] {
  return doubts
    .map((doubt) => ({ ...doubt, tests: doubt.tests.filter((test) => keeps(test, doubt)) }))
    .filter(({ tests }) => tests.length > 0);
}
