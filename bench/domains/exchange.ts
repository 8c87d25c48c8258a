// An order book that matches by price and then by time. Its twin draws bigints, and sees the book only in sums.

import { fc, ref, twin } from "lackmus";
import { type AnyTwin, type Domain, inMemory, type KnownStep, step, times } from "../domain.ts";

type Side = "buy" | "sell";

interface Order {
  id: string;
  side: Side;
  price: bigint;
  quantity: bigint;
}

interface Fill {
  maker: string;
  price: bigint;
  quantity: bigint;
}

interface Depth {
  total: bigint;
  levels: Map<bigint, bigint>;
}

interface Level {
  price: bigint;
  queue: Order[];
}

class OrderBook {
  readonly #fault: string | undefined;
  readonly #open = new Map<string, Order>();
  /** The best price comes first. */
  readonly #levels: Record<Side, Level[]> = { buy: [], sell: [] };
  readonly #totals: Record<Side, bigint> = { buy: 0n, sell: 0n };
  #sequence = 0;

  constructor(fault: string | undefined) {
    this.#fault = fault;
  }

  limit(side: Side, price: bigint, quantity: bigint): { id: string; fills: Fill[] } {
    const id = `ord-${++this.#sequence}`;
    const { fills, left } = this.#match(side, quantity, price);
    if (left > 0n) this.#rest({ id, side, price, quantity: left });
    return { id, fills };
  }

  market(side: Side, quantity: bigint): Fill[] {
    return this.#match(side, quantity).fills;
  }

  amend(id: string, quantity: bigint): boolean {
    const order = this.#open.get(id);
    if (!order) return false;
    // An order that grows keeps its place in the queue.
    if (quantity <= order.quantity || this.#fault === "growthKeepsPriority") {
      this.#reduce(order, order.quantity - quantity);
    } else {
      this.#remove(order);
      this.#rest({ ...order, quantity });
    }
    return true;
  }

  cancel(id: string): boolean {
    const order = this.#open.get(id);
    if (order) this.#remove(order);
    return order !== undefined;
  }

  cancelMany(ids: string[]): number {
    const found = ids.filter((id) => this.#open.has(id));
    const cancelled = found.filter((id) => this.cancel(id));
    // Counts the ids that it found, so one that is listed twice counts twice.
    return this.#fault === "countsDuplicates" ? found.length : cancelled.length;
  }

  cancelAll(): number {
    // Only the first page of open orders is cancelled.
    const pageSize = this.#fault === "firstPageOnly" ? 20 : undefined;
    return this.cancelMany([...this.#open.keys()].slice(0, pageSize));
  }

  depth(side: Side): Depth {
    const levels = new Map<bigint, bigint>();
    for (const { price, queue } of this.#levels[side]) {
      for (const { quantity } of queue) levels.set(price, (levels.get(price) ?? 0n) + quantity);
    }
    return { total: this.#totals[side], levels };
  }

  #match(side: Side, quantity: bigint, limit?: bigint): { fills: Fill[]; left: bigint } {
    const opposite = this.#levels[side === "buy" ? "sell" : "buy"];
    const fills: Fill[] = [];
    let left = quantity;
    while (left > 0n) {
      const maker = opposite[0]?.queue[0];
      if (!maker || (limit !== undefined && !this.#crosses(side, limit, maker.price))) break;
      const isUsedUp = maker.quantity <= left;
      const traded = isUsedUp ? maker.quantity : left;
      fills.push({ maker: maker.id, price: maker.price, quantity: traded });
      left -= traded;
      if (isUsedUp) this.#remove(maker);
      else this.#reduce(maker, traded);
    }
    return { fills, left };
  }

  #crosses(side: Side, limit: bigint, best: bigint): boolean {
    if (side === "buy") return limit >= best;
    // A sale at exactly the best bid does not trade.
    return this.#fault === "strictCross" ? limit < best : limit <= best;
  }

  #rest(order: Order): void {
    const { side, price } = order;
    const levels = this.#levels[side];
    const ahead = levels.filter((level) => (side === "buy" ? level.price > price : level.price < price));
    const level = levels[ahead.length];
    if (level?.price === price) level.queue.push(order);
    else levels.splice(ahead.length, 0, { price, queue: [order] });
    this.#open.set(order.id, order);
    this.#count(side, order.quantity);
  }

  #reduce(order: Order, by: bigint): void {
    order.quantity -= by;
    this.#count(order.side, -by);
  }

  #remove(order: Order): void {
    const levels = this.#levels[order.side];
    const at = levels.findIndex(({ price }) => price === order.price);
    const queue = levels[at]?.queue ?? [];
    // Looks for the order by its size, and so may take out an earlier one that is just as large.
    const key = this.#fault === "removesLookalike" ? "quantity" : "id";
    const place = queue.findIndex((queued) => queued[key] === order[key]);
    queue.splice(place, 1);
    if (queue.length === 0) levels.splice(at, 1);
    this.#open.delete(order.id);
    this.#count(order.side, -order.quantity);
  }

  #count(side: Side, change: bigint): void {
    const total = this.#totals[side] + change;
    // The total of a side is a signed 64-bit integer.
    this.#totals[side] = this.#fault === "int64Total" ? BigInt.asIntN(64, total) : total;
  }
}

/** Open orders, oldest first. */
interface Model {
  orders: Order[];
}

