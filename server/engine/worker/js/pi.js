// The `pi` global and the lifecycle of a PI-Desktop plugin, in QuickJS and on Node.
/** @param {PlainAPI} plainAPI @returns {Facade} */
(plainAPI) => (runtime, pluginId, readManifest) => {
  /** @typedef {(...args: any[]) => unknown} Handler */
  /** @typedef {{ start: Handler, stop?: Handler, running?: boolean }} Service */

  const manifest = readManifest();
  /** @type {Map<string, Handler>} */
  const tools = new Map();
  /** @type {Map<string, Handler>} */
  const commands = new Map();
  /** @type {Map<string, Service>} */
  const services = new Map();
  /** @type {Map<string, Handler>} */
  const subscriptions = new Map();
  /** @type {Map<unknown, Set<Handler>>} */
  const listeners = new Map();
  /** @type {Promise<Record<string, Handler | undefined> | undefined>} */
  let hooks;
  /** The latest request that changes what the host keeps. The host serves these in order. @type {Promise<unknown>} */
  let lastChange = Promise.resolve();
  /** Settles once the ids of all subscriptions are known. @type {Promise<unknown>} */
  let subscribing = Promise.resolve();

  /** @param {string} code @param {string} message */
  const failure = (code, message) => Object.assign(new Error(message), { code });
  /** @param {unknown} text */
  const log = (text) => runtime.log("info", String(text));

  /** @type {Ask} */
  async function ask(capability, params = {}) {
    const request = runtime.request(capability, params);
    if (capability === "contribute" || capability === "plugin.setSettings") lastChange = settled(lastChange, request);
    const outcome = await request;
    if (!outcome.ok) throw failure(outcome.errorCode, outcome.message);
    return outcome.reply.value ?? null;
  }

  /** Keeps no results, so that a long chain of these holds nothing. @param {Promise<unknown>[]} promises */
  const settled = (...promises) => Promise.allSettled(promises).then(() => {});

  /** Waits for the changes that a hook did not await, and for those that they lead to. */
  async function changesServed() {
    // A plugin that never stops making changes must still finish loading.
    const maxRounds = 64;
    for (let round = 0, awaited; round < maxRounds && awaited !== lastChange; round++) {
      awaited = lastChange;
      await awaited;
      await new Promise((resolve) => setTimeout(resolve, 0));
    }
  }

  /** @param {any} entry @param {string} noun @param {string} key @param {string} handler */
  function check(entry, noun, key, handler) {
    if (typeof entry?.[key] !== "string" || entry[key] === "") {
      throw failure("INVALID_ARGUMENT", `a ${noun} needs a string as its ${key}`);
    }
    if (typeof entry[handler] !== "function") {
      throw failure("INVALID_ARGUMENT", `the ${noun} "${entry[key]}" needs a function as its ${handler}`);
    }
  }

  /**
   * The handler is in place first, because a call may come before the host's reply.
   * @param {Map<string, Handler>} handlers @param {string} key @param {Handler} handler @param {object} change
   */
  async function register(handlers, key, handler, change) {
    const previous = handlers.get(key);
    handlers.set(key, handler);
    try {
      return await ask("contribute", change);
    } catch (error) {
      if (handlers.get(key) === handler) previous ? handlers.set(key, previous) : handlers.delete(key);
      throw error;
    }
  }

  /** @param {Map<string, Handler>} handlers @param {string} field */
  const remover = (handlers, field) => async (/** @type {string} */ key) =>
    handlers.delete(key) ? ask("contribute", { [field]: key }) : null;

  /** @param {Service | undefined} service */
  async function stop(service) {
    if (!service?.running) return;
    service.running = false;
    await service.stop?.();
  }

  /** @param {Handler} handler @param {unknown} argument */
  const notify = (handler, argument) => void (async () => handler(argument))().catch(runtime.report);

  /** @param {string} event @param {unknown} argument */
  function emit(event, argument) {
    for (const listener of [...(listeners.get(event) ?? [])]) notify(listener, argument);
  }

  /** @param {string} callId @param {() => unknown} work */
  async function answer(callId, work) {
    try {
      runtime.succeed(callId, (await work()) ?? null);
    } catch (error) {
      runtime.fail(callId, codeOf(error), runtime.messageOf(error));
    }
  }

  /** The host decides which codes stand. @param {any} error */
  function codeOf(error) {
    try {
      return typeof error.code === "string" ? error.code : "";
    } catch {
      return "";
    }
  }

  /** @type {Record<string, (args: any) => Promise<unknown>>} */
  const methods = {
    async load() {
      await (await hooks)?.onLoad?.();
      await changesServed();
    },
    async unload() {
      try {
        await (await hooks)?.onUnload?.();
      } catch (error) {
        runtime.report(error);
      }
      await changesServed();
    },
    async command({ id }) {
      const run = commands.get(id);
      if (!run) throw failure("NOT_FOUND", `the plugin has not registered the command "${id}"`);
      await run();
    },
    async "service.start"({ id }) {
      const service = services.get(id);
      if (!service) throw failure("NOT_FOUND", `the plugin has not registered the service "${id}"`);
      if (service.running) return;
      await service.start({ log });
      service.running = true;
    },
    "service.stop": ({ id }) => stop(services.get(id)),
    async panel({ channel, payload }) {
      const exported = await hooks;
      if (typeof exported?.onPanelInvoke === "function") return exported.onPanelInvoke(channel, payload ?? {});
      throw failure("UNSUPPORTED", `nothing answers "${channel}": the plugin exports no onPanelInvoke`);
    },
  };

  runtime.onExports = (exports) => {
    hooks = exports;
    hooks.catch(() => {}); // load reports it
  };
  runtime.onInvoke = (callId, method, args) => answer(callId, () => methods[method](args));
  runtime.onCall = async (callId, name, args) => {
    const execute = tools.get(name);
    if (!execute) return runtime.fail(callId, "TOOL_NOT_FOUND", `the plugin has not registered the tool "${name}"`);
    try {
      runtime.succeed(callId, (await execute(args, { log, sessionId: undefined, turnId: undefined })) ?? null);
    } catch (error) {
      runtime.fail(callId, "TOOL_FAILED", runtime.messageOf(error));
    }
  };
  runtime.topics.settings = (settings) => emit("plugin:settingsChanged", settings);
  // A message can overtake the reply that names its subscription.
  runtime.topics.bus = async ({ subscriptionId, message }) => {
    await subscribing;
    const handler = subscriptions.get(subscriptionId);
    if (!handler) return;
    notify(handler, message);
    emit("bus.message", message);
  };

  const plain = plainAPI(ask);
  const pi = {
    ...plain,
    plugin: { ...plain.plugin, getId: () => pluginId, getManifest: () => manifest },
    commands: {
      /** @param {any} command */
      async register(command) {
        check(command, "command", "id", "run");
        const { id, title, keywords, category } = command;
        return register(commands, id, command.run.bind(command), { command: { id, title, keywords, category } });
      },
      unregister: remover(commands, "removeCommand"),
    },
    agent: {
      /** @param {any} tool */
      async registerTool(tool) {
        check(tool, "tool", "name", "execute");
        const { name, description, risk, schema } = tool;
        return register(tools, name, tool.execute.bind(tool), { tool: { name, description, risk, schema } });
      },
      unregisterTool: remover(tools, "removeTool"),
    },
    services: {
      /** @param {any} service */
      register(service) {
        check(service, "service", "id", "start");
        const stop = typeof service.stop === "function" ? service.stop.bind(service) : undefined;
        services.set(service.id, { start: service.start.bind(service), stop });
      },
      /** @param {string} id */
      async unregister(id) {
        const service = services.get(id);
        services.delete(id);
        await stop(service);
        return null;
      },
    },
    bus: {
      ...plain.bus,
      /** @param {unknown} pattern @param {Handler} handler */
      async subscribe(pattern, handler) {
        if (typeof handler !== "function") throw failure("INVALID_ARGUMENT", "a subscription needs a function");
        const subscribed = ask("bus.subscribe", { pattern }).then((id) => {
          subscriptions.set(id, handler);
          return id;
        });
        subscribing = settled(subscribing, subscribed);
        const id = await subscribed;
        return async () => (subscriptions.delete(id) ? ask("bus.unsubscribe", { id }) : null);
      },
    },
    events: {
      /** @param {unknown} event @param {Handler} listener */
      on(event, listener) {
        if (typeof listener === "function") listeners.set(event, (listeners.get(event) ?? new Set()).add(listener));
      },
      /** @param {unknown} event @param {Handler} listener */
      off: (event, listener) => void listeners.get(event)?.delete(listener),
    },
  };
  return { pi };
};
