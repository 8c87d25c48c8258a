// With --test-agent: which criteria need a test, and whether the tests that it wrote fail as they must.

import { createJiti } from "jiti";
import type { Gated } from "../gate/gate.js";
import { namesId } from "../gate/reworded.js";
import { currentCode } from "../gate/site.js";
import type { Guard } from "../guard/guard.js";
import { usesNothing } from "../guard/protected/open-tests.js";
import { changesBetween, contentOf, type Tree } from "../guard/trees/tree.js";
import { spellingsIn } from "../spec/aliases.js";
import { SOURCE_FILE } from "../support/imports.js";
import { covers } from "../verdict/evidence.js";
import { isSkeleton, isTestFileIn, testTextsIn } from "./held-tests.js";

export interface Review {
  /** What the test agent has yet to do. */
  remarks: string[];
  /** Criteria whose new tests pass already, and that have no other evidence. */
  unproven: Set<string>;
}

/** Those that had no written test at the base. What a twin or a replay shows to work already can have none that fails. */
export function untestedIn({ judgement, graph }: Gated, { base }: Guard): string[] {
  const spellingsOf = spellingsIn(graph);
  const atBase = [...testTextsIn(base.tree, isTestFileIn(base, [])).values()];
  const written = atBase.flatMap((text) => text.written).join("\n");
  return judgement.nodes
    .filter(({ id, required }) => required && !namesId(written, spellingsOf(id)))
    .filter(({ evidence }) => {
      const others = evidence.filter(({ source, check }) => source !== "test" && check !== "holdout");
      return others.length === 0 || others.some(({ outcome }) => outcome !== "passed");
    })
    .map(({ id }) => id);
}

export function reviewTests(
  ids: string[],
  { judgement: { checks, nodes }, graph }: Gated,
  guard: Guard,
): Review {
  const spellingsOf = spellingsIn(graph);
  const now = currentCode({ guard }).tree;
  const isTestFile = isTestFileIn(guard.base, []);
  const texts = [...testTextsIn(now, isTestFile).values()];
  const written = texts.flatMap((text) => text.written.filter((piece) => !usesNothing(piece))).join("\n");
  const runs = checks.filter(({ kind }) => kind === "tests");
  const review: Review = { remarks: [], unproven: new Set() };
  for (const id of ids) {
    const tests = runs.flatMap(({ evidence }) => evidence.filter((item) => covers(item, spellingsOf(id))));
    const hasOtherEvidence = checks.some(
      ({ kind, evidence }) =>
        ["twin", "parity", "lean"].includes(kind) && evidence.some((item) => covers(item, spellingsOf(id))),
    );
    if (tests.some((test) => test.outcome === "skipped" || isSkeleton(test, texts))) {
      review.remarks.push(`${id} has a test that is skipped, or still a skeleton.`);
    } else if (tests.length === 0) {
      // Its file may import what is yet to be written.
      if (!namesId(written, spellingsOf(id)) || !runs.some(({ verdict }) => verdict === "red"))
        review.remarks.push(`${id} has no test that runs.`);
    } else if (tests.every(({ outcome }) => outcome === "passed")) {
      if (hasOtherEvidence) review.remarks.push(`The tests of ${id} pass already. One must fail first.`);
      else review.unproven.add(id);
    }
  }
  // Once frozen, these could never be mended.
  if (nodes.some(({ kind, convergence }) => convergence === "Orphaned" && kind !== "component"))
    review.remarks.push("A marker names an id that the graph lacks.");
  review.remarks.push(...syntaxErrorsIn(guard.base.tree, now, isTestFile));
  if (runs.some(({ facts, verdict }) => facts?.lost || verdict === "unknown"))
    review.remarks.push("Not all tests ran.");
  return review;
}

/** A report cannot tell such a file from one that imports what is yet to be written. */
function syntaxErrorsIn(base: Tree, now: Tree, isTestFile: (path: string) => boolean): string[] {
  const jiti = createJiti(import.meta.url, { fsCache: false, jsx: true });
  const paths = changesBetween(base.entries, now.entries)
    .filter(({ path, change }) => change !== "deleted" && SOURCE_FILE.test(path) && isTestFile(path))
    .map(({ path }) => path);
  return paths.flatMap((filename) => {
    const source = String(contentOf(now, filename) ?? "");
    const code = jiti.transform({
      source,
      filename,
      ts: /tsx?$/.test(filename),
      jsx: !/\.[cm]?ts$/.test(filename),
      async: true,
    });
    return code.startsWith("exports.__JITI_ERROR__") ? `${filename} has a syntax error.` : [];
  });
}
