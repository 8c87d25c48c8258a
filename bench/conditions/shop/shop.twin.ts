import { anything, fc, httpFake, httpService, pool, postgres, ref, twin, unordered } from "lackmus";

const PRICES = { tea: 450, mug: 1200, pot: 3900 };
type Sku = keyof typeof PRICES;

interface Order {
  id: string;
  sku: Sku;
  quantity: number;
  total: number;
  status: "open" | "paid" | "cancelled";
}

const withTax = (net: number): number => Math.round(net * 1.19);
const refused = (status: number) => ({ status, body: { error: anything() } });
const sku = fc.constantFrom<Sku>("tea", "mug", "pot");
const quantity = fc.integer({ min: 0, max: 1000 });
const key = pool(fc.uuid());
const order = ref("order", { unknown: "00000000-0000-0000-0000-000000000000" });

const payments = httpFake({
  state: () => ({ charges: [] as { key: unknown; order: string; amount: number }[] }),
  answer({ charges }, { path, headers, body }) {
    if (path === "/quotes") return { status: 200, body: { total: withTax(body.net) } };
    const key = headers["idempotency-key"];
    if (!charges.some((charge) => charge.key === key)) charges.push({ key, ...body });
    return { status: 200, body: {} };
  },
});

const receiver = httpFake({
  state: () => ({ events: [] as { id: string; type: string; order: string }[] }),
  answer({ events }, { body }) {
    if (!events.some(({ id }) => id === body.id)) events.push(body);
    return { status: 200, body: {} };
  },
});

export default twin("shop", {
  model: () => ({
    stock: { tea: 0, mug: 0, pot: 0 },
    orders: new Map<string, Order>(),
    keys: new Map<string, string>(),
    events: [] as { type: string; order: string }[],
  }),
  system: httpService({
    command: "node server.js",
    database: postgres({ migrations: "schema.sql" }),
    dependencies: { PAYMENTS_URL: payments, EVENTS_URL: receiver },
  }),
})
  .operation("restock", {
    args: { sku, quantity },
    model: ({ stock }, { sku, quantity }) => {
      if (quantity < 1) return refused(400);
      stock[sku] += quantity;
      return { status: 200, body: { stock: stock[sku] } };
    },
    real: (api, { sku, quantity }) => api.post(`/products/${sku}/stock`, { quantity }),
  })
  .operation("place", {
    args: { key, sku, quantity },
    model: ({ stock, orders, keys, events }, { key, sku, quantity }, { fresh }) => {
      if (quantity < 1) return refused(400);
      const earlier = orders.get(keys.get(key) ?? "");
      if (earlier && (earlier.sku !== sku || earlier.quantity !== quantity)) return refused(422);
      if (earlier) return { status: 200, body: { id: earlier.id } };
      if (stock[sku] < quantity) return refused(409);
      const id = fresh("order");
      stock[sku] -= quantity;
      orders.set(id, { id, sku, quantity, total: withTax(PRICES[sku] * quantity), status: "open" });
      keys.set(key, id);
      events.push({ type: "placed", order: id });
      return { status: 201, body: { id } };
    },
    real: (api, { key, ...body }) => api.post("/orders", body, { headers: { "idempotency-key": key } }),
    onFailure: "retry",
  })
  .operation("pay", {
    args: { order },
    model: ({ orders, events }, { order }) => {
      const found = orders.get(order);
      if (!found) return refused(404);
      if (found.status === "cancelled") return refused(409);
      if (found.status === "open") events.push({ type: "paid", order });
      found.status = "paid";
      return { status: 200, body: { charged: found.total } };
    },
    real: (api, { order }) => api.post(`/orders/${order}/payment`),
    onFailure: "retry",
  })
  .operation("cancel", {
    args: { order },
    model: ({ stock, orders, events }, { order }) => {
      const found = orders.get(order);
      if (!found) return refused(404);
      if (found.status === "paid") return refused(409);
      if (found.status === "open") {
        found.status = "cancelled";
        stock[found.sku] += found.quantity;
        events.push({ type: "cancelled", order });
      }
      return { status: 204 };
    },
    real: (api, { order }) => api.post(`/orders/${order}/cancellation`),
  })
  .observe("stock", {
    model: ({ stock }) => unordered(Object.entries(stock).map(([sku, stock]) => ({ sku, stock }))),
    real: async (api) => (await api.get("/products")).body,
  })
  .observe("orders", {
    model: ({ orders }) => unordered([...orders.values()]),
    real: async (api) => (await api.get("/orders")).body,
  })
  .observe("charges", {
    each: "order",
    model: ({ orders }, id) => (orders.get(id)?.status === "paid" ? [orders.get(id)?.total] : []),
    real: (api, id) =>
      api.dependencies.PAYMENTS_URL.charges.filter(({ order }) => order === id).map(({ amount }) => amount),
  })
  .observe("events", {
    eventually: { timeoutMs: 2000 },
    model: ({ events }) => unordered(events),
    real: (api) => api.dependencies.EVENTS_URL.events.map(({ type, order }) => ({ type, order })),
  })
  .onRestart(() => {});
