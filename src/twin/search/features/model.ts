// The features that make a step new, and what each is worth the first time. The weights were tuned on
// bench/domains, and none of them knows a domain.

import type { Vocabulary } from "../../source/vocabulary.js";
import { distanceOf, sideOf, type Tried } from "../model-runner.js";
import { isNumeric, sizeClass, valueClassOf } from "./classes.js";
import { type Features, mix, type Sort, sortsOf } from "./novelty.js";

export const SORTS = sortsOf({
  // Of the step by itself.
  outcome: 8,
  branch: 4,
  sideOfBoundary: 3,
  entitiesTouched: 2,
  wholePath: 1,
  changeInModel: 1,
  operands: 0.7,
  timesInBranch: 0.5,
  nearingLimit: 0.2,
  // Of its arguments.
  sameValueTwice: 3,
  olderOrYounger: 2,
  similarText: 5,
  sameNumberTwice: 1,
  earlierValue: 1,
  valueFromElsewhere: 0.3,
  classOfValue: 0.7,
  // Of the state that it meets.
  entityState: 1,
  overallState: 0.3,
  // Of the outcomes before it: in the sequence, or on one entity.
  pair: 1,
  tripleOfChanges: 0.7,
  timesInARow: 0.7,
  triple: 0.2,
  changesSoFar: 0.3,
  anyEarlier: 0.3,
  earlierArgument: 0.4,
  argumentsAfterChange: 1.5,
  // Of what came between an entity's last change and this step.
  between: 0.3,
  restartBetween: 2,
  detour: 14,
  atStakeInRestart: 0.3,
  // Of two steps that overlap.
  conflict: 6,
  overlap: 2,
  orderOfPair: 1,
  stateAtOverlap: 1,
});

/** What a step that changes nothing did in the model counts for less. */
const IDLE_SHARE = 0.5;
const MAX_NEAR_DISTANCE = 128;

/** What the step did in the model, whatever came before it: its branches, boundaries and changes. */
export function addOwnFeatures(
  features: Features,
  { path, result }: Tried,
  vocabulary: Vocabulary,
): Features {
  const { outcome, effect } = result;
  const share = effect.kind === 0 ? IDLE_SHARE : 1;
  features.add(SORTS.outcome, 1, outcome);
  features.add(SORTS.entitiesTouched, 1, outcome, sizeClass(effect.touched.size));
  for (const mark of effect.marks) features.add(SORTS.changeInModel, 1, outcome, mark);
  let whole = 0;
  for (const [index, branch] of path.branches.entries()) {
    features.add(SORTS.branch, share, outcome, branch);
    features.add(SORTS.timesInBranch, share, mix(outcome, branch), sizeClass(path.counts[index] as number));
    whole = (whole + mix(branch, 1)) | 0;
  }
  features.add(SORTS.wholePath, share, outcome, whole);
  for (const comparison of path.comparisons) {
    const { site, left, right } = comparison;
    const side = sideOf(comparison);
    features.add(SORTS.sideOfBoundary, 1, mix(outcome, site), side);
    if (!isNumeric(left)) continue;
    const operands = mix(valueClassOf(left, vocabulary), valueClassOf(right, vocabulary));
    features.add(SORTS.operands, share, mix(outcome, site), mix(side, operands));
    const distance = Math.ceil(Math.abs(distanceOf(comparison) ?? 0));
    if (distance > 1 && distance < MAX_NEAR_DISTANCE)
      features.add(SORTS.nearingLimit, 1, site, mix(side, sizeClass(distance)));
  }
  return features;
}

export type AddFeature = (sort: Sort, a: number, b: number) => void;
