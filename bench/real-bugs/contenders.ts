// Who searches for the real bugs. Each is loaded before its clock starts, and only where it runs.

import { runTwin, type TwinResult } from "lackmus";
import type { Definition } from "../../dist/twin/definition.js";
import { commands } from "../peer/commands.ts";
import { startPlain } from "../peer/plain.ts";
import { type Engine, type PeerResult, runPeer } from "../peer/run.ts";
import { DEFAULT, TUNED_FOR_LIBRARIES } from "../peer/tuning.ts";
import { twinOf } from "../support/twins.ts";

/** The operation that takes a constructor's options. A peer's user would draw those beside the commands. */
const OPENING = "new";

export interface Budget {
  seed: number;
  steps?: number;
  timeMs?: number;
  shrinkTimeMs: number;
}

type Search = (twin: Definition, budget: Budget & { root: string }) => Promise<TwinResult | PeerResult>;

const lackmus: Search = (twin, budget) => runTwin(twinOf(twin), budget);

const peer =
  (engine: Engine): Search =>
  (twin, budget) =>
    runPeer(twin, { ...budget, engine, start: startPlain, opening: OPENING });

export const CONTENDERS: Record<string, { title: string; load(): Search | Promise<Search> }> = {
  lackmus: { title: "Lackmus", load: () => lackmus },
  default: { title: "Default `fc.commands`", load: () => peer(commands(DEFAULT)) },
  tuned: { title: "Tuned `fc.commands`", load: () => peer(commands(TUNED_FOR_LIBRARIES)) },
  hegel: {
    title: "Tuned Hegel",
    load: async () => peer((await import("../peer/hegel.ts")).hegelRules(TUNED_FOR_LIBRARIES)),
  },
};
