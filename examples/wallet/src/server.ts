// Serves the wallet on PORT, with the database in DATABASE_URL.

import { createServer } from "node:http";
import pg from "pg";
import { Ledger } from "./ledger.ts";
import { answer } from "./routes.ts";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
pool.on("error", (error) => console.error(`An idle connection was lost: ${error.message}`));
const ledger = new Ledger(pool);

createServer(async (request, response) => {
  const { status, body } = await answer(ledger, request);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(Number(process.env.PORT ?? 3000), process.env.HOST ?? "127.0.0.1");
