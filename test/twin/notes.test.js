// The words for a difference.

import { expect, test } from "vitest";
import { match } from "../../src/core/compare/match.js";
import { NO_SERVER_ERROR } from "../../src/core/step/injected-failure.js";
import { runTwin, twin } from "../../src/index.js";
import { describeMismatch } from "../../src/twin/describe.js";
import { A, B, bound, USER } from "../core/compare/tables.js";
import { inMemory } from "../support/wallet.js";

test.each([
  [A, true, "an id is a string or a number"],
  [A, 8n, `${A} stands for 7`],
  [USER, "v", `${USER} stands for "u"`],
  [`/${A}`, "/8", 'with real ids, "/7" was expected'],
  [B, 7, `that is already the id of ${A}`],
])("%s against %s has the note: %s", (expected, actual, note) => {
  const [difference] = match(expected, actual, bound([A, USER], [7n, "u"])).differences;
  expect(describeMismatch({ ...difference, where: "answer" })).toContain(` (${note})`);
});

test("a repeat's server error is shown by its status and body", () => {
  const actual = { status: 500, headers: { date: "today" }, body: "gone" };
  expect(describeMismatch({ where: "answer", path: [], expected: NO_SERVER_ERROR, actual })).toMatch(
    /: +any answer but a server error\n.*: +500 "gone"$/,
  );
});

test.each([
  [201, "answer.status\n", "… and 1 more difference"],
  [409, "answer.body.id\n"],
])(
  "the further fields of a %i are listed only if the model expects that status",
  async (status, ...parts) => {
    const refusing = twin("a", { model: () => ({}), system: inMemory(() => ({})) }).operation("create", {
      model: () => ({ status: 409, body: {} }),
      real: () => ({ status, headers: {}, body: { id: 1 } }),
    });
    const { report } = await runTwin(refusing, { runs: 1 });
    for (const part of parts) expect(report).toContain(part);
  },
);
