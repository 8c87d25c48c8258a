// Runs the holdout in sealed copies of the working tree, and lets out only the criteria that failed.

import { join } from "node:path";
import { type NamedCheck, withNeeds } from "../config/needs.js";
import { checksOf } from "../config/project.js";
import { type CheckConfigOf, configSchema } from "../config/schema.js";
import { idNamedBy } from "../core/judge/aliases.js";
import { faultsOf, isGreen, verdictOf } from "../core/policy/check.js";
import { faultsOfMixedRun } from "../core/policy/holdout.js";
import type { CheckResult, Observed } from "../core/results/check.js";
import type { Evidence } from "../core/results/evidence.js";
import { faultsWhere } from "../core/results/faults.js";
import type { Holdout } from "../guard/holdout.js";
import { copyProject, type Layer, whole } from "../guard/project-copy.js";
import { HOW_TO_SEE } from "../guard/report.js";
import type { Graph } from "../spec/graph.js";
import { allCriteria } from "../spec/graph.js";
import { describeProblem } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { seenFrom, under } from "../support/paths.js";
import { type Checkout, type GuardContext, inCopy } from "./checkout.js";
import { problemsOfHoldout } from "./holdout-problems.js";
import { inTurn, testsWithNeeds } from "./in-turn.js";
import { unmet } from "./schedule/not-run.js";
import { failingSeedsIn, freshSeed, MAX_REPEATED_SEEDS, withSeed } from "./seeds.js";

export class HoldoutCheck {
  readonly #holdout: Holdout;
  readonly #reveals: boolean;
  /** A rare failure must not pass by luck when it is run again. */
  readonly #failingSeeds: number[];
  /** A twin whose seed is pinned runs with a fresh one too. */
  readonly #confirms: boolean;

