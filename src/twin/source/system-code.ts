// Starts the coverage of a twin's system, and tells it which of the code in this process is the twin's own.

import { addTo } from "../../support/lists.js";
import { CodeCoverage } from "../../systems/code-coverage/code-coverage.js";
import { LAUNCH, type Launched } from "../../systems/system.js";
import type { Definition } from "../definition.js";
import { reachedFrom } from "./functions.js";
import { fileOf } from "./inspector.js";
import { modelCodeOf } from "./vocabulary.js";

/** A system with processes of its own finds the result in its context, and adds them. */
export function coverageOfSystem(
  definition: Definition,
  root: string,
  note: (text: string) => void,
): CodeCoverage {
  const { system, operations, invariants } = definition;
  const coverage = new CodeCoverage(root, note);
  if ((system as Launched)[LAUNCH]) return coverage;
  const others = [...operations.map(({ args }) => args), ...invariants.map(({ holds }) => holds)];
  const twinCode = new Map<string, string[]>();
  for (const { script, code } of [
    ...modelCodeOf(definition),
    ...reachedFrom(others.filter((each) => typeof each === "function")),
  ]) {
    const file = script && fileOf(script);
    if (file) addTo(twinCode, file, Function.prototype.toString.call(code));
  }
  for (const file of definition.builtIn) twinCode.set(file, twinCode.get(file) ?? []);
  coverage.watchThisProcess(twinCode);
  return coverage;
}
