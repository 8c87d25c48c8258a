// Rooms booked for half-open intervals of time, each with a waiting list.

import { fc, pool, ref, twin } from "lackmus";
import {
  type AnyTwin,
  domain,
  type Fault,
  inMemory,
  type KnownStep,
  pause,
  type Reply,
  request,
  step,
  times,
  together,
} from "../domain.ts";

const ROOM = "<room#1>";
const BOOKING = "<booking#1>";
const addRoom = step("addRoom");
const book = (start: number, wait = false): KnownStep =>
  step("book", { room: ROOM, start, end: start + 1, organiser: "a", wait });

const faults = {
  // A booking that starts just as another ends is taken to clash with it.
  backToBack: { class: "boundary", shortest: [addRoom, book(0), book(1)] },
  // Cancelling frees the organiser's first slot in the room, whichever booking that is.
  cancelByOrganiser: {
    class: "repeated value",
    shortest: [addRoom, book(0), book(1), step("cancel", { booking: "<booking#2>" })],
  },
  // Swapping a booking with itself takes it off the calendar once and puts it back twice.
  selfSwap: {
    class: "same entity twice",
    shortest: [addRoom, book(0), step("swap", { first: BOOKING, second: BOOKING })],
  },
  // All who wait are checked before any is promoted, so two of them get the same time.
  promotedTogether: {
    class: "deep state",
    shortest: [addRoom, book(0), ...times(2, () => book(0, true)), step("cancel", { booking: BOOKING })],
  },
  // The calendar is sorted by a difference that has 32 bits.
  narrowComparison: { class: "overflow", shortest: [addRoom, book(0), book(2 ** 31)] },
  // A move to another room promotes those who wait for the new room, not for the one that came free.
  wrongRoomPromoted: {
    class: "cross-entity",
    shortest: [
      addRoom,
      addRoom,
      book(0),
      book(0, true),
      step("reschedule", { booking: BOOKING, room: "<room#2>", start: 0, end: 1 }),
    ],
  },
  // Booking waits between finding the time free and taking it.
  doubleBooking: { class: "race", concurrency: 2, shortest: [addRoom, ...together(book(0), book(0))] },
} satisfies Record<string, Fault>;

type Planted = keyof typeof faults;

interface Interval {
  start: number;
  end: number;
}

interface Room {
  /** Confirmed bookings, earliest first. */
  calendar: Reservation[];
  /** Oldest first. */
  waiting: Reservation[];
}

interface Reservation {
  id: string;
  organiser: string;
  room: Room;
  time: Interval;
}

interface Schedule {
  confirmed: (Interval & { id: string; organiser: string })[];
  waiting: string[];
}

class Planner {
  readonly #fault: Planted | undefined;
  readonly #rooms = new Map<string, Room>();
  readonly #reservations = new Map<string, Reservation>();
  #lastId = 0;

  constructor(fault?: Planted) {
    this.#fault = fault;
  }

  addRoom(): { id: string } {
    const id = `room_${++this.#lastId}`;
    this.#rooms.set(id, { calendar: [], waiting: [] });
    return { id };
  }

