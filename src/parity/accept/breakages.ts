// Finds the answers that no one means by "accept all": a failure, and what follows from one or from a lost id.

import type { RecordedValues } from "../calibrate/recorded-values.js";
import type { AnswerJson } from "../comparison/answer-json.js";
import { isIdName } from "../comparison/ids/kinds.js";
import { canBeId } from "../comparison/ids/recorded-ids.js";
import { errorCodeIn } from "../operations/operation.js";
import { variablesIn } from "../recording/credentials.js";
import type { Played } from "../replay/played.js";
import { fieldAt, type Location, leavesUnder } from "../rules/paths.js";
import { decoded } from "../rules/routes.js";
import { sentLeaves } from "../shrink/id-index.js";
import type { Refusal } from "./changes.js";

/** Of GraphQL and of JSON-RPC, which answer a crash with status 200. */
const INTERNAL_ERROR = /^(INTERNAL(_SERVER)?_ERROR|-32603)$/i;
const IF_INTENDED = "If that is intended, choose it with --only.";

/** For one run of one recording. */
export class Breakages {
  /** A write has failed, so the system's state is no longer the recorded one. */
  hasLostWrite = false;
  readonly #recordedValues: () => RecordedValues;
  /** What the old answers gave and the new ones did not, by its value. */
  readonly #lost = new Map<string, { line: number; kinds: string[] | undefined }>();

  constructor(recordedValues: () => RecordedValues) {
    this.#recordedValues = recordedValues;
  }

  /** For each answer in turn, once its ids are bound. */
  refusalOf(played: Played): Refusal | undefined {
    const { comparison, context, actual } = played;
    if (comparison.differences.length === 0) return undefined;
    const failure = this.#failureOf(played);
    if (failure) {
      this.hasLostWrite ||= context.isWrite;
      const rest = context.isWrite ? " What differs after it is left too." : "";
      return { location: ["status"], why: `${failure}${rest}${actual ? ` ${IF_INTENDED}` : ""}` };
    }
    this.#noteLost(played);
    const { location } = comparison.differences.find((each) => each.location[0] === "inClear") ?? {};
    return location && { location, why: `A credential is stored in clear. ${IF_INTENDED}` };
  }

  #failureOf(played: Played): string | undefined {
    const { turn, context, actual } = played;
    if (!actual) return "There was no answer.";
    // As the deltas intend it.
    const [old, now] = [context.recorded as AnswerJson, actual].map(({ status, body }) => ({
      status: Number(status),
      code: context.call.operation && errorCodeIn(body),
    })) as [Outcome, Outcome];
    if (old.status === now.status && old.code === now.code) return undefined;
    if (isServerError(now) && !isServerError(old))
      return "The new system fails here, and the old one did not.";
    const { secrets } = context;
    const credential = variablesIn(turn.request).find((variable) => secrets.wasNeverGiven(variable));
    if (credential)
      return `The request needs ${credential}, which the new system did not give under that name.`;
    const line = this.#lineOfLostValueIn(played);
    if (line === undefined) return undefined;
    return `The request names what the old answer on line ${line} gave, and the new one did not.`;
  }

  #lineOfLostValueIn({ turn, context }: Played): number | undefined {
    const inUrl = turn.request.url.split(/[/?&=]/).map(decoded);
    for (const value of [...inUrl, ...sentLeaves(turn).map(([, leaf]) => String(leaf))]) {
      const { line, kinds } = this.#lost.get(value) ?? {};
      if (line === undefined) continue;
      if ((kinds && context.sent.has(value, kinds)) || this.#recordedValues().originOf(value) === "used")
        return line;
    }
    return undefined;
  }

  #noteLost({ turn, context, comparison, actual }: Played): void {
    const isId = (location: Location): boolean => isIdName(fieldAt(location));
    const keyOf = (location: Location, text: string): string => `${isId(location)} ${text}`;
    const given = new Set(leavesUnder(actual).map(([at, value]) => keyOf(at, String(value))));
    for (const { expected, location } of comparison.differences)
      for (const [at, value] of leavesUnder(expected, location))
        if (canBeId(value) && !given.has(keyOf(at, context.carrier.value(String(value), at))))
          this.#lost.set(String(value), {
            line: turn.line,
            kinds: isId(at) ? context.carrier.kindsAt(at) : undefined,
          });
  }
}

interface Outcome {
  status: number;
  code: string | undefined;
}

function isServerError({ status, code = "" }: Outcome): boolean {
  return status >= 500 || INTERNAL_ERROR.test(code);
}
