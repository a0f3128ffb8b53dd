import { useLayoutEffect, useRef, useState } from "preact/hooks";

export const guardedControls = "input, textarea, select, .card *";

/** No event says that a frame took the focus while the user was in another window, or that a field has gone. */
const checkIntervalMs = 50;

/**
 * Keeps a frame from taking what is typed in the console. Neither `inert`, hiding nor a permissions policy stops a
 * frame's `window.focus()`, so a frame that takes the focus from a field or card is removed on the spot.
 * While `guarding`, a `.frame-shield` must cover the frame and call `enter`: nothing else tells a click from a theft.
 */
export function useFocusGuard(frame: { current: HTMLIFrameElement | null }) {
  const held = useRef<HTMLElement | null>(null);
  const [guarding, setGuarding] = useState(false);
  const [evicted, setEvicted] = useState(false);

  function hold(control: HTMLElement | null) {
    held.current = control;
    setGuarding(control !== null);
  }

  useLayoutEffect(() => {
    function follow(target: EventTarget | null) {
      if (target === frame.current) check();
      else if (target instanceof HTMLElement && !target.closest(".frame-shield")) {
        hold(target.matches(guardedControls) ? target : null);
      }
    }
    function check() {
      const control = held.current;
      if (!control) return;
      if (!control.isConnected) hold(null);
      else if (frame.current && document.activeElement === frame.current) {
        // A keystroke could arrive before the next render.
        frame.current.remove();
        control.focus();
        setEvicted(true);
      }
    }
    const listening = new AbortController();
    const options = { signal: listening.signal };
    addEventListener("focusin", ({ target }) => follow(target), options);
    // A click may leave the focus where it was, or on nothing.
    addEventListener("click", () => follow(document.activeElement), options);
    addEventListener("blur", check, options);
    document.addEventListener("visibilitychange", check, options);
    const timer = setInterval(check, checkIntervalMs);
    follow(document.activeElement);
    return () => {
      listening.abort();
      clearInterval(timer);
    };
  }, []);

  function enter() {
    hold(null);
    frame.current?.focus();
  }
  return { guarding, evicted, enter };
}
