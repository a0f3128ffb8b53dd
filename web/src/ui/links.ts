const longestHelpUrl = 200;

/** A manifest's help link, if it is safe to show: HTTPS, short, and with no credentials in it. */
export function helpUrl(text = ""): string | undefined {
  if (text.length > longestHelpUrl || !URL.canParse(text)) return undefined;
  const { protocol, username, password, href } = new URL(text);
  return protocol === "https:" && !username && !password ? href : undefined;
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
