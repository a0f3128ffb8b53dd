import { useEffect, useState } from "preact/hooks";

/** Longer than a double click, and than it takes to stop a click that is already on its way. */
const guardMs = 500;

/**
 * Props for an element whose controls must not take a click that was meant for what was there before. They ignore the
 * pointer for a moment after the element appears or `contents` changes, and for as long as the user clicks on.
 */
export function useClickGuard(contents = "") {
  const [restarts, setRestarts] = useState(0);
  const [settled, setSettled] = useState<string>();
  const showing = `${restarts}/${contents}`;
  const restart = () => setRestarts((count) => count + 1);

  useEffect(() => {
    const timer = setTimeout(() => setSettled(showing), guardMs);
    // What arrived in a background tab appears when the tab does.
    document.addEventListener("visibilitychange", restart);
    return () => {
      clearTimeout(timer);
      setSettled(undefined);
      document.removeEventListener("visibilitychange", restart);
    };
  }, [showing]);

  const guarded = settled !== showing;
  return { "data-guarded": guarded || undefined, onPointerDown: guarded ? restart : undefined };
}
