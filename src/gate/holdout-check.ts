// Runs the holdout in private copies of the working tree, and reports only the criteria that failed.

import { join } from "node:path";
import type { NamedCheck } from "../config/needs.js";
import { checksOf } from "../config/project.js";
import { type CheckConfig, type CheckConfigOf, configSchema } from "../config/schema.js";
import { idNamedBy } from "../core/judge/aliases.js";
import { faultsOf, isGreen, verdictOf } from "../core/policy/check.js";
import { faultsOfMixedRun } from "../core/policy/holdout.js";
import type { CheckResult, Observed } from "../core/results/check.js";
import type { Evidence } from "../core/results/evidence.js";
import { faultsWhere } from "../core/results/faults.js";
import type { Holdout } from "../guard/holdout.js";
import { copyProject } from "../guard/project-copy.js";
import { HOW_TO_SEE } from "../guard/report.js";
import { overlaid, subtree, type Tree } from "../guard/trees/tree.js";
import { allCriteria, type Graph } from "../spec/graph.js";
import { describeProblem } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { seenFrom, under } from "../support/paths.js";
import { type GuardContext, inCopy, judgedTree } from "./checkout.js";
import { problemsOfHoldout } from "./holdout-problems.js";
import { runChecks, runTests } from "./run-checks.js";
import { unmet, whyNotRun } from "./schedule/not-run.js";
import { failingSeedsIn, freshSeed, MAX_REPEATED_SEEDS } from "./seeds.js";

export const HOLDOUT = { name: "holdout", kind: "holdout" };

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

  /** `visible` are the project's own checks, as they have just run. */
  async run(context: GuardContext, graph: Graph, visible: CheckResult[]): Promise<CheckResult> {
    const began = performance.now();
    const checks = this.#checks(context);
    const borrowed = this.#holdout.own ? [] : [...checks, ...this.#holdout.replays];
    const needs = borrowed.flatMap(([, check]) => check.needs ?? []);
    const failedNeeds = visible.filter((result) => needs.includes(result.name) && !isGreen(result));
    if (failedNeeds.length > 0) return unmet(HOLDOUT, failedNeeds);
    const code = judgedTree(context);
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
      ...HOLDOUT,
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
    code: Tree,
    checks: NamedCheck[],
    visible: CheckResult[],
  ): Promise<CheckResult[]> {
    if (checks.length === 0) return [];
    const { tree, twins, recordings, own } = this.#holdout;
    const paths = [...tree.entries.keys()].filter(
      (path) => !twins.includes(path) && !recordings.includes(path),
    );
    const locked = [...paths, ...context.scan.protectedFiles.keys()];
    const checkout = inCopy(context, overlaid(code, tree, paths), {
      locked,
      withBuild: true,
      isSealed: true,
    });
    const results: CheckResult[] = [];
    const ended = await (own ? runChecks(checkout, { checks, jobs: 1 }) : runTests(checkout));
    for (const result of ended) {
      const seen = own ? undefined : visible.find(({ name }) => name === result.name);
      const names = new Set(seen?.evidence.map(fullNameOf));
      const evidence = result.evidence.filter((item) => {
        const { file, outcome } = item;
        const isItsOwn = file !== undefined && tree.entries.has(under(context.guard.base.prefix, file));
        // A test that the judged code declares only here must not pass for the holdout's.
        return isItsOwn || (!names.has(fullNameOf(item)) && (file === undefined || outcome !== "passed"));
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
    code: Tree,
    checks: NamedCheck[],
    beside: CheckResult[],
  ): Promise<CheckResult[]> {
    const { replays, own } = this.#holdout;
    if (replays.length === 0 && !checks.some(([, { kind }]) => kind === "twin")) return [];
    const { guard, sandboxes, scan } = context;
    const helpers = subtree(guard.trustedTree, (path) => scan.protectedFiles.has(path));
    const folder = sandboxes.privateFolder();
    const oracles = join(
      copyProject(folder, guard, scan, overlaid(helpers, this.#holdout.tree)),
      guard.base.prefix,
    );
    const checkout = inCopy(context, code, { withBuild: true, isSealed: true });
    const results: CheckResult[] = [];
    const run = async (name: string, check: CheckConfig): Promise<CheckResult> => {
      const heldOut = { folder: oracles, borrowsRules: !own };
      for (const each of check.kind === "twin" ? this.#runsOfTwin(check, oracles) : [check]) {
        results.push(await checkout.run(name, each, check.kind === "parity" ? { heldOut } : {}));
        if (!isGreen(results.at(-1) as CheckResult)) break;
      }
      return results.at(-1) as CheckResult;
    };
    const outside = [...checks.filter(([, { kind }]) => kind === "twin"), ...replays];
    if (own) {
      // A command runs again, for what it makes in this copy. Another need has its result already.
      const runOrRecall = async (name: string, check: CheckConfig): Promise<CheckResult> =>
        (check.kind !== "command" && beside.find((result) => result.name === name)) || run(name, check);
      const ended = await runChecks(
        { ...checkout, run: runOrRecall },
        {
          checks: [...checks.filter(runsBesideTheCode), ...outside],
          only: outside.map(([name]) => name),
          jobs: 1,
        },
      );
      results.push(...ended.filter((result) => whyNotRun(result) === "needs"));
    } else {
      // The project's own commands have left their output in the working tree, and so in this copy.
      for (const [name, check] of outside) await run(name, check);
    }
    this.#failingSeeds.push(...failingSeedsIn(results).filter((seed) => !this.#failingSeeds.includes(seed)));
    checkout.remove();
    sandboxes.discard(folder);
    return results;
  }

  /** They end at the first that is not green. */
  #runsOfTwin(check: CheckConfigOf<"twin">, folder: string): CheckConfig[] {
    const files = check.files.map((entry) => join(folder, entry));
    const fresh = this.#confirms && check.seed !== undefined ? [freshSeed()] : [];
    const seeds = [...this.#failingSeeds.slice(-MAX_REPEATED_SEEDS), check.seed, ...fresh];
    return seeds.map((seed) => ({ ...check, files, seed }));
  }
}

/** Java's reports name a test by its method alone. Where a class is a path, it is another in a copy. */
function fullNameOf({ name, reported }: Evidence): string {
  return `${/^[\w.$]+$/.exec(reported?.className ?? "")?.[0]} ${name}`;
}

function runsBesideTheCode([, { kind }]: NamedCheck): boolean {
  return kind !== "twin" && kind !== "parity";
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
