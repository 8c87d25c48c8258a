// A list that may be very long, drawn a part at a time.

import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { digits } from "../words.js";

const STEP = 200;

interface Props<Item> {
  items: Item[];
  first?: number;
  children(shown: Item[]): ComponentChildren;
}

export function Paged<Item>({ items, first = 40, children }: Props<Item>): VNode {
  const [limit, setLimit] = useState(first);
  const left = items.length - limit;
  return (
    <>
      {children(items.slice(0, limit))}
      {left > 0 && (
        <button type="button" class="more" onClick={() => setLimit(limit + STEP)}>
          {left > STEP ? `Show ${STEP} more of ${digits(left)}` : `Show ${left} more`}
        </button>
      )}
    </>
  );
}
