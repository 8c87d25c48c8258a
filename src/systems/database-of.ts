// Leads from the handle of a system to its database. A module's handle is the module, so it cannot have a field for that.

import { misuse } from "../support/errors.js";
import type { Database } from "./postgres/database.js";

const databases = new WeakMap<object, Database>();

export function noteDatabase(handle: object, database: Database): void {
  databases.set(handle, database);
}

/** The database of the system that this handle leads to, for an observer to query. */
export function databaseOf(handle: object): Database {
  const database = databases.get(handle);
  if (database) return database;
  throw misuse(
    "databaseOf() got no handle of a system with a database.",
    'Give it the first argument of "real", and give the system "database: postgres(…)".',
  );
}
