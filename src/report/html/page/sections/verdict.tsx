// The top of the page: whether it is done, and how far that can be trusted.

import type { VNode } from "preact";
import type { Report } from "../../schema.js";
import { headlineOf, noticesOn } from "../headline.js";
import { type PageNode, STATUSES } from "../nodes.js";
import { Glyph, Status, toneOf, wordFor } from "../parts/status.js";
import { Advice, Instructions, Problems } from "../parts/text.js";
import { capitalised, counted, digits, moment, shortId } from "../words.js";

const GUARDS = new Map([
  ["none", "The working tree was taken on trust"],
  ["content", "The protected files were watched"],
  ["sandbox", "Files watched, and the code confined"],
]);

interface Props {
  report: Report;
  entries: PageNode[];
}

export function VerdictSection({ report, entries }: Props): VNode {
  const { verdict, state, problems, next } = report;
  const summary = report.summary ?? report.twins.map(({ name, summary }) => `${name}: ${summary}`).join("; ");
  // A green that no longer holds must not look like one.
  const tone = verdict === "green" && report.laterChanges ? "open" : toneOf(verdict);
  return (
    <section id="verdict" class={`verdict ${tone}`} aria-label="Verdict">
      <div aria-live="polite">
        <h1>
          <Glyph tone={tone} />
          {headlineOf(report)}
          {state === "ended" && <span class={`word ${toneOf(verdict)}`}>{verdict}</span>}
        </h1>
        {summary && <p class="lead">{state === "ended" ? summary : `Last measured: ${summary}`}</p>}
      </div>
      {noticesOn(report).map((text) => (
        <p key={text} class="notice">
          <Advice text={text} />
        </p>
      ))}
      <Problems problems={problems} />
      <Share entries={entries.filter(({ required }) => required)} />
      {next && (
        <div id="next" class="next">
          <h2>Next</h2>
          <div>
            <Instructions text={capitalised(next)} />
          </div>
        </div>
      )}
      {state !== "never-run" && <Provenance report={report} />}
    </section>
  );
}

function Share({ entries }: { entries: PageNode[] }): VNode | null {
  const parts = STATUSES.toReversed()
    .map((status) => ({ status, size: entries.filter((entry) => entry.status === status).length }))
    .filter(({ size }) => size > 0);
  if (parts.length === 0) return null;
  return (
    <div class="share">
      <div class="strip" aria-hidden="true">
        {parts.map(({ status, size }) => (
          <span key={status} class={toneOf(status)} style={{ flexGrow: size }} />
        ))}
      </div>
      <ul aria-label="Criteria">
        <li class="note">{counted(entries.length, "criterion", "criteria")}:</li>
        {parts.map(({ status, size }) => (
          <li key={status}>
            <Status of={status} word={`${digits(size)} ${wordFor(status)}`} />
          </li>
        ))}
      </ul>
    </div>
  );
}

function Provenance({ report }: { report: Report }): VNode {
  const { guard, measuredAt, startedAt, commit, command } = report;
  const time = measuredAt ?? startedAt;
  const facts = [
    guard && ["Guard", capitalised(guard.level), GUARDS.get(guard.level)],
    [
      measuredAt || !time ? "Measured" : "Started",
      time ? moment(time) : "Not noted in the saved result",
      `by lackmus ${command}`,
    ],
    (commit || guard) && [
      commit ? "On commit" : "Files",
      shortId(commit ?? guard?.hash ?? ""),
      commit ? guard && `working tree ${shortId(guard.hash)}` : "the hash of what was judged",
    ],
    guard?.base && ["Base", shortId(guard.base), "whose oracles are trusted"],
  ];
  return (
    <dl class="provenance">
      {facts.filter(Array.isArray).map(([name, value, remark]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            {value}
            <span class="note">{remark}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}
