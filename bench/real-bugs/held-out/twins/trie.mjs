import { libraryTwin } from "../../kit.mjs";

export default (lackmus, { Trie }, off) => {
  const word = lackmus.fc.string({ minLength: 1 });
  const prefixesOf = (text) => Array.from(text, (_, at) => text.slice(0, at + 1));

  return libraryTwin(lackmus, "trie", off, {
    model: () => ({ words: new Set() }),
    create: () => new Trie(),
    operations: {
      insert: {
        args: { word },
        model: ({ words }, { word }) => void words.add(word),
        real: (trie, { word }) => void trie.insert(word),
      },
      remove: {
        args: { word },
        when: ({ words }, { word }) => words.has(word) || !off.includes("removeAbsent"),
        model: ({ words }, { word }) => (words.delete(word) ? word : null),
        real: (trie, { word }) => trie.remove(word),
      },
      has: {
        args: { word },
        model: ({ words }, { word }) => words.has(word),
        real: (trie, { word }) => trie.has(word),
      },
      clear: { model: ({ words }) => words.clear(), real: (trie) => void trie.clear() },
    },
    observers: {
      words: {
        model: ({ words }) => [
          [...words].sort(),
          words.size,
          1 + new Set([...words].flatMap(prefixesOf)).size,
        ],
        real: (trie) => [trie.toArray().sort(), trie.wordsCount(), trie.nodesCount()],
      },
    },
  });
};
