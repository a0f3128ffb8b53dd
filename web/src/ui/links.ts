const longestHelpUrl = 200;

/** An address of the web with no credentials in it, which could pass for its host. */
export function webUrl(text: string): URL | undefined {
  if (!URL.canParse(text)) return undefined;
  const url = new URL(text);
  return /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}

export function mailUrl(text: string): URL | undefined {
  return text.toLowerCase().startsWith("mailto:") && URL.canParse(text) ? new URL(text) : undefined;
}

/** A manifest's help link, if it is safe to show: HTTPS and short. */
export function helpUrl(text = ""): string | undefined {
  const url = text.length <= longestHelpUrl ? webUrl(text) : undefined;
  return url?.protocol === "https:" ? url.href : undefined;
}

/** Whether a click on a link asks for no new tab or window. */
export function isPlainClick({ metaKey, ctrlKey, shiftKey }: MouseEvent): boolean {
  return !metaKey && !ctrlKey && !shiftKey;
}

/**
 * Opens an address that is still on its way in a new tab, and returns it only if the browser refused the tab.
 * Call it straight from a click: popup blockers allow the tab then, and not once the answer has come.
 */
export async function openInNewTab(address: Promise<string | undefined>): Promise<string | undefined> {
  const tab = window.open("", "_blank");
  if (tab) tab.opener = null;
  let url: URL | undefined;
  try {
    const text = await address;
    if (text) url = new URL(text, location.href);
  } finally {
    // The blank tab has the console's origin, where a javascript: address would run.
    if (url?.protocol !== "https:" && url?.protocol !== "http:") url = undefined;
    if (url) tab?.location.replace(url);
    else tab?.close();
  }
  return tab ? undefined : url?.href;
}
