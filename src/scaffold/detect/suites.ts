// Finds every set of tests in a project, whatever its languages.

import { unique } from "../../support/lists.js";
import { quote } from "../../support/text.js";
import { RUNNER_NAMES, TEST_COMMANDS } from "../runners.js";
import { dotnetSuites } from "./dotnet-suites.js";
import { nodeSuites } from "./node-suites.js";
import { goSuites, javaSuites, pythonSuites, rustSuites } from "./other-suites.js";
import type { ProjectScan } from "./project-scan.js";
import type { Suite } from "./suite.js";

/** Node's own runner needs nothing installed. */
const FALLBACK: Suite = { runner: "node", folder: "", command: TEST_COMMANDS.node, hasTests: false };

export interface Suites {
  /** Never empty. Those at the top come first. */
  suites: Suite[];
  /** The top's test script, if no suite stands for it. */
  unknownScript?: string;
  notes: string[];
}

export function detectSuites(scan: ProjectScan): Suites {
  const { suites: ofNode, unknownScripts, notes: onPackages } = nodeSuites(scan);
  const found = [
    ...ofNode,
    ...[pythonSuites, dotnetSuites, javaSuites, goSuites, rustSuites].flatMap((find) => find(scan)),
  ].sort((a, b) => Number(a.folder !== "") - Number(b.folder !== ""));
  // A check in which no test runs is red, and would keep the gate red for good.
  const withTests = found.filter(({ hasTests }) => hasTests);
  const suites = withTests.length > 0 ? withTests : [found[0] ?? FALLBACK];
  const notes = [
    ...onPackages,
    ...suites.flatMap(({ advice = [] }) => advice.flatMap((line) => line || [])),
    ...found
      .filter((suite) => !suites.includes(suite))
      .map(
        ({ runner, folder }) =>
          `${RUNNER_NAMES[runner]}${folder && ` in ${folder}`} got no check, since no test of its own was found.`,
      ),
    ...[...unknownScripts].map(
      ([folder, script]) =>
        `The test script ${quote(script)}${folder && ` in ${folder}`} names no runner that Lackmus knows. Make a check in lackmus.json run those tests, and write JUnit XML, TAP or CTRF to {report}.`,
    ),
  ];
  return { suites, unknownScript: unknownScripts.get(""), notes: unique(notes) };
}
