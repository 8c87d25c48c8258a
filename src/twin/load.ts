// Loads a twin file, TypeScript or JavaScript, with no build step.

import { resolve } from "node:path";
import { createJiti } from "jiti";
import { codeOf, isLackmusError, LackmusError, messageOf, mistake } from "../support/errors.js";
import { quote } from "../support/text.js";
import { type Definition, definitionOf } from "./definition.js";
import { asProblem } from "./user-code.js";

/** `library` is what the file gets from `import … from "lackmus"`, so that a project need not install it. */
export async function loadTwins(file: string, library: object): Promise<Definition[]> {
  // No cache: it would leave files behind, and be one more place where an oracle could be swapped.
  const jiti = createJiti(import.meta.url, {
    fsCache: false,
    interopDefault: false,
    // For the lines of code that no sequence reached.
    sourceMaps: true,
    virtualModules: { lackmus: library },
  });
  const exported = await jiti
    .import<Record<string, unknown>>(resolve(file))
    .catch((error) => Promise.reject(loadFailure(error, file)));
  const given = definitionOf(exported) ? [exported] : [exported.default].flat();
  const twins = given.map(definitionOf).filter((definition) => definition !== undefined);
  if (twins.length === 0 || twins.length < given.length) {
    throw mistake(
      "The default export is not a twin.",
      "Write: export default twin(…).operation(…). An array of twins works too.",
      { file },
    );
  }
  const named = Object.values(exported).flat().map(definitionOf);
  for (const definition of twins) checkNothingDropped(definition, new Set([...twins, ...named]), file);
  return twins;
}

/** `wallet.invariant(…);` on a line of its own builds a twin that nobody runs. */
function checkNothingDropped({ name, extensions }: Definition, exported: Set<unknown>, file: string): void {
  const isExported = (definition: Definition): boolean =>
    exported.has(definition) || definition.extensions.some((next) => isExported(next.definition));
  const dropped = extensions.find(({ definition }) => !isExported(definition));
  if (!dropped) return;
  const fix = "Each call returns a new twin: chain the calls, and export the last result.";
  throw mistake(
    `The result of ${dropped.call} on the twin ${quote(name)} is not exported, so it would never run.`,
    fix,
    { file },
  );
}

function loadFailure(error: unknown, file: string): LackmusError {
  const what = "The twin file does not load";
  const [firstLine = ""] = messageOf(error).split("\n");
  const syntax = /ParseError: (.*?)\s+(\/.*):(\d+):(\d+)\s*$/s.exec(messageOf(error));
  if (syntax) {
    const [, cause, path = "", line, column] = syntax;
    const place = {
      file: path === resolve(file) ? file : path,
      line: Number(line),
      column: Number(column) + 1,
    };
    return mistake(`${what}: ${cause}`, "Correct the syntax.", place);
  }
  const fix = codeOf(error)?.endsWith("MODULE_NOT_FOUND")
    ? "Correct the import, or install the package."
    : "Correct the code there.";
  const cause =
    isLackmusError(error) || !(error instanceof Error)
      ? error
      : Object.assign(new Error(firstLine), { stack: error.stack });
  return new LackmusError(asProblem(cause, what, fix).problems.map((problem) => ({ file, ...problem })));
}
