// Finds, in the base's text, the files that twins, scripts and tool config pull in.

import { posix } from "node:path";
import { type Config, parityChecksIn } from "../../config/schema.js";
import { markersIn } from "../../core/judge/markers.js";
import { importsOf } from "../../source/imports.js";
import { stringsIn } from "../../source/literals.js";
import { testsIn } from "../../source/tests.js";
import { candidatesFor, SOURCE_FILE, type TextOf } from "../../support/imports.js";
import { folderOf, isWithin, leadsOutside, nameOf, seenFrom, under } from "../../support/paths.js";
import { tryJson } from "../../support/try-json.js";
import { type CommandUses, usesOf } from "./commands.js";
import { belongsToTests, CODE_FILE, isInSourceFolder, isNamedAsHarness, isNamedAsTest } from "./naming.js";
import { stringsAmong, toolSettingsIn } from "./settings.js";

const HARNESS_SETTING =
  /^(setupFiles\w*|global(Setup|Teardown)|reporters|runner|test(Runner|Environment|Sequencer|ResultsProcessor)|environment|transform|resolver|preset|extends|require|snapshotSerializers|configFile|customProviderModule|appendPlugins)$/;

export interface BaseFiles {
  /** The repository's absolute path. */
  top: string;
  /** The project's folder. */
  prefix: string;
  textOf: TextOf;
  /** Where a path leads through the base's links. */
  targetOf(path: string): string;
}

/** With every path that a loader would try for an import, so that no new file can take the place of one. */
export function withImportedFiles(
  files: string[],
  { textOf, targetOf }: BaseFiles,
  admits = (_: string) => true,
): string[] {
  const found = new Set(files);
  for (const file of found) {
    found.add(targetOf(file));
    if (!SOURCE_FILE.test(file) || targetOf(file) !== file) continue;
    for (const path of importsOf(file, textOf).flat()) if (admits(path)) found.add(under(path));
  }
  return [...found].filter((path) => !leadsOutside(path));
}

/** Data files in a twin's own folder that it names, to read them itself. */
export function dataOf(twin: string, { prefix, textOf }: BaseFiles): string[] {
  const folder = folderOf(twin);
  if (folder === prefix || isInSourceFolder(seenFrom(prefix, twin))) return [];
  return stringsIn(twin, textOf(twin) ?? "")
    .flatMap((literal) => [under(folder, literal), under(prefix, literal)])
    .filter((path) => isWithin(folder, path) && !CODE_FILE.test(path) && textOf(path) !== undefined);
}

