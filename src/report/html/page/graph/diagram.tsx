import type { Point } from "@dagrejs/dagre";
import type { CSSProperties, VNode } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import { kindOf, type PageNode } from "../nodes.js";
import { ChosenNode } from "../parts/panel.js";
import { Glyph, toneOf, wordFor } from "../parts/status.js";
import { type Piece, piecesOf, type Subgraph } from "./layout.js";

const MOVES: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

type DrawNode = (entry: PageNode, style?: CSSProperties) => VNode;

export function Diagram({ graph }: { graph: Subgraph }): VNode {
  const { pieces, loose } = useMemo(() => piecesOf(graph), [graph]);
  const { chosen, choose } = useContext(ChosenNode);
  const [visited, visit] = useState<string>();
  const first = pieces[0]?.boxes[0]?.entry ?? graph.nodes[0];
  const stop = graph.nodes.find(({ key }) => key === visited) ?? first;
  const node: DrawNode = (entry, style) => (
    <button
      key={entry.key}
      type="button"
      class={`node ${toneOf(entry.status)}${entry.kind === "spec" ? " hub" : ""}`}
      style={style}
      title={`${entry.id}: ${entry.title}`}
      aria-expanded={entry.key === chosen}
      tabIndex={entry === stop ? 0 : -1}
      onFocus={() => visit(entry.key)}
      onClick={() => choose(entry.key)}
    >
      <Glyph tone={toneOf(entry.status)} />
      <span>
        <b>{labelOf(entry)}</b> {entry.spec && entry.title}
      </span>
      <i class="unseen">{`, ${kindOf(entry)}, ${wordFor(entry.status)}`}</i>
    </button>
  );
  return (
    <div class="diagram" role="toolbar" aria-label="Nodes of the graph" onKeyDown={move}>
      <div class="specs">{pieces.filter(({ isSpec }) => isSpec).map((piece) => drawn(piece, node))}</div>
      <div class="others">
        {pieces.filter(({ isSpec }) => !isSpec).map((piece) => drawn(piece, node))}
        {[...loose].map(([kind, members]) => (
          <div key={kind} class="loose">
            <span class="note">{kind}</span>
            {members.map((entry) => node(entry))}
          </div>
        ))}
      </div>
    </div>
  );
}

/** A spec's criteria take the width that is left, for their text. */
function drawn({ isSpec, width, height, boxes, edges }: Piece, node: DrawNode): VNode {
  const types = [...new Set(edges.map(({ type }) => type))].join(", ");
  return (
    <div key={boxes[0]?.entry.key} class="piece">
      {!isSpec && <span class="note">{`${boxes[0]?.entry.kind}: ${types}`}</span>}
      <div style={{ width: isSpec ? "100%" : px(width), height: px(height) }}>
        <Edges edges={edges} />
        {boxes.map(({ entry, left, top, width, height }) => {
          const isStretched = isSpec && entry.spec;
          const place = { left: px(left), top: px(top), height: px(height) };
          return node(entry, { ...place, width: isStretched ? `calc(100% - ${px(left)})` : px(width) });
        })}
      </div>
    </div>
  );
}

const px = (size: number): string => `${size}px`;

function labelOf({ kind, id, title, spec }: PageNode): string {
  // In a document, a criterion's id may start with that of its spec, which is drawn beside it.
  if (spec && id.startsWith(`${spec.id}.`)) return id.slice(spec.id.length + 1);
  return kind === "spec" || kind === "component" || kind === "term" ? title || id : id;
}

function move(event: KeyboardEvent): void {
  const step = MOVES[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll("button")];
  buttons[buttons.indexOf(event.target as HTMLButtonElement) + step]?.focus();
}

/** As curves. All but those to a spec's criteria end in an arrow. */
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
