import { ascending, libraryTwin } from "../../kit.mjs";

export default (lackmus, { AvlTree, BinarySearchTree }, off) => {
  const key = lackmus.fc.integer();
  // Since version 5, a node has only a value.
  const keyOf = (node) => (node?.getKey ? node.getKey() : node?.getValue());
  const heightOf = (node) => (node ? 1 + Math.max(heightOf(node.getLeft()), heightOf(node.getRight())) : 0);
  const isBalanced = (node) =>
    !node ||
    (Math.abs(heightOf(node.getLeft()) - heightOf(node.getRight())) <= 1 &&
      isBalanced(node.getLeft()) &&
      isBalanced(node.getRight()));
  const keysOf = (tree) => {
    const keys = [];
    tree.traverseInOrder((node) => keys.push(keyOf(node)));
    return keys;
  };

  return libraryTwin(lackmus, "binary-search-tree", off, {
    options: { isAvl: lackmus.fc.boolean() },
    model: () => ({ keys: [] }),
    create: ({ isAvl }) => (isAvl ? new AvlTree() : new BinarySearchTree()),
    operations: {
      insert: {
        args: { key },
        model(model, { key }) {
          if (!model.keys.includes(key)) model.keys = ascending([...model.keys, key]);
        },
        real: (tree, { key }) => void tree.insert(key),
      },
      remove: {
        args: { key },
        model: ({ keys }, { key }) => keys.includes(key) && keys.splice(keys.indexOf(key), 1).length > 0,
        real: (tree, { key }) => tree.remove(key),
      },
      has: {
        args: { key },
        model: ({ keys }, { key }) => keys.includes(key),
        real: (tree, { key }) => tree.has(key),
      },
      lowerBound: {
        args: { key },
        model: ({ keys }, { key }) => keys.findLast((each) => each <= key),
        real: (tree, { key }) => keyOf(tree.lowerBound(key)),
      },
      upperBound: {
        args: { key },
        model: ({ keys }, { key }) => keys.find((each) => each >= key),
        real: (tree, { key }) => keyOf(tree.upperBound(key)),
      },
      clear: { model: ({ keys }) => void keys.splice(0), real: (tree) => void tree.clear() },
    },
    observers: {
      keys: {
        model: ({ keys }) => [keys, keys.length, keys[0], keys.at(-1)],
        real: (tree) => [keysOf(tree), tree.count(), keyOf(tree.min()), keyOf(tree.max())],
      },
      balance: { model: () => true, real: (tree) => !(tree instanceof AvlTree) || isBalanced(tree.root()) },
    },
  });
};
