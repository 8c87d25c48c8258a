// Accounts, passwords, lockout and tokens. This twin reads through operations, and has no observers.

import { fc, pool, ref, twin } from "lackmus";
import { domain, type Fault, onDisk, pause, type Reply, request, step, times, together } from "../domain.ts";

const first = "<user#1>";
const signUp = step("signUp", { name: "a", password: "a" });
const logIn = (password = "a") => step("logIn", { user: first, password });
const change = (password: string) => step("changePassword", { user: first, password });
const whoAmI = step("whoAmI", { token: "<token#1>" });

const faults = {
  // The password is hashed between checking the name and taking it.
  nameCheckedEarly: { class: "race", concurrency: 2, shortest: together(signUp, signUp) },
  // The password chosen at sign-up never enters the history.
  firstPasswordForgotten: { class: "repeated value", shortest: [signUp, change("b"), change("a")] },
  // Tokens outlive a closed account and are resolved by name, so they open the name's next owner.
  tokenFollowsName: {
    class: "cross-entity",
    shortest: [signUp, logIn(), step("close", { user: first }), signUp, whoAmI],
  },
  // The lock is stored, but the failures that lead to it are counted in memory.
  failuresInMemory: {
    class: "restart",
    shortest: [signUp, logIn("b"), step("restart"), logIn("b"), logIn("b"), logIn()],
  },
  // Unlocking keeps the count, so the next failure locks again.
  unlockKeepsCount: {
    class: "deep state",
    shortest: [signUp, ...times(3, () => logIn("b")), step("unlock", { user: first }), logIn("b"), logIn()],
  },
  // At the limit of five tokens, the newest is evicted in place of the oldest.
  evictsNewest: { class: "size threshold", shortest: [signUp, ...times(6, () => logIn()), whoAmI] },
} satisfies Record<string, Fault>;

type Name = keyof typeof faults;
type Done = Reply<{ ok: true }>;

interface Account {
  id: string;
  name: string;
  hash: string;
  history: string[];
  locked: boolean;
}

interface Disk {
  serial: number;
  accounts: Map<string, Account>;
  failures: Map<string, number>;
  grants: Map<string, { owner: string; name: string }>;
}

const hashOf = (password: string): string => Buffer.from(password).toString("base64");

class Identity {
  readonly #disk: Disk;
  readonly #fault?: Name;
  readonly #failures: Map<string, number>;

  constructor(disk: Disk, fault?: Name) {
    this.#disk = disk;
    this.#fault = fault;
    this.#failures = fault === "failuresInMemory" ? new Map() : disk.failures;
  }

