// The edges of one piece of the graph, as curves. All but those to a spec's criteria end in an arrow.

import type { Point } from "@dagrejs/dagre";
import type { VNode } from "preact";
import type { Piece } from "./layout.js";

export function Edges({ edges }: Pick<Piece, "edges">): VNode {
  return (
    <svg class="edges" aria-hidden="true">
      {edges.map(({ from, to, type, points }) => (
        <path
          key={`${type} ${from} ${to}`}
          class={type}
          d={curveThrough(points) + (type === "criterion" ? "" : arrowAt(points))}
        />
      ))}
    </svg>
  );
}

function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      return last ? `C${(last.x + x) / 2} ${last.y} ${(last.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
    })
    .join("");
}

function arrowAt(points: Point[]): string {
  const back = 6 * Math.sign((points[0]?.x ?? 0) - (points.at(-1)?.x ?? 0));
  return `m${back} -4l${-back} 4l${back} 4`;
}
