// The graph: with labels while they can be read, and else as a map. A chosen node opens in a panel.

import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Entry } from "../nodes.js";
import { NodeFacts } from "../parts/node-facts.js";
import { Status } from "../parts/status.js";
import { Diagram } from "./diagram.js";
import { subgraphOf } from "./layout.js";
import { Overview } from "./overview.js";

const MAX_LABELLED = { nodes: 160, links: 240 };

interface Props {
  entries: Entry[];
  found: Entry[];
  onSearch(text: string): void;
}

export function Graph({ entries, found, onSearch }: Props): VNode {
  const [chosenKey, choose] = useState<string>();
  const graph = useMemo(() => subgraphOf(found), [found]);
  const chosen = entries.find(({ key }) => key === chosenKey);
  const isSmall = graph.nodes.length <= MAX_LABELLED.nodes && graph.links.length <= MAX_LABELLED.links;
  return (
    <>
      {found.length === 0 && <p class="note">No node matches.</p>}
      {isSmall ? (
        <Diagram graph={graph} chosen={chosen} onChoose={choose} />
      ) : (
        <Overview graph={graph} onChoose={choose} />
      )}
      {chosen && (
        <Panel
          key={chosen.key}
          entry={chosen}
          onClose={() => choose(undefined)}
          onSearch={isSmall ? undefined : onSearch}
        />
      )}
    </>
  );
}

function Panel({
  entry,
  onClose,
  onSearch,
}: {
  entry: Entry;
  onClose(): void;
  onSearch?(text: string): void;
}): VNode {
  const panel = useRef<HTMLDivElement>(null);
  const opener = useRef(document.activeElement as HTMLElement | null);
  useLayoutEffect(() => panel.current?.focus({ preventScroll: true }), []);
  const close = (): void => {
    opener.current?.focus({ preventScroll: true });
    onClose();
  };
  const { id } = entry.spec ?? entry;
  return (
    <div
      ref={panel}
      class="panel card"
      role="dialog"
      aria-label={entry.id}
      tabIndex={-1}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <div class="head">
        <Status of={entry.standing} />
        <code class="grows">{entry.id}</code>
        <button type="button" onClick={close}>
          Close
        </button>
      </div>
      <p>{entry.title}</p>
      <NodeFacts entry={entry} />
      {onSearch && (
        <button type="button" class="more" onClick={() => onSearch(id)}>
          Search for {id}
        </button>
      )}
    </div>
  );
}
