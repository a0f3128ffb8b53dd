// Runs before a plugin page's own scripts. It has no power that they lack: the host and the console check all it asks.
(() => {
  const capabilityParam = "plughost-capability";
  const maxMessageBytes = 256 << 10;
  /** Messages wait for the socket's handshake, and no longer. */
  const maxUnsent = 256;
  const firstRetryMs = 500;
  const lastRetryMs = 30_000;

  const consoleOrigin = document.currentScript?.dataset.console ?? location.origin;
  const hasChannels = document.currentScript?.dataset.channels !== undefined;
  let capability = new URLSearchParams(location.search).get(capabilityParam) ?? "";

  /** @param {string | URL} address */
  function withCapability(address) {
    const url = new URL(address, document.baseURI);
    url.searchParams.set(capabilityParam, capability);
    return url;
  }

  /** @param {object} message */
  const tellConsole = (message) => parent.postMessage(message, consoleOrigin);

  /** The page's address is the Referer of its requests, so it has to keep the capability. @param {() => void} onRenewal */
  function keepCapability(onRenewal) {
    for (const name of /** @type {const} */ (["pushState", "replaceState"])) {
      const native = history[name].bind(history);
      history[name] = (state, unused, url) => native(state, unused, withCapability(url || location.href));
    }
    addEventListener("message", (event) => {
      if (event.source !== parent || event.origin !== consoleOrigin || event.data?.plughost !== "renewed") return;
      event.stopImmediatePropagation();
      const renewed = new URL(event.data.url).searchParams.get(capabilityParam);
      if (!renewed || renewed === capability) return;
      capability = renewed;
      history.replaceState(history.state, "");
      onRenewal();
    });
    // An earlier entry of the history may hold an earlier capability.
    addEventListener("popstate", () => history.replaceState(history.state, ""));
  }

  /** A browser does not tell the console that a frame has crashed or hangs, so the console asks. */
  function answerPings() {
    addEventListener("message", (event) => {
      if (event.source !== parent || event.data?.plughost !== "ping") return;
      event.stopImmediatePropagation();
      tellConsole({ plughost: "pong" });
    });
  }

  function reportHeight() {
    const root = document.documentElement;
    function report() {
      // The root's box leaves out children that are positioned, or that overflow a body as high as the frame.
      const bottoms = [root, ...(document.body?.children ?? [])].map((box) => box.getBoundingClientRect().bottom);
      tellConsole({ plughost: "height", height: Math.max(...bottoms) + scrollY });
    }
    addEventListener("DOMContentLoaded", () => {
      const observer = new ResizeObserver(report);
      for (const box of [root, ...(document.body?.children ?? [])]) observer.observe(box);
      // A frame that is out of sight observes nothing.
      report();
    });
  }

  function openLinksOutside() {
    /** @param {MouseEvent} event */
    function onClick(event) {
      const link = event.composedPath().find((target) => target instanceof HTMLAnchorElement);
      if (event.defaultPrevented || event.button > 1 || !link?.href || link.origin === location.origin) return;
      event.preventDefault();
      tellConsole({ plughost: "open", url: link.href });
    }
    addEventListener("click", onClick);
    addEventListener("auxclick", onClick);
    window.open = (url = "") => {
      tellConsole({ plughost: "open", url: new URL(url, document.baseURI).href });
      return null;
    };
  }

  /** The console closes a page that takes the focus from one of its fields. This spares a page that means no harm. */
  function focusOnlyFromWithin() {
    for (const owner of [window, HTMLElement.prototype, SVGElement.prototype]) {
      const native = owner.focus;
      owner.focus = function (/** @type {unknown[]} */ ...options) {
        if (document.hasFocus()) Reflect.apply(native, this, options);
      };
    }
  }

  /** Joins the page's channels to the entry script's, and returns a function that connects anew. */
  function bridgeChannels() {
    /** @type {Set<BroadcastChannel>} */
    const channels = new Set();
    /** @type {string[]} */
    const unsent = [];
    /** @type {WebSocket | undefined} */
    let socket;
    let retryMs = firstRetryMs;
    let retry = 0;

    function connect() {
      clearTimeout(retry);
      if (socket) {
        socket.onclose = null;
        socket.close();
      }
      const opening = new WebSocket(withCapability(`${location.origin.replace("http", "ws")}/__plughost__/channels`));
      socket = opening;
      opening.onopen = () => {
        retryMs = firstRetryMs;
        for (const text of unsent.splice(0)) opening.send(text);
      };
      opening.onmessage = ({ data: text }) => {
        const { channel: name } = JSON.parse(text);
        for (const channel of [...channels]) {
          if (channel.name !== name || !channels.has(channel)) continue;
          channel.dispatchEvent(new MessageEvent("message", { data: JSON.parse(text).data, origin: location.origin }));
        }
      };
      opening.onclose = () => {
        unsent.length = 0;
        retry = setTimeout(connect, retryMs);
        retryMs = Math.min(retryMs * 2, lastRetryMs);
      };
    }

    /** @param {string} channel @param {unknown} data */
    function toScript(channel, data) {
      const text = JSON.stringify({ channel, data });
      if (new Blob([text]).size > maxMessageBytes) throw new RangeError(`it is over ${maxMessageBytes >> 10} KiB`);
      if (socket?.readyState === WebSocket.OPEN) socket.send(text);
      else if (socket?.readyState === WebSocket.CONNECTING && unsent.length < maxUnsent) unsent.push(text);
    }

    window.BroadcastChannel = class extends BroadcastChannel {
      /** @param {string} name */
      constructor(name) {
        super(name);
        channels.add(this);
      }

      /** @param {unknown} message */
      postMessage(message) {
        super.postMessage(message);
        try {
          toScript(this.name, message);
        } catch (cause) {
          console.error(`The message on "${this.name}" cannot reach the entry script: ${cause}`);
        }
      }

      close() {
        channels.delete(this);
        super.close();
      }
    };
    connect();
    return connect;
  }

  keepCapability(hasChannels ? bridgeChannels() : () => {});
  answerPings();
  reportHeight();
  openLinksOutside();
  focusOnlyFromWithin();
})();
