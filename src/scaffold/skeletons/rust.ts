// Skeletons for Rust. A test's name cannot hold a marker, so a comment does.

import { rustLiteral } from "../../source/quoting.js";
import type { Writer } from "./language.js";
import { testNames } from "./names.js";

export const writeRust: Writer = (skeletons, path) => {
  const nameOf = testNames();
  const tests = skeletons.map(
    ({ id, marker, label, failure }) =>
      `// ${marker}\n#[test]\nfn ${nameOf(id)}() {\n    panic!("{}", ${rustLiteral(`${failure}:${label.slice(marker.length)}`)});\n}\n`,
  );
  const notes = /\/tests\/[^/]+$/.test(path)
    ? []
    : ["Cargo finds it only in tests/, or where a `mod` names it."];
  return { code: tests.join("\n"), notes };
};
