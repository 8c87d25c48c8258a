// `lackmus twin`.

import { verdictOfTwins } from "../checks/twin.js";
import { runTwins, type TwinsOptions } from "../gate/twins.js";
import { badge } from "../report/style.js";
import { describeProblem } from "../support/errors.js";
import { count, printable } from "../support/text.js";
import type { Outcome } from "./outcome.js";

export async function twinCommand(
  files: string[],
  options: Omit<TwinsOptions, "cwd" | "files" | "onOutput">,
): Promise<Outcome> {
  const onOutput = (text: string): void => void process.stderr.write(printable(text));
  const { results, problems } = await runTwins({ ...options, cwd: process.cwd(), files, onOutput });
  const verdict = verdictOfTwins({ results, problems });
  const paragraphs = [...results.map(({ report }) => report), ...problems.map(describeProblem)];
  const text = `${printable(paragraphs.join("\n\n"))}\n\n${badge(verdict)}: ${count(results.length, "twin")} ran`;
  return { verdict, text, json: { verdict, twins: results, problems } };
}
