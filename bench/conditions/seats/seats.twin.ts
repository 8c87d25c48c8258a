import { fc, httpFake, httpService, pool, postgres, ref, twin, unordered } from "lackmus";

const SEATS_PER_CUSTOMER = 6;

interface Booking {
  id: string;
  show: string;
  customer: string;
  status: "booked" | "printed" | "cancelled";
  seats: number[];
}

interface Model {
  shows: Map<string, { capacity: number; onSale: boolean }>;
  bookings: Map<string, Booking>;
}

const unknown = "00000000-0000-0000-0000-000000000000";
const show = ref("show", { unknown });
const booking = ref("booking", { unknown });
const customer = fc.constantFrom("ada", "ben", "cleo");
const seats = fc.array(pool(fc.integer({ min: 1, max: 300 })), { minLength: 1, maxLength: 6 });

const sorted = (seats: number[]): number[] => [...seats].sort((a, b) => a - b);
const bookingsOf = ({ bookings }: Model, id: string): Booking[] =>
  [...bookings.values()].filter(({ show }) => show === id);

/** The status that refuses these seats, if any does. */
function refusalOf(model: Model, wish: { id?: string; show: string; customer: string; seats: number[] }) {
  const show = model.shows.get(wish.show);
  if (!show) return 404;
  if (!show.onSale) return 410;
  if (new Set(wish.seats).size < wish.seats.length || Math.max(...wish.seats) > show.capacity) return 400;
  const others = bookingsOf(model, wish.show).filter(({ id }) => id !== wish.id);
  if (others.some(({ seats }) => seats.some((seat) => wish.seats.includes(seat)))) return 409;
  const held = others.filter(({ customer }) => customer === wish.customer).flatMap(({ seats }) => seats);
  return held.length + wish.seats.length > SEATS_PER_CUSTOMER ? 403 : undefined;
}

const provider = httpFake({
  state: () => ({ tickets: [] as { key: unknown; booking: string; seats: number[]; isValid: boolean }[] }),
  answer({ tickets }, { path, headers, body }) {
    if (path === "/voids") {
      const ticket = tickets[Number(body.barcode)];
      if (!ticket) return { status: 404 };
      ticket.isValid = false;
      return { status: 200, body: {} };
    }
    const key = headers["idempotency-key"];
    const earlier = key ? tickets.findIndex((ticket) => ticket.key === key) : -1;
    if (earlier >= 0) return { status: 200, body: { barcode: String(earlier) } };
    tickets.push({ key, ...body, isValid: true });
    return { status: 201, body: { barcode: String(tickets.length - 1) } };
  },
});

export default twin("seats", {
  model: (): Model => ({ shows: new Map(), bookings: new Map() }),
  system: httpService({
    command: "node server.js",
    database: postgres({ migrations: "schema.sql" }),
    dependencies: { TICKETS_URL: provider },
    instances: 2,
  }),
})
  .operation("schedule", {
    args: { capacity: fc.integer({ min: 1, max: 300 }) },
    model: ({ shows }, { capacity }, { fresh }) => {
      const id = fresh("show");
      shows.set(id, { capacity, onSale: true });
      return { status: 201, body: { id } };
    },
    real: (api, body) => api.post("/shows", body),
  })
  .operation("close", {
    args: { show },
    model: ({ shows }, { show }) => {
      const found = shows.get(show);
      if (!found) return { status: 404 };
      found.onSale = false;
      return { status: 204 };
    },
    real: (api, { show }) => api.post(`/shows/${show}/closing`),
  })
  .operation("book", {
    args: { show, customer, seats },
    model: (model, wish, { fresh }) => {
      const status = refusalOf(model, wish);
      if (status) return { status };
      const id = fresh("booking");
      model.bookings.set(id, { ...wish, id, status: "booked", seats: sorted(wish.seats) });
      return { status: 201, body: { id } };
    },
    real: (api, { show, ...body }) => api.post(`/shows/${show}/bookings`, body),
  })
  .operation("exchange", {
    args: { booking, seats },
    model: (model, { booking, seats }) => {
      const found = model.bookings.get(booking);
      if (!found) return { status: 404 };
      if (found.status !== "booked") return { status: 422 };
      const status = refusalOf(model, { ...found, seats });
      if (status) return { status };
      found.seats = sorted(seats);
      return { status: 204 };
    },
    real: (api, { booking, seats }) => api.put(`/bookings/${booking}/seats`, { seats }),
  })
  .operation("print", {
    args: { booking },
    model: ({ bookings }, { booking }) => {
      const found = bookings.get(booking);
      if (!found) return { status: 404 };
      if (found.status === "cancelled") return { status: 422 };
      found.status = "printed";
      return { status: 204 };
    },
    real: (api, { booking }) => api.post(`/bookings/${booking}/ticket`),
    onFailure: "retry",
  })
  .operation("cancel", {
    args: { booking },
    model: ({ bookings }, { booking }) => {
      const found = bookings.get(booking);
      if (!found) return { status: 404 };
      found.status = "cancelled";
      found.seats = [];
      return { status: 204 };
    },
    real: (api, { booking }) => api.delete(`/bookings/${booking}`),
    onFailure: "retry",
  })
  .observe("show", {
    each: "show",
    model: (model, id) => ({
      onSale: model.shows.get(id)?.onSale,
      bookings: unordered(bookingsOf(model, id).map(({ show, ...booking }) => booking)),
    }),
    real: async (api, id) => (await api.get(`/shows/${id}`)).body,
  })
  .observe("valid tickets", {
    model: ({ bookings }) =>
      unordered(
        [...bookings.values()]
          .filter(({ status }) => status === "printed")
          .map(({ id, seats }) => ({ booking: id, seats })),
      ),
    real: (api) =>
      api.dependencies.TICKETS_URL.tickets
        .filter(({ isValid }) => isValid)
        .map(({ booking, seats }) => ({ booking, seats })),
  })
  .onRestart(() => {});
