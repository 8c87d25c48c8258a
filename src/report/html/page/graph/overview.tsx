// A graph that is too large for labels, as a map: each spec with its criteria around it. However many nodes there
// are, it is a handful of paths.

import { hierarchy, treemap, treemapSquarify } from "d3-hierarchy";
import type { VNode } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { groupBy } from "../../../../support/lists.js";
import { type PageNode, STATUSES } from "../nodes.js";
import { ChosenNode } from "../parts/panel.js";
import { type Tone, toneOf } from "../parts/status.js";
import { counted } from "../words.js";
import type { Subgraph } from "./layout.js";

const [WIDTH, HEIGHT] = [1100, 560];
/** Turning by this much from one node to the next fills a disc evenly. */
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

interface Dot {
  entry: PageNode;
  x: number;
  y: number;
}

export function Overview({ graph }: { graph: Subgraph }): VNode {
  const { choose } = useContext(ChosenNode);
  const { dots, edges, marks } = useMemo(() => mapOf(graph), [graph]);
  const chooseNearest = ({ currentTarget, clientX, clientY }: PointerEvent): void => {
    const { left, top, width } = (currentTarget as Element).getBoundingClientRect();
    const distance = ({ x, y }: Dot): number =>
      Math.hypot(x - ((clientX - left) * WIDTH) / width, y - ((clientY - top) * WIDTH) / width);
    choose(dots.reduce((best, next) => (distance(next) < distance(best) ? next : best)).entry.key);
  };
  return (
    <figure class="overview">
      <svg
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="img"
        aria-label={`A map of ${counted(dots.length, "node")}. The list below has each of them.`}
        onPointerUp={chooseNearest}
      >
        <path class="links" d={edges} />
        {marks.map(([tone, path]) => (
          <path key={tone} class={tone} d={path} />
        ))}
      </svg>
      <figcaption class="note">
        Each cluster is a spec with its criteria, or a kind of node. Pick a node, or search and filter until
        the labels fit.
      </figcaption>
    </figure>
  );
}

function mapOf({ nodes, links }: Subgraph): { dots: Dot[]; edges: string; marks: [Tone, string][] } {
  const dots = dotsOf(nodes);
  const at = new Map(dots.map(({ entry, x, y }) => [entry.key, `${x} ${y}`]));
  const radius = Math.min(6, 0.24 * Math.sqrt((WIDTH * HEIGHT) / nodes.length));
  const byStatus = groupBy(dots, ({ entry }) => entry.status);
  return {
    dots,
    edges: links.map(({ from, to }) => `M${at.get(from)}L${at.get(to)}`).join(""),
    // The most urgent last, so that they lie on top.
    marks: STATUSES.toReversed().map((status) => {
      const shape = shapeOf(toneOf(status), radius);
      return [toneOf(status), (byStatus.get(status) ?? []).map(({ x, y }) => `M${x} ${y}${shape}`).join("")];
    }),
  };
}

function dotsOf(nodes: PageNode[]): Dot[] {
  type Cluster = { members?: PageNode[]; children?: Cluster[] };
  const clusters = groupBy(nodes, (entry) => entry.spec ?? (entry.kind === "spec" ? entry : entry.kind));
  const root = hierarchy<Cluster>({ children: [...clusters.values()].map((members) => ({ members })) })
    .sum(({ members }) => members?.length ?? 0)
    .sort((a, b) => (b.value ?? 0) - (a.value ?? 0));
  const cells = treemap<Cluster>()
    .tile(treemapSquarify.ratio(1))
    .size([WIDTH, HEIGHT])
    .paddingOuter(6)(root)
    .leaves();
  return cells.flatMap(({ x0, x1, y0, y1, data: { members = [] } }) =>
    members.map((entry, index) => {
      const [reach, angle] = [0.42 * Math.sqrt(index / members.length), index * GOLDEN_ANGLE];
      const [x, y] = [
        x0 + (x1 - x0) * (0.5 + reach * Math.cos(angle)),
        y0 + (y1 - y0) * (0.5 + reach * Math.sin(angle)),
      ];
      return { entry, x: Math.round(x * 10) / 10, y: Math.round(y * 10) / 10 };
    }),
  );
}

/** The outlines of the glyphs. What needs work is larger. */
function shapeOf(tone: Tone, radius: number): string {
  const size = (factor: number): number => Number((radius * factor).toFixed(1));
  if (tone === "bad") return `m-${size(1.5)} -${size(1.5)}h${size(3)}v${size(3)}h-${size(3)}z`;
  if (tone === "person")
    return `m0 -${size(2)}l${size(2)} ${size(2)} -${size(2)} ${size(2)} -${size(2)} -${size(2)}z`;
  const r = size(tone === "open" ? 1.3 : tone === "none" ? 0.6 : 0.9);
  return `m-${r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 -${2 * r} 0`;
}
