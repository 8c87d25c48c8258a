import { ascending, libraryTwin, listed } from "../../kit.mjs";

export default (lackmus, { OrderedSet }, off) => {
  const { fc } = lackmus;
  const key = fc.integer();
  const position = ({ keys = [] }) => ({ at: fc.nat(Math.max(0, keys.length - 1)) });
  const isFilled = ({ keys }) => keys.length > 0;
  const add = (model, keys) => {
    model.keys = ascending(new Set([...model.keys, ...keys]));
  };
  const bound = (method, find) => ({
    args: { key },
    model: ({ keys }, { key }) => find(keys, key),
    real(set, { key }) {
      const found = set[method](key);
      return found.equals(set.end()) ? undefined : found.pointer;
    },
  });
  function* walk(from, end) {
    for (const iterator = from; !iterator.equals(end); iterator.next()) yield iterator.pointer;
  }

  return libraryTwin(lackmus, "js-sdsl OrderedSet", off, {
    model: () => ({ keys: [] }),
    create: () => new OrderedSet(),
    operations: {
      insert: {
        args: { key },
        model: (model, { key }) => add(model, [key]),
        real: (set, { key }) => void set.insert(key),
      },
      union: {
        args: { keys: fc.array(key) },
        model: (model, { keys }) => add(model, keys),
        real: (set, { keys }) => void set.union(new OrderedSet(keys)),
      },
      erase: {
        args: { key },
        model(model, { key }) {
          model.keys = model.keys.filter((each) => each !== key);
        },
        real: (set, { key }) => void set.eraseElementByKey(key),
      },
      eraseAt: {
        args: position,
        when: isFilled,
        model: ({ keys }, { at }) => void keys.splice(at, 1),
        real: (set, { at }) => void set.eraseElementByPos(at),
      },
      getAt: {
        args: position,
        when: isFilled,
        model: ({ keys }, { at }) => keys[at],
        real: (set, { at }) => set.getElementByPos(at),
      },
      find: bound("find", (keys, key) => keys.find((each) => each === key)),
      lowerBound: bound("lowerBound", (keys, key) => keys.find((each) => each >= key)),
      upperBound: bound("upperBound", (keys, key) => keys.find((each) => each > key)),
      reverseLowerBound: bound("reverseLowerBound", (keys, key) => keys.findLast((each) => each <= key)),
      forwards: { model: ({ keys }) => keys, real: (set) => listed(walk(set.begin(), set.end())) },
      backwards: {
        model: ({ keys }) => keys.toReversed(),
        real: (set) => listed(walk(set.rBegin(), set.rEnd())),
      },
      clear: { model: ({ keys }) => void keys.splice(0), real: (set) => void set.clear() },
    },
    observers: {
      keys: {
        model: ({ keys }) => [keys, keys.length, keys[0], keys.at(-1)],
        real: (set) => [listed(set), set.size(), set.front(), set.back()],
      },
    },
  });
};
