// A key that works wherever the focus is.

import { useLayoutEffect } from "preact/hooks";

export function useKey(key: string, onPress: (event: KeyboardEvent) => void): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): unknown => event.key === key && onPress(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });
}
