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
/** By the start of a path: what differs, where that is not the answer. */
const EFFECTS = new Map([
  ["calls", "outbound call"],
  ["rows", "database"],
  ["events", "event"],
]);

export function Parity({ replay }: { replay: Named<ReportReplay> }): VNode {
  const { label, verdict, summary, fields, routes, differences, notes } = replay;
  const shared = differences.filter((difference) => difference.routes.length > 0);
  return (
    <article id={replay.key} class="card">
      <h3>
        {label} <Status of={verdict} />
      </h3>
      <p class="note">
        {summary} ({digits(fields.compared)} compared, {digits(fields.masked)} masked,{" "}
        {digits(fields.ignored)} ignored)
      </p>
      <Differences caption="On several routes" differences={shared} />
      <div class="rows">
        <Paged items={routes.toSorted((a, b) => b.differing - a.differing)} first={12}>
          {(shown) =>
            shown.map((route, index) => (
              <Route
                key={route.route}
                {...route}
                isEarly={index < OPEN_AT_FIRST}
                differences={differences.filter(
                  (each) => each.route === route.route && each.routes.length === 0,
                )}
                shared={shared.filter((each) => each.routes.includes(route.route)).length}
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

type RouteProps = ReportReplay["routes"][number] &
  Pick<ReportReplay, "differences"> & { shared: number; isEarly: boolean };

function Route({ route, exchanges, differing, compared, differences, shared, isEarly }: RouteProps): VNode {
  const [state, word] =
    differing > 0 ? ["red", "differs"] : compared > 0 ? ["green", "passes"] : ["unknown", "unchecked"];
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
    <Fold summary={summary} startsOpen={isEarly && differences.length > 0}>
      <Differences caption={counted(differences.length, "difference")} differences={differences} />
      <p class="note">
        {counted(compared, "field")} compared.
        {shared > 0 && ` It shares ${counted(shared, "difference")} with other routes, as listed above.`}
      </p>
    </Fold>
  );
}

function Differences({
  caption,
  differences,
}: { caption: string } & Pick<ReportReplay, "differences">): VNode {
  const rows = differences.map(({ path, routes, count: times, example, shrunk }) => ({
    isFault: true,
    cells: [
      <div key="path">
        <EffectTag path={path} /> <InlineCode of={path} />
        <span class="note">
          in {counted(times, "exchange")}
          {routes.length > 0 && ` on ${counted(routes.length, "route")}`}, such as {example.request} (
          {placeOf(example)})
        </span>
        {example.at !== path && (
          <span class="note">
            at <InlineCode of={example.at} />
          </span>
        )}
        {shrunk.length > 0 && (
          <span class="note">Shown from a reset by: {shrunk.map(({ request }) => request).join(" → ")}</span>
        )}
      </div>,
      <InlineCode key="old" of={example.expected} />,
      <div key="new">
        <InlineCode of={example.actual} />
        <span class="note">{example.note}</span>
      </div>,
    ],
  }));
  return <Table caption={caption} head={["Path", "Recorded", "Now"]} rows={rows} layout="sides" />;
}

function EffectTag({ path }: { path: string }): VNode | null {
  const effect = EFFECTS.get(/^\$\.(\w+)/.exec(path)?.[1] ?? "");
  return effect ? <span class="tag">{effect}</span> : null;
}

function Rules({ masks, deltas }: ReportReplay): VNode {
  const scope = ({ route, path, pattern }: { route?: string; path: string; pattern?: string }): VNode => (
    <div>
      <InlineCode of={path} />
      <span class="note">on {route ?? "every route"}</span>
      {pattern && (
        <span class="note">
          where <InlineCode of={pattern} /> matches
        </span>
      )}
    </div>
  );
  const maskRows = masks.map((mask) => ({
    cells: [
      scope(mask),
      mask.as,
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
