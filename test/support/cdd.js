// Files of the F# tool cdd, and its published store.

import * as fs from "node:fs";
import { join } from "node:path";
import { loadGraph, openProject } from "../../src/config/project.js";
import { needSampleData, SAMPLE_DATA } from "./needs.js";
import { project } from "./project.js";

export function entry(Id, Case, Item, Convergence = "Pending") {
  return { Id, Payload: { Case, Fields: { Item } }, Convergence };
}

export function cddSpec(id, ...thens) {
  const Criteria = thens.map((Then) => ({ Given: "a state", When: "it runs", Then }));
  return entry(id, "SpecNode", { Title: "Spend", Intent: "", Criteria });
}

export function cddFiles(...entries) {
  return Object.fromEntries(entries.map((each) => [`.spot/${each.Id}.json`, each]));
}

/** A writable copy. */
export function sampleStore(context) {
  needSampleData(context);
  const folder = join(SAMPLE_DATA, "cdd-store", ".spot");
  const files = fs.readdirSync(folder).map((name) => [`.spot/${name}`, fs.readFileSync(join(folder, name))]);
  return project(Object.fromEntries(files));
}

export const graphIn = ({ root }) => loadGraph(openProject(root));
