// Skeletons for pytest. A function's name cannot hold a marker, so it goes into a property of the case.
// A skipped test records none. By the comment, the gate can say that it was skipped.

import { basename } from "node:path";
import { literal } from "../../source/quoting.js";
import type { Writer } from "./language.js";
import { testNames } from "./names.js";

export const writePytest: Writer = (skeletons, path) => {
  const nameOf = testNames();
  const tests = skeletons.map(
    ({ id, marker, label, failure }) => `# ${marker}
def ${nameOf(id)}(record_property):
    ""${literal(label)}""
    record_property("spot", ${literal(id)})
    raise NotImplementedError(${literal(failure)})
`,
  );
  const isFound = /^(test_[^.]*|[^.]*_test)\.py$/.test(basename(path));
  const notes = isFound ? [] : ["By default, pytest loads only test_*.py and *_test.py, with no other dot."];
  return { code: tests.join("\n\n"), notes };
};
