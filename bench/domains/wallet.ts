// Accounts with deposits, withdrawals and idempotent transfers.

import { fc, pool, ref, twin } from "lackmus";
import {
  type AnyTwin,
  domain,
  type Fault,
  type KnownStep,
  onDisk,
  pause,
  type Reply,
  request,
  step,
  times,
  together,
} from "../domain.ts";

const ACCOUNT = "<account#1>";
const funded = [step("open"), step("deposit", { account: ACCOUNT, amount: 1 })];
const withdrawOne = step("withdraw", { account: ACCOUNT, amount: 1 });
const toItself = (key: string): KnownStep => step("transfer", { from: ACCOUNT, to: ACCOUNT, amount: 1, key });

const faults = {
  // The funds check of a withdrawal has >= for >.
  wholeBalance: { class: "boundary", shortest: [...funded, withdrawOne] },
  // The key is recorded before the funds check, so a refused transfer uses it up.
  refusalBurnsKey: { class: "repeated value", shortest: [step("open"), toItself("a"), toItself("a")] },
  // Both balances are read before either is written, so a transfer to oneself makes money.
  selfTransfer: { class: "same entity twice", shortest: [...funded, toItself("a")] },
  // The cached balance has 32 bits.
  narrowBalance: {
    class: "overflow",
    shortest: [step("open"), step("deposit", { account: ACCOUNT, amount: 2 ** 31 })],
  },
  // The entry that makes a full ledger fold is dropped. A transfer to oneself writes two entries.
  foldDropsEntry: { class: "size threshold", shortest: [...funded, ...times(8, (n) => toItself(`${n}`))] },
  // A withdrawal waits between reading the balance and writing it.
  doubleSpend: {
    class: "race",
    concurrency: 2,
    shortest: [...funded, ...together(withdrawOne, withdrawOne)],
  },
  // Used keys are not loaded again at boot.
  keysForgotten: { class: "restart", shortest: [...funded, toItself("a"), step("restart"), toItself("a")] },
} satisfies Record<string, Fault>;

type Planted = keyof typeof faults;

const MAX_LEDGER_ENTRIES = 16;

interface Disk {
  lastId: number;
  ledgers: Map<string, number[]>;
  transferKeys: string[];
}

interface Transfer {
  from: string;
  to: string;
  amount: number;
  key: string;
}

class Bank {
  readonly #disk: Disk;
  readonly #fault: Planted | undefined;
  readonly #balances = new Map<string, number>();
  readonly #usedKeys: Set<string>;

  constructor(disk: Disk, fault?: Planted) {
    this.#disk = disk;
    this.#fault = fault;
    this.#usedKeys = new Set(fault === "keysForgotten" ? [] : disk.transferKeys);
    for (const id of disk.ledgers.keys()) this.#balances.set(id, this.audit(id));
  }

  open(): { id: string } {
    const id = `acc_${++this.#disk.lastId}`;
    this.#disk.ledgers.set(id, []);
    this.#balances.set(id, 0);
    return { id };
  }

