import { describe, expect, test } from "vitest";
import { IdTable } from "../../../src/core/compare/id-table.js";
import { idsIn, kindOfId, modelId, replaceIds } from "../../../src/core/values/model-ids.js";
import { A, B, bound, TEN, table, USER } from "./tables.js";

const retiring = (id, ids) => {
  ids.retire(id);
  return ids;
};

describe("a model's id", () => {
  test("has its kind and number", () => {
    expect(modelId("order", 10)).toBe(TEN);
  });

  test.each([
    [TEN, "order"],
    [`${A} `, undefined],
    [`<b>${A}`, undefined],
    ["<order#x>", undefined],
    [[A], undefined],
  ])("%j is of the kind %s", (value, kind) => {
    expect(kindOfId(value)).toBe(kind);
  });

  test("is found and replaced in keys, values and text", () => {
    const value = { [A]: [B, `<b>${USER}/${TEN}`, 1, "plain"] };
    expect(idsIn(value)).toEqual([A, B, USER, TEN]);
    expect(replaceIds(value, (id) => id.length)).toEqual({ 9: [9, "<b>8/10", 1, "plain"] });
  });

  test("as a key that is replaced by another's, it leaves the last entry", () => {
    const object = { [A]: "first", [B]: "last" };
    const replaced = replaceIds([object, new Map(Object.entries(object))], () => 1);
    expect(replaced).toEqual([{ 1: "last" }, new Map([[1, "last"]])]);
  });
});

