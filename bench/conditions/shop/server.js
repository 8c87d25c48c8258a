// A shop on plain `pg`. It reserves stock, charges through a payment provider, and publishes events from an outbox.

import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import pg from "pg";

const { FAULT, PORT, DATABASE_URL, PAYMENTS_URL, EVENTS_URL } = process.env;
const RELAY_POLL_MS = 1000;
const RELAY_RETRY_MS = 25;

class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const log = (error) => console.error(error.message);

function openPool(max) {
  return new pg.Pool({ connectionString: DATABASE_URL, max })
    .on("error", log)
    .on("connect", (client) => client.on("error", log));
}

const pool = openPool(5);
const first = async (db, sql, ...values) => (await db.query(sql, values)).rows[0];

/** Requests wait for it, so that a caller reads its own writes even with `answer-before-commit`. */
let lastCommit;

async function transaction(work) {
  if (FAULT === "begin-on-pool") return transactionOn(pool, work, () => {});
  const client = await pool.connect();
  return transactionOn(client, work, (error) => client.release(error));
}

async function transactionOn(db, work, release) {
  try {
    await db.query("BEGIN");
    const result = await work(db);
    const commit = db.query("COMMIT").then(() => release());
    if (FAULT === "answer-before-commit") lastCommit = commit.catch(release).then(wakeRelay);
    else await commit;
    return result;
  } catch (error) {
    if (FAULT === "missing-rollback" && !(error instanceof Refusal)) release();
    else await db.query("ROLLBACK").then(() => release(), release);
    throw error;
  } finally {
    wakeRelay();
  }
}

async function post(url, body, headers) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return JSON.parse(text);
}

function checkQuantity(quantity) {
  if (!Number.isInteger(quantity) || quantity < 1) throw new Refusal(400, "bad quantity");
}

const addStock = (db, sku, quantity) =>
  first(db, "UPDATE products SET stock = stock + $2 WHERE sku = $1 RETURNING stock", sku, quantity);
const publish = (db, type, id) => db.query("INSERT INTO outbox (type, order_id) VALUES ($1, $2)", [type, id]);

async function restock({ id: sku, body: { quantity } }) {
  checkQuantity(quantity);
  if (FAULT !== "lost-update") return [200, await addStock(pool, sku, quantity)];
  const { stock } = await first(pool, "SELECT stock FROM products WHERE sku = $1", sku);
  await pool.query("UPDATE products SET stock = $2 WHERE sku = $1", [sku, stock + quantity]);
  return [200, { stock: stock + quantity }];
}

async function place({ headers, body: { sku, quantity } }) {
  checkQuantity(quantity);
  const [id, key, request] = [randomUUID(), headers["idempotency-key"], `${quantity} ${sku}`];
  const storeKey = (db) =>
    first(
      db,
      "INSERT INTO idempotency_keys VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING key",
      key,
      request,
      id,
    );
  const answer = await transaction(async (db) => {
    if (FAULT === "key-after-commit" || !(await storeKey(db))) {
      const earlier = await first(db, "SELECT request, order_id FROM idempotency_keys WHERE key = $1", key);
      if (earlier && earlier.request !== request) throw new Refusal(422, "the key is in use");
      if (earlier) return [200, { id: earlier.order_id }];
    }
    const lock = FAULT === "check-then-act" ? "" : "FOR NO KEY UPDATE";
    const { price, stock } = await first(db, `SELECT price, stock FROM products WHERE sku = $1 ${lock}`, sku);
    if (stock < quantity) throw new Refusal(409, "out of stock");
    await addStock(db, sku, -quantity);
    const { total } = await post(`${PAYMENTS_URL}/quotes`, { net: price * quantity });
    await db.query("INSERT INTO orders VALUES ($1, $2, $3, $4)", [id, sku, quantity, total]);
    await publish(db, "placed", id);
    return [201, { id }];
  });
  if (FAULT === "key-after-commit") await storeKey(pool);
  return answer;
}

/** Gives the order if it had the status `from`. */
const advance = (db, id, from, to) =>
  first(db, "UPDATE orders SET status = $3 WHERE id = $1 AND status = $2 RETURNING *", id, from, to);

async function findOrder(db, id) {
  const order = await first(db, "SELECT * FROM orders WHERE id = $1", id);
  if (!order) throw new Refusal(404, "no such order");
  return order;
}

/** "paying" is committed first, so that an order which may have been charged cannot be cancelled. */
async function pay({ id }) {
  const { status, total } = (await advance(pool, id, "open", "paying")) ?? (await findOrder(pool, id));
  if (status === "cancelled") throw new Refusal(409, "the order is cancelled");
  if (status === "paying") {
    const headers = { "idempotency-key": FAULT === "double-charge" ? randomUUID() : id };
    const charge = post(`${PAYMENTS_URL}/charges`, { order: id, amount: total }, headers);
    await (FAULT === "swallowed-error" ? charge.catch(log) : charge);
    await transaction(async (db) => {
      if (await advance(db, id, "paying", "paid")) await publish(db, "paid", id);
    });
  }
  return [200, { charged: total }];
}

async function cancel({ id }) {
  const work = async (db) => {
    const order = await advance(db, id, "open", "cancelled");
    if (order) {
      await addStock(db, order.sku, order.quantity);
      await publish(db, "cancelled", id);
    } else if ((await findOrder(db, id)).status !== "cancelled") throw new Refusal(409, "the order is paid");
  };
  await (FAULT === "no-transaction" ? work(pool).finally(wakeRelay) : transaction(work));
  return [204];
}

const list = (sql) => async () => [200, (await pool.query(sql)).rows];

const ROUTES = {
  "GET /products": list("SELECT sku, stock FROM products"),
  "GET /orders": list("SELECT * FROM orders"),
  "POST /products/:id/stock": restock,
  "POST /orders": place,
  "POST /orders/:id/payment": pay,
  "POST /orders/:id/cancellation": cancel,
};

async function answer(request) {
  const { method, url, headers } = request;
  const [, collection, id, action] = url.split("/");
  const route = ROUTES[`${method} /${collection}${id ? `/:id/${action}` : ""}`];
  try {
    if (!route) throw new Refusal(404, "no such route");
    await lastCommit;
    return await route({ id, headers, body: headers["content-type"] ? await json(request) : {} });
  } catch (error) {
    if (!(error instanceof Refusal)) log(error);
    return [error.status ?? 500, { error: error.message }];
  }
}

// The relay delivers each event at least once. Its receiver knows a repeat by the id.
const relayPool = openPool(1);
const unsent = new Map();
const relay = { isRunning: false, isDue: false };

async function deliverEvents() {
  const forget = (id) => relayPool.query("DELETE FROM outbox WHERE id = $1", [id]);
  for (const event of (await relayPool.query("SELECT * FROM outbox")).rows) unsent.set(event.id, event);
  for (const { id, type, order_id: order } of unsent.values()) {
    if (FAULT === "lost-event") await forget(id);
    await post(`${EVENTS_URL}/events`, { id, type, order });
    if (FAULT !== "lost-event") await forget(id);
    unsent.delete(id);
  }
}

async function wakeRelay() {
  relay.isDue = true;
  if (relay.isRunning) return;
  relay.isRunning = true;
  while (relay.isDue) {
    relay.isDue = false;
    await deliverEvents().catch((error) => {
      log(error);
      setTimeout(wakeRelay, RELAY_RETRY_MS);
    });
  }
  relay.isRunning = false;
}

wakeRelay();
setInterval(wakeRelay, RELAY_POLL_MS);
createServer(async (request, response) => {
  const [status, body] = await answer(request);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(PORT, "127.0.0.1");
