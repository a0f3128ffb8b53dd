// A browser that blocks third-party cookies, as in a private window, denies a frame its storage too. The console then keeps
// localStorage instead. It hands the items over as the frame's name, which a script can read at once.
(() => {
  /** What browsers give an origin, in characters. The console knows it too. */
  const quota = 5 << 20;
  const consoleOrigin = document.currentScript?.dataset.console ?? location.origin;

  /** @param {Map<string, string>} items @param {(json: string) => void} save */
  function standIn(items, save) {
    /** @param {(next: Map<string, string>) => void} edit */
    function change(edit) {
      const next = new Map(items);
      edit(next);
      const json = JSON.stringify([...next]);
      if (json.length > quota) throw new DOMException("The storage is full.", "QuotaExceededError");
      edit(items);
      save(json);
    }
    const methods = {
      get length() {
        return items.size;
      },
      key: (/** @type {number} */ index) => [...items.keys()][index] ?? null,
      getItem: (/** @type {unknown} */ key) => items.get(String(key)) ?? null,
      setItem: (/** @type {unknown} */ key, /** @type {unknown} */ value) =>
        change((next) => next.set(String(key), String(value))),
      removeItem: (/** @type {unknown} */ key) => change((next) => next.delete(String(key))),
      clear: () => change((next) => next.clear()),
    };
    // Items are properties too.
    return new Proxy(methods, {
      get: (target, key) => (key in target ? Reflect.get(target, key) : items.get(String(key))),
      set: (_, key, value) => methods.setItem(key, value) ?? true,
      deleteProperty: (_, key) => methods.removeItem(key) ?? true,
      has: (target, key) => key in target || items.has(String(key)),
      ownKeys: () => [...items.keys()],
      getOwnPropertyDescriptor: (_, key) =>
        items.has(String(key))
          ? { value: items.get(String(key)), enumerable: true, configurable: true, writable: true }
          : undefined,
    });
  }

  try {
    void localStorage.length;
  } catch {
    const local = standIn(new Map(window.name.startsWith("[") ? JSON.parse(window.name) : []), (items) => {
      // The name outlasts a navigation within the frame.
      window.name = items;
      parent.postMessage({ plughost: "storage", items }, consoleOrigin);
    });
    Object.defineProperty(window, "localStorage", { value: local });
    Object.defineProperty(window, "sessionStorage", { value: standIn(new Map(), () => {}) });
  }
})();