  close(id: string): Reply<{ closed: true }> {
    if (!this.#balances.has(id)) return { refused: "account" };
    if (this.balance(id) !== 0) return { refused: "not empty" };
    this.#disk.ledgers.delete(id);
    this.#balances.delete(id);
    return { closed: true };
  }

  deposit(id: string, amount: number): Reply<{ balance: number }> {
    if (amount <= 0) return { refused: "amount" };
    if (!this.#balances.has(id)) return { refused: "account" };
    this.#post(id, amount, this.balance(id));
    return { balance: this.balance(id) };
  }

  async withdraw(id: string, amount: number): Promise<Reply<{ balance: number }>> {
    if (amount <= 0) return { refused: "amount" };
    if (!this.#balances.has(id)) return { refused: "account" };
    const before = this.balance(id);
    if (this.#fault === "wholeBalance" ? amount >= before : amount > before) return { refused: "funds" };
    if (this.#fault === "doubleSpend") await pause();
    this.#post(id, -amount, before);
    return { balance: this.balance(id) };
  }

  transfer({ from, to, amount, key }: Transfer): Reply<{ sent: number }> {
    if (amount <= 0) return { refused: "amount" };
    if (!this.#balances.has(from) || !this.#balances.has(to)) return { refused: "account" };
    if (this.#usedKeys.has(key)) return { refused: "duplicate" };
    if (this.#fault === "refusalBurnsKey") this.#usedKeys.add(key);
    const [source, target] = [this.balance(from), this.balance(to)];
    if (amount > source) return { refused: "funds" };
    this.#usedKeys.add(key);
    this.#disk.transferKeys.push(key);
    this.#post(from, -amount, source);
    this.#post(to, amount, this.#fault === "selfTransfer" ? target : this.balance(to));
    return { sent: amount };
  }

  balance(id: string): number {
    return this.#balances.get(id) ?? 0;
  }

  /** The balance by the ledger, not by the cache. */
  audit(id: string): number {
    return (this.#disk.ledgers.get(id) ?? []).reduce((total, entry) => total + entry, 0);
  }

  #post(id: string, amount: number, before: number): void {
    this.#balances.set(id, this.#fault === "narrowBalance" ? (before + amount) | 0 : before + amount);
    const ledger = this.#disk.ledgers.get(id) ?? [];
    if (ledger.length === MAX_LEDGER_ENTRIES) {
      ledger.splice(0, ledger.length, this.audit(id));
      if (this.#fault === "foldDropsEntry") return;
    }
    ledger.push(amount);
  }
}

const account = ref("account", { unknown: "no-such-account" });
const amount = fc.integer({ min: -1, max: 2 ** 40 });
const key = pool(fc.string({ minLength: 1 }));

function walletTwin(fault?: Planted): AnyTwin {
  return twin("wallet", {
    model: () => ({ balances: new Map<string, number>(), keys: new Set<string>() }),
    system: onDisk(
      (): Disk => ({ lastId: 0, ledgers: new Map(), transferKeys: [] }),
      (disk) => new Bank(disk, fault),
    ),
  })
    .operation("open", {
      model: ({ balances }, _args, { fresh }) => {
        const id = fresh("account");
        balances.set(id, 0);
        return { id };
      },
      real: ({ service }) => request(() => service.open()),
    })
    .operation("deposit", {
      args: { account, amount },
      model: ({ balances }, { account, amount }) => {
        const balance = balances.get(account);
        if (amount < 1) return { refused: "amount" };
        if (balance === undefined) return { refused: "account" };
        balances.set(account, balance + amount);
        return { balance: balance + amount };
      },
      real: ({ service }, { account, amount }) => request(() => service.deposit(account, amount)),
    })
    .operation("withdraw", {
      args: { account, amount },
      model: ({ balances }, { account, amount }) => {
        const balance = balances.get(account);
        if (amount < 1) return { refused: "amount" };
        if (balance === undefined) return { refused: "account" };
        if (balance < amount) return { refused: "funds" };
        balances.set(account, balance - amount);
        return { balance: balance - amount };
      },
      real: ({ service }, { account, amount }) => request(() => service.withdraw(account, amount)),
    })
    .operation("transfer", {
      args: { from: account, to: account, amount, key },
      model: ({ balances, keys }, { from, to, amount, key }) => {
        const balance = balances.get(from);
        if (amount < 1) return { refused: "amount" };
        if (balance === undefined || !balances.has(to)) return { refused: "account" };
        if (keys.has(key)) return { refused: "duplicate" };
        if (balance < amount) return { refused: "funds" };
        keys.add(key);
        balances.set(from, balance - amount);
        balances.set(to, (balances.get(to) ?? 0) + amount);
        return { sent: amount };
      },
      real: ({ service }, transfer) => request(() => service.transfer(transfer)),
    })
    .operation("close", {
      args: { account },
      model: ({ balances }, { account }, { retire }) => {
        if (!balances.has(account)) return { refused: "account" };
        if (balances.get(account) !== 0) return { refused: "not empty" };
        balances.delete(account);
        retire(account);
        return { closed: true };
      },
      real: ({ service }, { account }) => request(() => service.close(account)),
    })
    .observe("balance", {
      each: "account",
      model: ({ balances }, id) => balances.get(id),
      real: ({ service }, id) => service.balance(id),
    })
    .observe("audit", {
      each: "account",
      model: ({ balances }, id) => balances.get(id),
      real: ({ service }, id) => service.audit(id),
    })
    .invariant("never negative", {
      holds: ({ after }) => [...after.balance.values()].every((balance) => balance >= 0),
    })
    .onRestart(() => {
      // Nothing may be lost.
    });
}

export default domain("wallet", faults, walletTwin);
