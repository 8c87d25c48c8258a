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
  const more = left > STEP ? `${STEP} more of ${digits(left)}` : `${left} more`;
  return (
    <>
      {children(items.slice(0, limit))}
      {/* It stays when all is shown, or the keyboard would lose its place. */}
      {items.length > first && (
        <button type="button" class="more" onClick={() => setLimit(left > 0 ? limit + STEP : first)}>
          {left > 0 ? `Show ${more}` : "Show fewer"}
        </button>
      )}
    </>
  );
}
