// What a twin reached, and what it never did.

import type { ComponentChildren, VNode } from "preact";
import type { ReportTwin } from "../../schema.js";
import type { Criteria, PageCriterion } from "../criteria.js";
import type { Named } from "../oracles.js";
import { Criterion } from "../parts/criterion.js";
import { Paged } from "../parts/paged.js";
import { Status } from "../parts/status.js";
import { Table } from "../parts/table.js";
import { InlineCode, NoteList, Problems } from "../parts/text.js";
import { capitalised, digits } from "../words.js";

type Gap = [title: string, items: ComponentChildren[]];

export function Reach({ twins, criteria }: { twins: Named<ReportTwin>[]; criteria: Criteria }): VNode {
  const uncovered: Gap = [
    "Criteria that no twin of this run covers",
    criteria.withoutTwin.map(shownCriterion),
  ];
  const isSole = twins.length === 1;
  return (
    <>
      {twins.map((twin) => (
        <ReachCard
          key={twin.key}
          twin={twin}
          gaps={[...gapsOf(twin, criteria), ...(isSole ? [uncovered] : [])]}
        />
      ))}
      {!isSole && criteria.withoutTwin.length > 0 && (
        <article class="card">
          <h3>Never reached by any twin</h3>
          <Gaps gaps={[uncovered]} />
        </article>
      )}
    </>
  );
}

function ReachCard({ twin, gaps }: { twin: Named<ReportTwin>; gaps: Gap[] }): VNode {
  const { key, label, verdict, summary, problems, notes, counterexample } = twin;
  return (
    <article id={key} class="card">
      <h3>
        {label} <Status of={verdict} />
      </h3>
      <p class="note">{summary}</p>
      <Problems problems={problems} />
      <div class="halves">
        <div>
          <h4>Reached: steps by outcome</h4>
          <Outcomes twin={twin} />
        </div>
        <div>
          <h4>Never reached</h4>
          <p class="note">
            {counterexample && "The search met a counterexample, so it may have reached less than it can. "}
            What the model leaves out, no twin can find.
          </p>
          <Gaps gaps={gaps} />
        </div>
      </div>
      <Conditions twin={twin} />
      <NoteList notes={notes} />
    </article>
  );
}

/** Only steps that agreed have an outcome. */
function Outcomes({ twin }: { twin: ReportTwin }): VNode {
  const reached = Object.entries(twin.reach.outcomes).filter(([operation]) => wasSent(operation, twin));
  const most = Math.max(1, ...reached.flatMap(([, outcomes]) => outcomes.map(({ steps }) => steps)));
  if (reached.length === 0) return <p class="note">No step was sent.</p>;
  return (
    <dl class="outcomes">
      {reached.map(([operation, outcomes]) => (
        <div key={operation}>
          <dt>{operation}</dt>
          {outcomes.length === 0 && (
            <dd class="note">
              {isInCounterexample(operation, twin) ? "in the counterexample" : "sent, with no outcome"}
            </dd>
          )}
          {outcomes.map(({ outcome, steps }) => (
            <dd key={outcome} class="counted">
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
  );
}

function wasSent(name: string, twin: ReportTwin): boolean {
  return (
    Boolean(twin.operations[name] || twin.reach.outcomes[name]?.length) || isInCounterexample(name, twin)
  );
}

function isInCounterexample(name: string, twin: ReportTwin): boolean {
  return [twin, ...twin.further].some(({ counterexample }) =>
    counterexample?.steps.some(({ operation }) => operation === name),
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

function gapsOf(twin: ReportTwin, criteria: Criteria): Gap[] {
  const { outcomes, unreachedCriteria, untakenBranches, uncheckedFields } = twin.reach;
  const unchecked = [...Object.entries(uncheckedFields.answers), ...Object.entries(uncheckedFields.readings)];
  const survivors = twin.litmus.filter(({ fate }) => fate === "survived");
  const { unreached = [], omitted = 0 } = twin.reach.code ?? {};
  const changed = unreached.filter(({ isChanged }) => isChanged);
  const asCode = (texts: string[]): VNode[] => texts.map((text) => <InlineCode key={text} of={text} />);
  return [
    ["Changed code of the system", shownCode(changed)],
    ["Operations", asCode(Object.keys(outcomes).filter((name) => !wasSent(name, twin)))],
    ["Criteria that it names", unreachedCriteria.map(criteria.named).map(shownCriterion)],
    [
      `${changed.length > 0 ? "Other code" : "Code"} of the system`,
      [
        ...shownCode(unreached.filter(({ isChanged }) => !isChanged)),
        ...(omitted > 0 ? [`… and ${digits(omitted)} more`] : []),
      ],
    ],
    ["Branches of the model", asCode(untakenBranches)],
    [
      "Fields that the model leaves unchecked",
      asCode(unchecked.map(([name, fields]) => `${name}: ${fields.join("; ")}`)),
    ],
    [
      "Planted faults that survived",
      survivors.map(({ kind, target, advice = "" }) => `${capitalised(kind)} in ${target}. ${advice}`),
    ],
    ["Conditions", untriedConditions(twin)],
  ];
}

/** An earlier version's result tells only of overlaps. */
function untriedConditions({ conditions, reach, counterexample }: ReportTwin): string[] {
  const overlaps = {
    tried: reach.groups || Number(counterexample?.steps.some(({ overlap }) => overlap) ?? 0),
  };
  const untried = Object.entries({ overlaps, ...conditions }).flatMap(([name, { tried }]) =>
    tried > 0 ? [] : name,
  );
  const noRace = untried.includes("overlaps") ? " So it could find no race." : "";
  return untried.length > 0 ? [`It did not try: ${untried.join(", ")}.${noRace}`] : [];
}

function shownCode(blocks: NonNullable<ReportTwin["reach"]["code"]>["unreached"]): VNode[] {
  return blocks.map(({ file, line, endLine, text }, index) => (
    <div key={index} class="block">
      <code class="note">{`${file}:${line}${endLine > line ? `-${endLine}` : ""}`}</code>
      <InlineCode of={text} />
    </div>
  ));
}

function shownCriterion(criterion: PageCriterion): VNode {
  return <Criterion of={criterion} />;
}

function Gaps({ gaps }: { gaps: Gap[] }): VNode {
  const lists = gaps
    .filter(([, items]) => items.length > 0)
    .map(([title, items]) => (
      <div key={title} class="gap">
        <Status of="unreached" word={title} />
        <Paged items={items} first={6}>
          {(shown) => (
            <ul>
              {shown.map((item, index) => (
                <li key={index}>{item}</li>
              ))}
            </ul>
          )}
        </Paged>
      </div>
    ));
  return <>{lists}</>;
}
