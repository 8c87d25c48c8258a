import { libraryTwin, listed, optional, unlessEndless } from "../../kit.mjs";

export default (lackmus, exported, off) => {
  const { fc } = lackmus;
  const Cache = exported.LRUCache ?? exported;
  const key = fc.string();
  // A value is also its own size.
  const bytes = fc.integer({ min: 1, max: 1_000_000 });
  const ms = fc.integer({ min: 1, max: 3_600_000 });
  const max = fc.integer({ min: 1, max: 1000 });

  // The model's entries go from the least to the most recently used. A stale one stays until something removes it.
  const isStale = (model, entry) => entry.ttl !== undefined && model.now - entry.since > entry.ttl;
  const fresh = (model) => model.entries.filter((entry) => !isStale(model, entry));
  const freshEntry = (model, key) => fresh(model).find((entry) => entry.key === key);
  const totalSize = ({ entries }) => entries.reduce((total, { value }) => total + value, 0);
  const keep = (model, entries) => {
    const isShorter = entries.length < model.entries.length;
    model.entries = entries;
    return isShorter;
  };
  const remove = (model, key) =>
    keep(
      model,
      model.entries.filter((entry) => entry.key !== key),
    );

  return libraryTwin(lackmus, "lru-cache", off, {
    hasClock: true,
    options: {
      max: off.includes("noMax") ? max : optional(fc, max),
      ...(!off.includes("maxSize") && { maxSize: optional(fc, bytes) }),
      ttl: optional(fc, ms),
      updateAgeOnGet: fc.boolean(),
      ...(!off.includes("ttlAutopurge") && { ttlAutopurge: fc.boolean() }),
    },
    accepts: ({ max, maxSize }) => max !== undefined || maxSize !== undefined,
    model: (options) => ({ ...options, entries: [], now: 0 }),
    create: (options) =>
      new Cache({ ...options, ttlResolution: 0, sizeCalculation: options.maxSize && ((value) => value) }),
    operations: {
      set: {
        args: { key, value: bytes, ttl: optional(fc, ms) },
        when({ maxSize, entries }, { key, value }) {
          if (maxSize === undefined) return true;
          const isNew = entries.every((entry) => entry.key !== key);
          // The README does not say what becomes of the old value when the new one is too large.
          return value > maxSize ? isNew && !off.includes("tooLarge") : isNew || !off.includes("resize");
        },
        model(model, { key, value, ttl = model.ttl }) {
          const { max = Infinity, maxSize = Infinity } = model;
          if (value > maxSize) return;
          remove(model, key);
          model.entries.push({ key, value, ttl, since: model.now });
          while (model.entries.length > max || totalSize(model) > maxSize) model.entries.shift();
        },
        real: (cache, { key, value, ttl }) => void cache.set(key, value, { ttl }),
      },
      get: {
        args: { key },
        model(model, { key }) {
          const entry = freshEntry(model, key);
          remove(model, key);
          if (entry) model.entries.push({ ...entry, since: model.updateAgeOnGet ? model.now : entry.since });
          return entry?.value;
        },
        real: (cache, { key }) => cache.get(key),
      },
      peek: {
        args: { key },
        model: (model, { key }) => freshEntry(model, key)?.value,
        real: (cache, { key }) => cache.peek(key),
      },
      has: {
        args: { key },
        model: (model, { key }) => freshEntry(model, key) !== undefined,
        real: (cache, { key }) => cache.has(key),
      },
      delete: {
        args: { key },
        model: (model, { key }) => remove(model, key),
        real: (cache, { key }) => cache.delete(key),
      },
      pop: { model: ({ entries }) => entries.shift()?.value, real: (cache) => cache.pop() },
      purgeStale: {
        model: (model) => keep(model, fresh(model)),
        real: (cache) =>
          off.includes("hangs") ? unlessEndless(() => cache.purgeStale()) : cache.purgeStale(),
      },
      clear: { model: (model) => void keep(model, []), real: (cache) => void cache.clear() },
      wait: {
        args: { ms },
        model(model, { ms }) {
          model.now += ms;
          if (model.ttlAutopurge) keep(model, fresh(model));
        },
        real: (_cache, { ms }, clock) => clock.advance(ms),
      },
    },
    observers: {
      entries: {
        model: (model) => fresh(model).map(({ key, value }) => [key, value]),
        real: (cache) => listed(cache.entries()).reverse(),
      },
      rkeys: { model: (model) => fresh(model).map(({ key }) => key), real: (cache) => listed(cache.rkeys()) },
      size: {
        model: (model) => [model.entries.length, model.maxSize ? totalSize(model) : 0],
        real: (cache) => [cache.size, cache.calculatedSize ?? 0],
      },
    },
  });
};
