// What a twin reached, and what it never did.

import type { VNode } from "preact";
import type { ReportTwin } from "../../schema.js";
import type { Named } from "../oracles.js";
import { Paged } from "../parts/paged.js";
import { Status } from "../parts/status.js";
import { Table } from "../parts/table.js";
import { InlineCode, NoteList, Problems } from "../parts/text.js";
import { digits } from "../words.js";

export function ReachCard({ twin }: { twin: Named<ReportTwin> }): VNode {
  const { label, verdict, summary, reach, problems, notes, counterexample } = twin;
  const reached = Object.entries(reach.outcomes).filter(([, outcomes]) => outcomes.length > 0);
  const most = Math.max(1, ...reached.flatMap(([, outcomes]) => outcomes.map(({ steps }) => steps)));
  const gaps = gapsOf(twin);
  return (
    <article class="card">
      <h3>
        {label} <Status of={verdict} />
      </h3>
      <p class="note">{summary}</p>
      <Problems problems={problems} />
      <div class="halves">
        <div>
          <h4>Reached: steps by outcome</h4>
          {reached.length === 0 && <p class="note">No step ended in agreement.</p>}
          <dl class="outcomes">
            {reached.map(([operation, outcomes]) => (
              <div key={operation}>
                <dt>{operation}</dt>
                {outcomes.map(({ outcome, steps }) => (
                  <dd key={outcome}>
                    <InlineCode of={outcome} />
                    <span class="meter">
                      <i style={{ width: `${(100 * steps) / most}%` }} />
                    </span>
                    {digits(steps)}
                  </dd>
                ))}
              </div>
            ))}
          </dl>
        </div>
        <div>
          <h4>Never reached</h4>
          {counterexample && (
            <p class="note">The search ended at the counterexample, so it reached less than it can.</p>
          )}
          {gaps.length === 0 && (
            <p class="note">It reached all of the model. What the model leaves out, it cannot know.</p>
          )}
          {gaps.map(([title, items]) => (
            <Gap key={title} title={title} items={items} />
          ))}
        </div>
      </div>
      <Conditions twin={twin} />
      <NoteList notes={notes} />
    </article>
  );
}

function Conditions({ twin }: { twin: ReportTwin }): VNode {
  const rows = Object.entries(twin.conditions).map(([name, { tried, notes }]) => ({
    cells: [
      name,
      tried > 0 ? digits(tried) : <Status key="tried" of="unreached" word="not tried" />,
      notes.join("; "),
    ],
  }));
  return (
    <Table
      caption="Conditions"
      head={["Condition", "Tried", "What was left out, and how to get it"]}
      rows={rows}
    />
  );
}

function gapsOf({ reach, litmus }: ReportTwin): [title: string, items: string[]][] {
  const { outcomes, unreachedCriteria, untakenBranches, uncheckedFields } = reach;
  const unchecked = [...Object.entries(uncheckedFields.answers), ...Object.entries(uncheckedFields.readings)];
  const survivors = litmus.filter(({ fate }) => fate === "survived");
  const gaps: [string, string[]][] = [
    ["Operations", Object.keys(outcomes).filter((name) => outcomes[name]?.length === 0)],
    ["Criteria", unreachedCriteria],
    ["Branches of the model", untakenBranches],
    [
      "Fields that the model leaves unchecked",
      unchecked.map(([name, fields]) => `${name}: ${fields.join("; ")}`),
    ],
    [
      "Planted faults that survived",
      survivors.map(({ kind, target, advice = "" }) => `${kind} in ${target}. ${advice}`),
    ],
  ];
  return gaps.filter(([, items]) => items.length > 0);
}

function Gap({ title, items }: { title: string; items: string[] }): VNode {
  return (
    <div class="gap">
      <Status of="unreached" word={title} />
      <Paged items={items} first={6}>
        {(shown) => (
          <ul>
            {shown.map((item, index) => (
              <li key={index}>
                <InlineCode of={item} />
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </div>
  );
}
