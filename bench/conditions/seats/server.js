// A box office on plain `pg`. It sells numbered seats, and has a ticket provider issue and void the tickets.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import pg from "pg";

const { FAULT, PORT, DATABASE_URL, TICKETS_URL } = process.env;
const SEATS_PER_CUSTOMER = 6;

const log = (error) => console.error(error.message);
const refusal = (status, message) => Object.assign(new Error(message), { status });

const pool = new pg.Pool({ connectionString: DATABASE_URL, max: 6 })
  .on("error", log)
  .on("connect", (client) => client.on("error", log));

async function transaction(work) {
  const client = await pool.connect();
  let broken;
  try {
    await client.query("BEGIN");
    const result = await work(client);
    await client.query("COMMIT");
    return result;
  } catch (error) {
    await client.query("ROLLBACK").catch((cause) => {
      broken = cause;
    });
    throw error;
  } finally {
    client.release(broken);
  }
}

let lastSale = Promise.resolve();

/** A transaction that depends on a show's being on sale, or changes that. */
function sale(work) {
  if (FAULT !== "mutex-in-process") return transaction(work);
  const result = lastSale.then(() => transaction(work));
  lastSale = result.catch(() => {});
  return result;
}

async function find(db, table, id, { lock }) {
  const { rows } = await db.query(`SELECT * FROM ${table} WHERE id = $1${lock ? " FOR UPDATE" : ""}`, [id]);
  if (!rows[0]) throw refusal(404, "not found");
  return rows[0];
}

const knownOnSale = new Map();

function isOnSale(show) {
  if (FAULT !== "cached-closing") return show.on_sale;
  if (!knownOnSale.has(show.id)) knownOnSale.set(show.id, show.on_sale);
  return knownOnSale.get(show.id);
}

/** Locks the show, and refuses seats that this booking cannot have. A new booking has no `id` yet. */
async function checkSeats(db, { id, show_id, customer }, seats) {
  const show = await find(db, "shows", show_id, { lock: FAULT !== "mutex-in-process" });
  if (!isOnSale(show)) throw refusal(410, "sales have closed");
  if (new Set(seats).size < seats.length || seats.some((seat) => seat < 1 || seat > show.capacity)) {
    throw refusal(400, "bad seats");
  }
  const { rows } = await db.query(
    "SELECT seat, booking_id, customer FROM seats JOIN bookings ON id = booking_id WHERE seats.show_id = $1",
    [show_id],
  );
  const others = rows.filter((row) => row.booking_id !== id);
  if (others.some(({ seat }) => seats.includes(seat))) throw refusal(409, "a seat is taken");
  const held = others.filter((row) => row.customer === customer).length;
  if (held + seats.length > SEATS_PER_CUSTOMER) throw refusal(403, "too many seats for one customer");
}

const takeSeats = (db, { id, show_id }, seats) =>
  db.query("INSERT INTO seats SELECT $1, unnest($2::integer[]), $3", [show_id, seats, id]);
const freeSeats = (db, { id }) => db.query("DELETE FROM seats WHERE booking_id = $1", [id]);

async function callProvider(path, body, headers) {
  const response = await fetch(TICKETS_URL + path, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
  return { ok: response.ok, text: await response.text() };
}

async function schedule(_id, { capacity }) {
  const { rows } = await pool.query("INSERT INTO shows (capacity) VALUES ($1) RETURNING id", [capacity]);
  return [201, rows[0]];
}

async function close(id) {
  const { rowCount } = await sale((db) => db.query("UPDATE shows SET on_sale = false WHERE id = $1", [id]));
  if (rowCount === 0) throw refusal(404, "not found");
  knownOnSale.delete(id);
  return [204];
}

const SEATS_OF_BOOKING = "ARRAY(SELECT seat FROM seats WHERE booking_id = bookings.id ORDER BY seat)";

async function readShow(id) {
  const { rows } = await pool.query(
    `SELECT on_sale AS "onSale", ARRAY(
       SELECT json_build_object('id', id, 'customer', customer, 'status', status, 'seats', ${SEATS_OF_BOOKING})
       FROM bookings WHERE show_id = $1
     ) AS bookings FROM shows WHERE id = $1`,
    [id],
  );
  if (!rows[0]) throw refusal(404, "not found");
  return [200, rows[0]];
}

const book = (show_id, { customer, seats }) =>
  sale(async (db) => {
    await checkSeats(db, { show_id, customer }, seats);
    const { rows } = await db.query("INSERT INTO bookings (show_id, customer) VALUES ($1, $2) RETURNING *", [
      show_id,
      customer,
    ]);
    await takeSeats(db, rows[0], seats);
    return [201, { id: rows[0].id }];
  });

const exchange = (id, { seats }) =>
  sale(async (db) => {
    const booking = await find(db, "bookings", id, { lock: true });
    if (booking.status !== "booked") throw refusal(422, `the booking is ${booking.status}`);
    await checkSeats(db, booking, seats);
    await freeSeats(db, booking);
    if (FAULT === "exchange-commits-early") await db.query("COMMIT AND CHAIN");
    await takeSeats(db, booking, seats);
    return [204];
  });

const print = (id) =>
  transaction(async (db) => {
    const booking = await find(db, "bookings", id, { lock: FAULT !== "unlocked-print" });
    if (booking.status === "cancelled") throw refusal(422, "the booking is cancelled");
    if (booking.status === "printed") return [204];
    const { rows } = await db.query(`SELECT ${SEATS_OF_BOOKING} AS seats FROM bookings WHERE id = $1`, [id]);
    const headers = FAULT === "ticket-without-key" ? {} : { "idempotency-key": id };
    const { ok, text } = await callProvider("/tickets", { booking: id, seats: rows[0].seats }, headers);
    if (!ok) throw refusal(502, "the provider issued no ticket");
    const { barcode } = JSON.parse(text);
    await db.query("UPDATE bookings SET status = 'printed', barcode = $2 WHERE id = $1", [id, barcode]);
    return [204];
  });

const cancel = (id) =>
  transaction(async (db) => {
    const booking = await find(db, "bookings", id, { lock: true });
    if (booking.status === "printed") {
      const { ok } = await callProvider("/voids", { barcode: booking.barcode });
      if (!ok && FAULT !== "unchecked-void") throw refusal(502, "the provider did not void the ticket");
    }
    await freeSeats(db, booking);
    await db.query("UPDATE bookings SET status = 'cancelled' WHERE id = $1", [id]);
    return [204];
  });

const ROUTES = {
  "POST /shows": schedule,
  "GET /shows/:id": readShow,
  "POST /shows/:id/closing": close,
  "POST /shows/:id/bookings": book,
  "PUT /bookings/:id/seats": exchange,
  "POST /bookings/:id/ticket": print,
  "DELETE /bookings/:id": cancel,
};

async function answer(request) {
  const id = request.url.split("/")[2];
  const route = ROUTES[`${request.method} ${id ? request.url.replace(id, ":id") : request.url}`];
  try {
    if (!route) throw refusal(404, "no such route");
    return await route(id, request.headers["content-type"] ? await json(request) : {});
  } catch (error) {
    if (!error.status) log(error);
    return [error.status ?? 500, { error: error.message }];
  }
}

createServer(async (request, response) => {
  const [status, body] = await answer(request);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(PORT, "127.0.0.1");
