import { useLayoutEffect } from "preact/hooks";

/** The listener is replaced on each render, so that it never calls a stale handler. */
export function useKeys(handlersByKey: Record<string, () => void>): void {
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const hasModifier = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      if (hasModifier || !Object.hasOwn(handlersByKey, event.key)) return;
      event.preventDefault();
      handlersByKey[event.key]();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });
}
