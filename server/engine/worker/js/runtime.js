/** @param {Host} host @returns {Entries} */
(host) => {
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
  /** @type {Record<string, Facade>} */
  const facades = Object.assign(Object.create(null), { cindy: host.part("cindy") });
  const timers = host.part("timers")(host);

  // Plugins can patch Map and Object.prototype, so nothing of the host's is kept where they could see it.
  /** @type {Record<string, any>} */
  const loaded = Object.create(null);
  /** @type {Record<string, (outcome: Outcome) => void>} */
  const waiting = Object.create(null);
  const { parse, rawJSON } = JSON;
  const { defineProperty, entries } = Object;
  let requestCount = 0;

  /** @type {Runtime} */
  const runtime = {
    origin: "",
    onCall() {},
    topics: Object.create(null),
    english: {
      DateTimeFormat: Intl.DateTimeFormat,
      getCanonicalLocales: Intl.getCanonicalLocales,
      toLocaleString: Date.prototype.toLocaleString,
      toLocaleDateString: Date.prototype.toLocaleDateString,
      toLocaleTimeString: Date.prototype.toLocaleTimeString,
    },

    request: (capability, params) =>
      new Promise((resolve) => {
        const id = `r${++requestCount}`;
        try {
          if (host.request(id, capability, params)) waiting[id] = resolve;
          else resolve(refusal("RATE_LIMITED", "too many requests are waiting for the host"));
        } catch (error) {
          resolve(refusal("INVALID_REQUEST", `the request cannot be sent: ${runtime.messageOf(error)}`));
        }
      }),

    succeed(callId, result) {
      try {
        host.result(callId, result);
      } catch (error) {
        host.fail(callId, "INTERNAL", `the plugin's result cannot be sent: ${runtime.messageOf(error)}`);
      }
    },
    fail: (callId, code, message) => host.fail(callId, code, message),
    progress: (callId) => host.progress(callId),
    later: timers.globals.setTimeout,
    report: (error) => runtime.use("console").console.error("Uncaught", error),

    messageOf(error) {
      try {
        return String(/** @type {Error} */ (error)?.message || error);
      } catch {
        return "an error that cannot be shown";
      }
    },

    use(name) {
      loaded[name] ??= host.part(name)(host, runtime);
      return loaded[name];
    },
  };

  /** @param {string} errorCode @param {string} message @returns {Outcome} */
  const refusal = (errorCode, message) => ({ ok: false, errorCode, message });

  /** @param {string} id @param {Outcome} outcome */
  function settle(id, outcome) {
    const resolve = waiting[id];
    delete waiting[id];
    resolve(outcome);
  }

  /** Only an integer that a number would print differently becomes a BigInt. */
  function payload() {
    const text = host.inexactPayload();
    if (text === undefined) return host.payload();
    return parse(text, (_key, value, { source }) =>
      typeof value === "number" && /^-?\d{16,}$/.test(source) && `${value}` !== source ? BigInt(source) : value,
    );
  }

  /** @param {object} target @param {object} properties */
  function define(target, properties) {
    for (const [name, value] of entries(properties)) {
      defineProperty(target, name, { value, writable: true, configurable: true });
    }
  }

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

  define(BigInt.prototype, {
    toJSON() {
      return rawJSON(`${this}`);
    },
  });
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
    start(pluginId, facade) {
      if (!(facade in facades)) throw new TypeError(`this host has no script API named "${facade}"`);
      define(globalThis, facades[facade](runtime, pluginId));
    },
    call(callId, tool) {
      let args;
      try {
        args = payload();
      } catch (error) {
        return host.fail(callId, "INTERNAL", `the plugin cannot take these arguments: ${runtime.messageOf(error)}`);
      }
      runtime.onCall(callId, tool, args);
    },
    reply(id) {
      try {
        settle(id, { ok: true, reply: payload() });
      } catch (error) {
        settle(id, refusal("TOO_LARGE", `the plugin cannot take the reply: ${runtime.messageOf(error)}`));
      }
    },
    refuse: (id, code, message) => settle(id, refusal(code, message)),
    message: (topic) => runtime.topics[topic]?.(payload()),
    timer: timers.runNext,
  };
};
