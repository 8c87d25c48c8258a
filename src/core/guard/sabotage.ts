// Which sabotage a doubted test must notice. One that fails at the base speaks for the change; any other, for what it runs.

import {
  type CodeChange,
  type CodeUnit,
  type Doubted,
  type Experiments,
  type MarkedTest,
  nothingFound,
  type SabotageFinding,
  type TestEndings,
} from "./experiments.js";

export type Refusal =
  /** `of` is the code whose sabotage it had to notice. */
  | { is: "unnoticed"; of: "the change" | "any code"; finding: SabotageFinding }
  /** It may be a good test, but not of these units. */
  | { is: "beside"; why: "old test" | "unclaimed" | "untested"; units: CodeUnit[] };

/** The criteria that are not proven. */
export async function refusalsAmong<Test extends MarkedTest>(
  criteria: Doubted<Test>[],
  experiments: Experiments<Test>,
): Promise<Map<string, Refusal>> {
  return new SabotageRules(experiments).apply(criteria);
}

class SabotageRules<Test extends MarkedTest> {
  readonly #experiments: Experiments<Test>;
  readonly #proven = new Set<string>();
  readonly #refusals = new Map<string, Refusal>();
  /** Whether a test that was written for this change has noticed sabotage of it. */
  #isChangeTested = false;

  constructor(experiments: Experiments<Test>) {
    this.#experiments = experiments;
  }

  async apply(criteria: Doubted<Test>[]): Promise<Map<string, Refusal>> {
    const { change } = this.#experiments;
    await (change ? this.#againstBase(criteria, change) : this.#onAnyCode(criteria));
    const unseen: Refusal = { is: "unnoticed", of: "any code", finding: nothingFound() };
    return new Map(this.#open(criteria).map(({ id }) => [id, this.#refusals.get(id) ?? unseen]));
  }

  async #againstBase(criteria: Doubted<Test>[], change: CodeChange): Promise<void> {
    const likeOld = keeping(
      criteria,
      (test) => !test.wasMarked && (isOld(test) || this.#experiments.isDuplicate(test)),
    );
    // The same body may be another test under other hooks.
    const atBase = await this.#atBase(likeOld, change);
    const newlyMarked = keeping(likeOld, (test) => atBase(test) === "passes");
    const borrowed = new Set(newlyMarked.flatMap(({ tests }) => tests));

    await this.#onNewTests(
      keeping(criteria, (test) => !isOld(test) && !borrowed.has(test)),
      change,
    );
    await this.#onAnyCode(keeping(this.#open(criteria), (test) => test.wasMarked && isOld(test)));
    await this.#onNewMarkers(this.#open(newlyMarked), change);
  }

  /** Only those that do not notice the change have to run on the base's code. */
  async #onNewTests(criteria: Doubted<Test>[], change: CodeChange): Promise<void> {
    const { changed, added, hasData } = change;
    const { search, mentions, units } = this.#experiments;
    const findings = changed.length > 0 ? await search(criteria, changed) : undefined;
    const direct = new Map([...(findings ?? [])].map(([{ id }, finding]) => [id, finding]));
    for (const { id } of criteria) this.#note(id, direct.get(id) ?? nothingFound(), "the change");

    const open = this.#open(criteria).filter(({ id }) => !direct.get(id)?.fault);
    const atBase = await this.#atBase(open, change);
    // A file may not load at the base only because it imports the new code for another test.
    const isExcused = (test: Test): boolean =>
      atBase(test) === "absent" && this.#isChangeTested && !mentions(test, added);
    const passing = keeping(open, (test) => atBase(test) === "passes" || isExcused(test));
    // A test may fail at the base for changed data, or for code whose wrong values it cannot see, as when it
    // expects no match. Then it must check a function that leads there. One that names the changed code must check that.
    const failsAtBase = (test: Test): boolean =>
      atBase(test) === "fails" || (atBase(test) === "absent" && added.length === 0);
    const indirect = keeping(open, (test) => failsAtBase(test) && !mentions(test, changed));
    for (const criterion of indirect) {
      const ranChanged = Boolean(direct.get(criterion.id)?.ran.length);
      if (!hasData && !ranChanged) continue;
      const among = async (some: CodeUnit[]): Promise<SabotageFinding> =>
        (await search([criterion], some)).get(criterion) as SabotageFinding;
      const near = await among(change.near());
      const finding = near.ran.length === 0 && hasData ? await among(units) : near;
      if (finding.isNoticed || !ranChanged) this.#note(criterion.id, finding, "the change");
    }
    await this.#onAnyCode(this.#open(passing));
    await this.#refuseIfUntested([...indirect, ...passing], added);
  }

