import { ascending, libraryTwin } from "../../kit.mjs";

export default (lackmus, exported, off) => {
  const BitSet = exported.TypedFastBitSet ?? exported;
  const bit = lackmus.fc.nat(1000);
  const range = { start: bit, end: bit };
  const bitsIn = ({ start, end }) => Array.from({ length: Math.max(0, end - start) }, (_, at) => start + at);
  const without = (bits, gone) => {
    const dropped = new Set(gone);
    return bits.filter((each) => !dropped.has(each));
  };
  const union = (a, b) => ascending([...a, ...without(b, a)]);
  const intersection = (a, b) => without(a, without(a, b));
  const either = (a, b) => union(without(a, b), without(b, a));
  const change = (next) => (model, args) => {
    model.own = next(model.own, args);
  };
  const withBit = (method, combine) => ({
    args: { bit },
    model: change((bits, { bit }) => combine(bits, [bit])),
    real: ({ own }, { bit }) => void own[method](bit),
  });
  const withRange = (method, combine) => ({
    args: range,
    model: change((bits, given) => combine(bits, bitsIn(given))),
    real: ({ own }, { start, end }) => void own[method](start, end),
  });
  const withOther = (method, combine) => ({
    model(model) {
      model.own = combine(model.own, model.other);
    },
    real: ({ own, other }) => void own[method](other),
  });
  const query = (method, answer) => ({
    model: ({ own, other }) => answer(own, other),
    real: ({ own, other }) => own[method](other),
  });
  const swap = (sets) => void Object.assign(sets, { own: sets.other, other: sets.own });

  return libraryTwin(lackmus, "typedfastbitset", off, {
    model: () => ({ own: [], other: [] }),
    create: () => ({ own: new BitSet(), other: new BitSet() }),
    operations: {
      add: withBit("add", union),
      remove: withBit("remove", without),
      flip: withBit("flip", either),
      has: {
        args: { bit },
        model: ({ own }, { bit }) => own.includes(bit),
        real: ({ own }, { bit }) => own.has(bit),
      },
      addRange: withRange("addRange", union),
      removeRange: withRange("removeRange", without),
      union: withOther("union", union),
      intersection: withOther("intersection", intersection),
      difference: withOther("difference", without),
      change: withOther("change", either),
      equals: query("equals", (a, b) => either(a, b).length === 0),
      intersects: query("intersects", (a, b) => intersection(a, b).length > 0),
      unionSize: query("union_size", (a, b) => union(a, b).length),
      differenceSize: query("difference_size", (a, b) => without(a, b).length),
      swap: { model: swap, real: swap },
      trim: { model: () => {}, real: ({ own }) => void own.trim() },
      clear: { model: change(() => []), real: ({ own }) => void own.clear() },
    },
    observers: {
      bits: {
        model: ({ own, other }) => [own, own.length, other.length],
        real: ({ own, other }) => [own.array(), own.size(), other.size()],
      },
    },
  });
};
