// `lackmus report`. It judges nothing, so it ends with 0 whatever the verdict that it shows.

import { resolve } from "node:path";
import { type Workspace, workspaceOf } from "../guard/base.js";
import { documentOf } from "../report/html/document.js";
import { lastReport, savedReport } from "../report/html/read.js";
import { REPORT_START } from "../report/html/report-file.js";
import type { Report } from "../report/html/schema.js";
import { verdictFileOf } from "../report/html/verdict-file.js";
import { badge } from "../report/style.js";
import { mistake } from "../support/errors.js";
import { printable } from "../support/text.js";
import { claimOutFile } from "./out-file.js";
import { type CommandResult, log } from "./result.js";

interface Flags {
  out?: string;
  from?: string;
  serve?: boolean;
  port?: number;
}

export async function reportCommand({
  out = "lackmus-report.html",
  from,
  serve,
  port,
}: Flags): Promise<CommandResult> {
  if (port !== undefined && !serve)
    throw mistake("--port needs --serve.", "Add --serve, or leave out --port.");
  const workspace = workspaceOf(process.cwd());
  if (serve) return serveUntilInterrupted(workspace, port ?? 0);
  const write = claimOutFile("--out", out, REPORT_START);
  const report = from === undefined ? lastReport(workspace) : savedReport(workspace, resolve(from), from);
  if (report.state === "never-run") throw noVerdict(workspace);
  write(report, documentOf);
  const { verdict, summary, command, state, measuredAt, commit, laterChanges } = report;
  return {
    verdict: "green",
    text: `Wrote ${printable(out)}. ${describe(report)}`,
    json: {
      file: out,
      verdict,
      summary,
      command,
      state,
      measuredAt,
      commit,
      stale: laterChanges !== undefined,
    },
  };
}

async function serveUntilInterrupted(workspace: Workspace, port: number): Promise<CommandResult> {
  const { serveReport } = await import("../report/html/server.js");
  const { url, close } = await serveReport(workspace, port);
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, close);
  log("It follows each loop and gate of this project. Press Ctrl-C to finish.");
  return { verdict: "green", text: `The report is at ${url}`, json: { url } };
}

function noVerdict(workspace: Workspace): Error {
  return mistake(
    "This project has no verdict yet.",
    verdictFileOf(workspace) === undefined
      ? "Set XDG_STATE_HOME to a writable folder outside the repository, and run `lackmus gate`."
      : "Run `lackmus gate` here first, or give its saved --json output with --from.",
  );
}

function describe({ state, command, verdict, summary, laterChanges }: Report): string {
  const run = `\`lackmus ${printable(command)}\``;
  if (state !== "ended")
    return `There is no verdict: ${run} ${state === "running" ? "is still running" : "did not finish"}.`;
  const stale = laterChanges ? `\nThe project has changed since. Run ${run} again for today's verdict.` : "";
  return `It shows ${run}, which was ${badge(verdict)}${summary ? `: ${printable(summary)}` : "."}${stale}`;
}
