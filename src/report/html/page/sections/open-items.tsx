// Two short lists under the verdict: what is not done, and what only a person can decide.

import type { VNode } from "preact";
import type { Report, ReportCheck } from "../../schema.js";
import { byUrgency, needsWork, type PageNode } from "../nodes.js";
import { failuresOf, twinsInReport } from "../oracles.js";
import { Paged } from "../parts/paged.js";
import { NodeLink } from "../parts/panel.js";
import { Status } from "../parts/status.js";
import { Advice } from "../parts/text.js";
import { type OpenItem, questionsIn } from "../questions.js";
import { digits } from "../words.js";

const FIRST_SHOWN = 4;

export function OpenItems({ report, entries }: { report: Report; entries: PageNode[] }): VNode | null {
  const [open, questions] = [openIn(report, entries), questionsIn(report, entries)];
  // Where nothing was measured, "nothing is open" would mislead.
  if (open.length + questions.length === 0 && report.verdict !== "green") return null;
  return (
    <div class="open-items">
      <List id="open" title="Not done" items={open} otherwise="Nothing that was measured is open." />
      <List
        id="judgement"
        title="Needs your judgement"
        items={questions}
        otherwise="Nothing waits for a person."
      />
    </div>
  );
}

function openIn(report: Report, entries: PageNode[]): OpenItem[] {
  const { checks, findings, replay } = report;
  const runs = [
    ...checks.map((check) => ({ ...check, title: `The check “${check.name}”`, target: sectionOf(check) })),
    ...twinsInReport({ ...report, checks: [] }).map((twin) => ({
      ...twin,
      title: `The twin “${twin.name}”`,
      target: failuresOf(twin)[0]?.key ?? twin.key,
    })),
    ...(replay ? [{ ...replay, title: "The replay", target: "parity" }] : []),
  ];
  return [
    ...runs
      .filter(({ verdict }) => verdict !== "green")
      .map(({ verdict, title, summary, target }) => ({ state: verdict, title, text: summary, target })),
    ...findings
      .filter(({ severity }) => severity === "error")
      .map(({ id, message }) => ({ state: "error", title: id, text: message, target: "checks" })),
    ...byUrgency(entries.filter(needsWork)).map((entry) => ({
      state: entry.status,
      title: <NodeLink entry={entry} />,
      text: entry.title || (entry.reason ?? ""),
    })),
  ];
}

function sectionOf({ twins, replay }: ReportCheck): string {
  if (twins.some(({ counterexample }) => counterexample)) return "counterexamples";
  return replay ? "parity" : "checks";
}

interface ListProps {
  id: string;
  title: string;
  items: OpenItem[];
  otherwise: string;
}

function List({ id, title, items, otherwise }: ListProps): VNode {
  return (
    <section id={id} class="card" aria-labelledby={`${id}-title`}>
      <h2 id={`${id}-title`}>
        {title} <span class="tally">{digits(items.length)}</span>
      </h2>
      {items.length === 0 && <p class="note">{otherwise}</p>}
      <Paged items={items} first={FIRST_SHOWN}>
        {(shown) => (
          <ul>
            {shown.map((item, index) => (
              <Item key={index} {...item} />
            ))}
          </ul>
        )}
      </Paged>
    </section>
  );
}

function Item({ state, word, title, text, answers, target }: OpenItem): VNode {
  return (
    <li>
      <Status of={state} word={word} />
      <div>
        {target ? <a href={`#${target}`}>{title}</a> : <b>{title}</b>}
        <span class="note">{text}</span>
        {answers?.map((step, index) => (
          <span key={step} class="note">
            <b>{index === 0 ? "Yes" : "No"}:</b> <Advice text={step} />.
          </span>
        ))}
      </div>
    </li>
  );
}
