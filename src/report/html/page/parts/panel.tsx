// The chosen node, in a panel over the page. It can be opened from wherever a node is named.

import { createContext, type VNode } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { PageNode } from "../nodes.js";
import { NodeFacts } from "./node-facts.js";
import { Status } from "./status.js";
import { useKey } from "./use-key.js";

/** By the node's key. */
export const ChosenNode = createContext<{ chosen?: string; choose(key?: string): void }>({ choose() {} });

export function NodeLink({ entry: { key, id } }: { entry: PageNode }): VNode {
  const { chosen, choose } = useContext(ChosenNode);
  return (
    <button type="button" class="plain" aria-expanded={key === chosen} onClick={() => choose(key)}>
      {id}
    </button>
  );
}

export function Panel({ entry, onSearch }: { entry: PageNode; onSearch(text: string): void }): VNode {
  const { choose } = useContext(ChosenNode);
  const panel = useRef<HTMLDivElement>(null);
  const opener = useRef(document.activeElement as HTMLElement | null);
  useLayoutEffect(() => panel.current?.focus({ preventScroll: true }), []);
  const close = (): void => {
    // A reader who has moved on keeps their place.
    const { activeElement, body } = document;
    if (activeElement === body || panel.current?.contains(activeElement))
      opener.current?.focus({ preventScroll: true });
    choose(undefined);
  };
  useKey("Escape", close);
  const { id } = entry.spec ?? entry;
  const showInGraph = (): void => {
    onSearch(id);
    location.assign("#spec");
    choose(undefined);
  };
  return (
    <div ref={panel} class="panel card" role="dialog" aria-label={entry.id} tabIndex={-1}>
      <div class="head">
        <Status of={entry.status} />
        <code class="grows">{entry.id}</code>
        <button type="button" onClick={close}>
          Close
        </button>
      </div>
      <p>{entry.title}</p>
      <NodeFacts entry={entry} />
      <button type="button" class="more" onClick={showInGraph}>
        Find {id} in the graph
      </button>
    </div>
  );
}