  constructor(holdout: Holdout, { reveal = false, failingSeeds = [] as number[], confirms = false }) {
    this.#confirms = confirms;
    [this.#holdout, this.#reveals, this.#failingSeeds] = [holdout, reveal, failingSeeds];
  }

  /** `visible` are the project's own checks, as they have just run on `code`. */
  async run(
    context: GuardContext,
    code: Layer[],
    graph: Graph,
    visible: CheckResult[],
  ): Promise<CheckResult> {
    const began = performance.now();
    const checks = this.#checks(context);
    const borrowed = this.#holdout.own ? [] : [...checks, ...this.#holdout.replays];
    const amiss = notGreenAmong(
      visible,
      borrowed.flatMap(([, { needs = [] }]) => needs),
    );
    if (amiss.length > 0) return unmet({ name: "holdout", kind: "holdout" }, amiss);
    const inside = checks.filter(runsBesideTheCode);
    const beside = await this.#runBesideTheCode(context, code, inside, visible);
    const outside = await this.#runFromOutside(context, code, checks, beside);
    const parts = [...beside, ...outside].map((part) => withFullIds(graph, part));
    const known = new Set([...graph.nodes, ...allCriteria(graph)].map(({ id }) => id));
    const all = parts.flatMap((part) => part.evidence);
    const evidence = all.map((item): Evidence => {
      const ids = item.emptyAt ? [] : unique([...item.claims, ...item.mentions]);
      const claims = ids.filter((id) => known.has(id));
      return this.#reveals
        ? item
        : { source: item.source, name: "holdout", outcome: item.outcome, claims, mentions: [] };
    });
    const problems = problemsOfHoldout(this.#holdout, context, parts, known);
    const observed: Observed = { kind: "holdout", runs: parts.map(faultsOf) };
    const facts = { observed, evidence, objections: faultsWhere({ "not-all-judged": problems.length > 0 }) };
    const verdict = verdictOf(facts);
    const failed = unique(
      evidence.filter(({ outcome }) => outcome === "failed").flatMap(({ claims }) => claims),
    );
    const summaries = { green: "passed", red: `failed${failed.length > 0 ? `: ${failed.join(", ")}` : ""}` };
    const details = parts.map(({ name, summary, problems = [], output }) =>
      [`${name}: ${summary}`, ...problems.map(describeProblem), output].filter(Boolean).join("\n"),
    );
    return {
      name: "holdout",
      kind: "holdout",
      ...facts,
      summary: verdict === "green" || verdict === "red" ? summaries[verdict] : "could not be judged",
      problems:
        verdict === "unknown"
          ? problems.map((problem) =>
              this.#reveals && problem.fix === HOW_TO_SEE ? { ...problem, fix: "See below." } : problem,
            )
          : [],
      ...(this.#reveals && { output: details.join("\n\n") }),
      durationMs: Math.round(performance.now() - began),
    };
  }

  #checks({ guard }: GuardContext): NamedCheck[] {
    const { own, tests, twins } = this.#holdout;
    if (own) return checksOf(own);
    const ofProject = checksOf(guard.project);
    const [, like = configSchema.parse({ checks: { twin: { kind: "twin", files: ["."] } } }).checks.twin] =
      ofProject.find(([, { kind }]) => kind === "twin") ?? [];
    const files = twins.map((path) => seenFrom(guard.base.prefix, path));
    return [
      ...ofProject.filter(([, { kind }]) => kind === "tests" && tests.length > 0),
      ...(like?.kind === "twin" && twins.length > 0
        ? [["twin", { ...like, seed: undefined, files }] as NamedCheck]
        : []),
    ];
  }

  /** Tests share a process with the code, so they have to lie beside it. Twins and recordings stay out. */
  async #runBesideTheCode(
    context: GuardContext,
    code: Layer[],
    checks: NamedCheck[],
    visible: CheckResult[],
  ): Promise<CheckResult[]> {
    if (checks.length === 0) return [];
    const { tree, twins, recordings, own } = this.#holdout;
    const paths = [...tree.entries.keys()].filter(
      (path) => !twins.includes(path) && !recordings.includes(path),
    );
    const locked = [...paths, ...context.scan.guarded.keys()];
    const checkout = inCopy(context, [...code, { tree, paths }], { locked, withBuild: true, isSealed: true });
    const results: CheckResult[] = [];
    const ended = own
      ? await inTurn(checkout, checks)
      : await testsWithNeeds(checkout, checksOf(context.guard.project));
    for (const result of ended) {
      const seen = own ? undefined : visible.find(({ name }) => name === result.name);
      const names = new Set(seen?.evidence.map((item) => item.name));
      const evidence = result.evidence.filter(({ name, file, outcome }) => {
        const isItsOwn = file !== undefined && tree.entries.has(under(context.guard.base.prefix, file));
        // A test that the judged code declares only here must not pass for the holdout's.
        return isItsOwn || (!names.has(name) && (file === undefined || outcome !== "passed"));
      });
      const faults = faultsOfMixedRun({
        faults: faultsOf(result),
        visibleFaults: seen ? faultsOf(seen) : [],
        heldOutTests: evidence,
        hasChangedProtectedSet: checkout.alarms().length > 0,
      });
      const { name, kind, summary, problems, output, durationMs } = result;
      const observed: Observed = { kind: "holdout", runs: [faults] };
      results.push({ name, kind, observed, evidence, summary, problems, output, durationMs });
    }
    checkout.remove();
    return results;
  }

  /** Twins and recordings are read from a copy that the system's sandbox does not show. */
  async #runFromOutside(
    context: GuardContext,
    code: Layer[],
    checks: NamedCheck[],
    beside: CheckResult[],
  ): Promise<CheckResult[]> {
    const { replays, own } = this.#holdout;
    if (replays.length === 0 && !checks.some(([, { kind }]) => kind === "twin")) return [];
    const { guard, sandboxes, scan } = context;
    const helpers = { tree: guard.held, paths: [...scan.guarded.keys()] };
    const folder = sandboxes.privateFolder();
    const oracles = join(
      copyProject(folder, guard, scan, [helpers, whole(this.#holdout.tree)]),
      guard.base.prefix,
    );
    const checkout = inCopy(context, code, { withBuild: true, isSealed: true });
    const results: CheckResult[] = [];
    const outside = [...checks.filter(([, { kind }]) => kind === "twin"), ...replays];
    // The project's own commands have left their output in the working tree, and so in this copy.
    const commands = own ? checks.filter(runsBesideTheCode) : [];
    const names = outside.map(([name]) => name);
    for (const [name, check] of own ? withNeeds([...commands, ...outside], names) : outside) {
      const amiss = own ? notGreenAmong([...beside, ...results], check.needs ?? []) : [];
      if (amiss.length > 0) results.push(unmet({ name, kind: check.kind }, amiss));
      else if (check.kind === "command") results.push(await checkout.run(name, check));
      else if (check.kind === "parity")
        results.push(await checkout.run(name, check, { heldOut: { folder: oracles, borrowsRules: !own } }));
      else if (check.kind === "twin") {
        const placed = { ...check, files: check.files.map((entry) => join(oracles, entry)) };
        results.push(...(await this.#runTwin(checkout, name, placed)));
      }
    }
    this.#failingSeeds.push(...failingSeedsIn(results).filter((seed) => !this.#failingSeeds.includes(seed)));
    checkout.remove();
    sandboxes.discard(folder);
    return results;
  }

  async #runTwin(checkout: Checkout, name: string, check: CheckConfigOf<"twin">): Promise<CheckResult[]> {
    const results: CheckResult[] = [];
    for (const each of [
      ...this.#failingSeeds.slice(-MAX_REPEATED_SEEDS).map((seed) => withSeed(check, seed)),
      check,
      ...(this.#confirms && check.seed !== undefined ? [withSeed(check, freshSeed())] : []),
    ]) {
      const result = await checkout.run(name, each);
      results.push(result);
      if (!isGreen(result)) break;
    }
    return results;
  }
}

function runsBesideTheCode([, { kind }]: NamedCheck): boolean {
  return kind !== "twin" && kind !== "parity";
}

function notGreenAmong(results: CheckResult[], names: string[]): CheckResult[] {
  return results.filter((result) => names.includes(result.name) && !isGreen(result));
}

function withFullIds(graph: Graph, check: CheckResult): CheckResult {
  const full = (names: string[]): string[] => names.map((name) => idNamedBy(graph, name));
  const evidence = check.evidence.map((item) => ({
    ...item,
    claims: full(item.claims),
    mentions: full(item.mentions),
  }));
  return { ...check, evidence };
}
