// What the twins of real bugs share. Each is a function of Lackmus's exports, a version of its package, and `off`.

import { createContext, Script } from "node:vm";

const HANG_MS = 300;
const MOST_ITEMS = 100_000;

/**
 * A twin of the object that `create` makes. If there are `options`, they are the arguments of a first operation, "new".
 * Operations and observers that `off` names are left out. With `hasClock`, `real` also gets a clock that stands still.
 */
export function libraryTwin({ twin }, name, off, parts) {
  const { options, accepts = () => true, model, create, operations, observers = {}, hasClock } = parts;
  const call = ({ clock }, action) => (clock ? clock.during(action) : action());
  const open = (handle, given) => {
    handle.subject = call(handle, () => create(given));
  };
  const reset = (handle) => {
    Object.assign(handle, { subject: undefined, clock: hasClock ? new Clock() : undefined });
    if (!options) open(handle, {});
  };
  const opened = (given) => ({ ...model(given), isOpen: true });
  const kept = (all) => Object.entries(all).filter(([part]) => !off.includes(part));

  let built = twin(name, { model: () => (options ? {} : opened({})), system: { start: () => ({}), reset } });
  if (options) {
    built = built.operation("new", {
      args: options,
      when: (state, given) => !state.isOpen && accepts(given),
      model: (state, given) => void Object.assign(state, opened(given)),
      real: open,
    });
  }
  for (const [operation, { args = {}, when = () => true, model, real }] of kept(operations)) {
    built = built.operation(operation, {
      args,
      when: (state, given) => state.isOpen === true && when(state, given),
      model,
      real: (handle, given) => call(handle, () => real(handle.subject, given, handle.clock)),
    });
  }
  for (const [observer, { model, real }] of kept(observers)) {
    built = built.observe(observer, {
      model: (state) => (state.isOpen ? model(state) : null),
      real: (handle) => (handle.subject ? call(handle, () => real(handle.subject)) : null),
    });
  }
  return built;
}

/** Rows of `bugs.mjs` for one twin. Each step of a `counterexample` is [operation, args]. A bug without `fixed` is open. */
export function bugsOf(alias, twin, rows) {
  return rows.map(({ name, buggy, fixed, source, off = [], counterexample }) => ({
    name: `${alias}: ${name}`,
    twin: `${twin}.mjs`,
    buggy: `${alias}-${buggy}`,
    fixed: fixed ? `${alias}-${fixed}` : null,
    source,
    off,
    shortest: counterexample.length,
    counterexample: counterexample.map(([operation, args = {}]) => ({ operation, args })),
  }));
}

export const commit = (repository, id) => `https://github.com/${repository}/commit/${id}`;
export const release = (name, version) => `https://www.npmjs.com/package/${name}/v/${version}`;

export const optional = (fc, arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });

export const ascending = (numbers) => [...numbers].sort((a, b) => a - b);

/** All items, but of a broken structure that never ends, only too many. */
export function listed(iterable) {
  const items = [];
  for (const item of iterable) if (items.push(item) > MOST_ITEMS) break;
  return items;
}

const sandbox = createContext({});
const callAction = new Script("action()");

/** Turns an endless loop into a throw. It is slow, so it is only for calls that are known to hang. */
export function unlessEndless(action) {
  sandbox.action = action;
  return callAction.runInContext(sandbox, { timeout: HANG_MS });
}

class Clock {
  #now = 1_000_000;
  #timers = [];

  /** It replaces the global clock and timers only for this long, since the search needs the true ones. */
  during(action) {
    const globals = [Date.now, performance.now, setTimeout, clearTimeout];
    const install = (functions) => {
      [Date.now, performance.now, globalThis.setTimeout, globalThis.clearTimeout] = functions;
    };
    let readings = 0;
    const now = () => {
      if (++readings > MOST_ITEMS) throw new Error("The call reads the clock without end.");
      return this.#now;
    };
    install([now, now, (run, ms) => this.#schedule(run, ms), (timer) => this.#cancel(timer)]);
    try {
      return action();
    } finally {
      install(globals);
    }
  }

  advance(ms) {
    const end = this.#now + ms;
    while (this.#timers[0]?.due <= end) {
      const { due, run } = this.#timers.shift();
      this.#now = due;
      run();
    }
    this.#now = end;
  }

  #schedule(run, ms) {
    const timer = { run, due: this.#now + Math.max(1, ms) };
    this.#timers.splice(this.#timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
    return timer;
  }

  #cancel(timer) {
    this.#timers = this.#timers.filter((each) => each !== timer);
  }
}
