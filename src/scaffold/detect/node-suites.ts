// The tests of npm packages: at the top, in a workspace, or in folders of their own.

import { isLackmusError } from "../../support/errors.js";
import { isWithin, under } from "../../support/paths.js";
import { declaredRunner, type Manifest, readManifest, runnerInScript } from "../manifest.js";
import { type NodeRunner, RUNNER_NAMES } from "../runners.js";
import { commandFor } from "./node-command.js";
import type { Suite } from "./suite.js";
import { foldersWith, ownersOf, packageManagerOf, type Survey } from "./survey.js";

const TEST_FILE = /((^|\/)(tests?|__tests__|spec)\/.*|(^|[/._-])(test|spec))\.[cm]?[jt]sx?$/s;
const MAX_FILES_READ = 50;
/** A check has only the top's programs on its PATH. */
const OWN_PROGRAMS = 'export PATH="$PWD/node_modules/.bin:$PATH" && ';

export interface NodeSuites {
  suites: Suite[];
  notes: string[];
  /** By folder, the test scripts that no suite stands for. */
  unknownScripts: Map<string, string>;
}

export function nodeSuites(survey: Survey): NodeSuites {
  const folders = [...new Set(["", ...survey.members, ...foldersWith(survey, /^package\.json$/)])];
  const { manifests, notes } = manifestsIn(survey, folders);
  const tests = survey.files.filter((file) => TEST_FILE.test(file));
  const owners = ownersOf(tests, folders);
  const top = manifests.get("") as Manifest;
  const inner = [...manifests].flatMap(([folder, manifest]) => {
    const runner = folder === "" ? undefined : declaredRunner(manifest);
    // The top's script runs a member's tests too, unless the member has a script of its own.
    const isCovered =
      runner === declaredRunner(top) && !runnerInScript(manifest) && survey.members.includes(folder);
    return runner && !isCovered ? [suiteOf(survey, folder, runner, manifest, owners.has(folder))] : [];
  });
  const left = tests.filter((file) => !inner.some(({ folder }) => isWithin(folder, file)));
  const runner = declaredRunner(top) ?? (importsNodeTest(survey, left) ? "node" : undefined);
  const suites = runner ? [suiteOf(survey, "", runner, top, left.length > 0), ...inner] : inner;
  const unknown = [...manifests].filter(
    ([folder, manifest]) =>
      manifest.testScript !== "" &&
      !runnerInScript(manifest) &&
      !(folder === "" && inner.length > 0 && delegates(manifest)),
  );
  return {
    suites,
    notes,
    unknownScripts: new Map(unknown.map(([folder, { testScript }]) => [folder, testScript])),
  };
}

/** A broken manifest in some corner need not stop the rest. */
function manifestsIn(
  { root }: Survey,
  folders: string[],
): { manifests: Map<string, Manifest>; notes: string[] } {
  const [manifests, notes] = [new Map<string, Manifest>(), [] as string[]];
  for (const folder of folders) {
    try {
      manifests.set(folder, readManifest(root, folder));
    } catch (error) {
      if (folder === "" || !isLackmusError(error)) throw error;
      notes.push(`The package in ${folder} was left out. ${error.message}`);
    }
  }
  return { manifests, notes };
}

function delegates({ testScript }: Manifest): boolean {
  return /\b(workspaces?|ws|recursive|turbo|nx|lerna|filter|prefix)\b|\bpnpm\b.*\s-r\b/.test(testScript);
}

function importsNodeTest(survey: Survey, files: string[]): boolean {
  return files.slice(0, MAX_FILES_READ).some((file) => /["']node:test["']/.test(survey.text(file)));
}

function suiteOf(
  survey: Survey,
  folder: string,
  runner: NodeRunner,
  manifest: Manifest,
  hasTests: boolean,
): Suite {
  const command = commandFor(runner, manifest.testScript);
  const home = survey.members.includes(folder) ? "" : folder;
  // Yarn's Plug'n'Play has no node_modules: only Yarn can start a package's programs.
  if (survey.has(under(home, ".pnp.cjs")))
    return { runner, folder, hasTests, command: throughYarn(command, runner, manifest) };
  const isInstalled =
    runner === "node" || [folder, ""].some((at) => survey.has(under(at, "node_modules/.bin", runner)));
  const install = `${packageManagerOf(survey, home) ?? "npm"} install`;
  const needsPath = folder !== "" && !(runner === "node" && command.startsWith("node "));
  return {
    runner,
    folder,
    hasTests,
    command: needsPath ? OWN_PROGRAMS + command : command,
    advice: isInstalled
      ? undefined
      : `${RUNNER_NAMES[runner]} is not installed yet. Run \`${install}\`${home && ` in ${home}`}.`,
  };
}

function throughYarn(command: string, runner: NodeRunner, { packages }: Manifest): string {
  const yarn = runner === "node" || packages.includes(runner) ? "yarn" : "yarn run --top-level";
  return command.replace(new RegExp(String.raw`(?<=(?:^|&& )(?:\w+=\S* )*)(?=${runner} )`), `${yarn} `);
}
