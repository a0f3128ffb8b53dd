/** The format's bounds on a page that is fitted to its content, in pixels. */
const minHeight = 48;
const maxHeight = 800;

export function sentBy(frame: { current: HTMLIFrameElement | null }, origin: string, event: MessageEvent): boolean {
  return event.source === frame.current?.contentWindow && event.origin === origin;
}

/** Serves what the page in a frame asks for, until the returned function is called. Any of it may be the plugin's idea. */
export function followPage(
  frame: { current: HTMLIFrameElement | null },
  origin: string,
  onHeight: (pixels: number) => void,
  onLink: (url: string) => void,
  onStorage: (items: string) => void,
): () => void {
  function onMessage(event: MessageEvent) {
    if (!sentBy(frame, origin, event)) return;
    const { data } = event;
    if (data?.plughost === "height" && Number.isFinite(data.height)) {
      onHeight(Math.min(Math.max(Math.ceil(data.height), minHeight), maxHeight));
    }
    if (data?.plughost === "storage" && typeof data.items === "string") onStorage(data.items);
    const inUse = navigator.userActivation.isActive && document.activeElement === frame.current;
    if (data?.plughost === "open" && inUse && typeof data.url === "string") onLink(data.url);
  }
  addEventListener("message", onMessage);
  return () => removeEventListener("message", onMessage);
}
