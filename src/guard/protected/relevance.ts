// Tells which of the files that are protected by name can affect the checks. In doubt, a file can.

import picomatch from "picomatch";
import { folderOf, foldersAbove, isWithin, nameOf, seenFrom, under } from "../../support/paths.js";
import { escapeRegExp } from "../../support/text.js";
import { NAMED_TOOLS, TOOLS } from "./defaults.js";
import { type Invocations, mentions } from "./invocations.js";
import { belongsToTests, CODE_FILE, isNamedAsTest } from "./naming.js";
import { type BaseFiles, manifestIn } from "./references.js";

/** These start no linter or other tool by themselves. */
const KNOWN_PROGRAM = new RegExp(
  `^(${[
    "vitest|jest|mocha|jasmine|pytest|py\\.test|go|gotestsum|go-junit-report|cargo",
    "javac?|mvn|dotnet|phpunit|rspec|lake|tsc|lackmus|npm|pnpm|yarn|bun",
    "node|tsx|jiti|ts-node|deno|python[\\d.]*|(ba|da|z)?sh|\\.|source|.*\\.(sh|py|[cm]?js)",
    "cd|echo|printf|mkdir|rm|rimraf|cp|mv|cat|find|grep|sed|tee|touch|git",
    "test|\\[|true|false|exit|set|export|sleep|dirname",
    ...Object.keys(TOOLS).filter((tool) => tool !== "make" && tool !== "just"),
  ].join("|")})$`,
);
/** No linter or test script starts one of these on the side. */
const ONLY_RUN_BY_NAME = /^(tox|lint-staged|husky|commitlint|release-it|semantic-release|towncrier)$/;
const IN_EACH_PACKAGE =
  /^(-r|--recursive|-ws?|--workspaces?|workspaces?|-F|--filter|--prefix|-C|--dir|--cwd)(=|$)/;
const RUNNER_CONFIG =
  /^((vite|vitest|jest)\.(config|workspace)\..*|\.mocharc.*|\.?pytest\.(ini|toml)|conftest\.py)$/;

const SIDE_FOLDER = /^_?(docs?|documentation|website|examples?|samples?|demos?|bench(marks?)?)$/i;
const REQUIREMENTS = /(^|\/)([^/]*(requirements|constraints)[^/]*|requirements\/[^/]+)\.txt$/;
const FOR_DOCS = /(^|[._-])(docs?|sphinx|rtd|readthedocs)[._-]/;
/** No runner goes looking for these, as pytest does for conftest.py and MSBuild for a solution's projects. */
const USED_ONLY_IN_PLACE =
  /^(package(-lock)?\.json|pnpm-lock\.yaml|(yarn|bun|poetry|uv|Pipfile|Gemfile)\.lock|pyproject\.toml|Pipfile|Gemfile|go\.(mod|sum)|Makefile)$/;

export const isRequirements = (path: string): boolean => REQUIREMENTS.test(path);

export class Relevance {
  readonly #sources: BaseFiles;
  readonly #files: string[];
  /** Of the checks, and of the CI jobs that run the gate. */
  readonly #commands: string;
  readonly #runsUnknownProgram: boolean;
  readonly #answers = new Map<string, boolean>();
  #tests: string | undefined;

  /** `files` are the base's. */
  constructor(sources: BaseFiles, files: string[], checks: Invocations, gateJobs: string) {
    this.#sources = sources;
    this.#files = files.filter(
      (path) => isWithin(sources.prefix, path) || isWithin(folderOf(path), sources.prefix),
    );
    this.#runsUnknownProgram =
      checks.hasMissingScript ||
      !checks.isPlain ||
      checks.calls.some(
        ([program = "", ...args]) =>
          !KNOWN_PROGRAM.test(program) ||
          (/^(p?npm|yarn|bun)$/.test(program) && args.some((word) => IN_EACH_PACKAGE.test(word))),
      );
    const tasks = Object.entries({ ...NAMED_TOOLS, make: TOOLS.make, just: TOOLS.just, tox: ["tox.ini"] })
      .filter(([runner]) => checks.calls.flat().includes(runner))
      .flatMap(([, globs = []]) => this.#textsNamed(picomatch(globs, { dot: true })));
    this.#commands = [checks.text, gateJobs, ...tasks].join("\n");
  }

