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
  /** By its value, what an old answer gave and the new one did not. */
  readonly #lost = new Map<string, Lost>();
  /** The keys of all values that the new system has given. */
  readonly #given = new Set<string>();

  constructor(recordedValues: () => RecordedValues) {
    this.#recordedValues = recordedValues;
  }

  /** For each answer in turn, once its ids are bound. */
  refusalOf(played: Played): Refusal | undefined {
    const { comparison, context, actual } = played;
    const failure = comparison.differences.length > 0 ? this.#failureOf(played) : undefined;
    if (failure) {
      this.hasLostWrite ||= context.isWrite;
      const rest = context.isWrite ? " What differs after it is left too." : "";
      return { location: ["status"], why: `${failure}${rest}${actual ? ` ${IF_INTENDED}` : ""}` };
    }
    this.#noteValues(played);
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
      const lost = this.#lost.get(value);
      if (!lost || this.#given.has(lost.key)) continue;
      if (context.sent.has(value, lost.kinds) || this.#recordedValues().originOf(value) === "used")
        return lost.line;
    }
    return undefined;
  }

  #noteValues({ turn: { line }, context: { carrier }, comparison, actual }: Played): void {
    const kindsAt = (at: Location): string[] => (isIdName(fieldAt(at)) ? carrier.kindsAt(at) : []);
    const keyOf = (at: Location, text: string): string => `${kindsAt(at)[0]} ${text}`;
    // An id that is only wrapped seems to be of another kind.
    const ids = new Set<string>();
    for (const [at, value] of leavesUnder(actual)) {
      this.#given.add(keyOf(at, String(value)));
      if (isIdName(fieldAt(at))) ids.add(String(value));
    }
    for (const { expected, location } of comparison.differences)
      for (const [at, value] of leavesUnder(expected, location)) {
        const carried = carrier.value(String(value), at);
        if (canBeId(value) && !ids.has(carried))
          this.#lost.set(String(value), { line, kinds: kindsAt(at), key: keyOf(at, carried) });
      }
  }
}

interface Lost {
  line: number;
  kinds: string[];
  key: string;
}

interface Outcome {
  status: number;
  code: string | undefined;
}

function isServerError({ status, code = "" }: Outcome): boolean {
  return status >= 500 || INTERNAL_ERROR.test(code);
}
