// A part that opens. Its content is drawn only then, and an update of the report never opens or closes it.

import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

interface Props {
  summary: ComponentChildren;
  startsOpen?: boolean;
  children: ComponentChildren;
}

export function Fold({ summary, startsOpen = false, children }: Props): VNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details class="fold" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && <div class="inside">{children}</div>}
    </details>
  );
}
