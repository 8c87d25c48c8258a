// The real bugs that the search is never tuned on. `source` is the commit or the release that mends each, if one does.

import { bugsOf, commit, release } from "../kit.mjs";

const set = (key) => ["set", { key, value: 0 }];
const concatAfter = (length) => ["concatAfter", { start: 0, length }];
const mkdir = (parent, name) => ["mkdir", { parent, name }];

export default [
  ...bugsOf("list", "list", [
    {
      name: "a slice keeps its old ends",
      buggy: "2.0.13",
      fixed: "2.0.16",
      source: commit("funkia/list", "9f95964"),
      off: ["concatAfter", "concatBefore", "insert"],
      counterexample: [
        ["append", { value: 0 }],
        ["append", { value: 1 }],
        ["prepend", { value: 2 }],
        ["pop"],
      ],
    },
    {
      name: "update misses in a tree with both an offset and size tables",
      buggy: "2.0.14",
      fixed: "2.0.16",
      source: commit("funkia/list", "fecd7fe"),
      off: ["concatBefore", "slice", "pop", "tail", "insert"],
      counterexample: [
        concatAfter(545),
        concatAfter(545),
        ["reverse"],
        concatAfter(34),
        ["update", { at: 2, value: 0 }],
      ],
    },
    {
      name: "append after a concat hides items",
      buggy: "2.0.19",
      source: release("list", "2.0.19"),
      off: ["slice", "pop", "tail", "insert"],
      counterexample: [
        concatAfter(993),
        ["concatBefore", { start: 0, length: 2 }],
        ["append", { value: 0 }],
        ["nth", { at: 2 }],
      ],
    },
  ]),
  ...bugsOf("fastpriorityqueue", "fastpriorityqueue", [
    {
      name: "removeMany skips an item that moved up",
      buggy: "0.7.0",
      fixed: "0.7.1",
      source: commit("lemire/FastPriorityQueue.js", "4473321"),
      off: ["kSmallest"],
      counterexample: [
        ["heapify", { values: [4, 6, 2, 0, 0, 0, 2] }],
        ["removeMany", { low: 2, high: 3 }],
      ],
    },
    {
      name: "kSmallest looks too shallowly",
      buggy: "0.8.0",
      source: release("fastpriorityqueue", "0.8.0"),
      counterexample: [
        ["heapify", { values: [0, 1, 0, 1, 2, 0] }],
        ["kSmallest", { count: 3 }],
      ],
    },
  ]),
  ...bugsOf("memfs", "memfs", [
    {
      name: "what is in a renamed folder keeps its path",
      buggy: "3.4.0",
      fixed: "3.4.1",
      source: commit("streamich/memfs", "43e82223"),
      off: ["truncate"],
      counterexample: [mkdir("", "a"), mkdir("/a", "b"), ["rename", { path: "/a", parent: "", name: "c" }]],
    },
    {
      name: "truncate does not extend",
      buggy: "3.4.7",
      fixed: "3.4.8",
      source: commit("streamich/memfs", "25027fb7"),
      counterexample: [
        ["create", { parent: "", name: "a", text: "" }],
        ["truncate", { path: "/a", length: 1 }],
      ],
    },
  ]),
  ...bugsOf("trie", "trie", [
    {
      name: "removing a mere prefix counts",
      buggy: "4.1.1",
      fixed: "4.2.0",
      source: release("@datastructures-js/trie", "4.2.0"),
      counterexample: [
        ["insert", { word: "ab" }],
        ["remove", { word: "a" }],
      ],
    },
    {
      name: "removing a word takes a shorter one with it",
      buggy: "4.1.1",
      fixed: "4.2.0",
      source: release("@datastructures-js/trie", "4.2.0"),
      off: ["removeAbsent"],
      counterexample: [
        ["insert", { word: "a" }],
        ["insert", { word: "ab" }],
        ["remove", { word: "ab" }],
      ],
    },
  ]),
  ...bugsOf("tiny-lru", "small-lru", [
    {
      name: "evict throws with fewer than two entries",
      buggy: "7.0.6",
      fixed: "8.0.1",
      source: commit("avoidwork/tiny-lru", "c00f2cb"),
      off: ["wait"],
      counterexample: [["new", { max: 1, ttl: 0 }], ["evict"]],
    },
    {
      name: "an entry that is used keeps its old place too",
      buggy: "11.2.0",
      fixed: "11.2.2",
      source: commit("avoidwork/tiny-lru", "4d397a2"),
      counterexample: [
        ["new", { max: 3, ttl: 0 }],
        set("a"),
        set("b"),
        set("c"),
        set("b"),
        ["evict"],
        ["evict"],
      ],
    },
  ]),
  ...bugsOf("toad-cache", "small-lru", [
    {
      name: "a get of the newest entry unlinks it",
      buggy: "3.3.0",
      fixed: "3.3.1",
      source: commit("kibertoad/toad-cache", "c5f4925"),
      counterexample: [["new", { max: 1, ttl: 0 }], set("a"), ["get", { key: "a" }], set("b")],
    },
  ]),
  ...bugsOf("ttlcache", "ttlcache", [
    {
      name: "deleting an immortal entry throws",
      buggy: "1.2.0",
      fixed: "1.2.1",
      source: commit("isaacs/ttlcache", "d8d4550"),
      off: ["renewAbsent"],
      counterexample: [
        ["new", { ttl: 1, updateAgeOnGet: false }],
        ["set", { key: "a", value: 0, ttl: "for ever" }],
        ["delete", { key: "a" }],
      ],
    },
    {
      name: "a key that was missed cannot be set",
      buggy: "2.1.1",
      fixed: "2.1.2",
      source: commit("isaacs/ttlcache", "d15ad32"),
      off: ["wait"],
      counterexample: [["new", { ttl: 1, updateAgeOnGet: true }], ["get", { key: "a" }], set("a")],
    },
  ]),
  ...bugsOf("bitset", "bitset", [
    {
      name: "get just past the last word of an inverted set",
      buggy: "5.0.4",
      fixed: "5.0.5",
      source: commit("infusion/BitSet.js", "7a2a95a"),
      off: ["and", "or", "xor", "andNot"],
      counterexample: [["not"], ["get", { bit: 320 }]],
    },
    {
      name: "or with a shorter, inverted set",
      buggy: "5.2.3",
      fixed: "5.4.0",
      source: release("bitset", "5.4.0"),
      counterexample: [["not"], ["swap"], ["set", { bit: 320 }], ["or"], ["not"]],
    },
    {
      name: "flipping a range that ends with a word",
      buggy: "5.3.0",
      fixed: "5.4.0",
      source: release("bitset", "5.4.0"),
      off: ["and", "or", "xor", "andNot"],
      counterexample: [["flipRange", { from: 0, to: 319 }]],
    },
  ]),
  ...bugsOf("node-interval-tree", "node-interval-tree", [
    {
      name: "going backwards skips intervals that begin last",
      buggy: "2.1.1",
      fixed: "2.1.2",
      source: commit("ShieldBattery/node-interval-tree", "cdd95f9"),
      counterexample: [["insert", { low: 0, high: 1 }], ["insert", { low: 0, high: 0 }], ["reverseInOrder"]],
    },
  ]),
];