describe("the table", () => {
  test.each(["original", "clone"])("and its clone are apart: a change to the %s stays there", (changed) => {
    const original = table();
    const tables = { original, clone: original.clone() };
    tables[changed].retire(A);
    expect(Object.keys(tables).filter((name) => tables[name].isRetired(A))).toEqual([changed]);
  });

  test("gives the model's id for a value as soon as it is bound", () => {
    const ids = table();
    expect(ids.toModel("abc")).toBe("abc");
    ids.bind(A, { real: "abc", textual: false });
    expect(ids.toModel("abc")).toBe(A);
  });

  test("ignores an id that it was never given", () => {
    const ids = retiring("<other#1>", table());
    expect(ids.entries().map(([id]) => id)).toEqual([A, B, TEN, USER]);
    expect([ids.isRetired("<other#1>"), ids.bindingOf("<other#1>")]).toEqual([false, undefined]);
    expect(bound(A, 1).rivalOf("<other#1>", 1)).toBeUndefined();
  });

  const whole = (real) => ({ real, textual: false });

  test("refuses a binding that is not one to one, and stays as it was", () => {
    const ids = table();
    expect([ids.bind(A, whole(1)), ids.bind(A, whole(1)), ids.bind(USER, whole(1))]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect(ids.bind(A, whole(2))).toEqual({ kind: "bound", id: A, real: 1 });
    expect(ids.bind(B, whole("1"))).toEqual({ kind: "taken", owner: A });
    expect(ids.toReal([A, B])).toEqual([1, B]);
  });

  test("does not forget an id's type where it stands as text again", () => {
    const ids = bound(A, 1);
    expect([ids.bind(A, { real: "1", textual: true }), ids.bindingOf(A)]).toEqual([undefined, whole(1)]);
  });

  test("assigns a value without the check, to an id that it has", () => {
    const ids = bound(A, 1);
    for (const id of [B, "<order#9>"]) ids.assign(id, whole(1));
    expect([ids.toReal([A, B]), ids.ownerOf("order", 1), ids.has("<order#9>")]).toEqual([[1, 1], B, false]);
  });

  test("keeps the live owner of a value when a retired id learns its type", () => {
    const ids = bound(B, 1, retiring(A, bound(`/${A}`, "/1")));
    expect(bound(A, 1, ids).rivalOf(TEN, 1)).toBe(B);
  });

  test("frees the value of an id that starts anew", () => {
    const ids = bound(A, 1);
    ids.add(A, "order");
    expect([ids.rivalOf(B, 1), ids.bind(A, whole(2)), ids.rivalOf(B, 1)]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  test.each([true, false])("keeps the bindings and memos of a trial: %s", (isKept) => {
    const ids = table();
    const work = () => {
      ids.bind(A, whole("abcd"));
      ids.remember(A, "memo");
      return ids.toModel("abcd") === A && isKept;
    };
    expect(ids.trial(work)).toBe(isKept);
    const kept = [ids.toModel("abcd"), ids.rivalOf(B, "abcd"), ids.recall(A), ids.recall(B)];
    expect(kept).toEqual(isKept ? [A, A, "memo", undefined] : ["abcd", undefined, undefined, undefined]);
  });

  test("has neither a memo nor an owner among its ids", () => {
    const ids = bound(A, 1);
    ids.remember("a", "memo");
    expect([ids.has("=a"), ids.entries().length, ids.live("order")]).toEqual([false, 4, [A, B, TEN]]);
  });

  test("keeps all in the store that it is given", () => {
    const store = new Map();
    const first = new IdTable(store);
    for (const id of [A, B]) first.add(id, "order");
    first.bind(A, whole(1));
    expect(new IdTable(store).bind(B, whole(1))).toEqual({ kind: "taken", owner: A });
  });

  test("is all bound when each id is bound or retired", () => {
    const ids = bound([A, B, TEN], [1, 2, 3]);
    expect([ids.areAllBound(), retiring(USER, ids).areAllBound()]).toEqual([false, true]);
  });

  test("finds no real id in a value while none is bound", () => {
    expect([table().occurIn("undefined"), bound(A, 1).occurIn("!")]).toEqual([false, false]);
  });

  test("finds no rival in the id itself", () => {
    expect([A, B].map((id) => bound(A, 1).rivalOf(id, 1))).toEqual([undefined, A]);
  });

  test.each([
    [[A, TEN], true],
    [[A, A], true],
    [[A, USER], true],
    [[A, B], false],
  ])("%j are distinct, where only the tenth order has another value: %s", (ids, expected) => {
    expect(bound([A, B, TEN, USER], [1, 1, 2, 1], table({ [B]: "x" })).areDistinct(ids)).toBe(expected);
  });

  test.each([
    ["a whole string", [A], ["abc"], "abc", A],
    ["a word of four letters", [A], ["abcd"], "/x/abcd?abcde", `/x/${A}?abcde`],
    ["no shorter word", [A], ["abc"], "/x/abc", "/x/abc"],
    ["no string that is a number", [A], ["1234"], "1234", "1234"],
    ["no value that two ids stand for", [A, USER], ["abcd", "abcd"], "abcd", "abcd"],
  ])("gives the model's id for %s", (_, ids, reals, actual, seen) => {
    expect(bound(ids, reals).toModel([actual, 5])).toEqual([seen, 5]);
  });
});

describe("an id that may repeat", () => {
  const whole = { real: "t", textual: false };
  const after = (first, second, binding = whole) => {
    const ids = new IdTable();
    ids.add(A, "order", undefined, first);
    ids.add(B, "order", undefined, second);
    ids.bind(A, binding);
    return { ids, conflict: ids.bind(B, whole) };
  };

  test("takes the value of one in its group, which is retired", () => {
    const { ids, conflict } = after("ann", "ann");
    expect([conflict, ids.live("order"), ids.toReal([A, B])]).toEqual([undefined, [B], ["t", "t"]]);
  });

  test("stays live when the earlier one is seen again", () => {
    const { ids } = after("ann", "ann", { real: "t", textual: true });
    expect([ids.bind(A, whole), ids.live("order")]).toEqual([undefined, [B]]);
  });

  test.each([
    ["ann", "bob"],
    [undefined, "ann"],
    ["ann", undefined],
  ])("does not take that of %s as %s", (first, second) => {
    const { ids, conflict } = after(first, second);
    expect([conflict, ids.live("order")]).toEqual([{ kind: "taken", owner: A }, [A, B]]);
  });
});
