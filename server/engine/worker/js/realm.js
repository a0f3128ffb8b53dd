// Gives QuickJS the globals that scripts expect.
/** @param {Host} host @param {Core} core @returns {Realm} */
(host, core) => {
  /** @type {LazyNames} */
  const lazyGlobals = {
    broadcast: ["BroadcastChannel"],
    clone: ["structuredClone"],
    console: ["console"],
    crypto: ["crypto"],
    exception: ["DOMException"],
    fetch: ["fetch"],
    text: ["TextEncoder", "TextDecoder", "atob", "btoa"],
    url: ["URL", "URLSearchParams"],
  };

  // These are compiled now, while the worker is a spare and nobody waits for it.
  const cindy = host.part("cindy");
  const timers = host.part("timers")(host);

  /** @type {Record<string, any>} */
  const loaded = Object.create(null);
  const { defineProperty, entries } = Object;
  const { define } = core;

  /** @type {Runtime} */
  const runtime = Object.assign(core, {
    origin: "",
    english: {
      DateTimeFormat: Intl.DateTimeFormat,
      getCanonicalLocales: Intl.getCanonicalLocales,
      toLocaleString: Date.prototype.toLocaleString,
      toLocaleDateString: Date.prototype.toLocaleDateString,
      toLocaleTimeString: Date.prototype.toLocaleTimeString,
    },
    later: timers.globals.setTimeout,
    /** @param {LazyPart} name */
    use(name) {
      loaded[name] ??= host.part(name)(host, runtime);
      return loaded[name];
    },
  });

  /** @param {object} target @param {LazyNames} namesOfParts */
  function defineLazily(target, namesOfParts) {
    for (const [part, names] of entries(namesOfParts)) {
      for (const name of names) {
        defineProperty(target, name, {
          get: () => /** @type {Record<string, unknown>} */ (runtime.use(/** @type {LazyPart} */ (part)))[name],
          set: (value) => define(target, { [name]: value }),
          configurable: true,
        });
      }
    }
  }

  define(globalThis, { self: globalThis, ...timers.globals });
  defineLazily(globalThis, lazyGlobals);
  defineLazily(Intl, { dates: ["DateTimeFormat"], segmenter: ["Segmenter"] });
  for (const method of /** @type {const} */ (["toLocaleString", "toLocaleDateString", "toLocaleTimeString"])) {
    define(Date.prototype, {
      /** @this {Date} @param {Intl.LocalesArgument} locales @param {Intl.DateTimeFormatOptions} [options] */
      [method](locales, options) {
        return runtime.use("dates").toLocale(method, this, locales, options);
      },
    });
  }

  return {
    facade(name) {
      if (name === "cindy") return (_core, pluginId) => cindy(runtime, pluginId);
      if (name === "pi") return host.part("pi")(host.part("pi-api"));
      throw new TypeError(`this host has no script API named "${name}"`);
    },
    require: (file) => host.part("require")(host)(file),
    report: (error) => runtime.use("console").console.error("Uncaught", error),
    timer: timers.runNext,
  };
};
