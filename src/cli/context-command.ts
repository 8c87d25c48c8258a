// `lackmus export-context`.

import { loadGraph, openProject } from "../config/project.js";
import { CONTEXT_HEADING, contextOf } from "../report/context/context.js";
import { mistake } from "../support/errors.js";
import { count, printable } from "../support/text.js";
import { claimOutFile } from "./out-file.js";
import type { CommandResult } from "./result.js";

const EARLIER_CONTEXT = new RegExp(`^${CONTEXT_HEADING}\\s`);

export function contextCommand(
  names: string[],
  { depth, out }: { depth?: number; out?: string },
): CommandResult {
  if (depth !== undefined && names.length === 0)
    throw mistake(
      "--depth needs an id to start from.",
      "Give one, or leave out --depth for the whole graph.",
    );
  const { ids, parts } = contextOf(loadGraph(openProject(process.cwd())), names, depth);
  const markdown = parts.join("\n\n");
  if (out !== undefined) claimOutFile("--out", out, EARLIER_CONTEXT)(`${markdown}\n`);
  return {
    verdict: "green",
    text: out === undefined ? markdown : `Wrote ${count(ids.length, "node")} to ${printable(out)}.`,
    isVerbatim: out === undefined,
    json: { ids, markdown: `${markdown}\n`, file: out },
  };
}