  /** A new stub, or a new function that no test runs, may be what a new marker stands for. */
  async #refuseIfUntested(criteria: Doubted<Test>[], added: CodeUnit[]): Promise<void> {
    const { isLoop, openStubs, notRun, notRunBySuite } = this.#experiments;
    const claims = criteria.filter(({ id, isNewClaim }) => isNewClaim && this.#proven.has(id));
    if (claims.length === 0) return;
    const stubs = this.#isChangeTested ? [] : added.filter(({ kinds }) => kinds.length === 0);
    const unseen = notRun([...added, ...(isLoop && !this.#isChangeTested ? openStubs : [])]);
    this.#withdraw(
      claims,
      "untested",
      stubs.length > 0 || unseen.length === 0 ? stubs : await notRunBySuite(unseen),
    );
  }

  /** Old tests with a new marker, and duplicates of old tests. They say nothing of a change that they merely run through. */
  async #onNewMarkers(criteria: Doubted<Test>[], { changed, hasCode }: CodeChange): Promise<void> {
    const { isLoop, hasOtherNewTests, search, notRun } = this.#experiments;
    // What was found of a criterion's new tests says more.
    const refuse = (why: "old test" | "unclaimed", units: CodeUnit[]): void => {
      for (const { id } of criteria)
        if (!this.#refusals.has(id)) this.#refusals.set(id, { is: "beside", why, units });
    };
    if (isLoop) return refuse("old test", []);
    if (hasCode && !this.#isChangeTested) {
      const findings = hasOtherNewTests || changed.length === 0 ? [] : [...(await search(criteria, changed))];
      if (!findings.some(([, { isNoticed, fault }]) => isNoticed || fault))
        return refuse("unclaimed", changed);
      for (const [{ id }, { isNoticed }] of findings) if (isNoticed) this.#proven.add(id);
    }
    await this.#onAnyCode(this.#open(criteria));
    this.#withdraw(criteria, "unclaimed", notRun(changed));
  }

  async #onAnyCode(criteria: Doubted<Test>[]): Promise<void> {
    const { search, units } = this.#experiments;
    for (const [{ id }, finding] of await search(criteria, units)) this.#note(id, finding, "any code");
  }

  async #atBase(criteria: Doubted<Test>[], { hasCode, hasData }: CodeChange): Promise<TestEndings<Test>> {
    const unknown = criteria.flatMap(({ tests }) => tests).filter((test) => !isOld(test));
    if (unknown.length === 0 || !(hasCode || hasData)) return () => "passes";
    const measured = await this.#experiments.atBase(unknown);
    return (test) => (isOld(test) ? "passes" : measured(test));
  }

  #note(id: string, finding: SabotageFinding, of: "the change" | "any code"): void {
    if (finding.isNoticed) this.#proven.add(id);
    else this.#refusals.set(id, { is: "unnoticed", of, finding });
    this.#isChangeTested ||= finding.isNoticed && of === "the change";
  }

  /** Those that are proven are so no longer, if there are such `units`. */
  #withdraw(criteria: Doubted<Test>[], why: "unclaimed" | "untested", units: CodeUnit[]): void {
    if (units.length === 0) return;
    for (const { id } of criteria)
      if (this.#proven.delete(id)) this.#refusals.set(id, { is: "beside", why, units });
  }

  #open(criteria: Doubted<Test>[]): Doubted<Test>[] {
    return criteria.filter(({ id }) => !this.#proven.has(id));
  }
}

/** Whether it passed at the base, with the body that it has now. */
function isOld({ before }: MarkedTest): boolean {
  return before?.outcome === "passed" && before.edit !== "body";
}

/** Each criterion with only some of its tests, unless none is left. */
function keeping<Test>(criteria: Doubted<Test>[], keeps: (test: Test) => boolean): Doubted<Test>[] {
  return criteria
    .map((criterion) => ({ ...criterion, tests: criterion.tests.filter(keeps) }))
    .filter(({ tests }) => tests.length > 0);
}
