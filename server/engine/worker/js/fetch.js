/** @param {Host} host @param {Runtime} runtime */
(host, runtime) => {
  class Response {
    #body;
    bodyUsed = false;

    /** @param {string} url @param {{ status: number, contentType?: string, body?: string }} reply */
    constructor(url, { status, contentType, body = "" }) {
      this.#body = body;
      this.url = url;
      this.status = status;
      this.statusText = "";
      this.ok = status >= 200 && status < 300;
      /** @param {string} name */
      const get = (name) => (name.toLowerCase() === "content-type" && contentType) || null;
      this.headers = { get, has: (/** @type {string} */ name) => get(name) !== null };
    }

    async text() {
      if (this.bodyUsed) throw new TypeError("the body has already been read");
      this.bodyUsed = true;
      return this.#body;
    }

    async json() {
      return JSON.parse(await this.text());
    }
  }

  /** @param {unknown} body */
  function bodyText(body) {
    if (body === undefined || body === null) return undefined;
    if (!(body instanceof ArrayBuffer || ArrayBuffer.isView(body))) return String(body);
    return new (runtime.use("text").TextDecoder)().decode(body);
  }

  /** @param {unknown} resource @param {{ method?: unknown, body?: unknown }} [options] */
  async function fetch(resource, options) {
    const url = host.parseURL(String(resource), runtime.origin);
    if (url === undefined || `${url.protocol}//${url.host}/` !== runtime.origin) {
      throw new TypeError(`fetch reaches only the plugin's own origin, not ${resource}`);
    }
    const method = String(options?.method ?? "GET").toUpperCase();
    const body = bodyText(options?.body);
    if (body !== undefined && (method === "GET" || method === "HEAD")) {
      throw new TypeError(`a ${method} request cannot have a body`);
    }
    const outcome = await runtime.request("origin", { method, path: (url.pathname || "/") + url.search, body });
    if (!outcome.ok) throw new TypeError(`fetch failed: ${outcome.message}`);
    return new Response(url.href, outcome.reply);
  }

  return { fetch };
};
