// Turns a package's test script into a command that writes a report, and keeps its config, loader and files.

import { leadingSteps } from "../../source/shell.js";
import { type NodeRunner, REPORT_FLAGS, runnerIn } from "../runners.js";

const VALUE = String.raw`(?:=|\s+)(?:"[^"]*"|'[^']*'|\S)+`;
const flags = (switches: string, withValue: string): RegExp =>
  new RegExp(String.raw`\s+(?:(?:${withValue})${VALUE}|(?:${switches})(?:=\S*)?(?=\s|$))`, "g");

/** These wait for ever, rewrite snapshots, run only some tests, or send the report elsewhere. */
const UNWANTED: Record<NodeRunner, RegExp> = {
  vitest: flags(
    String.raw`run|--watch|-w|--ui|--update|-u|--changed(?:\s+[^-\s]\S*)?|--run`,
    String.raw`--reporter|--outputFile(?:\.\w+)?`,
  ),
  jest: flags(
    "--watch|--watchAll|--updateSnapshot|-u|--onlyChanged|-o|--lastCommit|--onlyFailures|-f|--json|--passWithNoTests",
    "--outputFile|--changedSince",
  ),
  mocha: flags("--watch|-w|--forbid-only", "--reporter|-R|--reporter-options?|-O"),
  node: flags("--watch|--test-update-snapshots", "--test-reporter|--test-reporter-destination"),
};

/** The flags go right behind these words, since Node takes none after a file. */
const CALL: Record<NodeRunner, RegExp> = {
  vitest: /(?<=^|[\s/])(vitest(?:\.mjs)?)(?:\s+(?:run|watch|dev))?(?=\s|$)/,
  jest: /(?<=^|[\s/])(jest(?:\.js)?|(?:react-scripts|craco) test)(?=\s|$)/,
  mocha: /(?<=^|[\s/])((?:ts-)?mocha(?:\.js)?)(?=\s|$)/,
  node: /(?<=\s)(--test)(?=\s|$)/,
};

/** Substitutions, our own placeholders, and the variables that only a package manager sets. */
const UNPORTABLE = /`|\$\(|\$\{?npm_|\{(node-)?report(er)?\}/;

export interface Adapted {
  command: string;
  /** False if the script goes on after the runner. */
  isWhole: boolean;
}

/** Steps before the runner stay, as they may build what it tests. Nothing comes of a script that is more involved. */
export function adaptScript(runner: NodeRunner, script: string): Adapted | undefined {
  const { steps, isWhole } = leadingSteps(script);
  const index = steps.findIndex((step) => runnerIn(step) === runner && CALL[runner].test(step));
  const kept = steps.slice(0, index + 1);
  const step = kept.pop();
  if (step === undefined || [...kept, step].some((each) => UNPORTABLE.test(each))) return undefined;
  return {
    command: [...kept, withReport(runner, step)].join(" && "),
    isWhole: isWhole && index === steps.length - 1,
  };
}

function withReport(runner: NodeRunner, step: string): string {
  const { 0: words, 1: program, index } = CALL[runner].exec(step) as RegExpExecArray;
  const [before, after] = [step.slice(0, index), step.slice(index + words.length)];
  // Node's own flags may stand before --test. Before another runner, flags are a wrapper's.
  const wrapper = runner === "node" ? before.replace(UNWANTED.node, "") : before;
  const call = `${program}${runner === "vitest" ? " run" : ""} ${REPORT_FLAGS[runner]}`;
  return `${wrapper}${call}${after.replace(UNWANTED[runner], "")}`;
}
