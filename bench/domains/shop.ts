// A shop: products in stock, carts of lines, and orders that go from placed to refunded.

import { fc, pool, ref, twin } from "lackmus";
import {
  type AnyTwin,
  domain,
  type Fault,
  inMemory,
  type KnownStep,
  type Reply,
  request,
  step,
  times,
} from "../domain.ts";

const PRODUCT = "<product#1>";
const CART = "<cart#1>";
const ORDER = "<order#1>";
const stocked = (price: number, stock: number): KnownStep => step("addProduct", { price, stock });
const linesOf = (count: number, quantity = 1): Line[] => times(count, () => ({ product: PRODUCT, quantity }));
const bought = (lines: Line[], cart = CART): KnownStep[] => [
  step("createCart", { lines }),
  step("checkout", { cart }),
];
const paid = (order: string): KnownStep => step("pay", { order, reference: "a" });

const faults = {
  // Shipping is free above the limit, but not at it.
  freeShippingLimit: { class: "boundary", shortest: [stocked(5000, 1), ...bought(linesOf(1))] },
  // A used payment reference passes for a retry, even where it paid for another order.
  referenceReused: {
    class: "repeated value",
    shortest: [
      stocked(1, 2),
      ...bought(linesOf(1)),
      ...bought(linesOf(1), "<cart#2>"),
      paid(ORDER),
      paid("<order#2>"),
    ],
  },
  // Each line is held against the stock by itself, so two lines of one product oversell it.
  linesCheckedAlone: { class: "same entity twice", shortest: [stocked(1, 1), ...bought(linesOf(2))] },
  // A refund restocks goods that their return has already restocked.
  restockedTwice: {
    class: "deep state",
    shortest: [
      stocked(1, 1),
      ...bought(linesOf(1)),
      paid(ORDER),
      ...["ship", "deliver", "sendBack", "refund"].map((operation) => step(operation, { order: ORDER })),
    ],
  },
  // Checkout reads only the first page of a cart's lines.
  firstPageOnly: {
    class: "size threshold",
    shortest: [
      stocked(1, 21),
      step("createCart", { lines: linesOf(10) }),
      step("addLines", { cart: CART, lines: linesOf(10) }),
      step("addLines", { cart: CART, lines: linesOf(1) }),
      step("checkout", { cart: CART }),
    ],
  },
  // Price times quantity has 32 bits.
  narrowLineTotal: { class: "overflow", shortest: [stocked(2 ** 23, 256), ...bought(linesOf(1, 256))] },
  // An order looks its prices up in the catalogue, so a new price changes old orders.
  livePrices: {
    class: "cross-entity",
    shortest: [stocked(1, 1), ...bought(linesOf(1)), step("setPrice", { product: PRODUCT, price: 2 })],
  },
} satisfies Record<string, Fault>;

type Planted = keyof typeof faults;

const PAGE_SIZE = 20;
const FREE_SHIPPING_CENTS = 5000;
const SHIPPING_CENTS = 499;

type Status = "placed" | "paid" | "shipped" | "delivered" | "returned" | "refunded" | "cancelled";

interface Line {
  product: string;
  quantity: number;
}

interface Product {
  price: number;
  stock: number;
}

interface OrderItem {
  product: Product;
  quantity: number;
  unitPrice: number;
}

interface Order {
  status: Status;
  items: OrderItem[];
}

/** For each status, those that it may be reached from. */
const SOURCES: Record<Status, Status[]> = {
  placed: [],
  paid: ["placed"],
  shipped: ["paid"],
  delivered: ["shipped"],
  returned: ["delivered"],
  refunded: ["paid", "returned"],
  cancelled: ["placed"],
};

class Shop {
  readonly #fault: Planted | undefined;
  readonly #products = new Map<string, Product>();
  readonly #carts = new Map<string, Line[]>();
  readonly #orders = new Map<string, Order>();
  readonly #references = new Set<string>();
  #lastId = 0;

  constructor(fault?: Planted) {
    this.#fault = fault;
  }

  addProduct(price: number, stock: number): { id: string } {
    const id = `prod_${++this.#lastId}`;
    this.#products.set(id, { price, stock });
    return { id };
  }

  setPrice(id: string, price: number): Reply<{ price: number }> {
    const product = this.#products.get(id);
    if (!product) return { refused: "product" };
    product.price = price;
    return { price };
  }

  restock(id: string, quantity: number): Reply<{ stock: number }> {
    const product = this.#products.get(id);
    if (!product) return { refused: "product" };
    product.stock += quantity;
    return { stock: product.stock };
  }

