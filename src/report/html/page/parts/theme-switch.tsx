// The page follows the system's colours, until the reader picks the others. The browser remembers that.

import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

const KEY = "lackmus-colours";

export function ThemeSwitch(): VNode {
  const [picked, pick] = useState(() => withStorage((storage) => storage.getItem(KEY)));
  const isSystemDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = picked ? picked === "dark" : isSystemDark;
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = picked ?? "";
  }, [picked]);
  const toggle = (): void => {
    const other = isDark === isSystemDark ? (isDark ? "light" : "dark") : undefined;
    withStorage((storage) => (other ? storage.setItem(KEY, other) : storage.removeItem(KEY)));
    pick(other);
  };
  return (
    <button type="button" class="theme" aria-label="Dark colours" aria-pressed={isDark} onClick={toggle}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
      </svg>
    </button>
  );
}

/** A CI server that shows the page in a sandbox denies it storage. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
