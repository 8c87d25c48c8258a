// A loop's attempts: how many criteria passed after each, and what it cost.

import type { VNode } from "preact";
import type { Report, ReportAttempt } from "../../schema.js";
import { Glyph, Status, toneOf } from "../parts/status.js";
import { Table } from "../parts/table.js";
import { counted, digits, inDollars, shortDuration } from "../words.js";

const MAX_CHARTED = 18;
const HEAD = ["Attempt", "Verdict", "What the gate found", "Passing", "Files", "Time", "Cost"];

export function AttemptsSection({ report, attempts }: { report: Report; attempts: ReportAttempt[] }): VNode {
  const { costUsd, reason, state } = report;
  const timeMs = attempts.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0);
  const cost = typeof costUsd === "number" ? inDollars(costUsd) : "no cost reported";
  const unjudged = state === "running" ? "working" : "not judged";
  const rows = attempts.map(
    ({ number, role, verdict, summary, passing, required, changedFiles, durationMs, costUsd }) => ({
      cells: [
        role === "tests" ? `${number}, tests` : number,
        <Status key="verdict" of={verdict ?? "unknown"} word={verdict ?? unjudged} />,
        summary,
        passing !== undefined && `${digits(passing)} of ${digits(required ?? 0)}`,
        changedFiles,
        durationMs !== undefined && shortDuration(durationMs),
        costUsd !== undefined && inDollars(costUsd),
      ],
    }),
  );
  return (
    <div class="card">
      <h3>{[counted(attempts.length, "attempt"), shortDuration(timeMs), cost].join(" · ")}</h3>
      {/* Any other reason is the next step, at the top. */}
      {reason && report.verdict === "green" && <p class="note">{reason}</p>}
      <Chart attempts={attempts} />
      <Table caption="Each attempt" head={HEAD} rows={rows} layout="attempts" />
    </div>
  );
}

/** The table says the same, so the chart is for the eye alone. */
function Chart({ attempts }: { attempts: ReportAttempt[] }): VNode {
  const most = Math.max(1, ...attempts.map(({ required = 0 }) => required));
  let spent = 0;
  const columns = attempts.map((attempt) => {
    spent += attempt.costUsd ?? 0;
    return { ...attempt, spent };
  });
  const share = (part: number, whole: number): { height: string } => ({ height: `${(100 * part) / whole}%` });
  return (
    <div
      class="chart"
      role="img"
      aria-label={`Criteria passing after each attempt: ${attempts.map(({ passing }) => passing ?? "unknown").join(", ")}`}
    >
      <div class="axis">
        <span class="plot">Criteria passing, of {digits(most)}</span>
        <span class="label">Attempt</span>
        {spent > 0 && <span class="spent">Cost so far</span>}
      </div>
      {columns.slice(-MAX_CHARTED).map(({ number, verdict, passing, spent: soFar }) => (
        <div key={number} class="column">
          <span class="plot">
            <i style={share(passing ?? 0, most)}>
              <b>{passing ?? "…"}</b>
            </i>
          </span>
          <span class="label">
            <Glyph tone={toneOf(verdict ?? "unknown")} />
            {number}
          </span>
          {spent > 0 && (
            <span class="spent">
              <i style={share(soFar, spent)}>
                <b>{inDollars(soFar)}</b>
              </i>
            </span>
          )}
        </div>
      ))}
    </div>
  );
}
