// Finds judged code that a twin imports: a fault that the model shares is never a divergence, and under guard
// such code counts as part of the oracle.

import { dirname, relative, resolve } from "node:path";
import { unique } from "../../support/lists.js";
import { LAUNCH, type Launched } from "../../systems/system.js";
import type { Definition, Operation } from "../definition.js";
import { reachedFrom, readFunction, type UserFunction } from "./functions.js";
import { entriesOf, withImports } from "./imports.js";
import { userFileOf } from "./inspector.js";
import { IMPORTS_JUDGED_CODE } from "./notes.js";
import { modelCodeOf } from "./vocabulary.js";

const MAX_NAMED = 5;
const ORACLE_FOLDER = /(^|\/)(twins?|tests?|__tests__|specs?|e2e)\//;
const SOURCE_FOLDER = /(^|\/)(src|lib|app)(\/|$)/;

/** Without `twinFile` no file is read, so only what the functions themselves name is found. */
export async function sharedCodeWarnings(
  definition: Definition,
  root: string,
  twinFile: string | undefined,
  isGuarded = false,
): Promise<string[]> {
  const { operations, observers, system } = definition;
  const reals = [...operations, ...observers].map(({ real }) => real);
  const homes = new Set(reals.map((real) => readFunction(real).script));
  const filesOf = (functions: UserFunction[]): string[] =>
    unique(functions.map(({ script }) => script)).flatMap((script) => {
      const file = script && !homes.has(script) && userFileOf(script);
      return file && !holdsParts(definition, file, root) ? file : [];
    });
  const launch = twinFile === undefined ? undefined : (system as Launched)[LAUNCH];
  // The twin of a separate process has no need of its code, so there any import counts, even that of a constant.
  const modelCode = modelCodeOf(definition);
  const used = [...filesOf(modelCode), ...(launch && twinFile ? [resolve(root, twinFile)] : [])];
  if (used.length === 0 && !isGuarded) return [];

  const follow = async (files: string[]): Promise<string[]> =>
    twinFile === undefined ? files : withImports(files);
  const models = await follow(used);
  if (!isGuarded && models.every((file) => twinFile && file === resolve(root, twinFile))) return [];
  const called = reachedFrom(reals);
  // `real` may take a helper from the model's file, to look up a token, say. That does not make it the system's.
  const common = filesOf(modelCode.filter((each) => called.includes(each)));
  const isTheModels = (file: string): boolean => used.includes(file) && !common.includes(file);
  const entries = launch
    ? launch.flatMap(({ command, cwd }) => entriesOf(command, resolve(root, cwd)))
    : [
        ...filesOf(reachedFrom([system.start, system.reset])),
        ...filesOf(called).filter((file) => !isTheModels(file)),
      ];
  // A service may run the build of the very file that the model imports.
  const stemOf = (file: string): string =>
    relative(root, file)
      .replace(/(^|\/)(src|dist|build|lib|out)\//, "$1")
      .replace(/\.\w+$/, "");
  const judged = new Set((await follow(entries)).map(stemOf));
  const isJudged = (file: string): boolean => judged.has(stemOf(file));
  const warnings = naming(
    models.filter(isJudged),
    root,
    (files) =>
      `Warning: the model imports code that it judges (${files}). A fault there is on both sides, and cannot be found. Give the model its own version.`,
  );
  if (!isGuarded || twinFile === undefined) return warnings;

  const twin = resolve(root, twinFile);
  // An `import()` inside `start` names no function, so all that is not the model's alone may be the system's.
  const runHere = launch
    ? (await follow(filesOf(called))).filter(isJudged)
    : (await follow([twin])).filter((file) => isJudged(file) || !models.includes(file));
  const notes = naming(
    runHere.filter((file) => !belongsToTwin(file, twin, root)),
    root,
    (files) =>
      `${IMPORTS_JUDGED_CODE} (${files}). Under guard those files count as part of the oracle, so nobody can change them without an alarm. Call them through moduleSystem({ path }), which runs them in a process of their own.`,
  );
  return [...warnings, ...notes];
}

/**
 * Whether parts of the twin are written in this file. Where another file's function wraps each `real`, no `real` stands
 * there. But it builds the twin, or it lies with a file that does and holds the model of an operation.
 */
function holdsParts({ builtIn, operations }: Definition, file: string, root: string): boolean {
  const isHere = ({ model }: Operation): boolean => userFileOf(readFunction(model).script ?? "") === file;
  return (
    builtIn.includes(file) ||
    (builtIn.some((twin) => belongsToTwin(file, twin, root)) && operations.some(isHere))
  );
}

/** A file beside the twin is its helper, unless the twin itself lies among the project's source. */
function belongsToTwin(file: string, twin: string, root: string): boolean {
  if (file === twin || ORACLE_FOLDER.test(relative(root, file))) return true;
  const folder = relative(root, dirname(twin));
  return folder !== "" && !SOURCE_FOLDER.test(folder) && file.startsWith(`${dirname(twin)}/`);
}

function naming(files: string[], root: string, sentence: (files: string) => string): string[] {
  const names = files.slice(0, MAX_NAMED).map((file) => relative(root, file));
  return files.length === 0
    ? []
    : [sentence([...names, ...(files.length > MAX_NAMED ? ["…"] : [])].join(", "))];
}