/** The scripts that `commands` run, and the helpers of those. Source folders and the package's own entries are judged. */
export function scriptsOf(
  commands: string[],
  sources: BaseFiles,
  onCommand?: (command: string, uses: CommandUses, cwd: string) => void,
): string[] {
  const { top, prefix, textOf, targetOf } = sources;
  // A file that a command runs is a test only if it holds some: test-runner.js is a script.
  const isTest = (path: string): boolean =>
    isNamedAsTest(path) && (/\.(test|spec)\./.test(path) || holdsTests(path, textOf(path) ?? ""));
  const scripts = new Set<string>();
  const { bin, main, exports } = manifestIn(textOf(under(prefix, "package.json")));
  const products = stringsAmong([bin, main, exports]).map((path) => under(prefix, path));
  const visited = new Set<string>();
  const visit = (command: string, cwd: string): void => {
    if (visited.size === visited.add(`${cwd}\0${command}`).size) return;
    const uses = usesOf(command);
    onCommand?.(command, uses, cwd);
    for (const { folder, name } of inEachFolder(uses.scripts)) {
      const all = Object(manifestIn(textOf(under(cwd, folder, "package.json"))).scripts);
      for (const key of [`pre${name}`, name, `post${name}`])
        visit(String(all[key] ?? ""), under(cwd, folder));
    }
    for (const { folder, path } of inEachFolder(uses.files)) {
      const file = path.startsWith("/")
        ? posix.relative(top, path)
        : under(cwd, folder, path.replace(/^\$\{?PWD\}?\//, ""));
      const inProject = seenFrom(prefix, file);
      if (leadsOutside(file) || file.includes("node_modules/") || isTest(file)) continue;
      if ((isInSourceFolder(inProject) && !isNamedAsHarness(inProject)) || products.includes(file)) continue;
      const candidates = candidatesFor(file);
      if (!candidates.some((candidate) => textOf(candidate) !== undefined)) continue;
      for (const candidate of candidates) scripts.add(candidate);
      const text = textOf(targetOf(file)) ?? "";
      // `$(dirname "$0")/helper.sh` is the usual way to name a neighbour.
      const located = text.replace(
        /\$\(dirname "?\$\{?(0|BASH_SOURCE\S*?)\}?"?\)/g,
        `./${"../".repeat(cwd ? cwd.split("/").length : 0)}${folderOf(file)}`,
      );
      if (/\.(ba)?sh$/.test(file) || /^#!.*sh\b/.test(text)) visit(located, cwd);
    }
  };
  for (const command of commands) visit(command, prefix);
  return [...scripts].flatMap((script) => {
    const home = folderOf(script);
    const isHelper = (path: string): boolean =>
      !isTest(path) &&
      (belongsToTests(seenFrom(prefix, path)) ||
        (isWithin(home, prefix)
          ? isPartOfARunner(path, textOf(path)) && !isInSourceFolder(seenFrom(prefix, path))
          : isWithin(home, path)));
    return withImportedFiles([script], sources, isHelper);
  });
}

function inEachFolder<Use extends { folders: string[] }>(uses: Use[]): (Use & { folder: string })[] {
  return uses.flatMap((use) => use.folders.map((folder) => ({ ...use, folder })));
}

/** Those of the parity checks, but for what the started system runs too, which is judged. */
export function resetScriptsOf(config: Config, sources: BaseFiles): string[] {
  const of = (field: "start" | "reset"): string[] =>
    scriptsOf(
      parityChecksIn(config).flatMap((check) => check[field] ?? []),
      sources,
    );
  const scripts = of("reset");
  const judged = new Set(scripts.length > 0 ? withImportedFiles(of("start"), sources) : []);
  return scripts.filter((path) => !judged.has(path));
}

/** What a runner's config loads into the runner: its imports, and its set-up files and reporters. */
export function harnessOf(config: string, sources: BaseFiles): string[] {
  const { prefix, textOf } = sources;
  const named = toolSettingsIn(config, textOf(config) ?? "", HARNESS_SETTING)
    .flat()
    .map((literal) => candidatesFor(under(folderOf(config), literal.replace("<rootDir>/", ""))))
    .filter((candidates) => candidates.some((path) => textOf(path) !== undefined))
    .flat();
  const isNotJudged = (path: string): boolean => !isInSourceFolder(seenFrom(prefix, path));
  const isHelper = (path: string): boolean => belongsToTests(seenFrom(prefix, path));
  const own = nameOf(config) === "package.json" ? [] : withImportedFiles([config], sources, isNotJudged);
  return [...own, ...withImportedFiles(named, sources, isHelper), ...strykerPartsOf(config, sources)];
}

/** Stryker's own plugins, and the scripts of the commands by which it builds and tests each mutant. */
function strykerPartsOf(config: string, sources: BaseFiles): string[] {
  const text = sources.textOf(config) ?? "";
  if (!/^\.?stryker\./.test(nameOf(config)) || text === "") return [];
  const folder = folderOf(config);
  const setting = (keys: RegExp): string[] => toolSettingsIn(config, text, keys).flat();
  const commands = setting(/^(command|buildCommand)$/);
  const plugins = setting(/^plugins$/)
    .map((literal) => under(folder, literal))
    .filter((path) => sources.textOf(path) !== undefined);
  // Without a test runner, it runs `npm test`.
  const hasRunner =
    setting(/^testRunner$/).some((name) => name !== "command") || setting(/^command$/).length > 0;
  const implied = hasRunner ? [] : ["npm test"];
  return [...plugins, ...scriptsOf([...commands, ...implied], { ...sources, prefix: folder })];
}

/** At the project's top, a script's helpers lie beside the judged code. */
function isPartOfARunner(path: string, text = ""): boolean {
  return (
    isNamedAsHarness(path) ||
    /(junit|runner|harness|assert|scripts\/|tools\/)/i.test(path) ||
    /<test(case|suite)/.test(text)
  );
}

/** In a runner of the project's own, a marker is the only sign of a test. */
function holdsTests(path: string, text: string): boolean {
  const isDeclared = testsIn(path, text)?.declarations.some(({ kind }) => kind === "test") ?? false;
  return isDeclared || markersIn(stringsIn(path, text)).claims.length > 0;
}

export function manifestIn(text = ""): Record<string, unknown> {
  return Object(tryJson(text.replace(/^\ufeff/, "")));
}
