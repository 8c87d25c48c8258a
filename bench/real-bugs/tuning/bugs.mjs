// The real bugs that the search may be tuned on. `source` is the commit or the release that mends each, if one does.

import { bugsOf, commit, release } from "../kit.mjs";

const LRU = "isaacs/node-lru-cache";
const cache = (options) => ["new", { updateAgeOnGet: false, ...options }];
const set = (key, value = 1) => ["set", { key, value }];
const inserts = (...keys) => keys.map((key) => ["insert", { key }]);
const interval = (low, high, value = "a") => ["insert", { low, high, value }];

export default [
  ...bugsOf("lru-cache", "lru-cache", [
    {
      name: "a get while it fills makes it reuse a slot",
      buggy: "7.3.0",
      fixed: "7.3.1",
      source: commit(LRU, "7e7856e"),
      off: ["noMax", "maxSize", "ttlAutopurge", "rkeys", "pop", "purgeStale"],
      counterexample: [cache({ max: 3 }), set("a"), set("b"), set("a"), set("c")],
    },
    {
      name: "purgeStale hangs after a reordering",
      buggy: "7.4.2",
      fixed: "7.4.4",
      source: commit(LRU, "212804e"),
      off: ["noMax", "maxSize", "ttlAutopurge", "rkeys", "pop", "hangs"],
      counterexample: [
        cache({ max: 3, ttl: 1 }),
        set("a"),
        set("b"),
        set("c"),
        set("b"),
        ["wait", { ms: 2 }],
        ["purgeStale"],
      ],
    },
    {
      name: "delete subtracts a size twice",
      buggy: "7.8.1",
      fixed: "7.8.2",
      source: commit(LRU, "b571d06"),
      off: ["ttlAutopurge", "tooLarge", "resize", "rkeys", "pop", "purgeStale"],
      counterexample: [cache({ maxSize: 2 }), set("a"), set("b"), ["delete", { key: "b" }]],
    },
    {
      name: "an entry that grows evicts itself",
      buggy: "7.16.0",
      fixed: "7.16.1",
      source: commit(LRU, "c8cae78"),
      off: ["ttlAutopurge", "rkeys", "pop", "purgeStale"],
      counterexample: [cache({ maxSize: 2 }), set("a"), set("b"), set("a", 2)],
    },
    {
      name: "purgeStale never ends without max",
      buggy: "7.18.1",
      fixed: "7.18.2",
      source: commit(LRU, "d5f0fde"),
      off: ["ttlAutopurge", "pop"],
      counterexample: [
        cache({ maxSize: 1, ttl: 1 }),
        set("a"),
        set("b"),
        ["wait", { ms: 2 }],
        ["purgeStale"],
      ],
    },
    {
      name: "the last pop leaves its slot free twice",
      buggy: "7.18.3",
      fixed: "8.0.4",
      source: release("lru-cache", "8.0.4"),
      off: ["ttlAutopurge"],
      counterexample: [cache({ max: 2 }), set("a"), ["pop"], set("b"), set("a")],
    },
    {
      name: "an entry that a get renews is never purged",
      buggy: "11.2.6",
      fixed: "11.2.7",
      source: commit(LRU, "88ae941"),
      counterexample: [
        cache({ max: 1, ttl: 2, updateAgeOnGet: true, ttlAutopurge: true }),
        set("a"),
        ["wait", { ms: 1 }],
        ["get", { key: "a" }],
        ["wait", { ms: 9 }],
      ],
    },
  ]),
  ...bugsOf("binary-search-tree", "binary-search-tree", [
    {
      name: "lowerBound skips a subtree",
      buggy: "4.2.2",
      fixed: "4.3.0",
      source: commit("datastructures-js/binary-search-tree", "d7f428f"),
      off: ["upperBound", "balance"],
      counterexample: [["new", { isAvl: false }], ...inserts(0, 2, 1), ["lowerBound", { key: 1 }]],
    },
    {
      name: "remove hangs a child on the wrong side",
      buggy: "5.0.1",
      fixed: "5.0.2",
      source: commit("datastructures-js/binary-search-tree", "5671f64"),
      off: ["balance"],
      counterexample: [["new", { isAvl: true }], ...inserts(0, 6, 1, 2), ["remove", { key: 6 }]],
    },
    {
      name: "a single rotation where a double one is due",
      buggy: "5.3.1",
      fixed: "5.3.2",
      source: commit("datastructures-js/binary-search-tree", "38e2a06"),
      counterexample: [["new", { isAvl: true }], ...inserts(5, 2, 6, 1, 3, 4)],
    },
  ]),
  ...bugsOf("interval-tree", "interval-tree", [
    {
      name: "search skips a subtree that ends at 0",
      buggy: "1.0.7",
      fixed: "1.0.8",
      source: commit("alexbol99/flatten-interval-tree", "9fecc57"),
      off: ["emptyValue", "equalIntervals"],
      counterexample: [
        interval(-1, 0),
        interval(0, 0),
        interval(5, 5),
        interval(0, 5),
        ["search", { low: 2, high: 4 }],
      ],
    },
    {
      name: "a rotation hides one of equal intervals",
      buggy: "1.0.10",
      fixed: "1.0.11",
      source: commit("alexbol99/flatten-interval-tree", "123013a"),
      off: ["emptyValue"],
      counterexample: [
        interval(0, 0, "a"),
        interval(0, 0, "b"),
        interval(1, 1),
        ["exist", { low: 0, high: 0, value: "a" }],
      ],
    },
    {
      name: "an empty value counts as none",
      buggy: "1.0.11",
      fixed: "1.0.12",
      source: commit("alexbol99/flatten-interval-tree", "6567931"),
      counterexample: [interval(0, 0), ["exist", { low: 0, high: 0, value: "" }]],
    },
  ]),
  ...bugsOf("heap-js", "heap-js", [
    {
      name: "pushpop ignores the comparator",
      buggy: "1.1.1",
      fixed: "1.3.0",
      source: commit("ignlg/heap-js", "6950778"),
      off: ["tasks", "top", "bottom", "remove"],
      counterexample: [
        ["new", { kind: "max" }],
        ["push", { priority: 1 }],
        ["pushpop", { priority: 0 }],
      ],
    },
    {
      name: "it compares a child that is not there",
      buggy: "1.5.2",
      fixed: "2.0.0",
      source: commit("ignlg/heap-js", "a13cd61"),
      off: ["pushpop", "top", "bottom"],
      counterexample: [
        ["new", { kind: "tasks" }],
        ["addAll", { priorities: [0, 0, 6, 0, 0] }],
        ["remove", { priority: 6 }],
      ],
    },
    {
      name: "top does not begin with the top",
      buggy: "2.7.1",
      fixed: "2.7.2",
      source: release("heap-js", "2.7.2"),
      off: ["pushpop"],
      counterexample: [
        ["new", { kind: "min" }],
        ["addAll", { priorities: [0, 0, 0, 1, 1] }],
        ["top", { count: 4 }],
      ],
    },
  ]),
  ...bugsOf("js-sdsl", "sdsl-ordered-set", [
    {
      name: "an emptied set breaks its iterators",
      buggy: "4.0.1",
      fixed: "4.1.3",
      source: commit("js-sdsl/js-sdsl", "18af2b0"),
      off: ["backwards"],
      counterexample: [...inserts(0), ["eraseAt", { at: 0 }], ...inserts(0), ["forwards"]],
    },
    {
      name: "a small set has no end backwards",
      buggy: "4.4.0",
      fixed: "4.4.1",
      source: commit("js-sdsl/js-sdsl", "682db4f"),
      counterexample: [...inserts(0), ["backwards"]],
    },
  ]),
  ...bugsOf("js-sdsl", "sdsl-deque", [
    {
      name: "an emptied deque keeps its front",
      buggy: "4.1.3",
      fixed: "4.1.4",
      source: commit("js-sdsl/js-sdsl", "c63f2d0"),
      counterexample: [["new", { initial: [0] }], ["popBack"]],
    },
  ]),
  ...bugsOf("typedfastbitset", "typedfastbitset", [
    {
      name: "removeRange spares the last bit of its buffer",
      buggy: "0.8.0",
      source: release("typedfastbitset", "0.8.0"),
      counterexample: [
        ["add", { bit: 255 }],
        ["removeRange", { start: 0, end: 256 }],
      ],
    },
  ]),
];
