// Runs the tests that an agent wrote on the base's code, where they must fail.

import { type Baseline, testsAtBase, testsInCopy } from "../gate/baseline.js";
import type { Measurement } from "../gate/guarded.js";
import { isAbout } from "../gate/reworded.js";
import { currentCode, type Grounds } from "../gate/site.js";
import type { Reason } from "../guard/protected/defaults.js";
import { CODE_FILE } from "../guard/protected/naming.js";
import { readTests, usesNothing, withoutComments } from "../guard/protected/open-tests.js";
import { changesBetween, textsOf } from "../guard/trees/tree.js";
import { spellingsIn } from "../spec/aliases.js";
import { markerFor } from "../spec/markers.js";
import { under } from "../support/paths.js";
import { type CheckResult, covers, type Evidence } from "../verdict/evidence.js";
import { isTestFileIn, testTextsIn } from "./held-tests.js";
import { oldEvidenceJudge } from "./old-evidence.js";

/** Of `ids`, those that rest on new tests alone, none of which fails on the base's code. */
export async function unprovenAmong(
  ids: string[],
  { grounds, checks, graph }: Measurement,
  baseline: Baseline,
): Promise<Set<string>> {
  const { base } = grounds.guard;
  const spellingsOf = spellingsIn(graph);
  const evidenceFor = (id: string, among: CheckResult[]): (Evidence & { check: CheckResult })[] =>
    among.flatMap((check) =>
      check.evidence.filter((item) => covers(item, spellingsOf(id))).map((item) => ({ ...item, check })),
    );
  const namesOf = (id: string, among: CheckResult[], outcome: Evidence["outcome"]): string[] =>
    evidenceFor(id, among).flatMap((item) => (item.outcome === outcome ? item.name : []));
  const hasOldEvidence = oldEvidenceJudge(grounds, checks, baseline);
  const now = currentCode(grounds).tree;
  const isTestFile = isTestFileIn(base, checks);
  const held = heldTextOf(grounds);
  const isHeld = (id: string): boolean =>
    spellingsOf(id).some((name) => held.includes(markerFor(name)) || held.includes(`[${name}]`));
  const doubted: string[] = [];
  for (const id of ids) if (!isHeld(id) && !(await hasOldEvidence(spellingsOf(id)))) doubted.push(id);
  if (doubted.length === 0) return new Set();

  // Wherever a test was declared, that file comes along: the judged code may declare tests of its own.
  const homes = new Set(
    doubted.flatMap((id) => evidenceFor(id, checks)).map(({ file }) => file && under(base.prefix, file)),
  );
  const paths = changesBetween(base.tree.entries, now.entries)
    .map(({ path }) => path)
    .filter((path) => isTestFile(path) || homes.has(path));
  const texts = testTextsIn(now, isTestFile);
  const filesNaming = (id: string): string[] =>
    [...texts]
      .filter(([, text]) =>
        text.written.some((piece) => isAbout(piece, spellingsOf(id), text) && !usesNothing(piece)),
      )
      .map(([path]) => path);
  const isMissing = (id: string, among: CheckResult[]): boolean =>
    evidenceFor(id, among).length < evidenceFor(id, checks).length;
  const runs = new Map<string, CheckResult[]>();
  const runAtBase = async (some: string[]): Promise<CheckResult[]> => {
    const key = some.join("\0");
    const results = runs.get(key) ?? (await testsAtBase(grounds, { tree: now, paths: some }));
    runs.set(key, results);
    return results;
  };
  let control: CheckResult[] | undefined;

  const failsAtBase = async (id: string, some: string[]): Promise<boolean> => {
    const atBase = await runAtBase(some);
    const failed = namesOf(id, atBase, "failed");
    if (failed.length > 0) {
      // A test that fails in a copy of the new code too has told only that it is in a copy.
      control ??= await testsInCopy(grounds);
      const passed = namesOf(id, control, "passed");
      return passed.length >= evidenceFor(id, checks).length || failed.some((name) => passed.includes(name));
    }
    // A file that imports what the base lacks fails as a whole, and reports none of its tests.
    const own = filesNaming(id);
    if (own.length === 0 || !isMissing(id, atBase) || !atBase.some(({ verdict }) => verdict === "red"))
      return false;
    const isBlamed = atBase.some(({ evidence }) =>
      evidence.some(
        ({ file, outcome }) => outcome === "failed" && file && own.includes(under(base.prefix, file)),
      ),
    );
    // Another file may have taken the whole run down.
    const alone = some.filter(
      (path) => own.includes(path) || !doubted.some((other) => filesNaming(other).includes(path)),
    );
    if (!isBlamed && alone.length < some.length) return failsAtBase(id, alone);
    control ??= await testsInCopy(grounds);
    return !isMissing(id, control);
  };
  const unproven = new Set<string>();
  for (const id of doubted) if (!(await failsAtBase(id, paths))) unproven.add(id);
  return unproven;
}

/** A test that no agent could write is not new, though it did not pass at the start. A runner's script may hold some. */
function heldTextOf({ guard, scan }: Grounds): string {
  const holders: Reason[] = ["test", "script", "listed", "config"];
  const paths = [...scan.guarded].filter(
    ([path, reason]) => holders.includes(reason) && (reason === "config" || CODE_FILE.test(path)),
  );
  const textOf = textsOf(guard.base.tree);
  return paths.flatMap(([path]) => readTests(textOf(path) ?? "").written.map(withoutComments)).join("\n");
}
