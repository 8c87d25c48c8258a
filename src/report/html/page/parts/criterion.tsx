// A criterion in a list: its id, which opens its node if the report has one, and its text.

import type { VNode } from "preact";
import type { PageCriterion } from "../criteria.js";
import { NodeLink } from "./panel.js";

export function Criterion({ of: { id, title, entry } }: { of: PageCriterion }): VNode {
  return (
    <span class="criterion">
      <b>{entry ? <NodeLink entry={entry} /> : id}</b> {title}
    </span>
  );
}
