import { ascending, libraryTwin, optional } from "../../kit.mjs";

export default (lackmus, { Deque }, off) => {
  const { fc } = lackmus;
  const value = fc.integer();
  const upTo = ({ items = [] }, less) => fc.nat(Math.max(0, items.length - less));
  const position = (model) => ({ at: upTo(model, 1) });
  const isFilled = ({ items }) => items.length > 0;
  const replaceAll = (change) => (model, args) => {
    model.items = change(model.items, args);
  };

  return libraryTwin(lackmus, "js-sdsl Deque", off, {
    options: { initial: fc.array(value), bucketSize: optional(fc, fc.integer({ min: 1, max: 4096 })) },
    model: ({ initial }) => ({ items: [...initial] }),
    create: ({ initial, bucketSize }) => new Deque(initial, bucketSize),
    operations: {
      pushBack: {
        args: { value },
        model: ({ items }, { value }) => void items.push(value),
        real: (deque, { value }) => void deque.pushBack(value),
      },
      pushFront: {
        args: { value },
        model: ({ items }, { value }) => void items.unshift(value),
        real: (deque, { value }) => void deque.pushFront(value),
      },
      popBack: { model: ({ items }) => void items.pop(), real: (deque) => void deque.popBack() },
      popFront: { model: ({ items }) => void items.shift(), real: (deque) => void deque.popFront() },
      insert: {
        args: (model) => ({ at: upTo(model, 0), value, copies: fc.integer({ min: 1, max: 100 }) }),
        model: ({ items }, { at, value, copies }) => void items.splice(at, 0, ...Array(copies).fill(value)),
        real: (deque, { at, value, copies }) => void deque.insert(at, value, copies),
      },
      set: {
        args: (model) => ({ ...position(model), value }),
        when: isFilled,
        model: ({ items }, { at, value }) => void items.splice(at, 1, value),
        real: (deque, { at, value }) => void deque.setElementByPos(at, value),
      },
      eraseAt: {
        args: position,
        when: isFilled,
        model: ({ items }, { at }) => void items.splice(at, 1),
        real: (deque, { at }) => void deque.eraseElementByPos(at),
      },
      eraseValue: {
        args: { value },
        model: replaceAll((items, { value }) => items.filter((each) => each !== value)),
        real: (deque, { value }) => void deque.eraseElementByValue(value),
      },
      cut: {
        args: position,
        when: isFilled,
        model: ({ items }, { at }) => void items.splice(at + 1),
        real: (deque, { at }) => void deque.cut(at),
      },
      reverse: { model: ({ items }) => void items.reverse(), real: (deque) => void deque.reverse() },
      sort: { model: replaceAll(ascending), real: (deque) => void deque.sort((a, b) => a - b) },
      unique: {
        model: replaceAll((items) => items.filter((each, at) => each !== items[at - 1])),
        real: (deque) => void deque.unique(),
      },
      shrinkToFit: { model: () => {}, real: (deque) => void deque.shrinkToFit() },
      clear: { model: replaceAll(() => []), real: (deque) => void deque.clear() },
    },
    observers: {
      items: { model: ({ items }) => [items, items.length], real: (deque) => [[...deque], deque.size()] },
      ends: {
        model: ({ items }) => [items[0], items.at(-1)],
        real: (deque) => [deque.front(), deque.back()],
      },
    },
  });
};
