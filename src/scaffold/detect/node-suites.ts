// The tests of npm packages: at the top, in a workspace, or in folders of their own.

import { join } from "node:path";
import { REPORT_PLACEHOLDER } from "../../config/schema.js";
import { isLackmusError } from "../../support/errors.js";
import { exists, foldersUpFrom } from "../../support/files.js";
import { isWithin, under } from "../../support/paths.js";
import { quote } from "../../support/text.js";
import { declaredRunner, type Manifest, readManifest, runnerInScript } from "../manifest.js";
import { type NodeRunner, RUNNER_NAMES, runnerIn, TEST_COMMANDS } from "../runners.js";
import { adaptScript } from "./node-command.js";
import { foldersWith, ownersOf, type ProjectScan, packageManagerOf } from "./project-scan.js";
import type { Suite } from "./suite.js";

const TEST_FILE = /((^|\/)(tests?|__tests__|spec)\/.*|(^|[/._-])(test|spec))\.[cm]?[jt]sx?$/s;
const MAX_FILES_READ = 50;
/** A check's PATH has the programs of the top and above, and not those of a package beneath. */
const OWN_PROGRAMS = 'export PATH="$PWD/node_modules/.bin:$PATH"';

export interface NodeSuites {
  suites: Suite[];
  notes: string[];
  /** By folder, the test scripts that no suite stands for. */
  unknownScripts: Map<string, string>;
}

interface Package {
  folder: string;
  manifest: Manifest;
}

export function nodeSuites(scan: ProjectScan): NodeSuites {
  const { packages, notes } = packagesIn(scan);
  const [top, ...others] = packages as [Package, ...Package[]];
  const tests = scan.files.filter((file) => TEST_FILE.test(file));
  const owners = ownersOf(
    tests,
    packages.map(({ folder }) => folder),
  );
  const inner = others.flatMap((other) => {
    const runner = ownRunnerOf(other, top, scan);
    return runner ? [suiteOf(scan, other, runner, owners.has(other.folder))] : [];
  });
  const left = tests.filter((file) => !inner.some(({ folder }) => isWithin(folder, file)));
  const runner = declaredRunner(top.manifest) ?? (importsNodeTest(scan, left) ? "node" : undefined);
  const isHandedOn = inner.length > 0 && delegates(top.manifest);
  if (isHandedOn) notes.push(...notesOnUnrun([...top.manifest.before, ...top.manifest.after], ""));
  const browsers = playwrightSuites(scan, tests);
  const isPlaywrights = (file: string): boolean =>
    browsers.length > 0 && scan.text(file).includes("@playwright/test");
  const unknown = (isHandedOn ? others : packages).filter(
    ({ folder, manifest }) =>
      manifest.testScript !== "" &&
      !runnerInScript(manifest) &&
      !(runnerIn(manifest.testScript) === "playwright" && browsers.some((suite) => suite.folder === folder)),
  );
  return {
    suites: [
      ...(runner
        ? [
            suiteOf(
              scan,
              top,
              runner,
              left.some((file) => !isPlaywrights(file)),
            ),
          ]
        : []),
      ...inner,
      ...browsers,
    ],
    notes,
    unknownScripts: new Map(unknown.map(({ folder, manifest }) => [folder, manifest.testScript])),
  };
}

/** These stand beside a package's other tests. */
function playwrightSuites(scan: ProjectScan, tests: string[]): Suite[] {
  const call = `PLAYWRIGHT_JUNIT_OUTPUT_FILE=${REPORT_PLACEHOLDER} playwright test --forbid-only --reporter=line,junit`;
  return foldersWith(scan, /^playwright\.config\.[cm]?[jt]s$/).map((folder) => ({
    runner: "playwright",
    folder,
    command: folder === "" ? call : `${OWN_PROGRAMS} && ${call}`,
    hasTests: tests.some((file) => isWithin(folder, file)),
    advice: [
      !isInstalled(scan, folder, "playwright") &&
        `Playwright is not installed yet. Run \`${packageManagerOf(scan) ?? "npm"} install\`, then \`npx playwright install\`.`,
    ],
  }));
}

