/** @param {Host} _host @param {Runtime} runtime */
(_host, runtime) => {
  const errorTypes = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
  const uncloneable = [Function, Promise, WeakMap, WeakSet, WeakRef];

  /** A copy of an object, still without the values that it holds. @param {any} value @param {Map<object, any>} seen */
  function shell(value, seen) {
    if (Array.isArray(value)) return new Array(value.length);
    if (value instanceof Map) return new Map();
    if (value instanceof Set) return new Set();
    if (value instanceof Date) return new Date(value.getTime());
    if (value instanceof RegExp) return new RegExp(value.source, value.flags);
    if (value instanceof ArrayBuffer) return value.slice(0);
    if (ArrayBuffer.isView(value)) {
      const { buffer, byteOffset, byteLength, length = byteLength } = /** @type {any} */ (value);
      const type = /** @type {any} */ (globalThis)[/** @type {any} */ (value)[Symbol.toStringTag]];
      return new type(clone(buffer, seen), byteOffset, length);
    }
    if (value instanceof Error) {
      const type = errorTypes.find((known) => known.name === value.name) ?? Error;
      const options = "cause" in value ? { cause: undefined } : undefined;
      return Object.defineProperty(new type(value.message, options), "stack", { value: value.stack });
    }
    if ([Boolean, Number, String, BigInt].some((type) => value instanceof type)) return Object(value.valueOf());
    return {};
  }

  /** @param {any} value @param {Map<object, any>} seen @returns {any} */
  function clone(value, seen) {
    if (typeof value !== "symbol" && Object(value) !== value) return value;
    if (seen.has(value)) return seen.get(value);
    if (typeof value === "symbol" || uncloneable.some((type) => value instanceof type)) {
      const { DOMException } = runtime.use("exception");
      throw new DOMException(`${Object.prototype.toString.call(value)} cannot be cloned`, "DataCloneError");
    }
    const copy = shell(value, seen);
    seen.set(value, copy);
    if (copy instanceof Map) {
      for (const [key, item] of value) copy.set(clone(key, seen), clone(item, seen));
    } else if (copy instanceof Set) {
      for (const item of value) copy.add(clone(item, seen));
    } else if (copy instanceof Error) {
      if ("cause" in copy) copy.cause = clone(value.cause, seen);
    } else if (Array.isArray(copy) || Object.getPrototypeOf(copy) === Object.prototype) {
      for (const key of Object.keys(value)) {
        // Assignment would take the key "__proto__" for the prototype.
        const property = { value: clone(value[key], seen), writable: true, enumerable: true, configurable: true };
        Object.defineProperty(copy, key, property);
      }
    }
    return copy;
  }

  return { structuredClone: (/** @type {unknown} */ value) => clone(value, new Map()) };
};
