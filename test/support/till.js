// The twin of test/fixtures/till-service.js.

import { fc, httpFake, httpService, pool, postgres, ref, twin } from "../../src/index.js";
import { withConnection } from "../../src/systems/postgres/connection.js";
import { fixtureCommand } from "./systems.js";

const SCHEMA = `create table till as select 10 as cash; create table safe as select 0 as cash;
  create table vouchers (id uuid primary key default gen_random_uuid())`;

const payments = httpFake({
  state: () => ({ keys: [] }),
  answer({ keys }, { body }) {
    if (!keys.includes(body.key)) keys.push(body.key);
    return { status: 200 };
  },
});

export function tillTwin({ server, fault = "", ...more }) {
  const system = httpService({
    command: fixtureCommand("till-service.js"),
    env: { FAULT: fault },
    database: postgres({
      server,
      migrations: (url) => withConnection(url, (client) => client.query(SCHEMA)),
    }),
    dependencies: { PAYMENTS_URL: payments },
    reset: () => {},
    ...more,
  });
  return twin("till", { model: () => ({ till: 10, safe: 0, paid: new Set() }), system })
    .operation("move", {
      args: { amount: fc.integer({ min: 1, max: 10 }) },
      model(model, { amount }) {
        if (amount > model.till) return { status: 409 };
        [model.till, model.safe] = [model.till - amount, model.safe + amount];
        return { status: 200 };
      },
      real: (api, args) => api.post("/move", args),
    })
    .operation("pay", {
      args: { key: pool(fc.integer({ min: 1, max: 9 })) },
      model: ({ paid }, { key }) => paid.add(key) && { status: 200 },
      real: (api, args) => api.post("/pay", args),
      onFailure: "retry",
    })
    .operation("issue", {
      model: (_model, _args, { fresh }) => ({ status: 201, body: { id: fresh("voucher") } }),
      real: (api) => api.post("/issue", {}),
    })
    .operation("redeem", {
      args: { id: ref("voucher") },
      model(model, { id }, { retire }) {
        retire(id);
        model.safe++;
        return { status: 204 };
      },
      real: (api, args) => api.post("/redeem", args),
    })
    .observe("total", {
      model: ({ till, safe }) => till + safe,
      real: async (api) => (await api.get("/total")).body,
    })
    .observe("safe", { model: ({ safe }) => safe, real: async (api) => (await api.get("/safe")).body })
    .observe("paid", {
      model: ({ paid }) => paid.size,
      real: (api) => api.dependencies.PAYMENTS_URL.keys.length,
    });
}
