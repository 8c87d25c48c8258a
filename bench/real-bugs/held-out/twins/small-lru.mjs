// For tiny-lru, and for toad-cache, which has the same methods.

import { libraryTwin } from "../../kit.mjs";

export default (lackmus, exported, off) => {
  const { fc } = lackmus;
  const key = fc.string();
  const ms = fc.integer({ min: 1, max: 3_600_000 });
  // The model's entries go from the least to the most recently used.
  const take = ({ entries }, key) => {
    const at = entries.findIndex((entry) => entry.key === key);
    return at < 0 ? undefined : entries.splice(at, 1)[0];
  };

  return libraryTwin(lackmus, "a small LRU cache", off, {
    hasClock: true,
    options: {
      max: fc.integer({ min: 1, max: 1000 }),
      ttl: off.includes("wait") ? fc.constant(0) : fc.oneof(fc.constant(0), ms),
    },
    model: (options) => ({ ...options, entries: [], now: 0 }),
    // tiny-lru renews an entry that is set again only if asked to; toad-cache always does.
    create: ({ max, ttl }) =>
      exported.LruObject ? new exported.LruObject(max, ttl) : (exported.lru ?? exported)(max, ttl, true),
    operations: {
      set: {
        args: { key, value: fc.integer() },
        model(model, { key, value }) {
          take(model, key);
          model.entries.push({ key, value, expiry: model.now + (model.ttl || Infinity) });
          if (model.entries.length > model.max) model.entries.shift();
        },
        real: (cache, { key, value }) => void cache.set(key, value),
      },
      get: {
        args: { key },
        model(model, { key }) {
          const entry = take(model, key);
          if (!entry || entry.expiry <= model.now) return undefined;
          model.entries.push(entry);
          return entry.value;
        },
        real: (cache, { key }) => cache.get(key),
      },
      delete: {
        args: { key },
        model: (model, { key }) => void take(model, key),
        real: (cache, { key }) => void cache.delete(key),
      },
      evict: { model: ({ entries }) => void entries.shift(), real: (cache) => void cache.evict() },
      clear: { model: ({ entries }) => void entries.splice(0), real: (cache) => void cache.clear() },
      wait: {
        args: { ms },
        model(model, { ms }) {
          model.now += ms;
        },
        real: (_cache, { ms }, clock) => clock.advance(ms),
      },
    },
    observers: {
      keys: {
        model: ({ entries }) => [entries.map(({ key }) => key).sort(), entries.length],
        real: (cache) => [cache.keys().sort(), cache.size],
      },
    },
  });
};
