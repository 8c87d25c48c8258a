// Writes a marked, failing test for each node that nothing covers. Users' text appears only inside string literals.

import { markerFor, withoutMarkers } from "../../core/judge/markers.js";
import type { JudgedNode } from "../../gate/judgement/judgement.js";
import { oneLine, shorten } from "../../support/text.js";
import { writeXunit } from "./dotnet.js";
import type { Framework } from "./framework.js";
import { writeGo } from "./go.js";
import { writeJunit } from "./java.js";
import { javascriptWriter } from "./javascript.js";
import type { GeneratedCode, Skeleton, Writer } from "./language.js";
import { writePytest } from "./python.js";
import { writeRust } from "./rust.js";

/** Compilers limit a literal's length, and reports a name's. */
const MAX_TITLE_LENGTH = 2000;

const WRITERS: Record<Framework, Writer> = {
  vitest: javascriptWriter("vitest"),
  jest: javascriptWriter("jest"),
  mocha: javascriptWriter("mocha"),
  node: javascriptWriter("node"),
  pytest: writePytest,
  xunit: writeXunit,
  junit: writeJunit,
  go: writeGo,
  cargo: writeRust,
  playwright: javascriptWriter("playwright"),
};

export function uncoveredNodes(nodes: JudgedNode[]): JudgedNode[] {
  return nodes.filter(({ kind, cause }) => cause === "no-evidence" && kind !== "spec");
}

/** `path` is absolute. The files around it decide the package, the namespace or the kind of import. */
export function renderSkeletons(
  nodes: Pick<JudgedNode, "id" | "title">[],
  framework: Framework,
  path: string,
): GeneratedCode {
  return WRITERS[framework](nodes.map(skeletonOf), path);
}

function skeletonOf({ id, title }: Pick<JudgedNode, "id" | "title">): Skeleton {
  const marker = markerFor(id);
  const text = shorten(withoutMarkers(oneLine(title)), MAX_TITLE_LENGTH);
  return { id, marker, label: `${marker} ${text}`, failure: `Not written yet: ${id}` };
}
