// Live twins hold the rows that two services change, and the calls that they make, against each other.

import { describe, expect, test } from "vitest";
import { databaseOf, httpFake, httpService, postgres, ref, twin } from "../../src/index.js";
import { Coverage } from "../../src/twin/coverage.js";
import { definitionOf } from "../../src/twin/definition.js";
import { liveTwin } from "../../src/twin/live/live.js";
import { rerun } from "../../src/twin/replay.js";
import { need } from "../support/needs.js";
import { serve } from "../support/parity.js";
import { FIXTURES } from "../support/project.js";
import { step } from "../support/replay.js";
import { startedOnce } from "../support/systems.js";

/** For each sequence, the paths at which the two differ. */
async function differences(subject, ...sequences) {
  const definition = definitionOf(subject);
  const live = await liveTwin(definition, new Coverage(definition), { root: FIXTURES, note() {} }, 60_000);
  const found = [];
  try {
    await live.driver.start();
    for (const steps of sequences) {
      const { failure } = await rerun(live, steps);
      expect(failure?.problems).toBeUndefined();
      found.push(failure?.mismatches.map(({ path }) => path.join(" ")) ?? []);
    }
  } finally {
    await live.driver.stop();
  }
  return found;
}

const reset = () => {};

describe("rows", () => {
  const server = startedOnce(postgres({ server: "local" }));

  async function users(context, changes, masks = []) {
    need(context, "postgres");
    const database = postgres({ server: (await server()).handle.url, migrations: "effects/schema.sql" });
    const service = (args) => httpService({ command: `node effects/users.js ${args}`, database, reset });
    const args = { user: ref("user") };
    const rules = { masks: [{ path: "$..created_at", as: "timestamp" }, ...masks] };
    return twin("users", { oracle: service(""), system: service(changes), rules })
      .operation("join", {
        real: (api) => api.post("/users", { name: "Ada", password: "c0rrect-horse" }),
        makes: { user: ({ body }) => body.id },
      })
      .operation("read", { args, real: (api, { user }) => api.get(`/users/${user}`) })
      .operation("leave", { args, real: (api, { user }) => api.delete(`/users/${user}`) });
  }

  const join = step("join", {}, "<user#1>");
  const [read, leave] = ["read", "leave"].map((name) => step(name, { user: "<user#1>" }));

  test("a dropped trigger differs, and an observer can query the database", async (context) => {
    const subject = (await users(context, "other-ids no-audit")).observe("entries", {
      real: (api) => databaseOf(api).query("select what from audit"),
    });
    expect(await differences(subject, [join, read], [join, leave])).toEqual([
      [],
      ["rows audit inserted 0", "0"],
    ]);
  });

  test("a password in clear differs, though all rows are ignored", async (context) => {
    const subject = await users(context, "in-clear", [{ path: "$.rows", as: "ignored" }]);
    expect(await differences(subject, [join])).toEqual([["inClear users.digest"]]);
  });

  test("a handle without a database is refused", () => {
    expect(() => databaseOf({})).toThrow("database: postgres(…)");
  });
});

test("calls differ, be they to a fake or to a service, and even if they come after the answer", async () => {
  const provider = await serve(() => ({ body: {} }));
  const real = { start: () => ({ url: provider.origin }), reset, checkpoint: () => async () => true };
  const fake = httpFake({ state: () => ({}), answer: () => ({ body: {} }) });
  const service = (args, PAY_URL) =>
    httpService({ command: `node effects/checkout.js ${args}`, dependencies: { PAY_URL }, reset });
  const subject = twin("checkout", {
    oracle: service("", fake),
    system: service("other-order other-amount no-receipt", real),
  })
    .operation("rates", { real: (api) => api.get("/rates") })
    .operation("order", { real: (api) => api.post("/orders"), makes: { order: ({ body }) => body.id } })
    .operation("receipt", { real: (api) => api.post("/receipts") });
  expect(
    await differences(subject, [step("rates")], [step("order", {}, "<order#1>")], [step("receipt")]),
  ).toEqual([[], ["calls PAY_URL POST /charges 0 body cents"], ["calls PAY_URL POST /mails 0"]]);
});
