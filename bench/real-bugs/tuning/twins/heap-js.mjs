import { libraryTwin } from "../../kit.mjs";

export default (lackmus, exported, off) => {
  const { fc } = lackmus;
  const Heap = exported.Heap ?? exported.default ?? exported;
  const priority = fc.integer();
  const count = ({ items }) => ({ count: fc.integer({ min: 1, max: (items?.length ?? 0) + 1 }) });
  const comparators = {
    min: Heap.minComparator,
    max: Heap.maxComparator,
    tasks: (a, b) => a.priority - b.priority,
  };
  const sorted = (kind, priorities) => priorities.toSorted((a, b) => (kind === "max" ? b - a : a - b));
  const add = (model, priorities) => {
    model.items = sorted(model.kind, [...model.items, ...priorities]);
  };
  const itemOf = (kind, priority) => (kind === "tasks" ? { priority } : priority);
  const priorityOf = (item) => item?.priority ?? item;
  const isSame = (a, b) => priorityOf(a) === priorityOf(b);

  return libraryTwin(lackmus, "heap-js", off, {
    options: { kind: fc.constantFrom(...Object.keys(comparators).filter((kind) => !off.includes(kind))) },
    model: ({ kind }) => ({ kind, items: [] }),
    create: ({ kind }) => ({ kind, heap: new Heap(comparators[kind]) }),
    operations: {
      push: {
        args: { priority },
        model: (model, { priority }) => add(model, [priority]),
        real: ({ kind, heap }, { priority }) => void heap.push(itemOf(kind, priority)),
      },
      addAll: {
        args: { priorities: fc.array(priority) },
        model: (model, { priorities }) => add(model, priorities),
        real: ({ kind, heap }, { priorities }) =>
          void heap.addAll(priorities.map((each) => itemOf(kind, each))),
      },
      pop: { model: ({ items }) => items.shift(), real: ({ heap }) => priorityOf(heap.pop()) },
      pushpop: {
        args: { priority },
        model(model, { priority }) {
          add(model, [priority]);
          return model.items.shift();
        },
        real: ({ kind, heap }, { priority }) => priorityOf(heap.pushpop(itemOf(kind, priority))),
      },
      replace: {
        args: { priority },
        when: ({ items }) => items.length > 0,
        model(model, { priority }) {
          const top = model.items.shift();
          add(model, [priority]);
          return top;
        },
        real: ({ kind, heap }, { priority }) => priorityOf(heap.replace(itemOf(kind, priority))),
      },
      remove: {
        args: { priority },
        model: ({ items }, { priority }) =>
          items.includes(priority) && items.splice(items.indexOf(priority), 1).length > 0,
        real: ({ kind, heap }, { priority }) => heap.remove(itemOf(kind, priority), isSame),
      },
      contains: {
        args: { priority },
        model: ({ items }, { priority }) => items.includes(priority),
        real: ({ kind, heap }, { priority }) => heap.contains(itemOf(kind, priority), isSame),
      },
      // In any order, but with the top one first.
      top: {
        args: count,
        model: ({ items }, { count }) => [items[0], items.slice(0, count)],
        real({ kind, heap }, { count }) {
          const top = heap.top(count).map(priorityOf);
          return [top[0], sorted(kind, top)];
        },
      },
      bottom: {
        args: count,
        model: ({ items }, { count }) => items.slice(-count),
        real: ({ kind, heap }, { count }) => sorted(kind, heap.bottom(count).map(priorityOf)),
      },
      clear: { model: ({ items }) => void items.splice(0), real: ({ heap }) => void heap.clear() },
    },
    observers: {
      items: {
        model: ({ items }) => [items, items.length, items[0]],
        real: ({ kind, heap }) => [
          sorted(kind, heap.toArray().map(priorityOf)),
          heap.size(),
          priorityOf(heap.peek()),
        ],
      },
    },
  });
};
