// The connection that restores the database. It sends a script in one round trip, and plans its queries once.

import type { Client, QueryResult } from "pg";
import { connect } from "./connection.js";
import type { OwnDatabase } from "./own-database.js";

/** A command, or a query that is worth preparing. */
export type Statement = string | { query: string };

export interface Script {
  settings: string[];
  statements: Statement[];
}

export class RestoreConnection {
  readonly isSuperuser: boolean;
  /** Settings that undo a role which a migration has made the default, or the service has taken on PGlite. */
  readonly identity: string[];
  readonly #client: Client;
  /** Nothing may outlast a transaction on a backend that the service uses too. */
  readonly #isShared: boolean;
  readonly #settings = new Set<string>();
  readonly #preparedNames = new Map<string, string>();

  private constructor(client: Client, isShared: boolean, superuser: string | undefined) {
    this.isSuperuser = superuser !== undefined;
    this.identity = superuser === undefined ? [] : [`session authorization ${superuser}`, "role none"];
    this.#client = client;
    this.#isShared = isShared;
  }

  static async open({ url, engine }: OwnDatabase): Promise<RestoreConnection> {
    const client = await connect(url);
    const { rows } = await client.query(`select pg_backend_pid() as pid,
      (select quote_ident(rolname) from pg_roles where rolname = session_user and rolsuper) as superuser`);
    // A pooler greets its clients with a process id of its own making.
    const isPooled = rows[0].pid !== Reflect.get(client, "processID");
    return new RestoreConnection(client, engine === "pglite" || isPooled, rows[0].superuser ?? undefined);
  }

  /** Statements sent as one query run as one transaction. */
  async run({ settings, statements }: Script): Promise<QueryResult[]> {
    const sql = [
      ...settings.flatMap((setting) => this.#set(setting)),
      ...statements.map((one) => this.#sqlOf(one)),
    ];
    try {
      return [await this.#client.query(sql.join(";\n"))].flat();
    } catch (error) {
      // The rollback has undone new settings, and some statements were never prepared.
      await this.plainClient().catch(() => {});
      throw error;
    }
  }

  /** The connection, without what scripts have left on it but their `identity`. */
  async plainClient(): Promise<Client> {
    this.#settings.clear();
    this.#preparedNames.clear();
    if (!this.#isShared) await this.#client.query("reset all; deallocate all");
    return this.#client;
  }

  end(): Promise<void> {
    return this.#client.end();
  }

  /** Settings stay where they can, since each change of the replication role discards every plan. */
  #set(setting: string): string[] {
    if (this.#isShared) return [`set local ${setting}`];
    if (this.#settings.has(setting)) return [];
    this.#settings.add(setting);
    return [`set ${setting}`];
  }

  #sqlOf(statement: Statement): string {
    if (typeof statement === "string") return statement;
    if (this.#isShared) return statement.query;
    const known = this.#preparedNames.get(statement.query);
    if (known) return `execute ${known}`;
    const name = `lackmus_${this.#preparedNames.size}`;
    this.#preparedNames.set(statement.query, name);
    return `prepare ${name} as ${statement.query};\nexecute ${name}`;
  }
}
