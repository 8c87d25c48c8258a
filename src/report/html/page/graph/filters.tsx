// The search and the filters. The filters by convergence are the graph's legend too.

import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { groupBy } from "../../../../support/lists.js";
import { type Filter, kindOf, NO_FILTER, type NodeStatus, type PageNode, STATUSES } from "../nodes.js";
import { Status } from "../parts/status.js";
import { counted, digits } from "../words.js";

interface Props {
  entries: PageNode[];
  found: number;
  filter: Filter;
  onChange(filter: Filter): void;
}

export function Filters({ entries, found, filter, onChange }: Props): VNode {
  const { search, statuses, kind } = filter;
  const byStatus = useMemo(() => groupBy(entries, ({ status }) => status), [entries]);
  const kinds = useMemo(() => [...new Set(entries.map(kindOf))].sort(), [entries]);
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== "/" || event.target === field.current) return;
      event.preventDefault();
      field.current?.focus();
    };
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);
  const toggled = (one: NodeStatus): NodeStatus[] =>
    statuses.includes(one) ? statuses.filter((each) => each !== one) : [...statuses, one];
  return (
    <search class="filters">
      <input
        ref={field}
        type="search"
        aria-label="Search the spec graph"
        placeholder="Search ids, text, files and evidence ( / )"
        value={search}
        onInput={({ currentTarget }) => onChange({ ...filter, search: currentTarget.value })}
      />
      <select
        aria-label="Kind"
        value={kind}
        onChange={({ currentTarget }) => onChange({ ...filter, kind: currentTarget.value })}
      >
        <option value="">Every kind</option>
        {kinds.map((each) => (
          <option key={each}>{each}</option>
        ))}
      </select>
      <div class="chips">
        {STATUSES.filter((each) => byStatus.has(each) || statuses.includes(each)).map((each) => (
          <button
            key={each}
            type="button"
            aria-pressed={statuses.includes(each)}
            onClick={() => onChange({ ...filter, statuses: toggled(each) })}
          >
            <Status of={each} /> {digits(byStatus.get(each)?.length ?? 0)}
          </button>
        ))}
        {found < entries.length && (
          <button type="button" onClick={() => onChange(NO_FILTER)}>
            Show all
          </button>
        )}
        <span class="note" role="status">
          {found < entries.length && `${digits(found)} of `}
          {counted(entries.length, "node")}
        </span>
      </div>
    </search>
  );
}
