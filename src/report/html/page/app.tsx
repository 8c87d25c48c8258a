// The page: the verdict first, then what explains it, then all the rest. A section with nothing to show is left out.

import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Report } from "../schema.js";
import type { ServerLink } from "./editions.js";
import { entriesOf, NO_FILTER } from "./nodes.js";
import { alarmsIn, replaysIn, twinsIn } from "./oracles.js";
import { Choice, Panel } from "./parts/panel.js";
import { ThemeSwitch } from "./parts/theme-switch.js";
import { Agenda } from "./sections/agenda.js";
import { Alarms } from "./sections/alarms.js";
import { Attempts } from "./sections/attempts.js";
import { Checks } from "./sections/checks.js";
import { Counterexample } from "./sections/counterexample.js";
import { Parity } from "./sections/parity.js";
import { Reach } from "./sections/reach.js";
import { Spec } from "./sections/spec.js";
import { Verdict } from "./sections/verdict.js";

type Section = [id: string, title: string, content: VNode | VNode[]];

export function App({ report, link }: { report: Report; link?: ServerLink }): VNode {
  const entries = useMemo(() => entriesOf(report), [report]);
  const [filter, setFilter] = useState(NO_FILTER);
  const [chosen, choose] = useState<string>();
  const shown = entries.find(({ key }) => key === chosen);
  const { attempts = [], checks, findings } = report;
  const [alarms, twins, replays] = [alarmsIn(report), twinsIn(report), replaysIn(report)];
  const failed = twins.filter(({ counterexample }) => counterexample);
  const ifAny = (items: unknown[], ...section: Section): Section[] => (items.length > 0 ? [section] : []);
  const sections = [
    ...ifAny(alarms, "alarms", "Alarms", <Alarms alarms={alarms} />),
    ...ifAny(attempts, "attempts", "Attempts", <Attempts report={report} attempts={attempts} />),
    ...ifAny(
      failed,
      "counterexamples",
      "Counterexamples",
      failed.map((twin) => <Counterexample key={twin.key} twin={twin} entries={entries} />),
    ),
    ...ifAny(
      replays,
      "parity",
      "Parity",
      replays.map((replay) => <Parity key={replay.key} replay={replay} />),
    ),
    ...ifAny(entries, "spec", "Spec graph", <Spec entries={entries} filter={filter} onFilter={setFilter} />),
    ...ifAny(
      twins,
      "reach",
      "Twin reach",
      twins.map((twin) => <Reach key={twin.key} twin={twin} />),
    ),
    ...ifAny([...checks, ...findings], "checks", "Checks", <Checks report={report} />),
  ];
  return (
    <Choice.Provider value={{ chosen, choose }}>
      <Bar project={report.project} sections={sections} link={link} />
      <main>
        <Verdict report={report} entries={entries} />
        <Agenda report={report} entries={entries} />
        {sections.map(([id, title, content]) => (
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
    </Choice.Provider>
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
