// The graph with labels. It is one stop for the Tab key, and the arrow keys move from node to node.

import type { Point } from "@dagrejs/dagre";
import type { CSSProperties, VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type Entry, kindOf } from "../nodes.js";
import { Glyph, toneOf, wordFor } from "../parts/status.js";
import { type Piece, piecesOf, type Subgraph } from "./layout.js";

const COLUMN_WIDTH = 330;
const MOVES: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

interface Props {
  graph: Subgraph;
  chosen: Entry | undefined;
  onChoose(key: string): void;
}

export function Diagram({ graph, chosen, onChoose }: Props): VNode {
  const { pieces, loose } = useMemo(() => piecesOf(graph), [graph]);
  const [visited, visit] = useState<string>();
  const stop = (graph.nodes.find(({ key }) => key === visited) ?? graph.nodes[0])?.key;
  const node = (entry: Entry, style?: CSSProperties): VNode => (
    <button
      key={entry.key}
      type="button"
      class={`node ${toneOf(entry.standing)}${entry.kind === "spec" ? " hub" : ""}`}
      style={style}
      title={`${entry.id}: ${entry.title}`}
      aria-label={`${labelOf(entry)}, ${kindOf(entry)}, ${wordFor(entry.standing)}`}
      aria-expanded={entry === chosen}
      tabIndex={entry.key === stop ? 0 : -1}
      onFocus={() => visit(entry.key)}
      onClick={() => onChoose(entry.key)}
    >
      <Glyph tone={toneOf(entry.standing)} />
      <span>{labelOf(entry)}</span>
    </button>
  );
  const drawn = ({ width, height, boxes, edges }: Piece): VNode => (
    <div key={boxes[0]?.entry.key} class={width > COLUMN_WIDTH ? "piece wide" : "piece"}>
      <div style={{ width: `${width}px`, height: `${height}px` }}>
        <Edges edges={edges} />
        {boxes.map(({ entry, ...box }) =>
          node(entry, Object.fromEntries(Object.entries(box).map(([side, size]) => [side, `${size}px`]))),
        )}
      </div>
    </div>
  );
  return (
    <div class="diagram" role="toolbar" aria-label="Nodes of the graph" onKeyDown={move}>
      {pieces.toSorted((a, b) => Number(a.width > COLUMN_WIDTH) - Number(b.width > COLUMN_WIDTH)).map(drawn)}
      {loose.size > 0 && (
        <div class="loose">
          {[...loose].map(([kind, members]) => (
            <div key={kind}>
              <span class="note">{kind}</span>
              <div>{members.map((entry) => node(entry))}</div>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}

function labelOf({ kind, id, title }: Entry): string {
  return kind === "spec" || kind === "component" || kind === "term" ? title || id : id;
}

function move(event: KeyboardEvent): void {
  const step = MOVES[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll("button")];
  buttons[buttons.indexOf(event.target as HTMLButtonElement) + step]?.focus();
}

function Edges({ edges }: Pick<Piece, "edges">): VNode {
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
