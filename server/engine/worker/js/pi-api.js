// The methods of `pi` that only pass a request on. Plugins probe with typeof, so no name is here that the host lacks.
/** @param {Ask} ask */
(ask) => {
  /** A method whose arguments become the properties of those names. @param {string} capability @param {string[]} names */
  const named =
    (capability, ...names) =>
    (/** @type {unknown[]} */ ...values) =>
      ask(capability, Object.fromEntries(names.map((name, i) => [name, values[i]])));

  /** A method of one object. @param {string} capability */
  const whole = (capability) => (/** @type {object | undefined} */ input) => ask(capability, input ?? {});

  /** @param {{ type: string, data: string }} entry */
  const withBytes = (entry) =>
    entry.type === "image" ? { ...entry, data: Uint8Array.from(atob(entry.data), (c) => c.charCodeAt(0)) } : entry;

  return {
    app: {
      getVersion: named("app.getVersion"),
      getLocale: named("app.getLocale"),
      getAppearance: named("app.getAppearance"),
    },
    plugin: {
      getSettings: named("plugin.getSettings"),
      setSettings: named("plugin.setSettings", "settings"),
      getDataPath: named("plugin.getDataPath"),
    },
    ui: {
      openPanel: whole("ui.openPanel"),
      closePanel: named("ui.closePanel"),
      showToast: named("ui.showToast", "message", "level"),
      notify: whole("ui.notify"),
      getNotificationPermission: named("ui.getNotificationPermission"),
      requestNotificationPermission: named("ui.requestNotificationPermission"),
      showNativeNotification: whole("ui.showNativeNotification"),
    },
    workspace: { get: named("workspace.get") },
    fs: {
      readText: named("fs.readText", "path"),
      writeText: named("fs.writeText", "path", "content"),
      glob: named("fs.glob", "pattern"),
      list: named("fs.list", "path"),
      remove: named("fs.remove", "path"),
      openDefault: named("fs.openDefault", "path"),
      reveal: named("fs.reveal", "path"),
      requestDirectory: named("fs.requestDirectory"),
    },
    clipboard: {
      readText: named("clipboard.readText"),
      writeText: named("clipboard.writeText", "text"),
      getHistory: async () => ((await ask("clipboard.getHistory")) ?? []).map(withBytes),
    },
    shell: { openExternal: named("shell.openExternal", "url") },
    net: {
      /** @param {object | string} input @param {object} [options] */
      fetch: (input, options) => ask("net.fetch", typeof input === "string" ? { ...options, url: input } : input),
      getCapabilities: named("net.getCapabilities"),
    },
    bus: { publish: named("bus.publish", "topic", "payload") },
  };
};
