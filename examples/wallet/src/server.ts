// Serves the wallet on PORT, with the database in DATABASE_URL.

import pg from "pg";
import { Ledger } from "./ledger.ts";
import { serverFor } from "./routes.ts";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
pool.on("error", (error) => console.error(`An idle connection was lost: ${error.message}`));

serverFor(new Ledger(pool)).listen(Number(process.env.PORT ?? 3000), process.env.HOST ?? "127.0.0.1");
