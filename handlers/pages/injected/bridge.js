// window.pluginBridge, for panels and views. The host knows the caller by the socket's capability, not by what is sent.
(() => {
  const maxInvocationBytes = 24 << 20;
  const fixedTheme = document.currentScript?.dataset.theme;
  const locale = new URLSearchParams(location.search).get("plughost-locale") ?? navigator.language;
  // In a frame, this follows the colour scheme of the console.
  const dark = matchMedia("(prefers-color-scheme: dark)");

  /** @type {Map<number, {resolve(value: unknown): void, reject(error: Error): void}>} */
  const waiting = new Map();
  let lastId = 0;
  /** @type {((message: string) => void) | undefined} */
  let post;

  /** @param {string} code @param {string} message */
  const failure = (code, message) => Object.assign(new Error(message), { code });

  function appearance() {
    const base = fixedTheme || (dark.matches ? "dark" : "light");
    return { theme: fixedTheme || "system", base, locale, pluginTheme: null };
  }

  /** Opens a socket with the capability that the page's address now holds, and returns what writes to it. */
  function connect() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/__plughost__/bridge${location.search}`);
    /** @type {string[]} */
    const unsent = [];
    socket.onopen = () => {
      for (const message of unsent.splice(0)) socket.send(message);
    };
    socket.onmessage = ({ data }) => {
      const { id, value = null, error } = JSON.parse(data);
      if (error) waiting.get(id)?.reject(failure(error.errorCode, error.message));
      else waiting.get(id)?.resolve(value);
      waiting.delete(id);
    };
    socket.onclose = () => {
      post = undefined;
      for (const { reject } of waiting.values()) {
        reject(failure("UNAVAILABLE", "The connection to the host ended. The call may have run."));
      }
      waiting.clear();
    };
    return (/** @type {string} */ message) =>
      socket.readyState === WebSocket.CONNECTING ? void unsent.push(message) : socket.send(message);
  }

  /** @param {string} channel @param {unknown} [payload] */
  async function invoke(channel, payload) {
    if (channel === "app.getAppearance") return appearance();
    const id = ++lastId;
    const message = JSON.stringify({ id, channel: String(channel), payload: payload ?? {} });
    if (new TextEncoder().encode(message).length > maxInvocationBytes) {
      throw failure("TOO_LARGE", `A call to the plugin is limited to ${maxInvocationBytes >> 20} MiB of JSON.`);
    }
    post ??= connect();
    post(message);
    return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
  }

  /** @param {string} event @param {(payload: unknown) => void} handler */
  function on(event, handler) {
    const tell = () => handler(appearance());
    if (event === "appearance:changed" && !fixedTheme) dark.addEventListener("change", tell);
    return () => dark.removeEventListener("change", tell);
  }

  /** @param {string} channel @param {unknown} [payload] */
  function send(channel, payload) {
    invoke(channel, payload).catch((error) => console.warn(`pluginBridge.send("${channel}") failed: ${error}`));
    return { ok: true, accepted: true };
  }

  Object.assign(window, { pluginBridge: Object.freeze({ invoke, on, send }) });
})();
