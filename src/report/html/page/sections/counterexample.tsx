// A counterexample step by step, with the model's answer beside the system's.

import type { VNode } from "preact";
import type { ReportTwin } from "../../schema.js";
import type { PageNode } from "../nodes.js";
import type { Named } from "../oracles.js";
import { Fold } from "../parts/fold.js";
import { NodeLink } from "../parts/panel.js";
import { Status } from "../parts/status.js";
import { Table } from "../parts/table.js";
import { FactList, InlineCode, NoteList } from "../parts/text.js";
import { counted } from "../words.js";
import { Timelines } from "./timelines.js";

type Found = NonNullable<ReportTwin["counterexample"]>;

export function CounterexampleCard({
  twin,
  entries,
}: {
  twin: Named<ReportTwin>;
  entries: PageNode[];
}): VNode {
  const { label, summary, transcript, savedAs, report } = twin;
  const found = twin.counterexample as Found;
  const sides = transcript?.isLive ? ["Old system", "New system"] : ["Model", "System"];
  const differences = found.differences.map(({ where, expected, actual }) => ({
    isFault: true,
    cells: [where, expected, actual].map((text, index) => <InlineCode key={index} of={text} />),
  }));
  const breaches = [
    ...found.invariants.map((name) => ["invariant", name]),
    ...found.criteria.map((id) => {
      const entry = entries.find((each) => each.id === id);
      return entry ? [<NodeLink key={id} entry={entry} />, entry.title] : [id];
    }),
  ];
  return (
    <article class="card">
      <h3>{label}</h3>
      <p class="note">{summary}</p>
      <Steps found={found} transcript={transcript} />
      <Timelines found={found} />
      <RoundTrips found={found} transcript={transcript} />
      {transcript?.order && <p>{transcript.order.replace(/:$/, ".")}</p>}
      {transcript?.detail && <pre>{transcript.detail}</pre>}
      <Table caption="Where they differ" head={["At", ...sides]} rows={differences} layout="sides" />
      {breaches.length > 0 && <h4>It breaks</h4>}
      <FactList facts={breaches} />
      <NoteList notes={remarksOn(found, savedAs)} />
      <Fold summary="The twin's whole report">
        <pre>{report}</pre>
      </Fold>
    </article>
  );
}

function Steps({ found, transcript }: { found: Found; transcript: ReportTwin["transcript"] }): VNode {
  const { steps, differences } = found;
  const failingStep = /^answer of step (\d+)/.exec(differences[0]?.where ?? "")?.[1];
  const lastGroup = steps.at(-1)?.overlap?.group;
  const rows = steps.map(({ operation, args, overlap }, index) => {
    const { args: shown = JSON.stringify(args), model, system, conditions } = transcript?.steps[index] ?? {};
    const isLast = index === steps.length - 1 || (overlap !== undefined && overlap.group === lastGroup);
    const isFault = failingStep ? index + 1 === Number(failingStep) : isLast;
    const step = (
      <div key="step" class="step">
        <span class="number">{index + 1}</span>
        <div>
          <code>
            <b>{operation}</b>({shown})
          </code>
          {overlap && <span class="tag">client {overlap.client}</span>}
          {conditions && <p class="note">{conditions}</p>}
          {isFault && <Status of="failed" word={faultOf(found)} />}
        </div>
      </div>
    );
    const answers = [...(transcript?.isLive ? [] : [model]), system];
    return {
      isFault,
      cells: [step, ...answers.map((text, side) => <InlineCode key={side} of={text ?? "–"} />)],
    };
  });
  const head = transcript?.isLive
    ? ["Step", "The new system answers"]
    : ["Step", "The model expects", "The system answers"];
  return <Table caption="Steps, from a reset" head={head} rows={rows} layout="sides" />;
}

function RoundTrips({ found, transcript }: { found: Found; transcript: ReportTwin["transcript"] }): VNode {
  const rows = (transcript?.roundTrips ?? []).map(({ step, statement, event }) => {
    const trip = (
      <div key="trip" class="step">
        <span class="number">{step}</span>
        <div>
          <code>{statement}</code>
          {event && <span class="tag">{event}</span>}
        </div>
      </div>
    );
    return { cells: found.steps[step - 1]?.overlap?.client === 1 ? [trip, ""] : ["", trip] };
  });
  return (
    <Table caption="Their round trips, in order" head={["Client 1", "Client 2"]} rows={rows} layout="sides" />
  );
}

function faultOf({ kind, differences }: Found): string {
  if (kind !== "divergence") return `the system ${kind === "crash" ? "crashes" : "hangs"}`;
  if (differences.length === 0) return "an invariant breaks";
  return differences.some(({ where }) => /^answer($|[.[]| of step)/.test(where))
    ? "the answers differ"
    : "the state differs afterwards";
}

function remarksOn({ steps, originalLength, flaky, observersMatter }: Found, savedAs?: string): string[] {
  return [
    steps.length < originalLength && `Shrunk from ${counted(originalLength, "step")}.`,
    flaky && "It is flaky: it did not fail each time that it was repeated.",
    observersMatter &&
      "It passes when the observers run only at the end, so reading the system seems to change it.",
    savedAs && `Saved in ${savedAs}.`,
  ].filter((remark) => typeof remark === "string");
}
