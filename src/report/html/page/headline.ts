// Whether it is done, in words: for the top of the page, its title, and a viewer without scripts.

import type { Report } from "../schema.js";
import { counted, shortId } from "./words.js";

const HEADLINES = {
  green: "Done",
  red: "Not done",
  unknown: "Could not be judged",
  "needs-person": "Needs a person",
};

const isOfOneOracle = ({ command }: Report): boolean => command === "twin" || command === "replay";

/** "Done" is said only of a whole gate that is green, on the files as they still are. */
export function headlineOf(report: Report): string {
  const { verdict, state, command, laterChanges } = report;
  if (state === "never-run") return "No verdict yet";
  if (state === "running") return command === "loop" ? "The loop is at work" : "Being measured";
  if (state === "killed") return "The run did not finish";
  if (verdict !== "green") return HEADLINES[verdict];
  if (isOfOneOracle(report)) return command === "twin" ? "No divergence found" : "No difference found";
  if (laterChanges) return "Was done, and has changed since";
  return notRequiredIn(report) > 0 ? "Done, as far as required" : HEADLINES.green;
}

export function noticesOn(report: Report): string[] {
  const { state, command, laterChanges, partial, verdict, isSaved } = report;
  const notRequired = verdict === "green" ? notRequiredIn(report) : 0;
  const run = `\`lackmus ${command}\``;
  const more = laterChanges && laterChanges.count > laterChanges.files.length ? ", …" : "";
  return [
    state === "killed" && `${run} was stopped before it had a verdict.`,
    isOfOneOracle(report) && `This is ${run} alone. Only \`lackmus gate\` says whether the project is done.`,
    isSaved && "This is a saved result. It does not tell which project or commit was judged.",
    partial && "Some checks were left out, and a partial run is never green.",
    notRequired > 0 &&
      `This run did not require ${counted(notRequired, "criterion", "criteria")} that it left open.`,
    laterChanges?.commit && `Another commit is checked out now: ${shortId(laterChanges.commit)}.`,
    laterChanges?.count &&
      `${counted(laterChanges.count, "path")} changed since the checks began: ${laterChanges.files.join(", ")}${more}`,
  ].filter((notice) => typeof notice === "string");
}

/** The open criteria that --criteria left out. */
function notRequiredIn({ nodes, links }: Report): number {
  const criteria = new Set(links.filter(({ type }) => type === "criterion").map(({ to }) => to));
  return nodes.filter(
    ({ id, kind, required, convergence }) =>
      (criteria.has(id) || kind === "invariant") && !required && convergence === "Pending",
  ).length;
}