const filled = (fills: { quantity: bigint }[]): bigint =>
  fills.reduce((sum, fill) => sum + fill.quantity, 0n);

function trade(model: Model, side: Side, quantity: bigint, limit?: bigint): Fill[] {
  const sign = side === "buy" ? 1n : -1n;
  const makers = model.orders
    .filter((order) => order.side !== side && (limit === undefined || sign * order.price <= sign * limit))
    .sort((a, b) => Number(sign * (a.price - b.price)));
  const fills: Fill[] = [];
  for (const maker of makers) {
    const wanted = quantity - filled(fills);
    if (wanted === 0n) break;
    // biome-ignore lint/complexity/useMathMinMax: Math.min takes no bigints
    const traded = wanted > maker.quantity ? maker.quantity : wanted;
    maker.quantity -= traded;
    fills.push({ maker: maker.id, price: maker.price, quantity: traded });
  }
  model.orders = model.orders.filter((order) => order.quantity > 0n);
  return fills;
}

function withdraw(model: Model, ids: string[]): number {
  const before = model.orders.length;
  model.orders = model.orders.filter(({ id }) => !ids.includes(id));
  return before - model.orders.length;
}

function depthOf(model: Model, side: Side): Depth {
  const orders = model.orders.filter((order) => order.side === side);
  const at = (price: bigint): bigint => filled(orders.filter((order) => order.price === price));
  return { total: filled(orders), levels: new Map(orders.map(({ price }) => [price, at(price)])) };
}

const order = ref("order", { unknown: "ord-0" });
const side = fc.constantFrom<Side>("buy", "sell");
const price = fc.bigInt({ min: 1n, max: 10n ** 9n });
const quantity = fc.bigInt({ min: 1n, max: 10n ** 18n });

function exchangeTwin(fault?: string): AnyTwin {
  return twin("exchange", {
    model: (): Model => ({ orders: [] }),
    system: inMemory(() => new OrderBook(fault)),
  })
    .operation("limit", {
      args: { side, price, quantity },
      model: (model, { side, price, quantity }, { fresh }) => {
        const id = fresh("order");
        const fills = trade(model, side, quantity, price);
        if (filled(fills) < quantity)
          model.orders.push({ id, side, price, quantity: quantity - filled(fills) });
        return { id, fills };
      },
      real: ({ service }, { side, price, quantity }) => service.limit(side, price, quantity),
    })
    .operation("market", {
      args: { side, quantity },
      model: (model, { side, quantity }) => trade(model, side, quantity),
      real: ({ service }, { side, quantity }) => service.market(side, quantity),
    })
    .operation("amend", {
      args: { order, quantity },
      model: (model, { order, quantity }) => {
        const found = model.orders.find(({ id }) => id === order);
        if (!found) return false;
        if (quantity > found.quantity)
          model.orders = [...model.orders.filter((each) => each !== found), found];
        found.quantity = quantity;
        return true;
      },
      real: ({ service }, { order, quantity }) => service.amend(order, quantity),
    })
    .operation("cancel", {
      args: { order },
      model: (model, { order }) => withdraw(model, [order]) === 1,
      real: ({ service }, { order }) => service.cancel(order),
    })
    .operation("cancelMany", {
      args: { orders: fc.array(order, { maxLength: 5 }) },
      model: (model, { orders }) => withdraw(model, orders),
      real: ({ service }, { orders }) => service.cancelMany(orders),
    })
    .operation("cancelAll", {
      model: ({ orders }) => orders.splice(0).length,
      real: ({ service }) => service.cancelAll(),
    })
    .observe("bids", {
      model: (model) => depthOf(model, "buy"),
      real: ({ service }) => service.depth("buy"),
    })
    .observe("asks", {
      model: (model) => depthOf(model, "sell"),
      real: ({ service }) => service.depth("sell"),
    })
    .invariant("every bid is below every ask", {
      holds: ({ after }) =>
        [...after.bids.levels.keys()].every((bid) => [...after.asks.levels.keys()].every((ask) => bid < ask)),
    });
}

const bid = (quantity: bigint): KnownStep => step("limit", { side: "buy", price: 1n, quantity });
const sellOne = step("market", { side: "sell", quantity: 1n });

export default {
  name: "exchange",
  twin: exchangeTwin,
  faults: {
    strictCross: {
      class: "boundary",
      shortest: [bid(1n), step("limit", { side: "sell", price: 1n, quantity: 1n })],
    },
    countsDuplicates: {
      class: "same entity twice",
      shortest: [bid(1n), step("cancelMany", { orders: ["<order#1>", "<order#1>"] })],
    },
    removesLookalike: {
      class: "repeated value",
      shortest: [bid(1n), bid(1n), step("cancel", { order: "<order#2>" }), sellOne],
    },
    growthKeepsPriority: {
      class: "deep state",
      shortest: [bid(1n), bid(1n), step("amend", { order: "<order#1>", quantity: 2n }), sellOne],
    },
    int64Total: {
      class: "overflow",
      shortest: [bid(2n ** 63n - 9n * 10n ** 18n), ...times(9, () => bid(10n ** 18n))],
    },
    firstPageOnly: {
      class: "size threshold",
      shortest: [...times(21, () => bid(1n)), step("cancelAll")],
    },
  },
} satisfies Domain;
