// Where an answer let its new ids be paired in several ways, a divergence may only mean that the wrong way was taken.

import { MAX_PAIRINGS } from "../../core/step/linearizability.js";
import type { Problem } from "../../support/errors.js";
import { rerun } from "../replay.js";
import type { DrivenTwin } from "../sequence.js";
import type { Diagnosis } from "../trace.js";

export async function problemsWithPairing(twin: DrivenTwin, { trace, flaky }: Diagnosis): Promise<Problem[]> {
  const step = trace.failure.ambiguousStep;
  if (step === undefined || flaky) return [];
  for (let skips = 1; skips < MAX_PAIRINGS; skips++) {
    const { failure } = await rerun(twin, trace.steps, { otherPairing: { step, skips } });
    if (!failure) {
      const message = `The ids of step ${step} could be paired in several ways. These steps fail with one pairing, and pass with another.`;
      return [{ message, fix: "Make its answer, or an observer, tell them apart." }];
    }
    if (failure.kind !== "divergence" || failure.ambiguousStep !== step) break;
  }
  return [];
}
