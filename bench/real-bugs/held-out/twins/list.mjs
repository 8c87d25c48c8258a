import { libraryTwin } from "../../kit.mjs";

const LONGEST = 5000;

export default (lackmus, List, off) => {
  const { fc } = lackmus;
  const value = fc.integer();
  const run = { start: value, length: fc.nat(1000) };
  const valuesOf = ({ start, length }) => Array.from({ length }, (_, at) => start + at);
  const rangeOf = ({ start, length }) => List.range(start, start + length);
  const fits = ({ items }, { length }) => items.length + length <= LONGEST;
  const position = ({ items }) => fc.nat(items.length);
  const isInside = ({ items }, { at }) => at < items.length;
  const change = (args, onArray, onList, when) => ({
    args,
    when,
    model(model, given) {
      model.items = onArray(model.items, given);
    },
    real(holder, given) {
      holder.list = onList(holder.list, given);
    },
  });

  return libraryTwin(lackmus, "list", off, {
    model: () => ({ items: [] }),
    create: () => ({ list: List.empty() }),
    operations: {
      append: change(
        { value },
        (items, { value }) => [...items, value],
        (list, { value }) => List.append(value, list),
      ),
      prepend: change(
        { value },
        (items, { value }) => [value, ...items],
        (list, { value }) => List.prepend(value, list),
      ),
      concatAfter: change(
        run,
        (items, given) => items.concat(valuesOf(given)),
        (list, given) => List.concat(list, rangeOf(given)),
        fits,
      ),
      concatBefore: change(
        run,
        (items, given) => valuesOf(given).concat(items),
        (list, given) => List.concat(rangeOf(given), list),
        fits,
      ),
      slice: change(
        (model) => ({ from: position(model), to: position(model) }),
        (items, { from, to }) => items.slice(from, to),
        (list, { from, to }) => List.slice(from, to, list),
        (_model, { from, to }) => from <= to,
      ),
      pop: change(
        {},
        (items) => items.slice(0, -1),
        (list) => List.pop(list),
      ),
      tail: change(
        {},
        (items) => items.slice(1),
        (list) => List.tail(list),
      ),
      insert: change(
        (model) => ({ at: position(model), value }),
        (items, { at, value }) => items.toSpliced(at, 0, value),
        (list, { at, value }) => List.insert(at, value, list),
      ),
      update: change(
        (model) => ({ at: position(model), value }),
        (items, { at, value }) => items.with(at, value),
        (list, { at, value }) => List.update(at, value, list),
        isInside,
      ),
      reverse: change(
        {},
        (items) => items.toReversed(),
        (list) => List.reverse(list),
      ),
      nth: {
        args: (model) => ({ at: position(model) }),
        model: ({ items }, { at }) => items[at],
        real: ({ list }, { at }) => List.nth(at, list),
      },
    },
    observers: {
      items: {
        model: ({ items }) => [items, items.length],
        real: ({ list }) => [List.toArray(list), list.length],
      },
      ends: {
        model: ({ items }) => [items[0], items.at(-1)],
        real: ({ list }) => [List.first(list), List.last(list)],
      },
    },
  });
};
