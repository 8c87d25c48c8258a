// Documents, read in process as the commands read them.

import { allCriteria, sentenceOf } from "../../src/spec/graph.js";
import { readGraph } from "../../src/spec/store.js";
import { validate } from "../../src/spec/validate.js";
import { project } from "./project.js";

export const lines = (...all) => `${all.join("\n")}\n`;

/** `specs` defaults to each of the files. */
export function readDocuments(files, specs = Object.keys(files)) {
  return readSpecs(project(files).root, specs);
}

export function readSpecs(root, specs) {
  const graph = readGraph(root, specs, () => undefined);
  const criteria = allCriteria(graph);
  return {
    graph,
    ids: criteria.map(({ id }) => id),
    specs: graph.nodes.map(({ id }) => id),
    texts: Object.fromEntries(criteria.map((criterion) => [criterion.id, sentenceOf(criterion)])),
    lines: criteria.map(({ line }) => line),
    findings: validate(graph).map(
      ({ severity, file, line, message }) => `${severity} ${file}:${line} ${message}`,
    ),
  };
}