  /** Whether a check may run this tool: by a command, by a runner's plugin, or from a test. */
  runs(tool: string): boolean {
    return this.#once(`tool ${tool}`, () => {
      if (this.#runsUnknownProgram && !Object.hasOwn(NAMED_TOOLS, tool) && !ONLY_RUN_BY_NAME.test(tool))
        return true;
      const options = this.#textsNamed((name) =>
        /^(pyproject\.toml|setup\.cfg|tox\.ini)$/.test(name),
      ).flatMap((text) => text.match(/^addopts.*(\n[ \t].*)*/gm) ?? []);
      const { jest, mocha } = manifestIn(this.#sources.textOf(under(this.#sources.prefix, "package.json")));
      const configs = this.#textsNamed((name) => RUNNER_CONFIG.test(name)).join("\n");
      // A comment such as eslint-disable runs nothing.
      const texts = [this.#commands, ...options, JSON.stringify([jest, mocha]), configs];
      const started = new RegExp(
        `(require|from|import|exec|spawn|run|call|output|Command)\\w*[ (\\[]+["'\`](npx )?(${tool})[ "'\`]`,
      );
      return (
        texts.some((text) => mentions(text, `(${tool})(?!-(disable|enable|env|ignore))`)) ||
        started.test(this.#testText())
      );
    });
  }

  /** A manifest of the docs, the examples or the like, of which nothing shows that a check uses it. */
  isIrrelevant(path: string): boolean {
    const { prefix } = this.#sources;
    if (!isWithin(prefix, path) || belongsToTests(seenFrom(prefix, path))) return false;
    const folder = foldersAbove(path).findLast(
      (each) => !isWithin(each, prefix) && SIDE_FOLDER.test(nameOf(each)),
    );
    const name = nameOf(path);
    if (folder !== undefined && mentions(this.#commands, escapeRegExp(nameOf(folder)))) return false;
    if (isRequirements(path))
      return (folder !== undefined || FOR_DOCS.test(name)) && !this.#isIncluded(path, folder);
    // Jest takes any package.json for the package that it names.
    if (
      folder === undefined ||
      !USED_ONLY_IN_PLACE.test(name) ||
      (name === "package.json" && this.runs("jest"))
    )
      return false;
    return (
      !this.#isMember(folderOf(path), folder) && !this.#once(`folder ${folder}`, () => this.#isTested(folder))
    );
  }

  #isIncluded(path: string, folder: string | undefined): boolean {
    const includers = this.#files.filter(
      (file) =>
        file !== path &&
        !(folder !== undefined && isWithin(folder, file)) &&
        (isRequirements(file) || /^(pyproject\.toml|setup\.(py|cfg))$/.test(nameOf(file))),
    );
    const written = escapeRegExp(seenFrom(folderOf(folder ?? path), path));
    const texts = includers.map((file) => this.#sources.textOf(file)?.replace(/(^|\s)#.*/g, "") ?? "");
    return [this.#commands, ...texts].some((text) => mentions(text, written));
  }

  /** Of a workspace, or as a dependency by path. Such a package is installed with the project. */
  #isMember(home: string, folder: string): boolean {
    return foldersAbove(folder).some((above) => {
      const textOf = (name: string): string => this.#sources.textOf(under(above, name)) ?? "";
      const { workspaces, dependencies, devDependencies } = manifestIn(textOf("package.json"));
      const lists = [
        JSON.stringify([
          workspaces,
          Object.values({ ...Object(dependencies), ...Object(devDependencies) }).filter((each) =>
            /^(file|link|portal):|^\./.test(`${each}`),
          ),
        ]),
        ...["pnpm-workspace.yaml", "go.work"].map(textOf),
        ...(textOf("go.mod").match(/=>.*/g) ?? []),
        ...(textOf("pyproject.toml").match(/\bmembers\s*=[^\]]*|\bpath\s*=.*/g) ?? []),
        ...(textOf("Gemfile").match(/\b(path|eval_gemfile)\b.*/g) ?? []),
      ];
      const globs = lists
        .flatMap((text) => text.match(/[\w.*/@{},-]*[\w*}]/g) ?? [])
        .map((glob) => under(above, glob));
      return globs.length > 0 && picomatch(globs, { dot: true })(home);
    });
  }

  #isTested(folder: string): boolean {
    const named = new RegExp(
      `["'\`](\\$\\{\\w+\\})?[./]*(${escapeRegExp(`${folder}`)}|${escapeRegExp(nameOf(folder))})[/"'\`]`,
    );
    return (
      this.#files.some((path) => isWithin(folder, path) && isNamedAsTest(path)) ||
      named.test(this.#testText())
    );
  }

  #testText(): string {
    const { prefix, textOf } = this.#sources;
    this.#tests ??= this.#files
      .filter((path) => CODE_FILE.test(path) && belongsToTests(seenFrom(prefix, path)))
      .map(textOf)
      .join("\n");
    return this.#tests;
  }

  #textsNamed(isWanted: (name: string) => boolean): string[] {
    return this.#files
      .filter((path) => isWanted(nameOf(path)))
      .map((path) => this.#sources.textOf(path) ?? "");
  }

  #once(question: string, answer: () => boolean): boolean {
    if (!this.#answers.has(question)) this.#answers.set(question, answer());
    return this.#answers.get(question) as boolean;
  }
}
