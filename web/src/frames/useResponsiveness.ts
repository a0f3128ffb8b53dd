import { useEffect, useState } from "preact/hooks";
import { sentBy } from "./messages";

const pingIntervalMs = 2000;
/** Counted in pings and not by the clock, so that a machine that slept does not blame the page. */
const mostUnanswered = 5;

/** Whether the page in a frame still answers. A browser does not say that one has crashed or hangs. */
export function useResponsiveness(frame: { current: HTMLIFrameElement | null }, origin: string, loaded: boolean) {
  const [responsive, setResponsive] = useState(true);
  useEffect(() => {
    if (!loaded) return;
    let unanswered = 0;
    function onMessage(event: MessageEvent) {
      if (!sentBy(frame, origin, event)) return;
      unanswered = 0;
      setResponsive(true);
    }
    const timer = setInterval(() => {
      if (++unanswered > mostUnanswered) setResponsive(false);
      // A frame that has crashed has no origin to name, and a ping tells nothing.
      frame.current?.contentWindow?.postMessage({ plughost: "ping" }, "*");
    }, pingIntervalMs);
    addEventListener("message", onMessage);
    return () => {
      clearInterval(timer);
      removeEventListener("message", onMessage);
    };
  }, [origin, loaded]);
  return responsive;
}
