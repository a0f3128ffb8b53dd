/** @param {Host} _host @param {Runtime} runtime */
(_host, runtime) => {
  /** @typedef {((event: object) => unknown) | { handleEvent(event: object): unknown }} Listener */

  /** @type {Map<BroadcastChannel, Map<Listener, { once: boolean }>>} the open channels, with their listeners */
  const open = new Map();

  /** @param {string} name @param {unknown} data @param {BroadcastChannel} [sender] */
  function deliver(name, data, sender) {
    for (const channel of open.keys()) {
      if (channel === sender || channel.name !== name) continue;
      const copy = runtime.use("clone").structuredClone(data);
      const event = { type: "message", data: copy, origin: runtime.origin.slice(0, -1), target: channel };
      runtime.later(() => dispatch(channel, event));
    }
  }

  /** @param {BroadcastChannel} channel @param {object} event */
  function dispatch(channel, event) {
    const listeners = open.get(channel);
    if (listeners === undefined) return;
    for (const listener of [channel.onmessage, ...listeners.keys()]) {
      if (!listener) continue;
      if (listeners.get(listener)?.once) listeners.delete(listener);
      try {
        if (typeof listener === "function") listener.call(channel, event);
        else listener.handleEvent(event);
      } catch (error) {
        runtime.report(error);
      }
    }
  }

  class BroadcastChannel {
    /** @type {Listener | null} */
    onmessage = null;
    #name;

    /** @param {unknown} name */
    constructor(name) {
      this.#name = String(name);
      open.set(this, new Map());
    }

    get name() {
      return this.#name;
    }

    /** @param {unknown} message */
    postMessage(message) {
      if (!open.has(this)) {
        throw new (runtime.use("exception").DOMException)("the channel is closed", "InvalidStateError");
      }
      const data = runtime.use("clone").structuredClone(message);
      deliver(this.#name, data, this);
      // As in a browser, the sender does not learn whether a page heard it.
      runtime.request("broadcast", { channel: this.#name, data });
    }

    /** @param {string} type @param {Listener} listener @param {{ once?: boolean }} [options] */
    addEventListener(type, listener, options) {
      if (type === "message") open.get(this)?.set(listener, { once: Boolean(options?.once) });
    }

    /** @param {string} type @param {Listener} listener */
    removeEventListener(type, listener) {
      if (type === "message") open.get(this)?.delete(listener);
    }

    close() {
      open.delete(this);
    }
  }

  runtime.topics.broadcast = ({ channel, data }) => deliver(channel, data);
  return { BroadcastChannel };
};
