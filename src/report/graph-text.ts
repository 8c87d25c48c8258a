// The graph and its findings, for a terminal.

import { criteriaOf, type Graph, sentenceOf } from "../spec/graph.js";
import type { NodeChange } from "../spec/node-files.js";
import { type NodeKind, titleOf } from "../spec/nodes.js";
import type { Finding } from "../spec/validate.js";
import { describeProblem } from "../support/errors.js";
import { count, oneLine, printable, shorten } from "../support/text.js";
import { badge, widthOf } from "./style.js";

export function renderGraph({ nodes, files }: Graph): string {
  const width = widthOf(nodes.map(({ id }) => id));
  const lines = nodes.flatMap((node) => {
    const placed = (text: string, line?: number): string =>
      line === undefined ? text : `${text}  (${oneLine(files.get(node) ?? "")}:${line})`;
    const head = `${node.kind.padEnd(10)} ${node.id.padEnd(width)}  ${shorten(oneLine(titleOf(node)), 120)}`;
    if (node.kind !== "spec") return head;
    const criteria = criteriaOf(node).map((criterion) =>
      placed(`${" ".repeat(13)}${criterion.id}: ${sentenceOf(criterion)}`, criterion.line),
    );
    return [placed(head, node.line), ...criteria];
  });
  return printable([...lines, count(nodes.length, "node")].join("\n"));
}

export function renderFindings(findings: Finding[]): string {
  return findings
    .map((finding) => `${badge(finding.severity)} ${printable(describeProblem(finding))}`)
    .join("\n");
}

export function renderChanges(changes: NodeChange[], written: boolean, kind: NodeKind = "test"): string {
  if (changes.length === 0) return `The ${kind} nodes are up to date.`;
  const lines = changes.map(
    ({ action, file }) => `${written ? `${action}d` : `would ${action}`} ${printable(file)}`,
  );
  return [...lines, ...(written ? [] : ["Nothing was written. Add --write to make these changes."])].join(
    "\n",
  );
}
