// The ids that a request names. The system did not choose those, so no mask lets its answer have others.

import { nestsTooDeep } from "../../../support/exact-json.js";
import { addTo } from "../../../support/lists.js";
import { argumentsOf } from "../../operations/operation.js";
import type { Message } from "../../recording/format.js";
import { fieldAt, type Leaf, leavesUnder } from "../../rules/paths.js";
import { type Call, decoded } from "../../rules/routes.js";
import { recordedBody } from "../bodies.js";
import type { Carrier } from "./carry.js";
import { ANY_KIND, isIdName } from "./kinds.js";

export class SentIds {
  /** As recorded. Without it, only the URL counts. */
  message: Message | undefined;
  readonly #call: Call;
  readonly #carrier: Carrier;
  #kindsById: Map<string, string[][]> | undefined;

  constructor(call: Call, carrier: Carrier) {
    this.#call = call;
    this.#carrier = carrier;
  }

  has(id: string, kinds: string[]): boolean {
    this.#kindsById ??= this.#read();
    // A `sourceId` may be of any kind, so it says nothing of this one.
    const fits = (sent: string[]): boolean =>
      (sent.includes(ANY_KIND) ? sent.slice(0, 1) : sent).some((kind) => kinds.includes(kind));
    return this.#kindsById.get(id)?.some(fits) ?? false;
  }

  #read(): Map<string, string[][]> {
    const found = new Map<string, string[][]>();
    const { segments, query, operation } = this.#call;
    for (const [at, segment] of segments.slice(1).entries())
      addTo(found, decoded(segment), this.#carrier.kindsOfSegmentAfter(segments[at] as string));
    for (const [name, value] of query ? new URLSearchParams(query) : [])
      if (isIdName(name)) addTo(found, value, this.#carrier.kindsOfParameter(name));
    const { body, headers = {} } = this.message ?? {};
    const isReadable = body && ("json" in body || ("text" in body && !nestsTooDeep(body.text)));
    const inBody = (): Leaf[] => (isReadable ? leavesUnder(recordedBody(body, headers), ["body"]) : []);
    for (const [location, value] of operation ? argumentsOf(operation) : inBody())
      if (operation || isIdName(fieldAt(location)))
        addTo(found, String(value), this.#carrier.kindsAt(location));
    return found;
  }
}
