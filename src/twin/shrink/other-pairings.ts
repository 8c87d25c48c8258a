// Where an answer let its new ids be paired in several ways, a divergence may only mean that the wrong way was taken.

import type { Problem } from "../../support/errors.js";
import { Replay } from "../replay.js";
import { runSequence } from "../sequence.js";
import type { Diagnosis, DiagnosisSetup } from "./diagnose.js";

/** Enough for every pairing of four new ids. */
const MAX_PAIRINGS = 24;

export async function doubtsAboutPairing(
  { definition, driver }: Pick<DiagnosisSetup, "definition" | "driver">,
  { trace, flaky }: Diagnosis,
): Promise<Problem[]> {
  const step = trace.failure.ambiguousStep;
  if (step === undefined || flaky) return [];
  for (let skips = 1; skips < MAX_PAIRINGS; skips++) {
    const source = new Replay(definition, trace.steps);
    const { failure } = await runSequence(definition, driver, source, { otherPairing: { step, skips } });
    if (!failure) {
      const message = `The ids of step ${step} could be paired in several ways. These steps fail with one pairing, and pass with another.`;
      return [{ message, fix: "Make its answer, or an observer, tell them apart." }];
    }
    if (failure.kind !== "divergence" || failure.ambiguousStep !== step) break;
  }
  return [];
}
