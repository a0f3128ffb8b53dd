// The part of a plugin's world that is the same in QuickJS and on Node.
/** @param {Channel} host @returns {Entries} */
(host) => {
  // Plugins can patch Map and Object.prototype, so nothing of the host's is kept where they could see it.
  /** @type {Record<string, (outcome: Outcome) => void>} */
  const waiting = Object.create(null);
  const { parse, rawJSON } = JSON;
  const { defineProperty, entries } = Object;
  let requestCount = 0;

  /** @type {Core} */
  const runtime = {
    onCall() {},
    onInvoke() {},
    onExports() {},
    topics: Object.create(null),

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
    log: (level, text) => host.log(level, text),
    report: (error) => realm.report(error),
    define,

    messageOf(error) {
      try {
        return String(/** @type {Error} */ (error)?.message || error);
      } catch {
        return "an error that cannot be shown";
      }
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

  define(BigInt.prototype, {
    toJSON() {
      return rawJSON(`${this}`);
    },
  });
  const realm = host.part("realm")(host, runtime);

  /** @param {"onCall" | "onInvoke"} receiver @returns {Entries["call"]} */
  const caller = (receiver) => (callId, name) => {
    let args;
    try {
      args = payload();
    } catch (error) {
      return host.fail(callId, "INTERNAL", `the plugin cannot take these arguments: ${runtime.messageOf(error)}`);
    }
    runtime[receiver](callId, name, args);
  };

  return {
    start: (pluginId, facade) => define(globalThis, realm.facade(facade)(runtime, pluginId, payload)),
    require: (file) => runtime.onExports(Promise.resolve(realm.require(file))),
    imported: (namespace) =>
      runtime.onExports(namespace.then((all) => (all.default && typeof all.default === "object" ? all.default : all))),
    call: caller("onCall"),
    invoke: caller("onInvoke"),
    reply(id) {
      try {
        settle(id, { ok: true, reply: payload() });
      } catch (error) {
        settle(id, refusal("TOO_LARGE", `the plugin cannot take the reply: ${runtime.messageOf(error)}`));
      }
    },
    refuse: (id, code, message) => settle(id, refusal(code, message)),
    message: (topic) => runtime.topics[topic]?.(payload()),
    timer: realm.timer,
  };
};
