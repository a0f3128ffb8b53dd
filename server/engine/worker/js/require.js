/** @param {Host} host */
(host) => {
  /** @type {Record<string, { exports: unknown }>} */
  const modules = Object.create(null);

  /** @param {string} from */
  const requireIn = (from) => (/** @type {unknown} */ specifier) => {
    const file = host.resolve(from, String(specifier));
    if (file !== undefined) return load(file);
    throw Object.assign(new Error(`Cannot find module '${specifier}'`), { code: "MODULE_NOT_FOUND" });
  };

  /** @param {string} file @returns {unknown} */
  function load(file) {
    if (file in modules) return modules[file].exports;
    const body = host.compile(file);
    // It is known before it runs, so that modules may require each other.
    const module = { exports: typeof body === "function" ? {} : body };
    modules[file] = module;
    try {
      if (typeof body === "function") body.call(module.exports, module.exports, requireIn(file), module);
    } catch (error) {
      delete modules[file];
      throw error;
    }
    return module.exports;
  }

  return load;
};
