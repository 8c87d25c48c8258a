// Turns the places that messages name into places from the repository's top, which is what CI can link to.

import { join, relative, resolve } from "node:path";
import { CONFIG_FILE } from "../../config/schema.js";
import { workspaceOf } from "../../guard/base.js";
import type { Place } from "../../support/errors.js";
import { isFile, readTextFile } from "../../support/files.js";
import { leadsOutside, under } from "../../support/paths.js";

/** A place, and the id that is declared there. */
type Wanted = Partial<Place> & { id?: string };

export interface Places {
  home: Place;
  /** Nothing for a place that is no file of the repository, such as a holdout's. */
  locate(place: Wanted | undefined): Place | undefined;
}

/** Most messages name a file from the project's folder, and those about an argument from `cwd`. */
export function placesFrom(cwd: string, first: "project" | "cwd"): Places {
  const { disk, prefix } = workspaceOf(cwd);
  const root = join(disk.top, prefix);
  const folders = first === "project" ? [root, cwd] : [cwd, root];
  const idLines = new Map<string, Map<string, number>>();
  return {
    home: { file: under(prefix, CONFIG_FILE) },
    locate({ file, line, column, id } = {}) {
      const path = file && folders.map((folder) => resolve(folder, file)).find(isFile);
      const fromTop = path && relative(disk.top, path);
      if (!path || !fromTop || leadsOutside(fromTop)) return undefined;
      if (line !== undefined || id === undefined) return { file: fromTop, line, column };
      if (!idLines.has(path)) idLines.set(path, linesOfIdsIn(path));
      return { file: fromTop, line: idLines.get(path)?.get(id) };
    },
  };
}

/** The graph knows no lines within a node's file, and a spec may hold many criteria. */
function linesOfIdsIn(path: string): Map<string, number> {
  const lines = new Map<string, number>();
  try {
    for (const [index, text] of readTextFile(path, path).text.split("\n").entries())
      for (const [, id = ""] of text.matchAll(/"[iI]d"\s*:\s*"([^"]+)"/g)) lines.set(id, index + 1);
  } catch {
    // A check has changed the file since it was judged, and the file alone has to do.
  }
  return lines;
}
