// What the comparison of one exchange works with.

import type { Json } from "../../support/exact-json.js";
import type { Call } from "../rules/routes.js";
import type { Delta, Mask } from "../rules/rules.js";
import type { WireMessage } from "../wire.js";
import type { Secrets } from "./credentials/secrets.js";
import type { Carrier } from "./ids/carry.js";
import type { RecordedIds } from "./ids/recorded-ids.js";
import type { SentIds } from "./ids/sent-ids.js";
import type { Origins } from "./origins.js";
import type { ClockCheck } from "./time/clock-check.js";

export interface ExchangeContext {
  call: Call;
  route: string;
  /** Those that apply to the route. */
  masks: Mask[];
  deltas: Delta[];
  ids: RecordedIds;
  carrier: Carrier;
  secrets: Secrets;
  origins: Origins;
  sent: SentIds;
  clocks: ClockCheck;
  isWrite: boolean;
  /** While it is compared: the two answers, and the new system's answer and events as they came. */
  recorded?: Json;
  actual?: Json;
  messages?: WireMessage[];
  /** Where the bodies are excerpts of large texts: the number of each line in its whole. */
  lineNumbers?: [old: number[], now: number[]];
}
