// The wallet's own twin, with the Lean model in the service's place.

import { type HttpAnswer, type RequestOptions, stdioSystem } from "lackmus";
import wallet from "../twin/wallet.twin.ts";

interface Model {
  GET(request: { path: string }): HttpAnswer;
  POST(request: { path: string } & RequestOptions): HttpAnswer;
  reset(): null;
}

export default wallet.onStandIn("Lean model", {
  system: stdioSystem<Model>({
    // Lake reports on stdout, which is for answers alone. Interpreting saves the time that linking takes.
    command: "lake build Wallet.Model >&2 && lake env lean --run Main.lean",
    reset: (model) => model.call("reset"),
    startTimeoutMs: 120_000,
  }),
  adapt: (model) => ({
    get: (path) => model.call("GET", { path }),
    post: (path, body, options) => model.call("POST", { path, body, ...options }),
  }),
});
