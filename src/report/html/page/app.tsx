// The page: the verdict first, then what explains it, then all the rest. A section with nothing to show is left out.

import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Report } from "../schema.js";
import { criteriaOf } from "./criteria.js";
import type { ServerLink } from "./live-reload.js";
import { NO_FILTER, pageNodesOf } from "./nodes.js";
import { alarmsIn, failuresOf, replaysIn, twinsInReport } from "./oracles.js";
import { ChosenNode, Panel } from "./parts/panel.js";
import { ThemeSwitch } from "./parts/theme-switch.js";
import { Alarms } from "./sections/alarms.js";
import { AttemptsSection } from "./sections/attempts.js";
import { Checks } from "./sections/checks.js";
import { CounterexampleCard } from "./sections/counterexample.js";
import { OpenItems } from "./sections/open-items.js";
import { Parity } from "./sections/parity.js";
import { Reach } from "./sections/reach.js";
import { Spec } from "./sections/spec.js";
import { VerdictSection } from "./sections/verdict.js";

/** It is left out unless it has items. */
type Section = [id: string, title: string, items: unknown[], content: VNode | VNode[]];

export function App({ report, link }: { report: Report; link?: ServerLink }): VNode {
  const entries = useMemo(() => pageNodesOf(report), [report]);
  const criteria = useMemo(() => criteriaOf(report, entries), [report, entries]);
  const [filter, setFilter] = useState(NO_FILTER);
  const [chosen, choose] = useState<string>();
  const shown = entries.find(({ key }) => key === chosen);
  const { attempts = [], checks, findings } = report;
  const [alarms, twins, replays] = [alarmsIn(report), twinsInReport(report), replaysIn(report)];
  const failed = twins.flatMap(failuresOf);
  const counterexamples = failed.map((failure) => (
    <CounterexampleCard key={failure.key} failure={failure} criteria={criteria} />
  ));
  const all: Section[] = [
    ["alarms", "Alarms", alarms, <Alarms key="alarms" alarms={alarms} />],
    [
      "attempts",
      "Attempts",
      attempts,
      <AttemptsSection key="attempts" report={report} attempts={attempts} />,
    ],
    ["counterexamples", "Counterexamples", failed, counterexamples],
    ["parity", "Parity", replays, replays.map((replay) => <Parity key={replay.key} replay={replay} />)],
    [
      "spec",
      "Spec graph",
      entries,
      <Spec key="spec" entries={entries} filter={filter} onFilter={setFilter} />,
    ],
    ["reach", "Twin reach", twins, <Reach key="reach" twins={twins} criteria={criteria} />],
    ["checks", "Checks", [...checks, ...findings], <Checks key="checks" report={report} />],
  ];
  const sections = all.filter(([, , items]) => items.length > 0);

  return (
    <ChosenNode.Provider value={{ chosen, choose }}>
      <Bar project={report.project} sections={sections} link={link} />
      <main>
        <VerdictSection report={report} entries={entries} />
        <OpenItems report={report} entries={entries} />
        {sections.map(([id, title, , content]) => (
          <section key={id} id={id} aria-labelledby={`${id}-title`}>
            <h2 id={`${id}-title`}>{title}</h2>
            {content}
          </section>
        ))}
        {shown && (
          <Panel key={chosen} entry={shown} onSearch={(search) => setFilter({ ...NO_FILTER, search })} />
        )}
      </main>
      <footer>
        A green verdict means that no check found a fault. It does not show that the spec is right.
      </footer>
    </ChosenNode.Provider>
  );
}

function Bar({
  project,
  sections,
  link,
}: {
  project: string;
  sections: Section[];
  link?: ServerLink;
}): VNode {
  return (
    <header class="bar">
      <a class="brand" href="#verdict">
        Lackmus <span>{project}</span>
      </a>
      <nav aria-label="Sections">
        {sections.map(([id, title]) => (
          <a key={id} href={`#${id}`}>
            {title}
          </a>
        ))}
      </nav>
      {link && (
        <span class={`link ${link}`} role="status">
          {link === "lost" ? "Server lost" : "Live"}
        </span>
      )}
      <ThemeSwitch />
    </header>
  );
}
