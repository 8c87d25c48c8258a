// The node store, against a Map.

import { isDeepStrictEqual } from "node:util";
import { fc, moduleSystem, type Remote, throws, twin } from "lackmus";
import type { Form } from "./folder.js";

type Folder = typeof import("./folder.js");
type Criterion = { id?: string; given: string; when: string; then: string };
type Node =
  | { id: string; kind: "spec"; title: string; criteria: Criterion[] }
  | { id: string; kind: "test"; specRef: string; name: string; derived: boolean };
type Store = Map<string, { node: Node; form: Form }>;

const AS_WRITTEN: Form = { encoding: "utf8", lineEnd: "\n" };
/** A store with no file is an error, so this one stays. */
const FIRST: Node = { id: "first", kind: "spec", title: "First", criteria: [] };

const SPEC_IDS = ["spec-a", "spec-b", "spec.c"];
const TEST_IDS = ["REQ-1", "REQ-2", "spec-a-test-1"];
const word = fc.string({ unit: fc.constantFrom(...'aß"\\/{},$&😀'), minLength: 1, maxLength: 5 });
const criteria = fc.array(
  fc.record(
    { id: fc.constantFrom(...TEST_IDS), given: word, when: word, then: word },
    { requiredKeys: ["given", "when", "then"] },
  ),
  { maxLength: 3 },
);
const specId = fc.constantFrom(...SPEC_IDS);
const node: fc.Arbitrary<Node> = fc.oneof(
  fc.record({ id: specId, kind: fc.constant("spec" as const), title: word, criteria }),
  fc.record({
    id: fc.constantFrom(...TEST_IDS),
    kind: fc.constant("test" as const),
    specRef: specId,
    name: word,
    derived: fc.boolean(),
  }),
);
const anyId = fc.constantFrom(...SPEC_IDS, ...TEST_IDS);
const form = fc.record({
  encoding: fc.constantFrom("utf8", "utf8 with a BOM", "utf16le"),
  lineEnd: fc.constantFrom("\n", "\r\n"),
});

/** Of two criteria with one id, the first counts, in the order of the files. */
function testsFor(store: Store): Map<string, Node> {
  const tests = new Map<string, Node>();
  for (const specRef of [...store.keys()].sort()) {
    const spec = store.get(specRef)?.node;
    if (spec?.kind !== "spec") continue;
    for (const [index, criterion] of spec.criteria.entries()) {
      const id = criterion.id ?? `${specRef}-test-${index + 1}`;
      const name = `${spec.title}: given ${criterion.given}, when ${criterion.when}, then ${criterion.then}`;
      if (!tests.has(id)) tests.set(id, { id, kind: "test", specRef, name, derived: true });
    }
  }
  return tests;
}

export default twin("node store", {
  model: (): Store => new Map([[FIRST.id, { node: structuredClone(FIRST), form: AS_WRITTEN }]]),
  system: moduleSystem<Folder>({
    path: "twin/folder.ts",
    reset: (folder: Remote<Folder>) => folder.reset(FIRST),
  }),
})
  .operation("create", {
    args: { nodes: fc.uniqueArray(node, { selector: ({ id }) => id, minLength: 1, maxLength: 2 }) },
    model: (store, { nodes }, { hit }) => {
      if (nodes.some(({ id }) => store.has(id))) {
        hit("LM-STORE-NO-OVERWRITE");
        return throws(/holds something else/);
      }
      for (const each of nodes)
        store.set(each.id, { node: JSON.parse(JSON.stringify(each)), form: AS_WRITTEN });
      return undefined;
    },
    real: (folder, { nodes }) => folder.create(nodes),
  })
  .operation("update", {
    args: { id: specId, fields: fc.record({ title: word, criteria }, { requiredKeys: [] }) },
    when: (store, { id }) => store.has(id),
    model: (store, { id, fields }, { hit }) => {
      const stored = store.get(id);
      if (stored && Object.keys(fields).length > 0 && !isDeepStrictEqual(stored.form, AS_WRITTEN))
        hit("LM-STORE-KEEPS-FORM");
      Object.assign(stored?.node ?? {}, JSON.parse(JSON.stringify(fields)));
    },
    real: (folder, { id, fields }) => folder.update(id, fields),
  })
  .operation("derive", {
    model: (store, _args, { hit }) => {
      const changes: string[] = [];
      for (const [id, test] of testsFor(store)) {
        const stored = store.get(id);
        const isByHand = stored?.node.kind === "test" && !stored.node.derived;
        if (isByHand || isDeepStrictEqual(stored?.node, test)) continue;
        hit("LM-STORE-DERIVE");
        changes.push(`${stored ? "update" : "create"} ${id}`);
        store.set(id, { node: test, form: stored?.form ?? AS_WRITTEN });
      }
      return changes.sort();
    },
    real: (folder) => folder.derive(),
  })
  .operation("remove", {
    args: { id: anyId },
    when: (store, { id }) => store.has(id),
    model: (store, { id }) => void store.delete(id),
    real: (folder, { id }) => folder.remove(id),
  })
  .operation("saveAs", {
    args: { id: anyId, form },
    when: (store, { id }) => store.has(id),
    model: (store, { id, form }) => void Object.assign(store.get(id) ?? {}, { form: { ...form } }),
    real: (folder, { id, form }) => folder.saveAs(id, form),
  })
  .observe("nodes", {
    covers: ["LM-STORE-READ"],
    model: (store) => new Map<string, object>([...store].map(([id, { node }]) => [id, node])),
    real: (folder) => folder.read(),
  })
  .observe("files", {
    model: (store) => new Map([...store].map(([id, { form }]) => [`${id}.json`, form])),
    real: (folder) => folder.forms(),
  })
  .invariant("only a person removes a node", {
    covers: ["inv-nothing-is-lost"],
    holds: ({ before, after, step }) =>
      step.operation === "remove" || [...before.nodes.keys()].every((id) => after.nodes.has(id)),
  });
