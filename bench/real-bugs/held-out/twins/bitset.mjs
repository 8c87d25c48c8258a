import { libraryTwin } from "../../kit.mjs";

export default (lackmus, exported, off) => {
  const { fc } = lackmus;
  const BitSet = exported.BitSet ?? exported.default ?? exported;
  const bit = fc.nat(1000);
  const range = { from: bit, to: bit };
  const isOrdered = (_model, { from, to }) => from <= to;
  // The model is a bigint, which is negative once the set is inverted and has endlessly many ones.
  const maskOf = ({ from, to }) => ((1n << BigInt(to - from + 1)) - 1n) << BigInt(from);
  const one = ({ bit }) => 1n << BigInt(bit);
  const change = (args, next, real, when) => ({
    args,
    when,
    model(model, given) {
      model.own = next(model.own, given);
    },
    real: ({ own }, given) => void real(own, given),
  });
  const combine = (method, next) => ({
    model(model) {
      model.own = next(model.own, model.other);
    },
    real(sets) {
      sets.own = sets.own[method](sets.other);
    },
  });
  const swap = (sets) => void Object.assign(sets, { own: sets.other, other: sets.own });

  return libraryTwin(lackmus, "bitset", off, {
    model: () => ({ own: 0n, other: 0n }),
    create: () => ({ own: new BitSet(), other: new BitSet() }),
    operations: {
      set: change(
        { bit },
        (bits, given) => bits | one(given),
        (set, { bit }) => set.set(bit, 1),
      ),
      unset: change(
        { bit },
        (bits, given) => bits & ~one(given),
        (set, { bit }) => set.set(bit, 0),
      ),
      flip: change(
        { bit },
        (bits, given) => bits ^ one(given),
        (set, { bit }) => set.flip(bit),
      ),
      setRange: change(
        range,
        (bits, given) => bits | maskOf(given),
        (set, { from, to }) => set.setRange(from, to, 1),
        isOrdered,
      ),
      clearRange: change(
        range,
        (bits, given) => bits & ~maskOf(given),
        (set, { from, to }) => set.clear(from, to),
        isOrdered,
      ),
      flipRange: change(
        range,
        (bits, given) => bits ^ maskOf(given),
        (set, { from, to }) => set.flip(from, to),
        isOrdered,
      ),
      clear: change(
        {},
        () => 0n,
        (set) => set.clear(),
      ),
      not: combine("not", (a) => ~a),
      and: combine("and", (a, b) => a & b),
      or: combine("or", (a, b) => a | b),
      xor: combine("xor", (a, b) => a ^ b),
      andNot: combine("andNot", (a, b) => a & ~b),
      swap: { model: swap, real: swap },
      get: {
        args: { bit },
        model: ({ own }, given) => (own & one(given) ? 1 : 0),
        real: ({ own }, { bit }) => own.get(bit),
      },
      equals: { model: ({ own, other }) => own === other, real: ({ own, other }) => own.equals(other) },
    },
    observers: {
      bits: {
        model: ({ own }) => (own < 0n ? Infinity : own.toString(2)),
        real: ({ own }) => (own.cardinality() === Infinity ? Infinity : own.toString(2)),
      },
    },
  });
};
