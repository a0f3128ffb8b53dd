/** @param {Host} host @param {Runtime} runtime */
(host, runtime) => {
  // The limit of the Web Cryptography API.
  const maxRandomBytes = 65536;

  /** @param {number} length */
  function randomBytes(length) {
    const buffer = new ArrayBuffer(length);
    host.fillRandom(buffer);
    return new Uint8Array(buffer);
  }

  const crypto = {
    /** @param {ArrayBufferView} array */
    getRandomValues(array) {
      const { DOMException } = runtime.use("exception");
      if (!ArrayBuffer.isView(array) || !/Int|Uint/.test(Object.prototype.toString.call(array))) {
        throw new DOMException("getRandomValues needs an array of integers", "TypeMismatchError");
      }
      if (array.byteLength > maxRandomBytes) {
        throw new DOMException(`getRandomValues gives at most ${maxRandomBytes} bytes`, "QuotaExceededError");
      }
      new Uint8Array(array.buffer, array.byteOffset, array.byteLength).set(randomBytes(array.byteLength));
      return array;
    },
    randomUUID() {
      const bytes = randomBytes(16);
      bytes[6] = (bytes[6] & 0x0f) | 0x40;
      bytes[8] = (bytes[8] & 0x3f) | 0x80;
      return bytes.toHex().replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
    },
  };
  return { crypto };
};