function isInstalled({ root }: ProjectScan, folder: string, program: string): boolean {
  return [...foldersUpFrom(join(root, folder))].some((at) => exists(join(at, "node_modules/.bin", program)));
}

/** The top's runner takes in a member's tests too, unless the member has a script of its own. */
function ownRunnerOf({ folder, manifest }: Package, top: Package, scan: ProjectScan): NodeRunner | undefined {
  const runner = declaredRunner(manifest);
  const isLikeTheTop = runner === declaredRunner(top.manifest) && scan.members.includes(folder);
  return isLikeTheTop ? runnerInScript(manifest) : runner;
}

/** The top comes first. A broken manifest in some corner need not stop the rest. */
function packagesIn(scan: ProjectScan): { packages: Package[]; notes: string[] } {
  const packages: Package[] = [];
  const notes: string[] = [];
  for (const folder of new Set(["", ...scan.members, ...foldersWith(scan, /^package\.json$/)])) {
    try {
      packages.push({ folder, manifest: readManifest(scan.root, folder) });
    } catch (error) {
      if (folder === "" || !isLackmusError(error)) throw error;
      notes.push(`The package in ${folder} was left out. ${error.message}`);
    }
  }
  return { packages, notes };
}

function notesOnUnrun(scripts: string[], folder: string): string[] {
  return scripts.map(
    (script) =>
      `No check runs the script ${quote(script)}${folder && ` in ${folder}`}. Add what you need of it to lackmus.json.`,
  );
}

/** True if the script does nothing but start those of the packages. */
function delegates({ testScript }: Manifest): boolean {
  if (/[&|;]/.test(testScript)) return false;
  return /\b(workspaces?|ws|recursive|turbo|nx|lerna|filter|prefix)\b|\bpnpm\b.*\s-r\b/.test(testScript);
}

function importsNodeTest(scan: ProjectScan, files: string[]): boolean {
  return files.slice(0, MAX_FILES_READ).some((file) => /["']node:test["']/.test(scan.text(file)));
}

function suiteOf(
  scan: ProjectScan,
  { folder, manifest }: Package,
  runner: NodeRunner,
  hasTests: boolean,
): Suite {
  const home = scan.members.includes(folder) ? "" : folder;
  const manager = packageManagerOf(scan, home) ?? "npm";
  const adapted = adaptScript(runner, manifest.testScript);
  const call = adapted?.command ?? TEST_COMMANDS[runner];
  // Yarn's Plug'n'Play has no node_modules: only Yarn can start a package's programs.
  const isPlugAndPlay = scan.has(under(home, ".pnp.cjs"));
  const steps = [
    ...(folder === "" || isPlugAndPlay || /^node [^&]*$/.test(call) ? [] : [OWN_PROGRAMS]),
    // Without its build, a runner would judge what the last one left.
    ...manifest.before.map((script) => `${manager} run ${script}`),
    isPlugAndPlay ? throughYarn(call, runner, manifest) : call,
  ];
  const advice = [
    !(isInstalled(scan, folder, runner) || isPlugAndPlay || runner === "node") &&
      `${RUNNER_NAMES[runner]} is not installed yet. Run \`${manager} install\`${home && ` in ${home}`}.`,
    runnerInScript(manifest) &&
      !adapted?.isWhole &&
      `The test script ${quote(manifest.testScript)}${folder && ` in ${folder}`} does more than its check. Add what you need of it to lackmus.json.`,
    ...notesOnUnrun(manifest.after, folder),
  ];
  const isRunnerAlone = manifest.before.length === 0 && !call.includes("&&");
  return { runner, folder, hasTests, isRunnerAlone, command: steps.join(" && "), advice };
}

function throughYarn(command: string, runner: NodeRunner, { packages }: Manifest): string {
  const yarn = runner === "node" || packages.includes(runner) ? "yarn" : "yarn run --top-level";
  return command.replace(new RegExp(String.raw`(?<=(?:^|&& )(?:\w+=\S* )*)(?=${runner} )`), `${yarn} `);
}
