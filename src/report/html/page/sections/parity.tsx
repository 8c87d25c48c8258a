// A replay's differences by route, with the masks and deltas that were in force.

import type { VNode } from "preact";
import type { ReportReplay } from "../../schema.js";
import type { Named } from "../oracles.js";
import { Fold } from "../parts/fold.js";
import { Paged } from "../parts/paged.js";
import { Status } from "../parts/status.js";
import { Table } from "../parts/table.js";
import { InlineCode, NoteList } from "../parts/text.js";
import { counted, digits, placeOf } from "../words.js";

const OPEN_AT_FIRST = 3;

export function Parity({ replay }: { replay: Named<ReportReplay> }): VNode {
  const { label, verdict, summary, fields, routes, differences, notes } = replay;
  return (
    <article id={replay.key} class="card">
      <h3>
        {label} <Status of={verdict} />
      </h3>
      <p class="note">
        {summary} ({digits(fields.compared)} compared, {digits(fields.masked)} masked,{" "}
        {digits(fields.ignored)} ignored)
      </p>
      <div class="rows">
        <Paged items={routes.toSorted((a, b) => b.differing - a.differing)} first={12}>
          {(shown) =>
            shown.map((route, index) => (
              <Route
                key={route.route}
                {...route}
                isEarly={index < OPEN_AT_FIRST}
                differences={differences.filter((each) => each.route === route.route)}
              />
            ))
          }
        </Paged>
      </div>
      <Rules {...replay} />
      <NoteList notes={notes} />
    </article>
  );
}

type RouteProps = ReportReplay["routes"][number] & Pick<ReportReplay, "differences"> & { isEarly: boolean };

function Route({ route, exchanges, differing, compared, differences, isEarly }: RouteProps): VNode {
  const [state, word] =
    differing > 0 ? ["red", "differs"] : compared > 0 ? ["green", "passes"] : ["unknown", "unchecked"];
  const rows = differences.map(({ path, count: times, example, shrunk }) => ({
    isFault: true,
    cells: [
      <div key="path">
        <InlineCode of={path} />
        <span class="note">
          in {counted(times, "exchange")}, such as {example.request} ({placeOf(example)})
        </span>
        {shrunk.length > 0 && (
          <span class="note">Shown by: {shrunk.map(({ request }) => request).join(" → ")}</span>
        )}
      </div>,
      <InlineCode key="old" of={example.expected} />,
      <div key="new">
        <InlineCode of={example.actual} />
        <span class="note">{example.note}</span>
      </div>,
    ],
  }));
  const summary = (
    <>
      <Status of={state} word={word} />
      <code class="grows">{route}</code>
      <span class="note">
        {differing > 0 && `${digits(differing)} of `}
        {counted(exchanges, "exchange")}
      </span>
    </>
  );
  return (
    <Fold summary={summary} startsOpen={isEarly && differing > 0}>
      <Table
        caption={counted(rows.length, "difference")}
        head={["Path", "Recorded", "Now"]}
        rows={rows}
        layout="sides"
      />
      {rows.length === 0 && <p class="note">{counted(compared, "field")} compared.</p>}
    </Fold>
  );
}

function Rules({ masks, deltas }: ReportReplay): VNode {
  const scope = ({ route, path }: { route?: string; path: string }): VNode => (
    <div>
      <InlineCode of={path} />
      <span class="note">on {route ?? "every route"}</span>
    </div>
  );
  const maskRows = masks.map((mask) => ({
    cells: [
      scope(mask),
      mask.pattern ? `${mask.as}, where ${mask.pattern} matches` : mask.as,
      mask.reason,
      <Status key="use" of={mask.used ? "passed" : "unreached"} word={mask.used ? "used" : "never met"} />,
    ],
  }));
  const deltaRows = deltas.map((delta) => ({
    cells: [
      scope(delta),
      <InlineCode key="change" of={`${delta.was} → ${delta.now}${delta.sometimes ? ", sometimes" : ""}`} />,
      delta.reason,
      <Status
        key="use"
        of={delta.used ? "passed" : "failed"}
        word={delta.used ? "happened" : "did not happen"}
      />,
    ],
  }));
  return (
    <>
      <Table
        caption="Masks in force: what may vary"
        head={["Path", "As", "Reason", "In this run"]}
        rows={maskRows}
        layout="rules"
      />
      <Table
        caption="Deltas in force: what is meant to differ"
        head={["Path", "Change", "Reason", "In this run"]}
        rows={deltaRows}
        layout="rules"
      />
    </>
  );
}
