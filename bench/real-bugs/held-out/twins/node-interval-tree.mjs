import { libraryTwin, listed } from "../../kit.mjs";

export default (lackmus, { IntervalTree }, off) => {
  const { fc } = lackmus;
  const end = fc.integer();
  const range = { low: end, high: end };
  const isOrdered = (_model, { low, high }) => low <= high;
  const indexOf = ({ items }, { low, high }) =>
    items.findIndex((each) => each.low === low && each.high === high);
  // Intervals with the same lower end may come in any order.
  const endsOf = (items) =>
    items.map(({ low, high }) => [low, high]).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const lowsOf = (items) => items.map(({ low }) => low);

  return libraryTwin(lackmus, "node-interval-tree", off, {
    model: () => ({ items: [] }),
    create: () => new IntervalTree(),
    operations: {
      insert: {
        args: range,
        when: isOrdered,
        model(model, added) {
          if (indexOf(model, added) >= 0) return false;
          model.items = [...model.items, { ...added }].sort((a, b) => a.low - b.low);
          return true;
        },
        real: (tree, added) => tree.insert({ ...added }),
      },
      remove: {
        args: range,
        when: isOrdered,
        model: (model, gone) =>
          indexOf(model, gone) >= 0 && model.items.splice(indexOf(model, gone), 1).length > 0,
        real: (tree, gone) => tree.remove({ ...gone }),
      },
      search: {
        args: range,
        when: isOrdered,
        model: ({ items }, { low, high }) =>
          endsOf(items.filter((each) => each.low <= high && low <= each.high)),
        real: (tree, { low, high }) => endsOf(tree.search(low, high)),
      },
      inOrder: { model: ({ items }) => lowsOf(items), real: (tree) => lowsOf(listed(tree.inOrder())) },
      reverseInOrder: {
        model: ({ items }) => lowsOf(items).reverse(),
        real: (tree) => lowsOf(listed(tree.reverseInOrder())),
      },
    },
    observers: {
      items: {
        model: ({ items }) => [endsOf(items), items.length],
        real: (tree) => [endsOf(listed(tree.preOrder())), tree.count],
      },
    },
  });
};
