// The twin of test/fixtures/till-service.js.

import { fileURLToPath } from "node:url";
import { fc, httpFake, httpService, pool, postgres, ref, twin } from "lackmus";

const FIXTURES = fileURLToPath(new URL("../fixtures", import.meta.url));

const payments = httpFake({
  state: () => ({ keys: [] }),
  answer({ keys }, { body }) {
    if (!keys.includes(body.key)) keys.push(body.key);
    return { status: 200 };
  },
});

export function tillTwin({ server, fault = "", mayMove = true, ...more }) {
  const system = httpService({
    command: "node till-service.js",
    cwd: FIXTURES,
    env: { FAULT: fault },
    database: postgres({ server, migrations: `${FIXTURES}/till.sql` }),
    dependencies: { PAYMENTS_URL: payments },
    reset: () => {},
    ...more,
  });
  return twin("till", { model: () => ({ till: 10, safe: 0, paid: new Set() }), system })
    .operation("move", {
      args: { amount: fc.integer({ min: 1, max: 10 }) },
      ...(!mayMove && { when: () => false }),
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
