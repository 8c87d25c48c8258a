// Two versions of a project in memory, as the guard reads them.

import { TreeSources } from "../../../src/gate/base-tests/sources.js";
import { idOf } from "../../../src/guard/trees/tree.js";

export const GUARD = {
  base: { prefix: "" },
  project: { root: "/project" },
  set: { reasonFor: () => undefined, isFreed: () => false },
};

/** `edits` are the files that differ. One that is undefined is deleted. */
export function versionsOf(files, edits) {
  return [files, { ...files, ...edits }].map((texts) => {
    const contents = new Map(
      Object.entries(texts).flatMap(([path, text]) =>
        text === undefined ? [] : [[path, Buffer.from(text)]],
      ),
    );
    const entries = new Map(
      [...contents].map(([path, bytes]) => [path, { kind: "file", id: idOf(bytes, "sha1") }]),
    );
    const read = (paths) => paths.map((path) => [path, contents.get(path)]);
    return new TreeSources({ entries, algorithm: "sha1", read }, GUARD);
  });
}
