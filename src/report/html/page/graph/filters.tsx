// The search and the filters. The filters by convergence are the graph's legend too.

import type { VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { groupBy } from "../../../../support/lists.js";
import {
  type Filter,
  GRADE_FILTERS,
  hasGrade,
  kindOf,
  NO_FILTER,
  type NodeStatus,
  type PageNode,
  STATUSES,
} from "../nodes.js";
import { Status } from "../parts/status.js";
import { useKey } from "../parts/use-key.js";
import { counted, digits } from "../words.js";

interface Props {
  entries: PageNode[];
  found: number;
  filter: Filter;
  onChange(filter: Filter): void;
}

export function Filters({ entries, found, filter, onChange }: Props): VNode {
  const { search, statuses, kind } = filter;
  // A spec only sums up its criteria, so it is not counted beside them.
  const byStatus = useMemo(
    () =>
      groupBy(
        entries.filter(({ kind }) => kind !== "spec"),
        ({ status }) => status,
      ),
    [entries],
  );
  const kinds = useMemo(() => [...new Set(entries.map(kindOf))].sort(), [entries]);
  const field = useRef<HTMLInputElement>(null);
  useKey("/", (event) => {
    if (event.target === field.current) return;
    event.preventDefault();
    field.current?.focus();
  });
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
            <Status of={each} /> {tallyOf(byStatus.get(each))}
          </button>
        ))}
        {found < entries.length && (
          <button type="button" onClick={() => onChange(NO_FILTER)}>
            Show all
          </button>
        )}
        <span class="note" role="status">
          {found < entries.length
            ? `${digits(found)} of ${counted(entries.length, "node")}`
            : censusOf(entries)}
        </span>
      </div>
      <GradeChips entries={entries} filter={filter} onChange={onChange} />
    </search>
  );
}

function censusOf(entries: PageNode[]): string {
  const specs = entries.filter(({ kind }) => kind === "spec").length;
  const criteria = entries.filter(({ required }) => required).length;
  const others = entries.length - specs - criteria;
  return [
    specs && counted(specs, "spec"),
    criteria && counted(criteria, "criterion", "criteria"),
    others && counted(others, "other node"),
  ]
    .filter(Boolean)
    .join(", ");
}

/** The required criteria, as at the top of the page, and then the other nodes. */
function tallyOf(entries: PageNode[] = []): string {
  const criteria = entries.filter(({ required }) => required).length;
  const others = entries.length - criteria;
  if (others === 0) return digits(criteria);
  return `${criteria > 0 ? `${digits(criteria)}, and ` : ""}${counted(others, "other node")}`;
}

function GradeChips({ entries, filter, onChange }: Omit<Props, "found">): VNode | null {
  const all = useMemo(
    () =>
      GRADE_FILTERS.map((grade) => ({
        grade,
        size: entries.filter((entry) => hasGrade(entry, grade)).length,
      })),
    [entries],
  );
  const examples = all.find(({ grade }) => grade === "example")?.size;
  const offered = all.filter(
    ({ grade, size }) =>
      grade === filter.grade || (size > 0 && !(grade === "examples only" && size === examples)),
  );
  if (offered.length === 0) return null;
  return (
    <fieldset class="chips">
      <legend>Criteria by evidence</legend>
      {offered.map(({ grade, size }) => (
        <button
          key={grade}
          type="button"
          aria-pressed={grade === filter.grade}
          onClick={() => onChange({ ...filter, grade: grade === filter.grade ? undefined : grade })}
        >
          <b>{grade}</b> {digits(size)}
        </button>
      ))}
    </fieldset>
  );
}
