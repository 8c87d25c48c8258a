// The check kind `lean`: a theorem is evidence if it compiles, exists, and rests on Lean's three axioms alone.

import { basename, dirname, resolve } from "node:path";
import { LAKE_FILES, LEAN_FILE_PATTERN } from "../../config/lean.js";
import type { CheckConfigOf } from "../../config/schema.js";
import { isProved } from "../../core/policy/proofs.js";
import { type CheckOutcome, noResult } from "../../core/results/check.js";
import type { Evidence } from "../../core/results/evidence.js";
import type { Theorem } from "../../core/results/proofs.js";
import { isLackmusError, mistake } from "../../support/errors.js";
import { groupBy } from "../../support/lists.js";
import { count, escapeRegExp, oneLine, printable, shorten } from "../../support/text.js";
import { createTempFolder } from "../../systems/temp-folder.js";
import type { CheckContext } from "../context.js";
import { listedFiles } from "../listed-files.js";
import { projectTextOf } from "../tests/source-markers/files.js";
import { audit, recheck } from "./audit.js";
import type { Build, BuildContext } from "./build.js";
import { findingFor, type LeanOutput } from "./findings.js";
import { buildWithLake, lakeProjectOf } from "./lake.js";
import { buildSingleFiles, compile } from "./single-files.js";
import { leanFor } from "./toolchain.js";

const MAX_SHOWN_ERRORS = 5;
const MAX_ERROR_CHARS = 2000;
/** Where proofs are broken, statements are read without those of theorems, and then without those in definitions. */
const WITHOUT_PROOFS = [
  ["-Ddebug.proofAsSorry=true"],
  ["-Ddebug.proofAsSorry=true", "-Ddebug.byAsSorry=true"],
];

type Check = CheckConfigOf<"lean">;

export async function runLeanCheck(check: Check, context: CheckContext): Promise<CheckOutcome> {
  try {
    return outcomeOf(check, await askLean(check, context), context.root);
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    const evidence = Object.keys(check.theorems).map(
      (name): Evidence => ({ ...evidenceFor({ name }, check), outcome: "unreached" }),
    );
    return noResult("could-not-run", "could not run", { evidence, problems: error.problems });
  }
}

async function askLean(check: Check, context: CheckContext): Promise<LeanOutput> {
  const files = leanFilesOf(check, context);
  const lean = await leanFor(dirname(files[0] as string), check, context);
  const folder = createTempFolder(context.isolation?.temp);
  const buildContext = { lean, root: context.root, temp: folder.path };
  const output: LeanOutput = { found: [], theorems: [], errors: [], recheckErrors: [] };
  try {
    for (const [project, members] of groupBy(files, (file) => lakeProjectOf(file, context.root))) {
      for (const build of await buildsOf(project, members, buildContext, context)) {
        output.errors.push(...build.errors);
        if (build.files.length === 0) continue;
        const {
          found,
          theorems,
          files: read,
        } = await audit(build, Object.keys(check.theorems), buildContext);
        output.found.push(...found);
        output.theorems = output.theorems.concat(theorems);
        const recheckError = context.statementsOnly ? undefined : await recheck(read, build, buildContext);
        if (recheckError) output.recheckErrors.push(recheckError);
      }
    }
    return output;
  } finally {
    await folder.remove();
  }
}

function leanFilesOf({ files }: Check, { root, placeOf }: CheckContext): string[] {
  const kind = {
    inFolder: LEAN_FILE_PATTERN,
    noun: "Lean file",
    fix: "Correct the path, or write the file.",
  };
  const sources = listedFiles(root, files, kind, (index) => placeOf("files", index)).filter(
    (file) => /\.lean$/i.test(file) && !LAKE_FILES.includes(basename(file)),
  );
  if (sources.length > 0) return sources.map((file) => resolve(root, file));
  throw mistake("No Lean source is listed.", "List the files that hold the theorems.", placeOf("files"));
}

async function buildsOf(
  project: string | undefined,
  files: string[],
  buildContext: BuildContext,
  { isolation, statementsOnly }: CheckContext,
): Promise<Build[]> {
  let builds = project
    ? [await buildWithLake(project, files, buildContext, isolation !== undefined)]
    : await buildSingleFiles(files, buildContext, []);
  for (const flags of statementsOnly ? WITHOUT_PROOFS : []) {
    if (builds.every(({ errors }) => errors.length === 0)) break;
    // Lake takes no options for Lean on its command line.
    builds = project
      ? [await compile(files, { ...(builds[0] as Build), flags }, buildContext)]
      : await buildSingleFiles(files, buildContext, flags);
  }
  return builds;
}

function outcomeOf(check: Check, output: LeanOutput, root: string): CheckOutcome {
  const { errors, recheckErrors } = output;
  const theorems = Object.keys(check.theorems).map((name): Theorem => {
    const finding = findingFor(name, output);
    if (finding.fault || !recheckErrors[0]) return finding;
    return { ...finding, fault: `The recheck failed: ${shorten(oneLine(recheckErrors[0]), 300)}` };
  });
  const faulty = theorems.filter(({ fault }) => fault);
  const unshown = errors.length - MAX_SHOWN_ERRORS;
  const log = [
    ...[...errors.slice(0, MAX_SHOWN_ERRORS), ...recheckErrors].map((text) => shorten(text, MAX_ERROR_CHARS)),
    ...(unshown > 0 ? [`and ${count(unshown, "further error")}`] : []),
    ...faulty.map(({ name, fault }) => `${name}: ${fault}`),
  ];
  const proved = `${theorems.length - faulty.length} of ${count(theorems.length, "theorem")} proved`;
  return {
    observed: { kind: "lean", errors: errors.length, theorems },
    summary: errors.length > 0 ? `${count(errors.length, "error")}; ${proved}` : proved,
    evidence: theorems.map((theorem) => ({
      ...evidenceFor(theorem, check),
      declaredAt: placeOfTheorem(theorem, root),
    })),
    output: printable(log.join("\n")),
  };
}

/** It has a line if its file declares just one theorem with the last part of its name. */
function placeOfTheorem({ name, file }: Theorem, root: string): Evidence["declaredAt"] {
  if (!file) return undefined;
  const own = escapeRegExp(name.slice(name.lastIndexOf(".") + 1));
  const declaration = new RegExp(`\\b(theorem|lemma) (\\S+\\.)?${own}($|[\\s:({[])`);
  const lines = projectTextOf(root, file)
    .split("\n")
    .flatMap((text, index) => (declaration.test(text) ? index + 1 : []));
  return { file, line: lines.length === 1 ? lines[0] : undefined };
}

function evidenceFor(theorem: Theorem, { theorems }: Check): Evidence {
  const { name, fault, file } = theorem;
  const outcome = isProved(theorem) ? "passed" : "failed";
  return { source: "proof", name, file, outcome, claims: theorems[name] ?? [], mentions: [], message: fault };
}
