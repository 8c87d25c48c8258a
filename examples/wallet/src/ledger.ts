// Accounts and their append-only entries, in Postgres.

import type { Pool, PoolClient } from "pg";
import { balanceOf } from "./balance.ts";
import { Refusal } from "./refusal.ts";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export class Ledger {
  readonly #pool: Pool;

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  async open(owner: string, key: string): Promise<{ id: string; created: boolean }> {
    const inserted = await this.#pool.query(
      "insert into accounts (owner, idempotency_key) values ($1, $2) on conflict (idempotency_key) do nothing returning id",
      [owner, key],
    );
    if (inserted.rowCount === 1) return { id: inserted.rows[0].id, created: true };
    const { rows } = await this.#pool.query("select id, owner from accounts where idempotency_key = $1", [
      key,
    ]);
    if (rows[0].owner !== owner) throw new Refusal(409, "this idempotency key belongs to another request");
    return { id: rows[0].id, created: false };
  }

  topUp(account: string, amount: number): Promise<number> {
    return this.#append(account, amount, (balance) => {
      if (!Number.isSafeInteger(balance + amount)) throw new Refusal(409, "the balance would be too large");
    });
  }

  spend(account: string, amount: number): Promise<number> {
    return this.#append(account, -amount, (balance) => {
      if (amount > balance) throw new Refusal(409, "insufficient funds");
    });
  }

  async balance(account: string): Promise<number> {
    return balanceOf(await this.entries(account));
  }

  async entries(account: string): Promise<number[]> {
    await findAccount(this.#pool, account);
    return entriesOf(this.#pool, account);
  }

  /** The lock on the account makes the check and the entry one step, so parallel spends cannot overdraw. */
  async #append(account: string, amount: number, check: (balance: number) => void): Promise<number> {
    const client = await this.#pool.connect();
    try {
      await client.query("begin");
      await findAccount(client, account, "for update");
      const balance = balanceOf(await entriesOf(client, account));
      check(balance);
      await client.query("insert into entries (account, amount) values ($1, $2)", [account, amount]);
      await client.query("commit");
      return balance + amount;
    } catch (error) {
      await client.query("rollback");
      throw error;
    } finally {
      client.release();
    }
  }
}

async function findAccount(
  db: Pool | PoolClient,
  account: string,
  lock: "for update" | "" = "",
): Promise<void> {
  const found =
    UUID.test(account) && (await db.query(`select from accounts where id = $1 ${lock}`, [account])).rowCount;
  if (!found) throw new Refusal(404, "no such account");
}

async function entriesOf(db: Pool | PoolClient, account: string): Promise<number[]> {
  const { rows } = await db.query("select amount from entries where account = $1 order by position", [
    account,
  ]);
  return rows.map(({ amount }) => Number(amount));
}
