// Tells the workflows that run the gate or the tests, or could pass for the gate, from those for docs and releases.

import type { TextOf } from "../../support/imports.js";
import { folderOf, nameOf, under } from "../../support/paths.js";
import { escapeRegExp } from "../../support/text.js";
import { type Data, isData, yaml } from "../meaning/formats.js";
import { type Invocations, invocationsOf, mentions } from "./invocations.js";
import type { BaseFiles } from "./references.js";

const WORKFLOW = /^\.(github|forgejo|gitea)\/workflows\/[^/]+\.ya?ml$/;
const ACTIONS = ".github/actions";
const EXPRESSION = /\$\{\{.*?\}\}/gs;
const SIDE_TASK =
  /(?<![a-z])(docs?|documentation|sphinx|mkdocs|html|pages|checkout|website|javadoc|release|publish|deploy|stale|lock|label(s|er)?|changelog|scorecards?|codeql|triage)(?![a-z])/i;
/** A job can give any commit any check's result by these. */
const SETS_A_STATUS =
  /"(checks|statuses)":"write"|write-all|\/statuses\b|check-runs|createCommitStatus|checks\.create|"uses":"[^"]*(status|checks)-action/i;
const TEST_RUNNER =
  /^(vitest|jest|mocha|ava|tap|jasmine|karma|playwright|cypress|pytest|py\.test|unittest|gotestsum|phpunit|rspec|ctest|nextest|--test|t|tests?(:.*)?)$/;
/** What these run is written elsewhere. */
const TASK_RUNNER =
  /^(make|just|task|tox|nox|hatch|rake|turbo|nx|lerna|gradlew?|mvnw?|docker(-compose)?|run-[sp]|npm-run-all|eval)$/;
