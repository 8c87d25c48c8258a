// A table. On a narrow screen each row becomes a block, and each cell gets its column's name.

import type { ComponentChildren, VNode } from "preact";
import { Paged } from "./paged.js";

interface Props {
  caption: string;
  head: string[];
  rows: { cells: ComponentChildren[]; isFault?: boolean }[];
  /** A class that sets the columns' widths. */
  layout?: string;
}

export function Table({ caption, head, rows, layout }: Props): VNode | null {
  if (rows.length === 0) return null;
  return (
    <Paged items={rows}>
      {(shown) => (
        <table class={layout}>
          <caption>{caption}</caption>
          <thead>
            <tr>
              {head.map((name) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map(({ cells, isFault }, row) => (
              <tr key={row} class={isFault ? "fault" : undefined}>
                {head.map((name, column) => (
                  <td key={name} data-column={name}>
                    {cells[column]}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Paged>
  );
}
