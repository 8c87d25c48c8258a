// Says for each finding of an answer which mask could cover it, and whether that is certain at first sight.

import { schemesAt } from "../comparison/credentials/mismatch.js";
import { isSigned } from "../comparison/credentials/signatures.js";
import { timestampMismatch } from "../comparison/time/mismatch.js";
import { timestampFormat } from "../comparison/time/timestamps.js";
import { looksRandom } from "../recording/issued.js";
import type { MaskData } from "../rules/schema.js";
import { type ClockDetector, isHoursFromNow, looksScheduled, shiftOf } from "./clock.js";
import type { VaryingField } from "./findings.js";
import { bindId, type GuessInput, guessId, type IdGuess, isForeign } from "./ids.js";
import type { MaskKind } from "./mask-cases.js";
import { shown } from "./variation.js";

export interface Guess {
  finding: VaryingField;
  /** Nothing if no mask may cover it. */
  as: MaskKind | undefined;
  /** Given if it needs no second answer. */
  reason?: string;
  /** It counts against the mask, whatever a second answer shows. */
  isRefuted?: boolean;
  id?: IdGuess;
  /** What the mask needs beside its kind. */
  details?: Pick<MaskData, "moment" | "scheme" | "key">;
}

export type Environment = Record<string, string | undefined>;

const MAY_HOLD_KEY = /^[A-Z\d_]*(SECRET|KEY)[A-Z\d_]*$/;

export function guessesOf(
  findings: VaryingField[],
  input: GuessInput,
  clock: ClockDetector,
  env: Environment,
): Guess[] {
  const shifts = findings.map(({ what, recorded, actual }) =>
    what === "value" ? shiftOf(recorded, actual) : undefined,
  );
  const isSent = ({ recorded }: VaryingField): boolean =>
    input.recordedValues.originOf(String(recorded)) === "client";
  const anchors = clock.anchorsIn(
    shifts.flatMap((shift, at) => (shift && !isSent(findings[at] as VaryingField) ? shift : [])),
    input.context.clocks,
  );
  return findings.map((finding, at): Guess => {
    if (finding.what === "fixed") return { finding, as: undefined };
    const signature = guessSignature(finding, input, env);
    if (signature) return signature;
    if (finding.what === "secret") return guessSecret(finding, input);
    if (finding.what === "order") return { finding, as: "unordered" };
    const values = `${shown(String(finding.recorded))} was recorded, and ${shown(String(finding.actual))} came.`;
    const [shift, guess] = [shifts[at], guessId(finding, input)];
    const isWrittenTime = [finding.recorded, finding.actual].some(
      (value) => !/^[\d.]+$/.test(String(value)) && timestampFormat(value),
    );
    const id = guess?.isSure || !(shift || isWrittenTime) ? guess : undefined;
    if (id) {
      if (isForeign(finding, input) || !bindId(finding, id, input.context, false))
        return { finding, as: undefined };
      return { finding, as: "id", id, reason: id.isSure ? `The system chooses it: ${values}` : undefined };
    }
    if (!shift) return { finding, as: isWrittenTime || isForeign(finding, input) ? undefined : "ignored" };
    if (isSent(finding)) return { finding, as: "timestamp", isRefuted: true };
    const { pattern, recorded, actual, location } = finding;
    const mismatch = timestampMismatch(input.context, { pattern }, recorded, actual, location);
    if (looksScheduled(shift) && (mismatch || !input.turn.time)) return { finding, as: undefined };
    const isOnlyAnswer = !input.canReset && input.context.isWrite;
    const isClock = clock.explains(shift, anchors) || (isOnlyAnswer && isHoursFromNow(shift));
    return {
      finding,
      as: "timestamp",
      reason: isClock ? `It follows the clock: ${values}` : undefined,
      details: { moment: mismatch?.mask?.moment },
    };
  });
}

function guessSecret(finding: VaryingField, { context, canReset }: GuessInput): Guess {
  const { mask, secret = "" } = finding.difference;
  if (mask?.as !== "id") return { finding, as: undefined };
  const isOnlyAnswer = !canReset && context.isWrite && looksRandom(secret);
  return { finding, as: "id", reason: isOnlyAnswer ? "A write gives a random credential." : undefined };
}

/** Only if a variable of the environment holds a key that verifies it. */
function guessSignature(finding: VaryingField, { context }: GuessInput, env: Environment): Guess | undefined {
  const { location, difference, actual } = finding;
  const signature = difference.secret ?? String(actual);
  for (const scheme of schemesAt(context, signature, location)) {
    const verifies = (name: string): boolean =>
      MAY_HOLD_KEY.test(name) &&
      isSigned(context.messages ?? [], String(location.at(-1)), signature, scheme, env[name] ?? "");
    const key = Object.keys(env).find(verifies);
    if (key !== undefined)
      return { finding, as: "signature", details: { scheme, key }, reason: `The key in ${key} verifies it.` };
  }
  return undefined;
}
