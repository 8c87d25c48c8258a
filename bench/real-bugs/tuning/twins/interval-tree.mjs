import { libraryTwin } from "../../kit.mjs";

export default (lackmus, exported, off) => {
  const { fc } = lackmus;
  const IntervalTree = exported.default ?? exported;
  const end = fc.integer();
  const interval = { low: end, high: end };
  const item = { ...interval, value: fc.string({ minLength: off.includes("emptyValue") ? 1 : 0 }) };
  const isOrdered = (_model, { low, high }) => low <= high;
  const indexOf = ({ items }, { low, high, value }) =>
    items.findIndex((each) => each.low === low && each.high === high && each.value === value);
  const meeting = ({ items }, { low, high }) => items.filter((each) => each.low <= high && low <= each.high);
  // The README does not say in which order the values of equal intervals come.
  const valuesOf = (items) => items.map(({ value }) => value).sort();
  const endsOf = (items) => items.map(({ low, high }) => [low, high]);

  return libraryTwin(lackmus, "interval-tree", off, {
    model: () => ({ items: [] }),
    create: () => new IntervalTree(),
    operations: {
      insert: {
        args: item,
        when: (model, added) =>
          isOrdered(model, added) &&
          !(
            off.includes("equalIntervals") &&
            model.items.some(({ low, high }) => low === added.low && high === added.high)
          ),
        model({ items }, added) {
          items.push({ ...added });
          items.sort((a, b) => a.low - b.low || a.high - b.high);
        },
        real: (tree, { low, high, value }) => void tree.insert([low, high], value),
      },
      remove: {
        args: item,
        when: isOrdered,
        model: (model, gone) =>
          indexOf(model, gone) >= 0 && model.items.splice(indexOf(model, gone), 1).length > 0,
        real: (tree, { low, high, value }) => Boolean(tree.remove([low, high], value)),
      },
      exist: {
        args: item,
        when: isOrdered,
        model: (model, wanted) => indexOf(model, wanted) >= 0,
        real: (tree, { low, high, value }) => tree.exist([low, high], value),
      },
      search: {
        args: interval,
        when: isOrdered,
        model: (model, range) => valuesOf(meeting(model, range)),
        real: (tree, { low, high }) => tree.search([low, high]).sort(),
      },
    },
    observers: {
      keys: { model: ({ items }) => [endsOf(items), items.length], real: (tree) => [tree.keys, tree.size] },
    },
  });
};
