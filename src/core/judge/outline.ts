// All that the judge knows of the spec graph.

import type { HasAliases } from "./aliases.js";

export interface Outline extends HasAliases {
  /** Each criterion is among them, whether or not it has a stored test node. */
  nodes: OutlineNode[];
  /** Validation has found an error, such as a dangling reference or a line of a document that it did not understand. */
  hasErrors: boolean;
}

export interface OutlineNode {
  id: string;
  /** It is a criterion, or an invariant of the domain. Green needs these Aligned. */
  isCriterion: boolean;
  measuredBy:
    | { what: "evidence" }
    | { what: "its-criteria"; ids: string[] }
    | { what: "graph-rule"; isBroken: boolean }
    | { what: "code" }
    /** A test node whose criterion is gone. */
    | { what: "lost-criterion" }
    | { what: "nothing" };
}
