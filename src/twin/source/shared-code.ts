// Finds code that both the model and the system run. A fault there is on both sides, and never a divergence.

import { relative, resolve } from "node:path";
import { unique } from "../../support/lists.js";
import { LAUNCH, type Launched } from "../../systems/system.js";
import type { Definition } from "../definition.js";
import { type Reading, reachedFrom, read } from "./functions.js";
import { entriesOf, withImports } from "./imports.js";
import { userFileOf } from "./inspector.js";
import { modelCodeOf } from "./vocabulary.js";

const MAX_NAMED = 5;

/** Without `twinFile` no file is read, so only what the functions themselves name is found. */
export function sharedCodeWarnings(
  definition: Definition,
  root: string,
  twinFile: string | undefined,
): string[] {
  const { operations, observers, system } = definition;
  const reals = [...operations, ...observers].map(({ real }) => real);
  const homes = new Set(reals.map((real) => read(real).script));
  const filesOf = (readings: Reading[]): string[] =>
    unique(readings.map(({ script }) => script)).flatMap(
      (script) => (script && !homes.has(script) && userFileOf(script)) || [],
    );
  const launch = twinFile === undefined ? undefined : (system as Launched)[LAUNCH];
  // The twin of a separate process has no need of its code, so there any import counts, even that of a constant.
  const modelCode = modelCodeOf(definition);
  const used = [...filesOf(modelCode), ...(launch && twinFile ? [resolve(root, twinFile)] : [])];
  if (used.length === 0) return [];

  const follow = (files: string[]): string[] => (twinFile === undefined ? files : withImports(files));
  const called = reachedFrom(reals);
  // `real` may take a helper from the model's file, to look up a token, say. That does not make it the system's.
  const common = filesOf(modelCode.filter((reading) => called.includes(reading)));
  const isTheModels = (file: string): boolean => used.includes(file) && !common.includes(file);
  const entries = launch
    ? entriesOf(launch.command, resolve(root, launch.cwd))
    : [
        ...filesOf(reachedFrom([system.start, system.reset])),
        ...filesOf(called).filter((file) => !isTheModels(file)),
      ];
  // A service may run the build of the very file that the model imports.
  const stemOf = (file: string): string =>
    relative(root, file)
      .replace(/(^|\/)(src|dist|build|lib|out)\//, "$1")
      .replace(/\.\w+$/, "");
  const judged = new Set(follow(entries).map(stemOf));
  const shared = follow(used)
    .filter((file) => judged.has(stemOf(file)))
    .map((file) => relative(root, file));
  if (shared.length === 0) return [];
  const files = [...shared.slice(0, MAX_NAMED), ...(shared.length > MAX_NAMED ? ["…"] : [])].join(", ");
  return [
    `Warning: the model imports code that it judges (${files}). A fault there is on both sides, and cannot be found. Give the model its own version.`,
  ];
}
