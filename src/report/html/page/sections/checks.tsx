// Each check with its output, the findings in the graph, and the guard's notes.

import type { VNode } from "preact";
import type { Report, ReportCheck } from "../../schema.js";
import { Fold } from "../parts/fold.js";
import { Status } from "../parts/status.js";
import { Table } from "../parts/table.js";
import { InlineCode, NoteList, Problems } from "../parts/text.js";
import { shortDuration } from "../words.js";

export function Checks({ report: { checks, findings, guard } }: { report: Report }): VNode {
  const rows = findings.map((finding) => ({
    cells: [<Status key="severity" of={finding.severity} />, <Problems key="problem" problems={[finding]} />],
  }));
  return (
    <>
      {checks.length > 0 && (
        <div class="card rows">
          {checks.map((check) => (
            <CheckRow key={check.name} check={check} />
          ))}
        </div>
      )}
      {rows.length > 0 && (
        <div class="card">
          <Table caption="Findings in the graph" head={["Severity", "Finding"]} rows={rows} />
        </div>
      )}
      {guard && guard.notes.length > 0 && (
        <div class="card">
          <h3>The guard's notes</h3>
          <NoteList notes={guard.notes} />
        </div>
      )}
    </>
  );
}

function CheckRow({ check }: { check: ReportCheck }): VNode {
  const { name, kind, verdict, summary, durationMs, problems, output, theorems, twins, replay } = check;
  const rows = theorems.map(({ name, fault, axioms }) => ({
    cells: [
      <InlineCode key="name" of={name} />,
      <Status key="state" of={fault ? "failed" : "passed"} word={fault ? "no evidence" : "proved"} />,
      fault ?? `Axioms: ${axioms.join(", ") || "none"}`,
    ],
  }));
  const hasOwnSection = twins.length > 0 || replay !== undefined;
  const line = (
    <>
      <Status of={verdict} />
      <b class="name">{name}</b>
      <span class="grows">{summary}</span>
      <span class="note">
        {kind}, {shortDuration(durationMs)}
      </span>
    </>
  );
  return (
    <Fold
      summary={line}
      startsOpen={
        verdict !== "green" && (problems.length + rows.length > 0 || (Boolean(output) && !hasOwnSection))
      }
    >
      <Problems problems={problems} />
      <Table caption="Theorems" head={["Theorem", "State", "Remark"]} rows={rows} />
      {output ? (
        <pre>{output}</pre>
      ) : (
        problems.length + rows.length === 0 && <p class="note">No output was kept.</p>
      )}
    </Fold>
  );
}
