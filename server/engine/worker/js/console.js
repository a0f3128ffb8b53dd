/** @param {Host} host */
(host) => {
  /** @param {unknown} value */
  function show(value) {
    try {
      if (value instanceof Error) return `${value}\n${value.stack ?? ""}`.trimEnd();
      if (typeof value !== "object" || value === null || value instanceof RegExp) return String(value);
      return JSON.stringify(value instanceof Map || value instanceof Set ? [...value] : value);
    } catch {
      return "[object]";
    }
  }

  /** @param {unknown[]} values */
  function format([first, ...rest]) {
    if (typeof first !== "string" || rest.length === 0) return [first, ...rest].map(show).join(" ");
    const filled = first.replace(/%[sdifoOc%]/g, (directive) => {
      if (directive === "%%") return "%";
      if (rest.length === 0) return directive;
      const value = rest.shift();
      return directive === "%c" ? "" : show(value);
    });
    return [filled, ...rest.map(show)].join(" ");
  }

  /** @param {Parameters<Host["log"]>[0]} level */
  const printer =
    (level) =>
    (/** @type {unknown[]} */ ...values) =>
      host.log(level, values.length > 0 ? format(values) : "");

  /** @type {Map<unknown, number>} */
  const started = new Map();
  const [debug, info, warn, error] = [printer("debug"), printer("info"), printer("warn"), printer("error")];

  const console = {
    debug,
    info,
    warn,
    error,
    log: info,
    dir: info,
    table: info,
    group: info,
    groupCollapsed: info,
    groupEnd() {},
    trace: debug,
    /** @param {unknown} holds @param {unknown[]} values */
    assert(holds, ...values) {
      if (!holds) error("Assertion failed:", ...values);
    },
    time: (/** @type {unknown} */ label = "default") => void started.set(label, host.now()),
    timeEnd(/** @type {unknown} */ label = "default") {
      const start = started.get(label);
      if (start !== undefined) info(`${label}: ${(host.now() - start).toFixed(3)} ms`);
      started.delete(label);
    },
  };
  return { console };
};
