// A counterexample step by step, with the model's answer beside the system's.

import type { VNode } from "preact";
import type { ReportTwin } from "../../schema.js";
import type { Criteria } from "../criteria.js";
import type { Failure } from "../oracles.js";
import { Criterion } from "../parts/criterion.js";
import { Fold } from "../parts/fold.js";
import { Status } from "../parts/status.js";
import { Table } from "../parts/table.js";
import { Command, InlineCode, NoteList } from "../parts/text.js";
import { type Found, faultIn } from "../steps.js";
import { Timelines } from "./timelines.js";

export function CounterexampleCard({ failure, criteria }: { failure: Failure; criteria: Criteria }): VNode {
  const { key, label, ordinal, counterexample: found, transcript, savedAs, twin } = failure;
  const { file, summary, repeat, report } = twin;
  const sides = transcript?.isLive ? ["Old system", "New system"] : ["Model", "System"];
  const differences = found.differences.map(({ where, expected, actual }) => ({
    isFault: true,
    cells: [where, expected, actual].map((text, index) => <InlineCode key={index} of={text} />),
  }));
  return (
    <article id={key} class="card">
      <h3>
        {label} {ordinal && <span class="tag">{ordinal}</span>} {file && <code class="note">{file}</code>}
      </h3>
      {found === twin.counterexample && <p class="note">{summary}</p>}
      <Steps found={found} transcript={transcript} />
      <Timelines found={found} transcript={transcript} />
      <RoundTrips found={found} transcript={transcript} />
      {transcript?.order && <p class="order">{transcript.order.replace(/:$/, ".")}</p>}
      <Table caption="Where they differ" head={["At", ...sides]} rows={differences} layout="sides" />
      <Printed title="What happened" text={transcript?.detail} />
      <Printed title="The system's last output" text={transcript?.output} />
      <Breaches found={found} criteria={criteria} />
      {repeat && <h4>Repeat it</h4>}
      {repeat && <Command text={repeat} />}
      <NoteList notes={[...(transcript?.remarks ?? []), ...(savedAs ? [`Saved in ${savedAs}.`] : [])]} />
      {/* An earlier version's result has the remarks and the command only there. */}
      <Fold summary="As the terminal showed it" startsOpen={!transcript?.remarks}>
        <pre>{report}</pre>
      </Fold>
    </article>
  );
}

function Printed({ title, text }: { title: string; text: string | undefined }): VNode | null {
  if (!text) return null;
  return (
    <>
      <h4>{title}</h4>
      <pre>{text}</pre>
    </>
  );
}

function Breaches({ found, criteria }: { found: Found; criteria: Criteria }): VNode | null {
  const broken = [
    ...found.criteria.map(criteria.named),
    ...found.invariants.map((name) => ({ id: "The twin's invariant", title: `“${name}”` })),
  ];
  if (broken.length === 0) return null;
  return (
    <>
      <h4>It breaks</h4>
      <ul>
        {broken.map((each, index) => (
          <li key={index}>
            <Criterion of={each} />
          </li>
        ))}
      </ul>
    </>
  );
}

function Steps({ found, transcript }: { found: Found; transcript: ReportTwin["transcript"] }): VNode {
  const fault = faultIn(found);
  const rows = found.steps.map(({ operation, args, overlap }, index) => {
    const { args: shown = JSON.stringify(args), model, system, conditions } = transcript?.steps[index] ?? {};
    const isFault = fault.steps.includes(index + 1);
    const step = (
      <div key="step" class="step">
        <span class="number">{index + 1}</span>
        <div>
          <code>
            <b>{operation}</b>({shown})
          </code>
          {overlap && <span class="tag">client {overlap.client}</span>}
          {conditions && <p class="note">{conditions}</p>}
          {fault.steps.at(-1) === index + 1 && <Status of="failed" word={fault.what} />}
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
