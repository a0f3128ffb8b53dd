import { addNotice } from "../state/pluginNotices";
import { webUrl } from "../ui/links";

/**
 * Opens a page's link if the page could reach that host anyway. Any other is offered to the user: the address may
 * carry data, and the console cannot tell a click in a frame from a keystroke.
 */
export function openOrOffer(text: string, pluginId: string, declared: string[]) {
  const url = webUrl(text);
  if (url?.protocol !== "https:" || url.origin === location.origin) return;
  const matches = (pattern: string) =>
    pattern.startsWith("*") ? url.host.endsWith(pattern.slice(1)) : url.host === pattern;
  if (declared.some(matches)) window.open(url, "_blank", "noopener,noreferrer");
  else addNotice({ pluginId, kind: "preview", url: url.href });
}
