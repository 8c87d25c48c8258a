// The system of order-traffic.ts, with its orders in Postgres. It serves on PORT.

import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import pg from "pg";
import { orderFor } from "./order-traffic.ts";

const INSERT = `
  with made as (insert into orders (id, state) values ($1, 'open') returning id)
  insert into items (order_id, sku, quantity) select id, 'sku-' || n, n from made, generate_series(1, 3) n`;
const SELECT = "select * from orders join items on order_id = id where id = $1";

const pool = new pg.Pool();

createServer(async (request, response) => {
  const body = await text(request);
  const order = orderFor({ method: "", path: request.url as string, body }, "new");
  await pool.query(body ? INSERT : SELECT, [order.id]);
  response.setHeader("content-type", "application/json").end(JSON.stringify(order));
}).listen(Number(process.env.PORT), "127.0.0.1");
