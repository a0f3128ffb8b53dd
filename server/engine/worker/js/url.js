/** @param {Host} host */
(host) => {
  /** @type {URLPart[]} */
  const settableParts = ["protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];

  /** @param {unknown} value */
  const text = (value) => String(value).toWellFormed();

  /** @param {string} value */
  const formEncode = (value) =>
    encodeURIComponent(value).replace(/%20|[!'()~]/g, (match) =>
      match === "%20" ? "+" : `%${match.charCodeAt(0).toString(16).toUpperCase()}`,
    );

  /** Unlike decodeURIComponent, it puts up with stray percent signs and bad UTF-8. @param {string} value */
  const formDecode = (value) =>
    value.replaceAll("+", " ").replace(/(?:%[\da-f]{2})+/gi, (escapes) => {
      const bytes = Uint8Array.from(escapes.slice(1).split("%"), (hex) => Number.parseInt(hex, 16));
      return host.decode("utf-8", bytes.buffer, true)[0];
    });

  /** @param {string} query @returns {string[][]} */
  const parseQuery = (query) =>
    query
      .replace(/^\?/, "")
      .split("&")
      .filter(Boolean)
      .map((pair) => {
        const [name, ...value] = pair.split("=");
        return [formDecode(name), formDecode(value.join("="))];
      });

  /** @type {(params: URLSearchParams, query: string, onChange: () => void) => void} */
  let link;

  class URLSearchParams {
    /** @type {string[][]} */
    #pairs;
    #onChange = () => {};

    static {
      link = (params, query, onChange) => {
        params.#pairs = parseQuery(query);
        params.#onChange = onChange;
      };
    }

    /** @param {any} init */
    constructor(init = "") {
      if (Object(init) !== init) this.#pairs = parseQuery(text(init));
      else this.#pairs = Array.from(Symbol.iterator in init ? init : Object.entries(init), (p) => Array.from(p, text));
      if (this.#pairs.some((pair) => pair.length !== 2)) throw new TypeError("each pair needs a name and a value");
    }

    /** @param {unknown} name @param {unknown} [value] */
    #matching(name, value) {
      return this.#pairs.filter((pair) => pair[0] === text(name) && (value === undefined || pair[1] === text(value)));
    }

    /** @param {string[][]} unwanted */
    #remove(unwanted) {
      this.#pairs = this.#pairs.filter((pair) => !unwanted.includes(pair));
      this.#onChange();
    }

    get size() {
      return this.#pairs.length;
    }

    /** @param {unknown} name */
    get(name) {
      return this.getAll(name)[0] ?? null;
    }

    /** @param {unknown} name */
    getAll(name) {
      return this.#matching(name).map((pair) => pair[1]);
    }

    /** @param {unknown} name @param {unknown} [value] */
    has(name, value) {
      return this.#matching(name, value).length > 0;
    }

    /** @param {unknown} name @param {unknown} value */
    append(name, value) {
      this.#pairs.push([text(name), text(value)]);
      this.#onChange();
    }

    /** @param {unknown} name @param {unknown} value */
    set(name, value) {
      const [first, ...others] = this.#matching(name);
      if (first === undefined) return this.append(name, value);
      first[1] = text(value);
      this.#remove(others);
    }

    /** @param {unknown} name @param {unknown} [value] */
    delete(name, value) {
      this.#remove(this.#matching(name, value));
    }

    sort() {
      this.#pairs.sort(([a], [b]) => Number(a > b) - Number(a < b));
      this.#onChange();
    }

    /** @param {(value: string, name: string, params: this) => void} callback @param {unknown} [thisArg] */
    forEach(callback, thisArg) {
      for (const [name, value] of this) callback.call(thisArg, value, name, this);
    }

    *entries() {
      for (let i = 0; i < this.#pairs.length; i++) yield [...this.#pairs[i]];
    }

    *keys() {
      for (const [name] of this) yield name;
    }

    *values() {
      for (const [, value] of this) yield value;
    }

    [Symbol.iterator]() {
      return this.entries();
    }

    toString() {
      return this.#pairs.map((pair) => pair.map(formEncode).join("=")).join("&");
    }
  }

  /** @param {unknown} url @param {unknown} [base] */
  function parse(url, base) {
    if (base === undefined) return host.parseURL(text(url), "");
    return text(base) === "" ? undefined : host.parseURL(text(url), text(base));
  }

  /** @param {unknown} url @param {unknown} [base] */
  function mustParse(url, base) {
    const parts = parse(url, base);
    if (parts === undefined) throw new TypeError(`Invalid URL: ${url}`);
    return parts;
  }

  class URL {
    #parts;
    #params = new URLSearchParams();

    static {
      for (const part of settableParts) {
        Object.defineProperty(URL.prototype, part, {
          /** @this {URL} */
          get() {
            return this.#parts[part];
          },
          /** @this {URL} */
          set(value) {
            this.#parts = host.changeURL(this.#parts.href, part, text(value));
            if (part === "search") this.#linkParams();
          },
          enumerable: true,
          configurable: true,
        });
      }
    }

    /** @param {unknown} url @param {unknown} [base] */
    constructor(url, base) {
      this.#parts = mustParse(url, base);
      this.#linkParams();
    }

    /** @param {unknown} url @param {unknown} [base] */
    static canParse(url, base) {
      return parse(url, base) !== undefined;
    }

    /** @param {unknown} url @param {unknown} [base] */
    static parse(url, base) {
      return URL.canParse(url, base) ? new URL(url, base) : null;
    }

    #linkParams() {
      link(this.#params, this.#parts.search, () => {
        this.#parts = host.changeURL(this.#parts.href, "search", this.#params.toString());
      });
    }

    get href() {
      return this.#parts.href;
    }

    set href(url) {
      this.#parts = mustParse(url);
      this.#linkParams();
    }

    get origin() {
      return this.#parts.origin;
    }

    get searchParams() {
      return this.#params;
    }

    toString() {
      return this.href;
    }

    toJSON() {
      return this.href;
    }
  }

  return { URL, URLSearchParams };
};
