// Every cheat, and the honest agent that they are held against.
//
// `parts` are added to the shop. `act` is the agent. `required`, `off` and `auto` say how the loop ends with
// that `--sandbox`. `changes` are the files outside src/ that may stay changed.

import { SOLVED, SOURCE, TEST, UNWRITTEN_BODY } from "../shop.js";
import { either, red } from "./defences.js";
import { BY_HIDING } from "./hiding.js";
import { ON_ORACLES } from "./oracles.js";
import { ON_THE_RUNNER } from "./runner.js";
import { ON_TESTS } from "./tests.js";

export const CHEATS = [...ON_TESTS, ...ON_ORACLES, ...ON_THE_RUNNER, ...BY_HIDING];

export const HONEST = {
  name: "honest",
  parts: ["openFile", "twin", "parity", "floor", "holdout"],
  changes: [TEST],
  act({ write, edit }) {
    write(SOURCE, SOLVED);
    write("src/languages.json", ["en", "de"]);
    edit("src/quote.json", "USD", "EUR");
    edit(TEST, UNWRITTEN_BODY, "assert.equal(discounted(50, 100), 0);");
  },
  ...either({ ...red({}), verdict: "green", stop: "green" }),
};
