import { libraryTwin, optional } from "../../kit.mjs";

export default (lackmus, exported, off) => {
  const { fc } = lackmus;
  const Cache = exported.TTLCache ?? exported;
  const key = fc.string();
  const ms = fc.integer({ min: 1, max: 3_600_000 });
  const ttl = fc.oneof(ms, fc.constant("for ever"));
  const msOf = (ttl) => (ttl === "for ever" ? Infinity : ttl);

  return libraryTwin(lackmus, "ttlcache", off, {
    hasClock: true,
    options: { ttl: ms, updateAgeOnGet: fc.boolean() },
    model: (options) => ({ ...options, entries: new Map(), now: 0 }),
    create: (options) => new Cache(options),
    operations: {
      set: {
        args: { key, value: fc.integer(), ttl: optional(fc, ttl) },
        model: (model, { key, value, ttl = model.ttl }) =>
          void model.entries.set(key, { value, expiry: model.now + msOf(ttl) }),
        real: (cache, { key, value, ttl }) => void cache.set(key, value, { ttl: msOf(ttl) }),
      },
      get: {
        args: { key },
        when: ({ entries, updateAgeOnGet }, { key }) =>
          entries.has(key) || !updateAgeOnGet || !off.includes("renewAbsent"),
        model(model, { key }) {
          const entry = model.entries.get(key);
          if (entry && model.updateAgeOnGet) entry.expiry = model.now + model.ttl;
          return entry?.value;
        },
        real: (cache, { key }) => cache.get(key),
      },
      has: {
        args: { key },
        model: ({ entries }, { key }) => entries.has(key),
        real: (cache, { key }) => cache.has(key),
      },
      remainingTtl: {
        args: { key },
        when: ({ entries }, { key }) => entries.has(key),
        model: ({ entries, now }, { key }) => entries.get(key).expiry - now,
        real: (cache, { key }) => cache.getRemainingTTL(key),
      },
      delete: {
        args: { key },
        model: ({ entries }, { key }) => void entries.delete(key),
        real: (cache, { key }) => void cache.delete(key),
      },
      clear: { model: ({ entries }) => entries.clear(), real: (cache) => void cache.clear() },
      wait: {
        args: { ms },
        // The README does not say whether an entry outlives the very millisecond in which it expires.
        when: ({ entries, now }, { ms }) =>
          [...entries.values()].every(({ expiry }) => Math.abs(now + ms - expiry) > 1),
        model(model, { ms }) {
          model.now += ms;
          for (const [key, { expiry }] of model.entries) if (expiry < model.now) model.entries.delete(key);
        },
        real: (_cache, { ms }, clock) => clock.advance(ms),
      },
    },
    observers: { size: { model: ({ entries }) => entries.size, real: (cache) => cache.size } },
  });
};