  createCart(lines: Line[]): Reply<{ id: string }> {
    if (!this.#sellsAll(lines)) return { refused: "product" };
    const id = `cart_${++this.#lastId}`;
    this.#carts.set(id, [...lines]);
    return { id };
  }

  addLines(id: string, lines: Line[]): Reply<{ lines: number }> {
    const cart = this.#carts.get(id);
    if (!cart) return { refused: "cart" };
    if (!this.#sellsAll(lines)) return { refused: "product" };
    return { lines: cart.push(...lines) };
  }

  checkout(cartId: string): Reply<{ id: string; total: number }> {
    const cart = this.#carts.get(cartId);
    if (!cart) return { refused: "cart" };
    if (cart.length === 0) return { refused: "empty" };
    const items = (this.#fault === "firstPageOnly" ? cart.slice(0, PAGE_SIZE) : cart).map((line) => {
      const product = this.#products.get(line.product) as Product;
      return { product, quantity: line.quantity, unitPrice: product.price };
    });
    if (!this.#inStock(items)) return { refused: "stock" };
    for (const { product, quantity } of items) product.stock -= quantity;
    const id = `ord_${++this.#lastId}`;
    this.#orders.set(id, { status: "placed", items });
    this.#carts.delete(cartId);
    return { id, total: this.#totalOf(items) };
  }

  pay(id: string, reference: string): Reply<{ status: Status }> {
    const isPayable = this.#orders.get(id)?.status === "placed";
    if (isPayable && this.#references.has(reference) && this.#fault !== "referenceReused") {
      return { refused: "reference" };
    }
    if (isPayable) this.#references.add(reference);
    return this.advance(id, "paid");
  }

  advance(id: string, status: Status): Reply<{ status: Status }> {
    const order = this.#orders.get(id);
    if (!order) return { refused: "order" };
    if (!SOURCES[status].includes(order.status)) return { refused: "status" };
    const isUnsent = order.status === "paid" || this.#fault === "restockedTwice";
    if (status === "cancelled" || status === "returned" || (status === "refunded" && isUnsent)) {
      for (const { product, quantity } of order.items) product.stock += quantity;
    }
    order.status = status;
    return { status };
  }

  product(id: string): Product | undefined {
    return this.#products.get(id);
  }

  cart(id: string): Line[] | undefined {
    return this.#carts.get(id);
  }

  order(id: string): { status: Status; total: number } | undefined {
    const order = this.#orders.get(id);
    return order && { status: order.status, total: this.#totalOf(order.items) };
  }

  #sellsAll(lines: Line[]): boolean {
    return lines.every(({ product }) => this.#products.has(product));
  }

  #inStock(items: OrderItem[]): boolean {
    const reserved = new Map<Product, number>();
    for (const { product, quantity } of items) {
      const needed = (reserved.get(product) ?? 0) + quantity;
      if (needed > product.stock) return false;
      if (this.#fault !== "linesCheckedAlone") reserved.set(product, needed);
    }
    return true;
  }

  #totalOf(items: OrderItem[]): number {
    let goods = 0;
    for (const { product, quantity, unitPrice } of items) {
      const price = this.#fault === "livePrices" ? product.price : unitPrice;
      goods += this.#fault === "narrowLineTotal" ? Math.imul(price, quantity) : price * quantity;
    }
    const shipsFree =
      this.#fault === "freeShippingLimit" ? goods > FREE_SHIPPING_CENTS : goods >= FREE_SHIPPING_CENTS;
    return shipsFree ? goods : goods + SHIPPING_CENTS;
  }
}

interface Model {
  products: Map<string, { price: number; stock: number }>;
  carts: Map<string, Line[]>;
  orders: Map<string, { status: string; total: number; lines: Line[] }>;
  references: Set<string>;
}

const product = ref("product", { unknown: "no-such-product" });
const cart = ref("cart", { unknown: "no-such-cart" });
const order = ref("order", { unknown: "no-such-order" });
const price = fc.integer({ min: 0, max: 10_000_000 });
const quantity = fc.integer({ min: 1, max: 1000 });
const lines = fc.array(fc.record({ product, quantity }), { maxLength: 10 });
const reference = pool(fc.string({ minLength: 1 }));

function quantityOf(lines: Line[], product: string): number {
  return lines.filter((line) => line.product === product).reduce((sum, line) => sum + line.quantity, 0);
}

/** An operation that moves an order on. `from` says, for each status that allows it, whether the goods come back. */
function transition(to: Status, from: Record<string, "restock" | "keep">) {
  return {
    args: { order },
    model: ({ orders, products }: Model, args: { order: string }) => {
      const order = orders.get(args.order);
      if (!order) return { refused: "order" };
      if (!from[order.status]) return { refused: "status" };
      if (from[order.status] === "restock") {
        for (const [id, product] of products) product.stock += quantityOf(order.lines, id);
      }
      order.status = to;
      return { status: to };
    },
    real: ({ service }: { service: Shop }, { order }: { order: string }) =>
      request(() => service.advance(order, to)),
  };
}

function shopTwin(fault?: Planted): AnyTwin {
  return twin("shop", {
    model: (): Model => ({ products: new Map(), carts: new Map(), orders: new Map(), references: new Set() }),
    system: inMemory(() => new Shop(fault)),
  })
    .operation("addProduct", {
      args: { price, stock: fc.integer({ min: 0, max: 100_000 }) },
      model: ({ products }, { price, stock }, { fresh }) => {
        const id = fresh("product");
        products.set(id, { price, stock });
        return { id };
      },
      real: ({ service }, { price, stock }) => request(() => service.addProduct(price, stock)),
    })
    .operation("setPrice", {
      args: { product, price },
      model: ({ products }, { product, price }) => {
        const found = products.get(product);
        if (!found) return { refused: "product" };
        found.price = price;
        return { price };
      },
      real: ({ service }, { product, price }) => request(() => service.setPrice(product, price)),
    })
    .operation("restock", {
      args: { product, quantity },
      model: ({ products }, { product, quantity }) => {
        const found = products.get(product);
        if (!found) return { refused: "product" };
        found.stock += quantity;
        return { stock: found.stock };
      },
      real: ({ service }, { product, quantity }) => request(() => service.restock(product, quantity)),
    })
    .operation("createCart", {
      args: { lines },
      model: ({ products, carts }, { lines }, { fresh }) => {
        if (lines.some(({ product }) => !products.has(product))) return { refused: "product" };
        const id = fresh("cart");
        carts.set(id, lines);
        return { id };
      },
      real: ({ service }, { lines }) => request(() => service.createCart(lines)),
    })
    .operation("addLines", {
      args: { cart, lines },
      model: ({ products, carts }, { cart, lines }) => {
        const before = carts.get(cart);
        if (!before) return { refused: "cart" };
        if (lines.some(({ product }) => !products.has(product))) return { refused: "product" };
        carts.set(cart, [...before, ...lines]);
        return { lines: before.length + lines.length };
      },
      real: ({ service }, { cart, lines }) => request(() => service.addLines(cart, lines)),
    })
    .operation("checkout", {
      args: { cart },
      model: ({ products, carts, orders }, { cart }, { fresh, retire }) => {
        const lines = carts.get(cart);
        if (!lines) return { refused: "cart" };
        if (lines.length === 0) return { refused: "empty" };
        if ([...products].some(([id, { stock }]) => quantityOf(lines, id) > stock))
          return { refused: "stock" };
        let total = 0;
        for (const [id, product] of products) {
          product.stock -= quantityOf(lines, id);
          total += product.price * quantityOf(lines, id);
        }
        if (total < 5000) total += 499;
        const id = fresh("order");
        orders.set(id, { status: "placed", total, lines });
        carts.delete(cart);
        retire(cart);
        return { id, total };
      },
      real: ({ service }, { cart }) => request(() => service.checkout(cart)),
    })
    .operation("pay", {
      args: { order, reference },
      model: ({ orders, references }, { order, reference }) => {
        const found = orders.get(order);
        if (!found) return { refused: "order" };
        if (found.status !== "placed") return { refused: "status" };
        if (references.has(reference)) return { refused: "reference" };
        references.add(reference);
        found.status = "paid";
        return { status: "paid" };
      },
      real: ({ service }, { order, reference }) => request(() => service.pay(order, reference)),
    })
    .operation("cancel", transition("cancelled", { placed: "restock" }))
    .operation("ship", transition("shipped", { paid: "keep" }))
    .operation("deliver", transition("delivered", { shipped: "keep" }))
    .operation("sendBack", transition("returned", { delivered: "restock" }))
    .operation("refund", transition("refunded", { paid: "restock", returned: "keep" }))
    .observe("product", {
      each: "product",
      model: ({ products }, id) => products.get(id),
      real: ({ service }, id) => service.product(id),
    })
    .observe("cart", {
      each: "cart",
      model: ({ carts }, id) => carts.get(id),
      real: ({ service }, id) => service.cart(id),
    })
    .observe("order", {
      each: "order",
      model: ({ orders }, id) => ({ status: orders.get(id)?.status, total: orders.get(id)?.total }),
      real: ({ service }, id) => service.order(id),
    });
}

export default domain("shop", faults, shopTwin);
