// Two short lists under the verdict: what is not done, and what only a person can decide.

import type { VNode } from "preact";
import type { Report, ReportCheck } from "../../schema.js";
import { byUrgency, needsWork, type PageNode } from "../nodes.js";
import { alarmsIn, replaysIn, twinsInReport } from "../oracles.js";
import { Paged } from "../parts/paged.js";
import { NodeLink } from "../parts/panel.js";
import { Status } from "../parts/status.js";
import { capitalised, counted } from "../words.js";

const FIRST_SHOWN = 4;

interface Item {
  state: string;
  word?: string;
  title: string | VNode;
  text: string;
  /** The section that tells more. */
  section?: string;
}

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
        flag={report.guard?.approval?.flag}
      />
    </div>
  );
}

function openIn({ checks, findings, twins, replay }: Report, entries: PageNode[]): Item[] {
  const runs = [
    ...checks.map((check) => ({ ...check, title: `The check “${check.name}”`, section: sectionOf(check) })),
    ...twins.map((twin) => ({ ...twin, title: `The twin “${twin.name}”`, section: "reach" })),
    ...(replay ? [{ ...replay, title: "The replay", section: "parity" }] : []),
  ];
  return [
    ...runs
      .filter(({ verdict }) => verdict !== "green")
      .map(({ verdict, title, summary, section }) => ({ state: verdict, title, text: summary, section })),
    ...findings
      .filter(({ severity }) => severity === "error")
      .map(({ id, message }) => ({ state: "error", title: id, text: message, section: "checks" })),
    ...byUrgency(entries.filter(needsWork)).map((entry) => ({
      state: entry.status,
      title: <NodeLink entry={entry} />,
      text: entry.title || (entry.reason ?? ""),
    })),
  ];
}

function sectionOf({ twins, replay }: ReportCheck): string {
  return twins.some(({ counterexample }) => counterexample)
    ? "counterexamples"
    : replay
      ? "parity"
      : "checks";
}

function questionsIn(report: Report, entries: PageNode[]): Item[] {
  const { stop, reason = "", attempts, guard } = report;
  const questions: Item[] = [];
  const ask = (word: string, title: Item["title"], text: string, section?: string): unknown =>
    questions.push({ state: "needs-person", word, title, text, section });

  if (stop === "asked") ask("question", "The agent asks", attempts?.at(-1)?.question || reason, "attempts");
  else if (stop && stop !== "green")
    ask("loop", `It stopped: ${stop}`, reason, attempts?.length ? "attempts" : undefined);

  const alarms = alarmsIn(report);
  for (const { file, change, protectedAs } of alarms.filter(({ isActive }) => isActive))
    ask(
      "alarm",
      file,
      `${capitalised(change)}, though protected as ${protectedAs}. Is that intended?`,
      "alarms",
    );
  const undone = alarms.filter(({ isActive, remark }) => !isActive && remark !== "approved").length;
  if (undone > 0) {
    const title = `${counted(undone, "alarm")} in earlier attempts`;
    ask("alarm", title, "The agent changed what judges it. That was undone.", "alarms");
  }

  for (const entry of entries.filter(({ cause }) => cause === "not-proven" || cause === "reworded"))
    ask("criterion", <NodeLink entry={entry} />, entry.reason ?? "");
  for (const { kind, name, file } of guard?.approval?.open ?? [])
    if (kind !== "file" && kind !== "criterion")
      ask(kind, name, `It is not as at the base${file ? `, in ${file}` : ""}. Is that intended?`, "checks");

  for (const { label, transcript, counterexample } of twinsInReport(report)) {
    if (counterexample?.kind !== "divergence") continue;
    const text = transcript?.isLive
      ? "Old and new differ. Is that intended?"
      : "Model and system disagree. Which of the two is wrong?";
    ask("twin", `A counterexample in “${label}”`, text, "counterexamples");
  }
  for (const { label, differences } of replaysIn(report)) {
    const title = `${counted(differences.length, "difference")} in “${label}”`;
    if (differences.length > 0) ask("parity", title, "If one is intended, add a delta for it.", "parity");
  }
  return questions;
}

function List({
  id,
  title,
  items,
  otherwise,
  flag,
}: {
  id: string;
  title: string;
  items: Item[];
  otherwise: string;
  /** Approves the items. */
  flag?: string;
}): VNode {
  return (
    <section id={id} class="card" aria-labelledby={`${id}-title`}>
      <h2 id={`${id}-title`}>
        {title} <span class="tally">{items.length}</span>
      </h2>
      {items.length === 0 && <p class="note">{otherwise}</p>}
      <Paged items={items} first={FIRST_SHOWN}>
        {(shown) => (
          <ul>
            {shown.map(({ state, word, title, text, section }, index) => (
              <li key={index}>
                <Status of={state} word={word} />
                <div>
                  {section ? <a href={`#${section}`}>{title}</a> : <b>{title}</b>}
                  <span class="note">{text}</span>
                </div>
              </li>
            ))}
          </ul>
        )}
      </Paged>
      {flag && (
        <>
          <p class="note">Once a code owner has reviewed these, this approves them:</p>
          <pre class="flag">{flag}</pre>
        </>
      )}
    </section>
  );
}
