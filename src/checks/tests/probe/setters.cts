// Tells when a runner assigns to a property of one of its own objects.

/** A listener that was added earlier stays. */
export function onSet<Target, Key extends keyof Target>(
  target: Target,
  key: Key,
  listener: (value: Target[Key]) => void,
): void {
  const earlier = Object.getOwnPropertyDescriptor(target, key)?.set;
  let value = target[key];
  Object.defineProperty(target, key, {
    configurable: true,
    enumerable: true,
    get: () => value,
    set(next) {
      value = next;
      earlier?.call(target, next);
      listener(next);
    },
  });
}

//# sourceURL=lackmus-probe
