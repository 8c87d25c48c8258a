// Enrolment in courses, with waiting lists and prerequisites. Its twin has preconditions, and expects throws.

import { fc, ref, throws, twin } from "lackmus";
import {
  type AnyTwin,
  type Domain,
  inMemory,
  type KnownStep,
  pause,
  request,
  step,
  together,
} from "../domain.ts";

type Standing = "seated" | "waiting";

interface Enrolment {
  student: number;
  course: number;
  standing: Standing;
}

interface CourseRow {
  capacity: number;
  requires: number | null;
}

class Registry {
  readonly #fault: string | undefined;
  /** The courses that each student has passed, in that order. */
  readonly #credits = new Map<number, number[]>();
  readonly #courses = new Map<number, CourseRow>();
  #enrolments: Enrolment[] = [];
  #lastId = 1000;

  constructor(fault: string | undefined) {
    this.#fault = fault;
  }

  admit(): Promise<number> {
    return request(() => {
      this.#credits.set(++this.#lastId, []);
      return this.#lastId;
    });
  }

  offer(capacity: number, requires: number | null): Promise<number> {
    return request(() => {
      this.#courses.set(++this.#lastId, { capacity, requires });
      return this.#lastId;
    });
  }

  enrol(student: number, course: number): Promise<Standing> {
    return request(async () => {
      const standing = this.#hasRoom(course) ? "seated" : "waiting";
      // The seats are counted outside the transaction that takes one.
      if (this.#fault === "lastSeatTwice") await pause();
      this.#checkEligible(student, course);
      if (this.#find(student, course)) throw new Error("already enrolled");
      this.#enrolments.push({ student, course, standing });
      return standing;
    });
  }

  drop(student: number, course: number): Promise<void> {
    return request(async () => {
      const queue = this.#rows(course, "waiting");
      // Promotes from a waiting list that it read before the seat was free.
      if (this.#fault === "staleWaitingList") await pause();
      this.#release(student, course, queue);
    });
  }

  swap(student: number, from: number, to: number): Promise<void> {
    return request(() => {
      // Swapping a course for itself gives up the seat.
      if (from === to && this.#fault !== "swapForItself") return;
      this.#checkEligible(student, to);
      if (this.#find(student, to)?.standing !== "seated") {
        if (!this.#hasRoom(to)) throw new Error("course is full");
        this.#enrolments.push({ student, course: to, standing: "seated" });
      }
      this.#release(student, from);
    });
  }

  pass(student: number, course: number): Promise<void> {
    return request(() => {
      this.#credits.get(student)?.push(course);
      this.#release(student, course);
    });
  }

  resize(course: number, capacity: number): Promise<void> {
    return request(() => {
      if (capacity < this.#rows(course, "seated").length) throw new Error("seats are taken");
      this.#course(course).capacity = capacity;
      this.#promote(course);
    });
  }

  expel(student: number): Promise<void> {
    return request(() => {
      if (!this.#credits.delete(student)) throw new Error("no such student");
      for (const { course, standing } of this.#enrolments.filter((row) => row.student === student)) {
        // An expelled student stays on waiting lists.
        if (standing === "seated" || this.#fault !== "expelledKeepsWaiting") this.#release(student, course);
      }
    });
  }

  roster(course: number): Promise<{ seated: Set<number>; waiting: number[] }> {
    const students = (standing: Standing): number[] => this.#rows(course, standing).map((row) => row.student);
    return request(() => ({ seated: new Set(students("seated")), waiting: students("waiting") }));
  }

  #checkEligible(student: number, course: number): void {
    const credits = this.#credits.get(student);
    if (!credits) throw new Error("no such student");
    if (credits.includes(course)) throw new Error("already passed");
    const { requires } = this.#course(course);
    // Only the course passed last counts as a prerequisite.
    const counted = this.#fault === "latestCreditOnly" ? credits.slice(-1) : credits;
    if (requires !== null && !counted.includes(requires)) throw new Error("prerequisite missing");
  }

  #release(student: number, course: number, queue?: Enrolment[]): void {
    const row = this.#find(student, course);
    this.#enrolments = this.#enrolments.filter((other) => other !== row);
    this.#promote(course, queue);
  }

  #promote(course: number, queue: Enrolment[] = this.#rows(course, "waiting")): void {
    for (const next of queue) {
      if (!this.#hasRoom(course)) return;
      if (!this.#enrolments.includes(next)) continue;
      // The update names the student but not the course, so it seats them wherever they wait.
      const isUpdated = (row: Enrolment): boolean =>
        this.#fault === "promotesEverywhere" ? row.student === next.student : row === next;
      for (const row of this.#enrolments.filter(isUpdated)) row.standing = "seated";
    }
  }

  #hasRoom(course: number): boolean {
    return this.#rows(course, "seated").length < this.#course(course).capacity;
  }

  #course(id: number): CourseRow {
    const course = this.#courses.get(id);
    if (!course) throw new Error("no such course");
    return course;
  }

  #find(student: number, course: number): Enrolment | undefined {
    return this.#enrolments.find((row) => row.student === student && row.course === course);
  }

  #rows(course: number, standing: Standing): Enrolment[] {
    return this.#enrolments.filter((row) => row.course === course && row.standing === standing);
  }
}

interface Course {
  capacity: number;
  requires: string | null;
  /** In order of arrival; those beyond the capacity wait. */
  line: string[];
  passed: string[];
}

interface Model {
  students: Set<string>;
  courses: Map<string, Course>;
}

const courseOf = ({ courses }: Model, id: string): Course => courses.get(id) as Course;
const seated = ({ line, capacity }: Course): string[] => line.slice(0, capacity);

function strike(course: Course, student: string): void {
  course.line = course.line.filter((other) => other !== student);
}

function obstacle(model: Model, student: string, { passed, requires }: Course): string | undefined {
  if (!model.students.has(student)) return "no such student";
  if (passed.includes(student)) return "already passed";
  if (requires && !courseOf(model, requires).passed.includes(student)) return "prerequisite missing";
  return undefined;
}

const student = ref("student");
const course = ref("course");
const capacity = fc.integer({ min: 1, max: 30 });

function coursesTwin(fault?: string): AnyTwin {
  return twin("courses", {
    model: (): Model => ({ students: new Set(), courses: new Map() }),
    system: inMemory(() => new Registry(fault)),
  })
    .operation("admit", {
      model: ({ students }, _args, { fresh }) => {
        const id = fresh("student");
        students.add(id);
        return id;
      },
      real: ({ service }) => service.admit(),
    })
    .operation("offer", {
      args: ({ courses }) => ({
        capacity,
        requires: fc.constantFrom<string | null>(null, ...courses.keys()),
      }),
      model: ({ courses }, { capacity, requires }, { fresh }) => {
        const id = fresh("course");
        courses.set(id, { capacity, requires, line: [], passed: [] });
        return id;
      },
      real: ({ service }, { capacity, requires }) =>
        service.offer(capacity, requires === null ? null : Number(requires)),
    })
    .operation("enrol", {
      args: { student, course },
      model: (model, { student, course }) => {
        const wanted = courseOf(model, course);
        const refusal = obstacle(model, student, wanted);
        if (refusal) return throws(refusal);
        if (wanted.line.includes(student)) return throws("already enrolled");
        wanted.line.push(student);
        return seated(wanted).includes(student) ? "seated" : "waiting";
      },
      real: ({ service }, { student, course }) => service.enrol(Number(student), Number(course)),
    })
    .operation("drop", {
      args: { student, course },
      when: (model, { student, course }) => courseOf(model, course).line.includes(student),
      model: (model, { student, course }) => strike(courseOf(model, course), student),
      real: ({ service }, { student, course }) => service.drop(Number(student), Number(course)),
    })
    .operation("swap", {
      args: { student, from: course, to: course },
      when: (model, { student, from }) => seated(courseOf(model, from)).includes(student),
      model: (model, { student, from, to }) => {
        if (from === to) return undefined;
        const wanted = courseOf(model, to);
        const refusal = obstacle(model, student, wanted);
        if (refusal) return throws(refusal);
        if (!seated(wanted).includes(student)) {
          if (wanted.line.length >= wanted.capacity) return throws("full");
          wanted.line.push(student);
        }
        return strike(courseOf(model, from), student);
      },
      real: ({ service }, { student, from, to }) => service.swap(Number(student), Number(from), Number(to)),
    })
    .operation("pass", {
      args: { student, course },
      when: (model, { student, course }) => seated(courseOf(model, course)).includes(student),
      model: (model, { student, course }) => {
        courseOf(model, course).passed.push(student);
        strike(courseOf(model, course), student);
      },
      real: ({ service }, { student, course }) => service.pass(Number(student), Number(course)),
    })
    .operation("resize", {
      args: { course, capacity },
      model: (model, { course, capacity }) => {
        if (capacity < seated(courseOf(model, course)).length) return throws("seats are taken");
        courseOf(model, course).capacity = capacity;
        return undefined;
      },
      real: ({ service }, { course, capacity }) => service.resize(Number(course), capacity),
    })
    .operation("expel", {
      args: { student },
      model: ({ students, courses }, { student }, { retire }) => {
        if (!students.delete(student)) return throws("no such student");
        for (const each of courses.values()) strike(each, student);
        return retire(student);
      },
      real: ({ service }, { student }) => service.expel(Number(student)),
    })
    .observe("roster", {
      each: "course",
      model: (model, id) => {
        const { line, capacity } = courseOf(model, id);
        return { seated: new Set(line.slice(0, capacity)), waiting: line.slice(capacity) };
      },
      real: ({ service }, id) => service.roster(Number(id)),
    });
}

const [ada, bob] = ["<student#1>", "<student#2>"];
const [logic, music] = ["<course#1>", "<course#2>"];
const admit = step("admit");
const offer = step("offer", { capacity: 1, requires: null });
const enrol = (student: string, course: string): KnownStep => step("enrol", { student, course });
const adaDrops = step("drop", { student: ada, course: logic });

export default {
  name: "courses",
  twin: coursesTwin,
  faults: {
    swapForItself: {
      class: "same entity twice",
      shortest: [admit, offer, enrol(ada, logic), step("swap", { student: ada, from: logic, to: logic })],
    },
    lastSeatTwice: {
      class: "race",
      concurrency: 2,
      shortest: [admit, admit, offer, ...together(enrol(ada, logic), enrol(bob, logic))],
    },
    staleWaitingList: {
      class: "race",
      concurrency: 2,
      shortest: [admit, admit, offer, enrol(ada, logic), ...together(adaDrops, enrol(bob, logic))],
    },
    expelledKeepsWaiting: {
      class: "cross-entity",
      shortest: [admit, admit, offer, enrol(ada, logic), enrol(bob, logic), step("expel", { student: bob })],
    },
    promotesEverywhere: {
      class: "cross-entity",
      shortest: [
        admit,
        admit,
        offer,
        offer,
        enrol(ada, logic),
        enrol(ada, music),
        enrol(bob, logic),
        enrol(bob, music),
        adaDrops,
      ],
    },
    latestCreditOnly: {
      class: "deep state",
      shortest: [
        admit,
        offer,
        offer,
        step("offer", { capacity: 1, requires: logic }),
        enrol(ada, logic),
        step("pass", { student: ada, course: logic }),
        enrol(ada, music),
        step("pass", { student: ada, course: music }),
        enrol(ada, "<course#3>"),
      ],
    },
  },
} satisfies Domain;
