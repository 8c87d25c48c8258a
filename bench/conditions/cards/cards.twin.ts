import { anything, fc, httpService, postgres, ref, twin } from "lackmus";

const DAY_MS = 86_400_000;
const HOLD_MS = 15 * 60_000;

interface Model {
  now: number;
  cards: Map<string, { balance: number; expiresAt: number }>;
  holds: Map<string, { card: string; amount: number; expiresAt: number }>;
}

const refused = (status: number) => ({ status, body: { error: anything() } });
const unknown = "00000000-0000-0000-0000-000000000000";
const card = ref("card", { unknown });
const hold = ref("hold", { unknown });
const amount = fc.integer({ min: 0, max: 100_000 });

function heldOn({ holds, now }: Model, id: string): number {
  const live = [...holds.values()].filter(({ card, expiresAt }) => card === id && now < expiresAt);
  return live.reduce((sum, { amount }) => sum + amount, 0);
}

export default twin("cards", {
  model: (): Model => ({ now: 0, cards: new Map(), holds: new Map() }),
  system: httpService({
    command: "/usr/bin/python3 -B server.py",
    env: { PYTHONPATH: "../support" },
    // The clock of a named server cannot be set.
    database: postgres({ migrations: "schema.sql", server: "local" }),
    reset: () => {},
  }),
})
  .onTime((model, now) => {
    model.now = now;
  })
  .operation("issue", {
    args: { amount, days: fc.integer({ min: 1, max: 730 }) },
    model: ({ cards, now }, { amount, days }, { fresh }) => {
      if (amount < 1) return refused(400);
      const [id, expiresAt] = [fresh("card"), now + days * DAY_MS];
      cards.set(id, { balance: amount, expiresAt });
      return { status: 201, body: { id, expiresAt } };
    },
    real: (api, body) => api.post("/cards", body),
  })
  .operation("transfer", {
    args: { source: card, target: card, amount },
    model: (model, { source, target, amount }) => {
      if (amount < 1 || source === target) return refused(400);
      const [from, to] = [model.cards.get(source), model.cards.get(target)];
      if (!from || !to) return refused(404);
      if (model.now >= from.expiresAt) return refused(410);
      if (from.balance - heldOn(model, source) < amount) return refused(409);
      from.balance -= amount;
      to.balance += amount;
      return { status: 200, body: {} };
    },
    real: (api, body) => api.post("/transfers", body),
  })
  .operation("total", {
    args: { one: card, other: card },
    model: ({ cards }, { one, other }) => {
      const [first, second] = [cards.get(one), cards.get(other)];
      if (!first || !second) return refused(404);
      return { status: 200, body: { total: first.balance + (one === other ? 0 : second.balance) } };
    },
    real: (api, { one, other }) => api.get(`/cards/${one}/total/${other}`),
  })
  .operation("hold", {
    args: { card, amount },
    model: (model, { card, amount }, { fresh }) => {
      if (amount < 1) return refused(400);
      const found = model.cards.get(card);
      if (!found) return refused(404);
      if (model.now >= found.expiresAt) return refused(410);
      if (found.balance - heldOn(model, card) < amount) return refused(409);
      const id = fresh("hold");
      model.holds.set(id, { card, amount, expiresAt: model.now + HOLD_MS });
      return { status: 201, body: { id } };
    },
    real: (api, { card, amount }) => api.post(`/cards/${card}/holds`, { amount }),
  })
  .operation("capture", {
    args: { hold },
    model: ({ cards, holds, now }, { hold }, { retire }) => {
      const found = holds.get(hold);
      const card = cards.get(found?.card ?? "");
      if (!found || !card) return refused(404);
      if (now >= found.expiresAt) return refused(410);
      card.balance -= found.amount;
      holds.delete(hold);
      retire(hold);
      return { status: 200, body: { captured: found.amount } };
    },
    real: (api, { hold }) => api.post(`/holds/${hold}/capture`),
  })
  .operation("release", {
    args: { hold },
    model: ({ holds }, { hold }, { retire }) => {
      if (!holds.delete(hold)) return refused(404);
      retire(hold);
      return { status: 200, body: {} };
    },
    real: (api, { hold }) => api.delete(`/holds/${hold}`),
  })
  .observe("card", {
    each: "card",
    model: (model, id) => ({ balance: model.cards.get(id)?.balance, held: heldOn(model, id) }),
    real: async (api, id) => (await api.get(`/cards/${id}`)).body,
  });
