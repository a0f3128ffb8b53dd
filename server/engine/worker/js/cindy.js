/** @param {Runtime} runtime @param {string} pluginId */
(runtime, pluginId) => {
  /** @type {Map<unknown, string>} */
  const capabilityOfType = new Map([
    ["fetch-request", "fetch"],
    ["fs-request", "fs"],
    ["notify", "notify"],
    ["badge", "badge"],
    ["confirm-request", "confirm"],
    ["pick-request", "pick"],
    ["preview-request", "preview"],
    ["card-update", "card"],
    ["cindy-request", "model"],
    ["model-request", "model"],
    ["node-request", "node"],
  ]);
  /** @type {Map<unknown, string>} */
  const capabilityOfKind = new Map([
    ["app-context", "context"],
    ["cindy-preference", "model.preference"],
  ]);
  /** @type {Set<unknown>} */
  const unsupportedTypes = new Set([
    "workspace-request",
    "agent-request",
    "agent-errand-request",
    "schedule-request",
    "library-request",
    "ios-simulator-request",
    "event-verdict",
    "routine-request",
  ]);

  /**
   * Replaced, never changed, so that a listener may add or remove one while a message is delivered.
   * @type {((message: object) => any)[]}
   */
  let listeners = [];

  /** @param {object} message @param {string} [callId] the call that fails if a listener does */
  function deliver(message, callId) {
    /** @param {unknown} error */
    const failed = (error) => {
      // The host drops this if the call has been answered.
      if (callId !== undefined) runtime.fail(callId, "INTERNAL", runtime.messageOf(error));
      runtime.report(error);
    };
    const current = listeners;
    for (let i = 0; i < current.length; i++) {
      const listener = current[i];
      try {
        const returned = listener(message);
        if (returned instanceof Promise) returned.then(undefined, failed);
      } catch (error) {
        // The other listeners get their chance to answer first.
        Promise.reject(error).then(undefined, failed);
      }
    }
  }

  /** @param {any} message */
  async function send(message) {
    const type = message?.type;
    if (type !== "tool-result" && type !== "tool-progress") return request(message);
    const { callId } = message;
    if (typeof callId !== "string") return { ok: true };
    if (type === "tool-progress") runtime.progress(callId);
    else if (message.ok === true) runtime.succeed(callId, message.result);
    else runtime.fail(callId, text(message.errorCode), text(message.message));
    return { ok: true };
  }

  /** @param {unknown} value */
  const text = (value) => (value === undefined || value === null ? "" : runtime.messageOf(value));

  /** @param {any} message */
  async function request(message) {
    const { type, ...params } = message ?? {};
    if (unsupportedTypes.has(type)) {
      return { ok: false, errorCode: "UNSUPPORTED", message: `this host does not support ${type}` };
    }
    const byKind = type === "host-request";
    const capability = byKind ? capabilityOfKind.get(params.kind) : capabilityOfType.get(type);
    if (capability === undefined) {
      throw new TypeError(byKind ? `unknown host-request kind: ${params.kind}` : `unknown message type: ${type}`);
    }
    const outcome = await runtime.request(capability, params);
    return outcome.ok ? { ok: true, ...outcome.reply } : outcome;
  }

  /** @param {string} type @param {object} [fixed] */
  const sender = (type, fixed) => (/** @type {object} */ params) => request({ ...params, ...fixed, type });

  runtime.origin = `cindy-ghost://${pluginId}/`;
  runtime.topics.event = (event) => deliver({ type: "event", ...event });
  runtime.onCall = (callId, tool, args) => {
    if (listeners.length > 0) deliver({ type: "tool-call", callId, tool, args }, callId);
    else runtime.fail(callId, "INTERNAL", "the plugin takes no calls: it has no cindy.onHostMessage listener");
  };

  const cindy = {
    /** @param {(message: object) => unknown} listener */
    onHostMessage(listener) {
      if (typeof listener !== "function") throw new TypeError("cindy.onHostMessage needs a function");
      if (!listeners.includes(listener)) listeners = [...listeners, listener];
      return () => {
        listeners = listeners.filter((other) => other !== listener);
      };
    },
    ping: async () => ({ ok: true, id: pluginId }),
    send,
    request: sender("host-request"),
    fetch: sender("fetch-request"),
    fs: sender("fs-request"),
    confirm: sender("confirm-request"),
    pick: sender("pick-request"),
    preview: sender("preview-request"),
    workspace: sender("workspace-request"),
    library: sender("library-request"),
    node: { request: sender("node-request") },
    agent: {
      run: sender("agent-request"),
      errand: sender("agent-errand-request", { kind: "run" }),
      queryErrand: sender("agent-errand-request", { kind: "query" }),
      requestSchedule: sender("schedule-request"),
    },
    iosSimulator: { request: sender("ios-simulator-request") },
  };
  return { cindy };
};
