// Turns a command's result into the report that CI's formats are written from.

import type { ReplayResult } from "../core/results/replay.js";
import type { TwinResult } from "../core/results/twin.js";
import { findingEntries, problemEntries, replayEntries, twinEntries } from "../report/ci/entries.js";
import { gateEntries } from "../report/ci/gate-entries.js";
import { type Places, placesFrom } from "../report/ci/places.js";
import type { CiReport } from "../report/ci/report.js";
import { renderGuard } from "../report/guard-text.js";
import type { Finding } from "../spec/validate.js";
import type { Problem } from "../support/errors.js";
import type { CommandResult } from "./result.js";

export function ciReportOf(command: string, result: CommandResult): CiReport {
  const places = placesFrom(process.cwd(), command === "replay" ? "cwd" : "project");
  return { command, verdict: result.verdict, home: places.home, notes: [], ...contentOf(result, places) };
}

function contentOf(
  { judged, json, summary = "" }: CommandResult,
  places: Places,
): Pick<CiReport, "summary" | "entries"> & Partial<CiReport> {
  if (judged) {
    const { gated, project } = judged;
    const entries = gateEntries(gated, project, places);
    return {
      summary: gated.judgement.summary,
      entries,
      notes: [renderGuard(gated.guard)],
      flag: gated.guard.approval?.flag,
    };
  }
  if ("differences" in json) {
    const result = json as unknown as ReplayResult;
    return { summary: result.summary, entries: replayEntries(result, places), notes: result.notes };
  }
  const { twins, problems, findings } = json as {
    twins?: TwinResult[];
    problems?: Problem[];
    findings: Finding[];
  };
  if (!problems) return { summary, entries: findingEntries(findings, places) };
  const entries = [...problemEntries(problems, places), ...twinEntries(twins ?? [], places)];
  return { summary: twins ? summary : `nothing was judged. ${problems[0]?.message}`, entries };
}
