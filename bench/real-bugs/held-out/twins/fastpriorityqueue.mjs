import { ascending, libraryTwin } from "../../kit.mjs";

export default (lackmus, Queue, off) => {
  const { fc } = lackmus;
  const value = fc.integer();
  const add = (model, values) => {
    model.items = ascending([...model.items, ...values]);
  };
  const drained = (queue) => Array.from({ length: queue.size }, () => queue.poll());

  return libraryTwin(lackmus, "fastpriorityqueue", off, {
    model: () => ({ items: [] }),
    create: () => new Queue(),
    operations: {
      add: {
        args: { value },
        model: (model, { value }) => add(model, [value]),
        real: (queue, { value }) => void queue.add(value),
      },
      poll: { model: ({ items }) => items.shift(), real: (queue) => queue.poll() },
      replaceTop: {
        args: { value },
        when: ({ items }) => items.length > 0,
        model(model, { value }) {
          const top = model.items.shift();
          add(model, [value]);
          return top;
        },
        real: (queue, { value }) => queue.replaceTop(value),
      },
      heapify: {
        args: { values: fc.array(value) },
        model(model, { values }) {
          model.items = ascending(values);
        },
        real: (queue, { values }) => void queue.heapify([...values]),
      },
      remove: {
        args: { value },
        model: ({ items }, { value }) =>
          items.includes(value) && items.splice(items.indexOf(value), 1).length > 0,
        real: (queue, { value }) => queue.remove(value),
      },
      removeMany: {
        args: { low: value, high: value },
        model(model, { low, high }) {
          const gone = model.items.filter((each) => low <= each && each <= high);
          model.items = model.items.filter((each) => !gone.includes(each));
          return gone;
        },
        real: (queue, { low, high }) => ascending(queue.removeMany((each) => low <= each && each <= high)),
      },
      kSmallest: {
        args: ({ items }) => ({ count: fc.nat(items.length + 1) }),
        model: ({ items }, { count }) => items.slice(0, count),
        real: (queue, { count }) => queue.kSmallest(count),
      },
      trim: { model: () => {}, real: (queue) => void queue.trim() },
    },
    observers: {
      items: {
        model: ({ items }) => [items, items[0], items.length === 0],
        real: (queue) => [drained(queue.clone()), queue.peek(), queue.isEmpty()],
      },
    },
  });
};