/** To these, "test" is a folder. */
const LINTER = /^(eslint|prettier|biome|ruff|black|isort|flake8|pylint|mypy)$/;
/** Their arguments are no commands. */
const UTILITY = /^(echo|printf|git|gh|test|\[|cd|cp|mv|rm|mkdir|apt|apt-get|sudo|pip3?)$/;

interface Job {
  /** As GitHub shows it among a commit's checks. */
  name: string;
  data: Data;
  invocations: Invocations;
  commands: string[];
  /** Folders of actions and files of workflows in this repository, with those that they use. */
  local: string[];
  /** All of its settings, and all that it runs. */
  text: string;
}

interface Workflow {
  data: Data;
  jobs: Job[];
}

export const isWorkflow = (path: string): boolean => WORKFLOW.test(path);

export class Workflows {
  /** The base's jobs that run the gate. */
  readonly gateJobs: Job[];
  readonly #sources: BaseFiles;
  readonly #atBase: Map<string, Workflow | undefined>;
  readonly #relevant: string[];
  /** What those use, and what only others do. */
  readonly #used: string[];
  readonly #usedOnlyByOthers: string[];
  readonly #checks: Invocations;

  constructor(sources: BaseFiles, files: string[], checks: Invocations) {
    [this.#sources, this.#checks] = [{ ...sources, prefix: "" }, checks];
    this.#atBase = new Map(files.filter(isWorkflow).map((path) => [path, workflowAt(path, this.#sources)]));
    const jobsIn = (paths: string[]): Job[] => paths.flatMap((path) => this.#atBase.get(path)?.jobs ?? []);
    const all = [...this.#atBase.keys()];
    this.gateJobs = jobsIn(all).filter(runsLackmus);
    this.#relevant = all.filter((path) => this.#isRelevant(path, this.#atBase.get(path)));
    this.#used = jobsIn(this.#relevant).flatMap(({ local }) => local);
    const text = jobsIn(this.#relevant)
      .map((job) => job.text)
      .join("\n");
    this.#usedOnlyByOthers = jobsIn(all)
      .flatMap(({ local }) => local)
      .filter((path) => folderOf(path) === ACTIONS && !mentions(text, escapeRegExp(nameOf(path))));
  }

  /** Whether this file of the CI cannot affect the checks, neither at the base nor as `textOf` has it. */
  isIrrelevant(path: string, textOf: TextOf): boolean {
    if (!isWorkflow(path))
      return (
        /^\.github\/workflows\/.*\.md$/.test(path) ||
        this.#usedOnlyByOthers.some((folder) => path.startsWith(`${folder}/`))
      );
    if (this.#relevant.includes(path) || this.#used.includes(path)) return false;
    const text = textOf(path);
    if (text === undefined || text === this.#sources.textOf(path)) return true;
    return !this.#isRelevant(path, workflowAt(path, { ...this.#sources, textOf }));
  }

  #isRelevant(path: string, workflow: Workflow | undefined): boolean {
    if (!workflow) return true;
    const { data, jobs } = workflow;
    if (jobs.length === 0) return !SIDE_TASK.test(nameOf(path));
    if (SETS_A_STATUS.test(JSON.stringify(data))) return true;
    if (jobs.some((job) => runsLackmus(job) || SETS_A_STATUS.test(job.text) || this.#couldPassForGate(job)))
      return true;
    return runsOnChanges(data.on) && jobs.some((job) => this.#mayRunChecks(job));
  }

  /** A branch requires a check by its job's name alone, and counts a skipped job as passed. */
  #couldPassForGate({ name }: Job): boolean {
    return this.#requiredNames().some((other) => canBeNamed(name, other) || canBeNamed(other, name));
  }

  /** Those in the gate's workflow. If none is seen to run the gate, those of the jobs that might. */
  #requiredNames(): string[] {
    const jobs = [...this.#atBase.values()].flatMap((workflow) => {
      if (!workflow) return [];
      if (this.gateJobs.length > 0) return workflow.jobs.some(runsLackmus) ? workflow.jobs : [];
      // A name that is all expression would fit every job.
      const isNamed = ({ name }: Job): boolean => /\w/.test(name.replace(EXPRESSION, ""));
      return runsOnChanges(workflow.data.on) ? workflow.jobs.filter(runsUnknownTask).filter(isNamed) : [];
    });
    return [...jobs.map(({ name }) => name), "gate", "lackmus"];
  }

  #mayRunChecks(job: Job): boolean {
    const { data, invocations } = job;
    const actions = [data, ...stepsOf(data)].flatMap(({ uses }) => (typeof uses === "string" ? uses : []));
    const calls = invocations.calls.filter(([program = ""]) => !UTILITY.test(program));
    const isOfAChecks = (call: string[]): boolean =>
      this.#checks.calls.some(
        (other) => other.join(" ") === call.join(" ") && !/build|tsc|install|ci/.test(call.join(" ")),
      );
    if (calls.some((call) => isOfAChecks(call) || runsTests(call))) return true;
    if (actions.some((action) => /test|tox|cypress|playwright/i.test(action.replace(/attest|@.*/g, ""))))
      return true;
    return runsUnknownTask(job);
  }
}

/** It runs what is written elsewhere, and no name says that this is for docs, a release or the like. */
function runsUnknownTask({ name, data, invocations }: Job): boolean {
  const isSideTask = (words: string[]): boolean => SIDE_TASK.test([name, ...words].join(" "));
  const isTask = ([program = "", ...args]: string[]): boolean =>
    program.startsWith("$") ||
    (!UTILITY.test(program) && [program, ...args.slice(0, 2)].some((word) => TASK_RUNNER.test(word)));
  return (
    (typeof data.uses === "string" && !isSideTask([nameOf(data.uses)])) ||
    (invocations.hasMissingScript && !isSideTask(invocations.calls.flat())) ||
    invocations.calls.some((call) => isTask(call) && !isSideTask(call))
  );
}

function runsTests(call: string[]): boolean {
  return (
    !LINTER.test(call[0] ?? "") && !call.includes("install") && call.some((word) => TEST_RUNNER.test(word))
  );
}

function runsLackmus({ text }: Job): boolean {
  return /lackmus/i.test(text);
}

/** Nothing if it cannot be read. */
function workflowAt(path: string, sources: BaseFiles): Workflow | undefined {
  const data = dataIn(sources.textOf(path));
  if (!data) return undefined;
  const jobs = Object.entries(Object(data.jobs)).map(([id, value]): Job => {
    const job: Data = Object(value);
    const local = new Set<string>();
    const parts = [job];
    for (const part of parts)
      for (const { uses } of [part, ...stepsOf(part)]) {
        const place = typeof uses === "string" && uses.startsWith("./") ? under(uses) : undefined;
        if (place === undefined || local.size === local.add(place).size) continue;
        const used = [place, under(place, "action.yml"), under(place, "action.yaml")].map((file) =>
          dataIn(sources.textOf(file)),
        );
        parts.push(
          ...used.flatMap((each) =>
            each ? [Object(each.runs), ...Object.values(Object(each.jobs)).map(Object)] : [],
          ),
        );
      }
    const commands = parts.flatMap((part) =>
      stepsOf(part).flatMap((step) => {
        const settings = [step, ...[part, data].map(({ defaults }) => Object(Object(defaults).run))];
        const folder = settings.find((each) => each["working-directory"])?.["working-directory"];
        const command = `${folder ? `cd ${folder}\n` : ""}${step.run}`;
        return typeof step.run === "string" ? command.replace(EXPRESSION, "$$value") : [];
      }),
    );
    const invocations = invocationsOf(commands, sources);
    const text = `${JSON.stringify([parts, data.env])}\n${invocations.text}`;
    return { name: String(job.name ?? id), data: job, invocations, commands, local: [...local], text };
  });
  return { data, jobs };
}

function dataIn(text: string | undefined): Data | undefined {
  try {
    const data = yaml(text ?? "");
    return isData(data) ? data : undefined;
  } catch {
    return undefined;
  }
}

function stepsOf({ steps }: Data): Data[] {
  return Array.isArray(steps) ? steps.map(Object) : [];
}

/** As opposed to a tag, a release, a schedule or an issue. */
function runsOnChanges(on: unknown): boolean {
  const events = isData(on) ? Object.keys(on) : [on ?? "push"].flat();
  const push = Object.keys(Object(Object(on).push));
  const isForTags = push.includes("tags") && !push.some((filter) => filter.startsWith("branches"));
  return events.some((event) =>
    event === "push" ? !isForTags : /^(pull_request|merge_group)/.test(`${event}`),
  );
}

/** An expression may give any text. A matrix adds "(…)" to a job's name, and a called workflow "/ …". */
function canBeNamed(name: string, other: string): boolean {
  const stemOf = (text: string): string =>
    text
      .replace(EXPRESSION, "\0")
      .replace(/\s+[(/].*/s, "")
      .trim();
  return new RegExp(`^${stemOf(name).split("\0").map(escapeRegExp).join(".*")}$`, "is").test(stemOf(other));
}
