// The page follows the system's colours, until the reader picks the others.

import type { VNode } from "preact";
import { useState } from "preact/hooks";

export function ThemeSwitch(): VNode {
  const [isDark, setDark] = useState(matchMedia("(prefers-color-scheme: dark)").matches);
  const toggle = (): void => {
    document.documentElement.style.colorScheme = isDark ? "light" : "dark";
    setDark(!isDark);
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
