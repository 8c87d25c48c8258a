// Turns a package's test script into a command that writes a report, and keeps its config, loader and files.

import { type NodeRunner, REPORT_FLAGS, runnerIn, TEST_COMMANDS } from "../runners.js";

const VALUE = String.raw`(?:=|\s+)(?:"[^"]*"|'[^']*'|\S)+`;
const flags = (switches: string, withValue: string): RegExp =>
  new RegExp(String.raw`\s+(?:(?:${withValue})${VALUE}|(?:${switches})(?:=\S*)?(?=\s|$))`, "g");

/** These wait for ever, rewrite snapshots, run only some tests, or send the report elsewhere. */
const UNWANTED: Record<NodeRunner, RegExp> = {
  vitest: flags("--watch|-w|--ui|--update|-u|--changed|--run", String.raw`--reporter|--outputFile(?:\.\w+)?`),
  jest: flags(
    "--watch|--watchAll|--updateSnapshot|-u|--onlyChanged|-o|--json|--passWithNoTests",
    "--outputFile",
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

/** Steps before the runner stay, as they may build what it tests. Anything more involved gets the plain command. */
export function commandFor(runner: NodeRunner, script: string): string {
  const steps = script.split(/\s*&&\s*/);
  const calls = steps.map((step) => runnerIn(step) === runner && CALL[runner].test(step));
  const [index, isQuotedAcross] = [calls.indexOf(true), steps.some(hasOpenQuote)];
  const isSimple = !steps.some((step) =>
    /[&|;\n`]|\$\(|\{(node-)?report(er)?\}/.test(step.replace(/"[^"$`]*"|'[^']*'/g, "")),
  );
  if (index < 0 || index !== calls.lastIndexOf(true) || isQuotedAcross || !isSimple)
    return TEST_COMMANDS[runner];

  const step = steps[index] ?? "";
  const { 0: words, 1: program, index: start } = CALL[runner].exec(step) as RegExpExecArray;
  const [before, after] = [step.slice(0, start), step.slice(start + words.length)];
  // Node's own flags may stand before --test. Before another runner, flags are a wrapper's.
  const wrapper = runner === "node" ? before.replace(UNWANTED.node, "") : before;
  const call = `${program}${runner === "vitest" ? " run" : ""} ${REPORT_FLAGS[runner]}`;
  return [...steps.slice(0, index), `${wrapper}${call}${after.replace(UNWANTED[runner], "")}`].join(" && ");
}

function hasOpenQuote(step: string): boolean {
  return /["']/.test(step.replace(/"[^"]*"|'[^']*'/g, ""));
}