  async signUp(name: string, password: string): Promise<Reply<{ id: string }>> {
    if (this.#named(name)) return { refused: "name taken" };
    if (this.#fault === "nameCheckedEarly") await pause();
    const id = `usr-${++this.#disk.serial}`;
    const hash = hashOf(password);
    const history = this.#fault === "firstPasswordForgotten" ? [] : [hash];
    this.#disk.accounts.set(id, { id, name, hash, history, locked: false });
    return { id };
  }

  logIn(id: string, password: string): Reply<{ token: string }> {
    const account = this.#disk.accounts.get(id);
    if (!account) return { refused: "no such user" };
    if (account.locked) return { refused: "locked" };
    if (account.hash !== hashOf(password)) {
      const failures = (this.#failures.get(id) ?? 0) + 1;
      this.#failures.set(id, failures);
      account.locked = failures >= 3;
      return { refused: "wrong password" };
    }
    this.#failures.delete(id);
    const held = this.#tokensOf(id);
    if (held.length >= 5)
      this.#disk.grants.delete(held.at(this.#fault === "evictsNewest" ? -1 : 0) as string);
    const token = `tok-${++this.#disk.serial}`;
    this.#disk.grants.set(token, { owner: id, name: account.name });
    return { token };
  }

  logOut(token: string): Done {
    if (!this.#bearer(token)) return { refused: "bad token" };
    this.#disk.grants.delete(token);
    return { ok: true };
  }

  whoAmI(token: string): Reply<{ id: string; name: string }> {
    const account = this.#bearer(token);
    return account ? { id: account.id, name: account.name } : { refused: "bad token" };
  }

  changePassword(id: string, password: string): Done {
    const account = this.#disk.accounts.get(id);
    if (!account) return { refused: "no such user" };
    const hash = hashOf(password);
    if (hash === account.hash || account.history.includes(hash)) return { refused: "used recently" };
    account.hash = hash;
    if (account.history.push(hash) > 3) account.history.shift();
    this.#revoke(id);
    return { ok: true };
  }

  unlock(id: string): Done {
    const account = this.#disk.accounts.get(id);
    if (!account) return { refused: "no such user" };
    if (!account.locked) return { refused: "not locked" };
    account.locked = false;
    if (this.#fault !== "unlockKeepsCount") this.#failures.delete(id);
    return { ok: true };
  }

  close(id: string): Done {
    if (!this.#disk.accounts.delete(id)) return { refused: "no such user" };
    if (this.#fault !== "tokenFollowsName") this.#revoke(id);
    return { ok: true };
  }

  #named(name: string): Account | undefined {
    return [...this.#disk.accounts.values()].find((account) => account.name === name);
  }

  #bearer(token: string): Account | undefined {
    const grant = this.#disk.grants.get(token);
    return grant && this.#named(grant.name);
  }

  #tokensOf(id: string): string[] {
    return [...this.#disk.grants].filter(([, { owner }]) => owner === id).map(([token]) => token);
  }

  #revoke(id: string): void {
    for (const token of this.#tokensOf(id)) this.#disk.grants.delete(token);
  }
}

interface User {
  name: string;
  passwords: string[];
  misses: number;
  tokens: string[];
}

const user = ref("user", { unknown: "usr-0" });
const token = ref("token", { unknown: "tok-0" });
const name = pool(fc.string({ minLength: 1, maxLength: 20 }));
const password = pool(fc.string({ minLength: 1, maxLength: 64 }));

export default domain("sign-in", faults, (fault) =>
  twin("sign-in", {
    model: () => new Map<string, User>(),
    system: onDisk(
      (): Disk => ({ serial: 0, accounts: new Map(), failures: new Map(), grants: new Map() }),
      (disk) => new Identity(disk, fault),
    ),
  })
    .operation("signUp", {
      args: { name, password },
      model: (users, { name, password }, { fresh }) => {
        if ([...users.values()].some((each) => each.name === name)) return { refused: "name taken" };
        const id = fresh("user");
        users.set(id, { name, passwords: [password], misses: 0, tokens: [] });
        return { id };
      },
      real: ({ service }, { name, password }) => request(() => service.signUp(name, password)),
    })
    .operation("logIn", {
      args: { user, password },
      model: (users, { user, password }, { fresh }) => {
        const found = users.get(user);
        if (!found) return { refused: "no such user" };
        if (found.misses === 3) return { refused: "locked" };
        if (found.passwords.at(-1) !== password) {
          found.misses++;
          return { refused: "wrong password" };
        }
        const token = fresh("token");
        found.misses = 0;
        found.tokens = [...found.tokens, token].slice(-5);
        return { token };
      },
      real: ({ service }, { user, password }) => request(() => service.logIn(user, password)),
    })
    .operation("logOut", {
      args: { token },
      model: (users, { token }) => {
        const found = [...users.values()].find(({ tokens }) => tokens.includes(token));
        if (!found) return { refused: "bad token" };
        found.tokens = found.tokens.filter((each) => each !== token);
        return { ok: true };
      },
      real: ({ service }, { token }) => request(() => service.logOut(token)),
    })
    .operation("whoAmI", {
      args: { token },
      model: (users, { token }) => {
        for (const [id, { name, tokens }] of users) if (tokens.includes(token)) return { id, name };
        return { refused: "bad token" };
      },
      real: ({ service }, { token }) => request(() => service.whoAmI(token)),
    })
    .operation("changePassword", {
      args: { user, password },
      model: (users, { user, password }) => {
        const found = users.get(user);
        if (!found) return { refused: "no such user" };
        if (found.passwords.slice(-3).includes(password)) return { refused: "used recently" };
        found.passwords.push(password);
        found.tokens = [];
        return { ok: true };
      },
      real: ({ service }, { user, password }) => request(() => service.changePassword(user, password)),
    })
    .operation("unlock", {
      args: { user },
      model: (users, { user }) => {
        const found = users.get(user);
        if (!found) return { refused: "no such user" };
        if (found.misses < 3) return { refused: "not locked" };
        found.misses = 0;
        return { ok: true };
      },
      real: ({ service }, { user }) => request(() => service.unlock(user)),
    })
    .operation("close", {
      args: { user },
      model: (users, { user }) => (users.delete(user) ? { ok: true } : { refused: "no such user" }),
      real: ({ service }, { user }) => request(() => service.close(user)),
    })
    .onRestart(() => {}),
);
