// The spec graph and the list of its criteria, under one search and one set of filters.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { Filters } from "../graph/filters.js";
import { GraphView } from "../graph/graph-view.js";
import { byUrgency, type Filter, matching, type PageNode } from "../nodes.js";
import { Fold } from "../parts/fold.js";
import { GradeTags } from "../parts/grades.js";
import { NodeFacts } from "../parts/node-facts.js";
import { Paged } from "../parts/paged.js";
import { Status } from "../parts/status.js";
import { digits } from "../words.js";

const MAX_ID_IN_COLUMN = 24;

interface Props {
  entries: PageNode[];
  filter: Filter;
  onFilter(filter: Filter): void;
}

export function Spec({ entries, filter, onFilter }: Props): VNode {
  const found = useMemo(() => matching(entries, filter), [entries, filter]);
  // A spec only sums up its criteria, so it is listed only if it is asked for.
  const listed = useMemo(
    () => byUrgency(found.filter(({ kind }) => kind !== "spec" || filter.kind === "spec")),
    [found, filter],
  );
  return (
    <>
      <div class="card">
        <Filters entries={entries} found={found.length} filter={filter} onChange={onFilter} />
        <GraphView found={found} />
      </div>
      <h2>
        Criteria and other nodes <span class="tally">{digits(listed.length)}</span>
      </h2>
      <div id="criteria" class="card rows">
        {listed.length === 0 && <p class="note">No criterion matches.</p>}
        <Paged items={listed}>{(shown) => shown.map((entry) => <Row key={entry.key} entry={entry} />)}</Paged>
      </div>
    </>
  );
}

function Row({ entry }: { entry: PageNode }): VNode {
  const { status, id, title, reason } = entry;
  const summary = (
    <>
      <Status of={status} />
      {id.length <= MAX_ID_IN_COLUMN && <code class="name">{id}</code>}
      <span class="grows">
        {id.length > MAX_ID_IN_COLUMN && <code class="note">{id}</code>}
        {title || reason}
      </span>
      <GradeTags entry={entry} />
    </>
  );
  return (
    <Fold summary={summary}>
      <NodeFacts entry={entry} />
    </Fold>
  );
}