  async book(
    roomId: string,
    time: Interval,
    organiser: string,
    wait: boolean,
  ): Promise<Reply<{ id: string; confirmed: boolean }>> {
    const room = this.#rooms.get(roomId);
    if (!room) return { refused: "room" };
    if (time.start < 0 || time.end <= time.start) return { refused: "interval" };
    const confirmed = this.#isFree(room, time);
    if (!confirmed && !wait) return { refused: "taken" };
    if (this.#fault === "doubleBooking") await pause();
    const reservation = { id: `bkg_${++this.#lastId}`, organiser, room, time };
    this.#reservations.set(reservation.id, reservation);
    if (confirmed) this.#enter(reservation);
    else room.waiting.push(reservation);
    return { id: reservation.id, confirmed };
  }

  cancel(id: string): Reply<{ cancelled: true }> {
    const reservation = this.#reservations.get(id);
    if (!reservation) return { refused: "booking" };
    const { room, organiser } = reservation;
    const byOrganiser = this.#confirmed(id) && room.calendar.find((each) => each.organiser === organiser);
    this.#strike(this.#fault === "cancelByOrganiser" ? (byOrganiser ?? reservation) : reservation);
    this.#reservations.delete(id);
    this.#promote(room);
    return { cancelled: true };
  }

  reschedule(id: string, roomId: string, time: Interval): Reply<{ moved: true }> {
    const reservation = this.#confirmed(id);
    const room = this.#rooms.get(roomId);
    if (!reservation) return { refused: "booking" };
    if (!room) return { refused: "room" };
    if (time.start < 0 || time.end <= time.start) return { refused: "interval" };
    if (!this.#isFree(room, time, reservation)) return { refused: "taken" };
    const vacated = reservation.room;
    this.#strike(reservation);
    this.#enter(Object.assign(reservation, { room, time }));
    this.#promote(this.#fault === "wrongRoomPromoted" ? room : vacated);
    return { moved: true };
  }

  /** Two confirmed bookings trade their rooms and times. */
  swap(firstId: string, secondId: string): Reply<{ swapped: true }> {
    const [first, second] = [this.#confirmed(firstId), this.#confirmed(secondId)];
    if (!first || !second) return { refused: "booking" };
    if (first === second && this.#fault !== "selfSwap") return { swapped: true };
    this.#strike(first);
    this.#strike(second);
    [first.room, first.time, second.room, second.time] = [second.room, second.time, first.room, first.time];
    this.#enter(first);
    this.#enter(second);
    return { swapped: true };
  }

  schedule(roomId: string): Schedule {
    const { calendar = [], waiting = [] } = this.#rooms.get(roomId) ?? {};
    return {
      confirmed: calendar.map(({ id, organiser, time }) => ({ id, organiser, ...time })),
      waiting: waiting.map(({ id }) => id),
    };
  }

  #confirmed(id: string): Reservation | undefined {
    const reservation = this.#reservations.get(id);
    return reservation?.room.calendar.includes(reservation) ? reservation : undefined;
  }

  #isFree({ calendar }: Room, { start, end }: Interval, except?: Reservation): boolean {
    return calendar.every((other) => {
      const isOver = this.#fault === "backToBack" ? other.time.end < start : other.time.end <= start;
      return other === except || isOver || other.time.start >= end;
    });
  }

  #enter(reservation: Reservation): void {
    const { calendar } = reservation.room;
    const later = calendar.findIndex((other) => {
      const difference = reservation.time.start - other.time.start;
      return (this.#fault === "narrowComparison" ? difference | 0 : difference) < 0;
    });
    calendar.splice(later < 0 ? calendar.length : later, 0, reservation);
  }

  #strike(reservation: Reservation): void {
    const { room } = reservation;
    room.calendar = room.calendar.filter((other) => other !== reservation);
    room.waiting = room.waiting.filter((other) => other !== reservation);
  }

  #promote(room: Room): void {
    for (const reservation of room.waiting.filter(({ time }) => this.#isFree(room, time))) {
      if (this.#fault !== "promotedTogether" && !this.#isFree(room, reservation.time)) continue;
      this.#strike(reservation);
      this.#enter(reservation);
    }
  }
}

interface Slot {
  room: string;
  start: number;
  end: number;
}

interface Booking extends Slot {
  id: string;
  organiser: string;
  confirmed: boolean;
}

const room = ref("room", { unknown: "no-such-room" });
const booking = ref("booking", { unknown: "no-such-booking" });
const instant = fc.integer({ min: -1, max: 2 ** 40 });
const organiser = pool(fc.string({ minLength: 1 }));

function clashes(bookings: Booking[], { room, start, end }: Slot): boolean {
  return bookings.some(
    (other) => other.confirmed && other.room === room && other.start < end && start < other.end,
  );
}

function confirmWaiting(bookings: Booking[]): void {
  for (const booking of bookings) booking.confirmed ||= !clashes(bookings, booking);
}

function roomsTwin(fault?: Planted): AnyTwin {
  return twin("rooms", {
    model: () => ({ rooms: new Set<string>(), bookings: [] as Booking[] }),
    system: inMemory(() => new Planner(fault)),
  })
    .operation("addRoom", {
      model: ({ rooms }, _args, { fresh }) => {
        const id = fresh("room");
        rooms.add(id);
        return { id };
      },
      real: ({ service }) => request(() => service.addRoom()),
    })
    .operation("book", {
      args: { room, start: instant, end: instant, organiser, wait: fc.boolean() },
      model: ({ rooms, bookings }, { organiser, wait, ...slot }, { fresh }) => {
        if (!rooms.has(slot.room)) return { refused: "room" };
        if (slot.start < 0 || slot.start >= slot.end) return { refused: "interval" };
        const confirmed = !clashes(bookings, slot);
        if (!confirmed && !wait) return { refused: "taken" };
        const id = fresh("booking");
        bookings.push({ id, organiser, confirmed, ...slot });
        return { id, confirmed };
      },
      real: ({ service }, { room, start, end, organiser, wait }) =>
        request(() => service.book(room, { start, end }, organiser, wait)),
    })
    .operation("cancel", {
      args: { booking },
      model: (model, { booking }, { retire }) => {
        if (!model.bookings.some(({ id }) => id === booking)) return { refused: "booking" };
        model.bookings = model.bookings.filter(({ id }) => id !== booking);
        retire(booking);
        confirmWaiting(model.bookings);
        return { cancelled: true };
      },
      real: ({ service }, { booking }) => request(() => service.cancel(booking)),
    })
    .operation("reschedule", {
      args: { booking, room, start: instant, end: instant },
      model: ({ rooms, bookings }, { booking, ...slot }) => {
        const found = bookings.find(({ id }) => id === booking);
        const others = bookings.filter(({ id }) => id !== booking);
        if (!found?.confirmed) return { refused: "booking" };
        if (!rooms.has(slot.room)) return { refused: "room" };
        if (slot.start < 0 || slot.start >= slot.end) return { refused: "interval" };
        if (clashes(others, slot)) return { refused: "taken" };
        Object.assign(found, slot);
        confirmWaiting(bookings);
        return { moved: true };
      },
      real: ({ service }, { booking, room, start, end }) =>
        request(() => service.reschedule(booking, room, { start, end })),
    })
    .operation("swap", {
      args: { first: booking, second: booking },
      model: ({ bookings }, { first, second }) => {
        const a = bookings.find(({ id }) => id === first);
        const b = bookings.find(({ id }) => id === second);
        if (!a?.confirmed || !b?.confirmed) return { refused: "booking" };
        const { room, start, end } = a;
        Object.assign(a, { room: b.room, start: b.start, end: b.end });
        Object.assign(b, { room, start, end });
        return { swapped: true };
      },
      real: ({ service }, { first, second }) => request(() => service.swap(first, second)),
    })
    .observe("schedule", {
      each: "room",
      model: ({ bookings }, room) => {
        const here = bookings.filter((booking) => booking.room === room);
        return {
          confirmed: here
            .filter(({ confirmed }) => confirmed)
            .sort((a, b) => a.start - b.start)
            .map(({ id, organiser, start, end }) => ({ id, organiser, start, end })),
          waiting: here.filter(({ confirmed }) => !confirmed).map(({ id }) => id),
        };
      },
      real: ({ service }, room) => service.schedule(room),
    });
}

export default domain("rooms", faults, roomsTwin);
