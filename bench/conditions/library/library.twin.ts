import { fc, httpService, postgres, ref, twin, unordered } from "lackmus";

const DAY_MS = 86_400_000;
const LOAN_MS = 21 * DAY_MS;
const RESERVATION_MS = 14 * DAY_MS;
const MAX_RENEWALS = 2;
const FINE_PER_DAY = 20;
const MAX_FINE = 1000;
const MAX_DEBT = 500;

interface Loan {
  id: string;
  title: string;
  member: string;
  dueAt: number;
  renewals: number;
}

interface Model {
  now: number;
  copies: Map<string, number>;
  debts: Map<string, number>;
  loans: Map<string, Loan>;
  reservations: { title: string; member: string; lapsesAt: number }[];
}

const title = ref("title", { unknown: 0 });
const member = ref("member", { unknown: 0 });
const loan = ref("loan", { unknown: 0 });

const loansOf = ({ loans }: Model, id: string) => [...loans.values()].filter(({ title }) => title === id);
const available = (model: Model, id: string) => (model.copies.get(id) ?? 0) - loansOf(model, id).length;
const waitingFor = ({ reservations, now }: Model, id: string) =>
  reservations.filter(({ title, lapsesAt }) => title === id && now < lapsesAt);

export default twin("library", {
  model: (): Model => ({ now: 0, copies: new Map(), debts: new Map(), loans: new Map(), reservations: [] }),
  system: httpService({
    command: "/usr/bin/python3 -B server.py",
    env: { PYTHONPATH: "../support" },
    // The clock of a named server cannot be set.
    database: postgres({ migrations: "schema.sql", server: "local" }),
  }),
})
  .onTime((model, now) => {
    model.now = now;
  })
  .operation("acquire", {
    args: { copies: fc.integer({ min: 1, max: 10 }) },
    model: (model, { copies }, { fresh }) => {
      const id = fresh("title");
      model.copies.set(id, copies);
      return { status: 201, body: { id } };
    },
    real: (api, body) => api.post("/titles", body),
  })
  .operation("enrol", {
    model: ({ debts }, _args, { fresh }) => {
      const id = fresh("member");
      debts.set(id, 0);
      return { status: 201, body: { id } };
    },
    real: (api) => api.post("/members", {}),
  })
  .operation("borrow", {
    args: { title, member },
    model: (model, { title, member }, { fresh }) => {
      const debt = model.debts.get(member);
      if (!model.copies.has(title) || debt === undefined) return { status: 404 };
      if (debt > MAX_DEBT) return { status: 402 };
      if (available(model, title) < 1) return { status: 409 };
      const [id, dueAt] = [fresh("loan"), model.now + LOAN_MS];
      model.loans.set(id, { id, title, member, dueAt, renewals: 0 });
      model.reservations = model.reservations.filter((one) => one.title !== title || one.member !== member);
      return { status: 201, body: { id, dueAt } };
    },
    real: (api, body) => api.post("/loans", body),
  })
  .operation("renew", {
    args: { loan },
    model: (model, { loan }) => {
      const found = model.loans.get(loan);
      if (!found) return { status: 404 };
      if (model.now > found.dueAt) return { status: 410 };
      if (found.renewals >= MAX_RENEWALS) return { status: 403 };
      if (waitingFor(model, found.title).length > 0) return { status: 409 };
      found.dueAt += LOAN_MS;
      found.renewals += 1;
      return { status: 200, body: { dueAt: found.dueAt } };
    },
    real: (api, { loan }) => api.post(`/loans/${loan}/renewals`),
  })
  .operation("giveBack", {
    args: { loan },
    model: ({ loans, debts, now }, { loan }, { retire }) => {
      const found = loans.get(loan);
      if (!found) return { status: 404 };
      const daysLate = Math.max(0, Math.ceil((now - found.dueAt) / DAY_MS));
      const fine = Math.min(daysLate * FINE_PER_DAY, MAX_FINE);
      debts.set(found.member, (debts.get(found.member) ?? 0) + fine);
      loans.delete(loan);
      retire(loan);
      return { status: 200, body: { fine } };
    },
    real: (api, { loan }) => api.delete(`/loans/${loan}`),
  })
  .operation("reserve", {
    args: { title, member },
    model: (model, { title, member }) => {
      if (!model.copies.has(title) || !model.debts.has(member)) return { status: 404 };
      if (available(model, title) > 0) return { status: 409 };
      if (!waitingFor(model, title).some((one) => one.member === member)) {
        model.reservations.push({ title, member, lapsesAt: model.now + RESERVATION_MS });
      }
      const expectedAt = Math.min(...loansOf(model, title).map(({ dueAt }) => dueAt));
      return { status: 200, body: { expectedAt } };
    },
    real: (api, body) => api.post("/reservations", body),
  })
  .operation("pay", {
    args: { member, amount: fc.integer({ min: 1, max: 10_000 }) },
    model: ({ debts }, { member, amount }) => {
      const debt = debts.get(member);
      if (debt === undefined) return { status: 404 };
      if (amount > debt) return { status: 409 };
      debts.set(member, debt - amount);
      return { status: 200, body: { debt: debt - amount } };
    },
    real: (api, { member, amount }) => api.post(`/members/${member}/payments`, { amount }),
  })
  .observe("title", {
    each: "title",
    model: (model, id) => ({ available: available(model, id), waiting: waitingFor(model, id).length }),
    real: async (api, id) => (await api.get(`/titles/${id}`)).body,
  })
  .observe("member", {
    each: "member",
    model: ({ debts, loans }, id) => ({
      debt: debts.get(id),
      loans: unordered(
        [...loans.values()]
          .filter(({ member }) => member === id)
          .map(({ id, title, dueAt }) => ({ id, title, dueAt })),
      ),
    }),
    real: async (api, id) => (await api.get(`/members/${id}`)).body,
  });
