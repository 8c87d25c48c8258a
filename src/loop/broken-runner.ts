// Finds a check that cannot start for a cause that no agent may mend. This can only stop a loop, never make it green.

import { relative, resolve } from "node:path";
import { faultsOf, isGreen } from "../core/policy/check.js";
import type { CheckResult } from "../core/results/check.js";
import type { Guard } from "../guard/guard.js";
import { belongsToTests, CODE_FILE } from "../guard/protected/naming.js";
import { contentIn } from "../guard/trees/tree.js";
import { readManifest } from "../scaffold/manifest.js";
import { describeProblem } from "../support/errors.js";
import { leadsOutside, under } from "../support/paths.js";
import { escapeRegExp, indent, quote } from "../support/text.js";
import { outputCleaner } from "./clean-output.js";
import { manifestsIn } from "./dependencies/installers.js";

const MISSING_PROGRAM =
  /([^\s:]+): (?:command not found|not found|Permission denied|No such file or directory)$/m;
const MISSING_MODULE =
  /(?:No module named|Cannot find (?:package|module|dependency)|Failed to resolve import) ['"]?([^'"\s]+)/;
const BAD_CALL =
  /\bbad option\b|\b(unrecognized|unknown|invalid) (CLI )?(option|argument|flag|parameter|reporter)|flag provided but not defined|Missing script|could not determine executable|canceled due to missing packages/i;
const PRELOADED = /\s(?:--import|--require|--loader|-r)[ =]([@\w][^\s]*)/g;
const BAD_CONFIG = /failed to load config|Validation Error|SyntaxError/i;
const PATH = /(?:file:\/\/)?[\w@%+./-]*[\w-]\.\w+/g;
const INSTALLED = /node_modules|checkout-packages|dist-packages|^Node\.js$/;

/** Why no attempt could be green, and the fix. `checks` have run on the base. */
export function brokenRunnerIn(checks: CheckResult[], guard: Guard): string | undefined {
  for (const check of checks) {
    const config = guard.project.config.checks[check.name];
    if (isGreen(check) || (config?.kind !== "tests" && config?.kind !== "command")) continue;
    const output = outputCleaner(guard.base.disk.top)(check.output ?? "");
    const fix = fixFor(check, config.run, output, guard);
    if (fix === undefined) continue;
    const cause = output || (check.problems ?? []).map(describeProblem).join("\n");
    return `The check ${quote(check.name)} cannot start, and no agent may mend that:\n${indent(cause, 2)}\n${fix}`;
  }
  return undefined;
}

function fixFor(check: CheckResult, command: string, output: string, guard: Guard): string | undefined {
  const { kind, evidence } = check;
  const faults = faultsOf(check);
  const { root } = guard.project;
  const mayWrite = (path: string): boolean => {
    const inTree = relative(guard.base.disk.top, resolve(root, path.replace("file://", "")));
    return !leadsOutside(inTree) && !INSTALLED.test(path) && !guard.set.reasonFor(inTree);
  };
  if (faults.includes("sandbox-refused")) return check.problems?.map(describeProblem).join("\n");
  if (faults.includes("command-not-found")) {
    const program = MISSING_PROGRAM.exec(output)?.[1] ?? "";
    if (kind === "command" && program.includes("/") && !program.includes("venv/") && mayWrite(program))
      return undefined;
    return 'Install the program (for a package, run `npm install`), or correct the check\'s "run" in lackmus.json.';
  }
  if (kind !== "tests" || evidence.some(({ outcome }) => outcome === "passed")) return undefined;
  const module = MISSING_MODULE.exec([output, ...evidence.map(({ message }) => message)].join("\n"))?.[1];
  if (module && readManifest(root).packages.includes(module))
    return `package.json names ${quote(module)}, which is not installed. Run \`npm install\`.`;
  if (module && isRequirement(module, guard))
    return `The project requires ${quote(module)}, which is not installed for the Python that the check runs.`;
  const isPreloaded = [...command.matchAll(PRELOADED)].some(([, name]) => name === module);
  if (module && (isPreloaded || output.includes("MISSING DEPENDENCY")))
    return `The runner needs ${quote(module)}, which is not installed. Install it.`;
  if (!faults.includes("report-unusable") || faults.includes("evidence-failed")) return undefined;

  const correct =
    "Run the command by hand, and correct the check's \"run\" in lackmus.json or the runner's config.";
  if (module && command.includes(`-m ${module} `))
    return `Install ${quote(module)} for the Python that the check runs.`;
  const isCalled =
    module !== undefined &&
    !belongsToTests(module) &&
    command.split(" ").some((word) => word.replace("./", "") === module);
  if (isCalled || BAD_CALL.test(output)) return correct;
  // Most runners write no report while there is no test, or while one imports what is yet to be written.
  const open = [...guard.base.tree.entries.keys()].filter(
    (path) => CODE_FILE.test(path) && !guard.set.reasonFor(path),
  );
  const isYoung = open.every(belongsToTests) || !open.some(belongsToTests);
  const named: string[] = (output || command).match(PATH) ?? [];
  const isMendable =
    named.some((path) => (CODE_FILE.test(path) || !output) && mayWrite(path)) ||
    (module !== undefined && !output.includes(`Cannot find package '${module}'`) && mayWrite(module));
  return isMendable || (isYoung && !BAD_CONFIG.test(output)) ? undefined : correct;
}

/** In pyproject.toml only with a version, since the project's own name is written there too. */
function isRequirement(module: string, { base }: Guard): boolean {
  const name = escapeRegExp(module).replaceAll("_", "[_-]");
  const requirement = new RegExp(`^${name}\\s*$|(^|")${name}(\\[.*\\])?\\s*([<>]|[=~!]=)`, "im");
  return manifestsIn(base)
    .filter((path) => /\.(txt|toml)$/.test(path))
    .some((path) => requirement.test(String(contentIn(base.tree, under(base.prefix, path)))));
}
