import pageTheme from "../../../../../handlers/pages/injected/theme.css?raw";

/** The frame's own policy, on top of the console's: nothing runs, and nothing loads but the blobs that it is handed. */
export const emptyFrame = `<!doctype html><meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src blob: data:; form-action 'none'">`;

export const controls = "[data-ghost-action], [data-ghost-link]";

// Cards get the variables that plugins' pages get, always light: real ones set dark text on a translucent ground.
const baseStyle = `${pageTheme}
  :root { height: 100%; color-scheme: light; }
  body { height: 100%; margin: 0; font: 14px / 1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
  img { max-width: 100%; }
  a { color: LinkText; text-decoration: underline; }
  ${controls} { cursor: pointer; }
  @media (prefers-reduced-motion: reduce) { *, ::before, ::after { animation: none !important; } }`;

/**
 * Draws a card's sanitised markup in its frame. The frame inherits a policy that refuses inline styles even to the
 * parser, so they are renamed first and then applied through the CSSOM, which it allows.
 */
export function draw(frame: Window, html: string) {
  const { document, CSSStyleSheet } = frame as Window & typeof globalThis;
  const template = document.createElement("template");
  // Like style, noframes holds raw text. The host escapes every < and > that is not a tag's.
  template.innerHTML = html.replace(/<[^<>]*>/g, (tag) =>
    tag.replace(/^<(\/?)style\b/, "<$1noframes").replace(/ style="/g, ' data-style="'),
  );
  const content = document.importNode(template.content, true);
  const all = (selector: string) => [...content.querySelectorAll<HTMLElement>(selector)];

  document.adoptedStyleSheets = [baseStyle, ...all("noframes").map((rules) => rules.textContent)].map((text) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    return sheet;
  });
  for (const rules of all("noframes")) rules.remove();
  for (const element of all("[data-style]")) element.style.cssText = element.dataset.style ?? "";
  for (const link of all("[href]")) {
    link.dataset.ghostLink ??= link.getAttribute("href") ?? "";
    link.removeAttribute("href");
  }
  for (const control of all(controls)) {
    control.tabIndex = 0;
    control.role = control.dataset.ghostAction ? "button" : "link";
  }
  document.body.replaceChildren(content);
}
